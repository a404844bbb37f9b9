"""From a download to one notebook for each student in the course's submitted/ folder."""
