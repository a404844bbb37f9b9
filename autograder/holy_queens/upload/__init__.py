"""Filling the assignment's column in the instructor's own gradebook export."""
