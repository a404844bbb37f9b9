"""Grading on Gradescope, with the same judge."""
