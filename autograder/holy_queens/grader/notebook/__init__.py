"""Finding a student's code in whatever they handed in. Nothing here runs it."""
