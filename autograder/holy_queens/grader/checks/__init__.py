"""An exercise's own checks, whose verdicts are made outside the student's process."""
