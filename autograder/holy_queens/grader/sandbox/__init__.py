"""Running a student's code in a confined process. Nothing here may import an oracle."""
