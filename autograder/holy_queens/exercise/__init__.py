"""All that only the Holy Queens assignment uses. `definition.py` tells the grader of it."""
