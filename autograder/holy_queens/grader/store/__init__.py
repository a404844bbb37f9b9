"""All SQL: course.db, which holds what cannot be made again, and nbgrader's gradebook."""
