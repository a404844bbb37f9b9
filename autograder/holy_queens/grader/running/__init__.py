"""Running a student's notebooks in a confined kernel, and scoring their cells."""
