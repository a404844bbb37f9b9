"""From a student's files to an assessment, with its verdicts and its mistakes."""
