"""The end of each run: from assessments to the gradebook, the pages and the sheets."""
