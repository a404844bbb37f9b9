"""Coverage-guided fuzzing of one reader. It needs `pip install atheris`.

    python autograder/benchmarks/fuzz.py notebook|download|roster -max_total_time=600

A reader may raise only our own errors, and may take only time in proportion to its input.
"""

import contextlib
import json
import sys
import tempfile
import time
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
with atheris.instrument_imports(include=["holy_queens"]):
    from holy_queens.exercise.reading.handed_out import ExerciseHandedOut
    from holy_queens.grader.errors import Refusal
    from holy_queens.grader.intake.choose import choose
    from holy_queens.grader.intake.download import collect
    from holy_queens.grader.notebook.document import read_cells
    from holy_queens.grader.sites.roster import read_roster
    from support import REFERENCE, REPOSITORY, code_cell, write, zipped

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/grader/intake"))
sys.path.insert(0, str(Path(__file__).parents[1] / "tests/grader/sites"))
from test_downloads import LAYOUTS, METADATA  # noqa: E402
from test_upload import SITES  # noqa: E402

HANDED_OUT = ExerciseHandedOut(REPOSITORY.assignment, read_cells(REPOSITORY.students_copy))
FOLDER = Path(tempfile.mkdtemp())
STRETCH = 20_000  # bytes; the last byte says where a piece is repeated to this length


def notebook(raw: bytes) -> None:
    if raw.startswith(b"cells"):  # so that mutations need not keep JSON whole
        sources = raw[5:].decode(errors="replace").split("\f")
        raw = json.dumps({"cells": list(map(code_cell, sources))}).encode()
    HANDED_OUT.own_code(HANDED_OUT.read(raw), {})


def download(raw: bytes) -> None:
    if not raw.startswith(b"PK"):  # names, each with a tab and the file's text
        lines = [line.partition("\t") for line in raw.decode(errors="replace").split("\f")]
        raw = zipped(
            {name[:10_000].replace("\0", "") or "x": content for name, _, content in lines}
        )
    for submission in collect(write(FOLDER / "download.zip", raw), REPOSITORY).submissions:
        with contextlib.suppress(Refusal):
            choose(submission.latest, HANDED_OUT, REPOSITORY.notebook)


def roster(raw: bytes) -> None:
    read_roster(raw, "", ["Holy Queens", "HW 1"]).table.with_cells({})


SEEDS = {
    "notebook": [
        REFERENCE,
        json.dumps({"cells": [code_cell(REFERENCE)], "metadata": {"colab": {}}}),
        f"cells%%writefile a.py\n{REFERENCE}\f%run a.py\f!ls\nfor x in\f%%time\nsum = 0",
    ],
    "download": [
        *("\f".join(files) for _, _, files in LAYOUTS),
        f"submission_metadata.yml\t{METADATA}\fsubmission_901/x.py\t{REFERENCE}",
        zipped({"a.zip": zipped({"x.py": REFERENCE}), "b.py": REFERENCE}),
    ],
    "roster": [text.encode(encoding) for _, text, encoding in SITES.values()],
}


def main() -> None:
    name = sys.argv.pop(1)
    reader = {"notebook": notebook, "download": download, "roster": roster}[name]

    def run(raw: bytes) -> None:
        if len(raw) > 8 and raw[-1] % 16 == 0:
            at = raw[-2] * len(raw) // 256
            piece = raw[at : at + 1 + raw[-3] % 4]
            raw = raw[:at] + piece * (STRETCH // len(piece)) + raw[at:-3]
        start = time.process_time()
        with contextlib.suppress(Refusal):
            reader(raw)
        if time.process_time() - start > 1.5 + len(raw) / 20_000:
            write(Path(f"slow-{name}"), raw)
            raise TimeoutError(f"{len(raw)} bytes took {time.process_time() - start:.1f} s")

    write(FOLDER / "corpus", {str(i): seed for i, seed in enumerate(SEEDS[name])})
    atheris.Setup([*sys.argv, "-max_len=4000", str(FOLDER / "corpus")], run)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
