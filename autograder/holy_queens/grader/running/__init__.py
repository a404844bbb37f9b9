"""Running a student's notebooks as nbgrader would, and scoring their cells."""
