"""One file for each command. `cli.py` reads the flags."""
