"""The boards of each check, and the rules against which a result is held."""
