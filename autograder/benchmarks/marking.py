"""Our marks beside the markers', and on answers that are one or two small edits from right."""

import itertools
import json
import random
import sys
import time
from pathlib import Path
from statistics import mean, median

import click
import psutil

from holy_queens.exercise.versions import VersionJudge

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from misconceptions import misconceived
from one_edit import one_edit_answers, with_both, wrong_methods
from support import (
    DATA,
    FULL,
    REFERENCE,
    REPOSITORY,
    RIGHT,
    answer,
    assessor_for,
    faulty_lines,
    flags_of,
    handed_in,
    marked,
)

PARTS = ("right", "marks", "several", "further", "unseen", "one-edit", "two-edits")


class Bench:
    def __init__(self, assessor, verbose: bool) -> None:
        self.assessor, self.verbose, self.seconds = assessor, verbose, []
        self.repair = VersionJudge.repair
        VersionJudge.repair = lambda *arguments: self.timed_mark(*arguments)

    def cpu_so_far(self) -> float:
        """Ours, and that of the students' processes that the fork server has reaped."""
        theirs = psutil.Process(self.assessor.launcher.server.pid).cpu_times()
        return time.process_time() + sum(theirs[:4])

    def timed_mark(self, judge, run, *more):
        start = self.cpu_so_far()
        repaired = self.repair(judge, run, *more)
        self.seconds += [self.cpu_so_far() - start] if run.failures else []
        return repaired

    def assess(self, code: str):
        return self.assessor.assess(handed_in(code))

    def show(self, title: str, assessment) -> None:
        if self.verbose:
            print(
                f"{title}: {marked(assessment):g}, {self.seconds[-1]:.1f} s", *flags_of(assessment)
            )
            for m in assessment.mistakes:
                lines = [f"{place.role} {place.line}" for place in m.places]
                added = [" ".join(line.split()) for line in m.diff.split("\n") if line[:1] == "+"]
                print(f"    {m.cost:g} {m.label}", *lines[:4], *added[:3], sep=" | ")

    def beside_the_markers(self, folder: str) -> None:
        distances, flagged, lines = [], [], []
        for file, entry in json.loads(
            (DATA / "answers" / folder / "marks.json").read_text()
        ).items():
            assessment = self.assess(answer(f"{folder}/{file[:-3]}".lstrip("/")))
            fair = median(map(sum, entry["marks"]))
            distances.append(abs(marked(assessment) - fair))
            flagged.append(bool(flags_of(assessment)))
            known = {line for fault in entry.get("faults", []) for line in fault["lines"]}
            lines += (
                [line in known for line in faulty_lines(assessment)] if "faults" in entry else []
            )
            self.show(f"{file} ({fair:g})", assessment)
        unflagged = max(far for far, has_flag in zip(distances, flagged) if not has_flag)
        print(
            f"{folder}/marks.json: mean distance {mean(distances):.1f}, at most {unflagged:g} "
            f"without a flag; {sum(flagged)} of {len(flagged)} flagged; {sum(lines)} of "
            f"{len(lines)} named lines faulty"
        )

    def wrong_edits(self, code: str, dice: random.Random):
        """Each with the methods that the oracle shows to be wrong."""
        edited = list(one_edit_answers(code))
        dice.shuffle(edited)
        for found in edited:
            if wrong := wrong_methods(found[0], self.assessor.launcher):
                yield found, wrong

    def one_edit(self, size: int, dice: random.Random) -> None:
        streams = [self.wrong_edits(answer(name), dice) for name in RIGHT]
        scores, named, spared = [], [], []
        for (code, line, kind), wrong in map(
            next, itertools.islice(itertools.cycle(streams), size)
        ):
            assessment = self.assess(code)
            scores.append(marked(assessment))
            named.append(line in faulty_lines(assessment))
            if "propagate" in wrong:
                spared.append(marked(assessment, "search") == FULL / 2)
            if not named[-1] or not 43 <= scores[-1] < FULL or self.seconds[-1] > 3:
                self.show(f"{kind} {line}: {code.splitlines()[line - 1].strip()}", assessment)
        print(
            f"{size} one-edit answers: median {median(scores):g}, mean {mean(scores):.1f}, "
            f"{scores.count(FULL)} with full marks; line named for {sum(named)}; search spared in "
            f"{sum(spared)} of {len(spared)} with a wrong propagate"
        )

    def pairs(self, code: str, dice: random.Random):
        """Each edit is paired with the one before it, if that is on another line."""
        singles = ((found, self.assess(found[0])) for found, _ in self.wrong_edits(code, dice))
        for (first, a), (second, b) in itertools.pairwise(singles):
            if first[1] != second[1] and wrong_methods(
                both := with_both(code, first, second), self.assessor.launcher
            ):
                yield both, (first[1], second[1]), (marked(a), marked(b))

    def misconceived_pairs(self, dice: random.Random):
        """Each edit of the model answer, with a misconception that leaves its line alone."""
        scores = {code: marked(self.assess(code)) for code in misconceived()}
        for found, _ in self.wrong_edits(REFERENCE, dice):
            code, at = dice.choice(list(scores)), found[1] - 1
            if code.split("\n")[at] == REFERENCE.split("\n")[at]:
                both = with_both(REFERENCE, (code, 0), found)
                yield both, (found[1],), (scores[code], marked(self.assess(found[0])))

    def two_edits(self, size: int, dice: random.Random) -> None:
        streams = [self.pairs(answer(name), dice) for name in RIGHT]
        streams += [self.misconceived_pairs(dice)] * 3
        near = silent = raised = 0
        for code, lines, alone in map(next, itertools.islice(itertools.cycle(streams), size)):
            assessment = self.assess(code)
            is_near = abs(marked(assessment) - (sum(alone) - FULL)) <= 3
            near += is_near
            silent += not is_near and not flags_of(assessment)
            raised += marked(assessment) > min(alone)
            if not is_near or marked(assessment) > min(alone):
                shown = [f"{line}: {code.splitlines()[line - 1].strip()}" for line in lines]
                self.show(f"{shown} {alone}", assessment)
        print(
            f"{size} two-edit answers: {near} within 3 points of the sum of their charges; "
            f"{silent} of the others unflagged; {raised} above the score for one of the edits"
        )


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--size", default=100, help="Answers with one edit, and with two.")
@click.option("--seed", default=0)
@click.option("--verbose", is_flag=True, help="Show each answer that is worth a look.")
def main(parts: tuple[str, ...], size: int, seed: int, verbose: bool) -> None:
    with assessor_for(REPOSITORY, cpu_seconds=2) as assessor:  # an endless loop only costs time
        bench = Bench(assessor, verbose)
        for part in parts or PARTS:
            if part == "right":
                full = [marked(bench.assess(answer(name))) == FULL for name in RIGHT]
                print(f"Right answers: {sum(full)} of {len(full)} with full marks")
            elif part in ("one-edit", "two-edits"):
                getattr(bench, part.replace("-", "_"))(size, random.Random(seed))
            else:
                bench.beside_the_markers("" if part == "marks" else part)
        if seconds := bench.seconds:
            print(f"Marking: mean {mean(seconds):.2f} s of CPU, most {max(seconds):.1f} s")


if __name__ == "__main__":
    main()
