"""From a student's files to an assessment, by running, checking and marking them."""
