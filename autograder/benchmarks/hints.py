"""Changes one line of the code for each step of the handout's ladders, and checks each hint.

What a hint says is held against what the code does. For a small edit, the hint must also be about
the part that the edited line plays.
"""

import itertools
import sys
from multiprocessing import Pool
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from changed_ladders import KINDS, hints_on
from ladders import is_true, steps, told


def by_behaviour(step, kind):
    return list(hints_on(*step, kind))


def by_line(step):
    return list(told(*step[1:]))


if __name__ == "__main__":
    with Pool(2) as pool:
        for kind in KINDS:
            jobs = [(step, kind) for step in steps()]
            found = list(itertools.chain(*pool.starmap(by_behaviour, jobs, 1)))
            hinted = sum(bool(hints) for _, hints in found)
            false = [(code, h) for code, hints in found for h, holds in hints.items() if not holds]
            print(
                f"{kind}: {hinted} of {len(found)} failing answers get a hint; {len(false)} false"
            )
            for code, hint in false:
                print(code[code.rindex("    def ") :], hint, sep="\n", end="\n\n")
        found = list(itertools.chain(*pool.map(by_line, steps(), 1)))
    hinted = [(parts, line, hint) for parts, line, hint in found if hint]
    astray = [(line, hint) for parts, line, hint in hinted if not is_true(hint, parts)]
    print(f"{len(hinted)} of {len(found)} small edits get a hint; {len(astray)} not about the line")
    for entry in astray:
        print(*entry, sep=" | ")
