"""The stages joined together: for one file, for a batch, and for a whole course."""
