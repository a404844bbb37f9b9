"""Our marks beside the markers', and on answers that are one small edit from right."""

import json
import random
import sys
import time
from pathlib import Path
from statistics import mean, median

import click
import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from one_edit import one_edit_answers, wrong_methods
from support import DATA, FULL, REPOSITORY, RIGHT, answer, assessor_for, handed_in, marked


def cpu_so_far(assessor) -> float:
    """Ours, and that of the students' processes that the fork server has reaped."""
    theirs = psutil.Process(assessor.launcher.server.pid).cpu_times()
    return time.process_time() + sum(theirs[:4])


class TimedMarker:
    def __init__(self, assessor) -> None:
        self.assessor, self.marker, self.seconds = assessor, assessor.marker, []
        assessor.marker = self

    def mark(self, *arguments) -> None:
        start = cpu_so_far(self.assessor)
        self.marker.mark(*arguments)
        self.seconds.append(cpu_so_far(self.assessor) - start)

    def __getattr__(self, name):
        return getattr(self.marker, name)


def beside_the_markers(assessor, timed: TimedMarker, verbose: bool) -> None:
    distances = []
    for file, entry in json.loads((DATA / "answers/marks.json").read_text()).items():
        assessment = assessor.assess(handed_in(answer(file[:-3])))
        fair = median(map(sum, entry["marks"]))
        distances.append(abs(marked(assessment) - fair))
        if verbose:
            told = [(m.label, m.cost, *(p.mended for p in m.places)) for m in assessment.mistakes]
            print(
                f"{file} {marked(assessment):g} ({fair}) {timed.seconds[-1]:.1f} s",
                told,
                *assessment.flags,
            )
    far = sum(distance > 10 for distance in distances)
    print(f"marks.json: mean distance {mean(distances):.1f}; {far} of {len(distances)} over 10")


def on_one_edit_answers(assessor, timed: TimedMarker, size: int, seed: int, verbose: bool) -> None:
    edited = [found for name in RIGHT for found in one_edit_answers(answer(name))]
    random.Random(seed).shuffle(edited)
    scores, named, spared, labelled = [], [], [], 0
    for code, line, kind in edited:
        if len(scores) == size:
            break
        labelled += 1
        if not (wrong := wrong_methods(code, assessor.launcher)):
            continue
        assessment = assessor.assess(handed_in(code))
        scores.append(marked(assessment))
        named.append(any(p.line == line for m in assessment.mistakes for p in m.places))
        if "propagate" in wrong:
            spared.append(marked(assessment, "search") == FULL / 2)
        if verbose and (not named[-1] or not 43 <= scores[-1] < FULL or timed.seconds[-1] > 3):
            told = [(m.label, m.cost, *m.places) for m in assessment.mistakes]
            shown = code.split("\n")[line - 1].strip()
            print(
                f"{scores[-1]:g} {timed.seconds[-1]:.1f} s {kind} {line}: {shown}",
                told,
                *assessment.flags,
            )
    print(
        f"{len(scores)} wrong one-edit answers, of {labelled} made: median {median(scores):g}, "
        f"mean {mean(scores):.1f}, {scores.count(FULL)} with full marks; line named for "
        f"{sum(named)}; search spared in {sum(spared)} of {len(spared)} with a wrong propagate"
    )


@click.command(help=__doc__)
@click.option("--size", default=260, help="Wrong one-edit answers.")
@click.option("--seed", default=0)
@click.option("--markers/--no-markers", default=True)
@click.option("--verbose", is_flag=True, help="Show each answer that is worth a look.")
def main(size: int, seed: int, markers: bool, verbose: bool) -> None:
    with assessor_for(REPOSITORY) as assessor:
        timed = TimedMarker(assessor)
        full = [marked(assessor.assess(handed_in(answer(name)))) == FULL for name in RIGHT]
        spent, timed.seconds = sum(timed.seconds), []
        print(f"Right answers: {sum(full)} of {len(full)} full marks; marking took {spent:.2f} s")
        if markers:
            beside_the_markers(assessor, timed, verbose)
        if size:
            on_one_edit_answers(assessor, timed, size, seed, verbose)
        print(f"Marking: mean {mean(timed.seconds):.2f} s of CPU, most {max(timed.seconds):.1f} s")


if __name__ == "__main__":
    main()
