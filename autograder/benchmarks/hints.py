"""Holds each hint on the handout's ladders against the small edit that brought it on."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from ladders import is_true, steps, told

if __name__ == "__main__":
    found = [(name, *edit) for name, code, checks in steps() for edit in told(code, checks)]
    hinted = [(name, parts, line, hint) for name, parts, line, hint in found if hint]
    false = [(name, line, hint) for name, parts, line, hint in hinted if not is_true(hint, parts)]
    print(f"{len(hinted)} of {len(found)} failing edits get a hint, {len(false)} a false one")
    for entry in false:
        print(*entry, sep=" | ")
