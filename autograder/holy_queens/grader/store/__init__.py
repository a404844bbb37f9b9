"""course.db, the one file that holds what a course cannot make again."""
