"""The exercise as the grader sees it: its calls, cases, faults and hints."""
