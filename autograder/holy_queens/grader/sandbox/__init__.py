"""Confining a student's processes, and holding them to their limits."""
