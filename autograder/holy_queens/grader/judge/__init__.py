"""Running the master's graded cells against a student's process."""
