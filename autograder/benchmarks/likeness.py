"""How often students who hand in short programs are shown as alike, on the Refactory data set."""

import random
import zipfile
from pathlib import Path

import click

from holy_queens.grader.results import Assessment, Result
from holy_queens.grader.similarity.fingerprints import fingerprints
from holy_queens.grader.similarity.pairs import WORTH_A_LOOK, alike_pairs


def as_result(name: str, code: str) -> Result:
    prints = sorted(fingerprints(code, ()))
    return Result(name, assessment=Assessment(listing=[(1, code)], fingerprints=prints))


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--show", default=0, help="Print so many of each exercise's closest pairs.")
def main(data: Path, show: int) -> None:
    archive = zipfile.ZipFile(data)
    names = [name for name in archive.namelist() if "/correct/" in name and name.endswith(".py")]
    for exercise in sorted({name.split("/")[1] for name in names}):
        results = [
            as_result(Path(name).stem, archive.read(name).decode())
            for name in names
            if f"/{exercise}/" in name
        ]
        classes = [random.Random(seed).sample(results, 30) for seed in range(100)]
        found = [[p for p in alike_pairs(own) if p.similarity >= WORTH_A_LOOK] for own in classes]
        pairs = {(p.a.student_id, p.b.student_id): p for own in found for p in own}
        print(f"{exercise}: {sum(map(bool, found))} of 100 classes of 30 have a pair on the report")
        for pair in sorted(pairs.values(), key=lambda pair: -pair.similarity)[:show]:
            print(f"--- {pair.a.student_id} and {pair.b.student_id}: {pair.similarity}")
            print(pair.a.assessment.code.strip(), pair.b.assessment.code.strip(), sep="\n-\n")


if __name__ == "__main__":
    main()
