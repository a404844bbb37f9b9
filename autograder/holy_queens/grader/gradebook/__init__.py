"""Turning marks into grades, and keeping them in nbgrader's own formats."""
