"""Finding the faults in a wrong class, by edits and by the patterns in its failures."""
