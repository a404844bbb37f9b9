"""The marking desk: `holy-queens review`."""
