"""Showing results: as pages, as CSV and in the terminal."""
