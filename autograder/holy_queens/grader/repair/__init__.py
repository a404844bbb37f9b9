"""Finding the faults in a wrong answer by small edits, and charging each of them once."""
