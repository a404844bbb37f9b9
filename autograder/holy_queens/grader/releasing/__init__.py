"""Making the student's copy, and checking a master before it goes out."""
