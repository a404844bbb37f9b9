"""Calling a student's function within a number of steps, and what came of the call."""
