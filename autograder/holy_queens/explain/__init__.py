"""From failed checks to a few mistakes, each on a small board. It never changes a score."""
