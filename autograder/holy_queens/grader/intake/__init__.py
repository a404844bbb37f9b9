"""From a download to one folder of work for each student, with every attempt kept."""
