"""Finding the class in a student's files, and the calls of our checks in the master."""
