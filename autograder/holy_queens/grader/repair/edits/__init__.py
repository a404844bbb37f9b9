"""The small edits that the mender tries. `rounds.py` lists them."""
