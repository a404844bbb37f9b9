"""The grader. It is given an `Assignment`, and knows nothing else of the exercise."""
