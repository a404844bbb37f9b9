"""Who is in the class, with each student's deadline, group and adjustments."""
