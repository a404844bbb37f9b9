"""Bringing a course up to today's format. No other code knows what earlier releases stored."""
