"""The course folder: its master, its student's copy and its settings."""
