"""What each command does to a course."""
