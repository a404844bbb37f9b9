"""What a student wrote under each question, and what it shows, for a marker to read."""

import re
from base64 import b64encode

from nbformat import NotebookNode

from holy_queens.grader.course.master import Master, Notebook
from holy_queens.grader.notebook.document import Cell
from holy_queens.grader.notebook.handed_out import HandedOut
from holy_queens.grader.notebook.written import Written, written_answer
from holy_queens.grader.results import Assessment, Output, Verdict
from holy_queens.grader.running.notebooks import Judged
from holy_queens.grader.sandbox.outcome import without_addresses

MOST_SHOWN = 4_000_000  # characters, for one student
PICTURES = ("image/png", "image/jpeg", "image/gif", "image/svg+xml")
LONGEST_TEXT, LARGEST_PICTURE = 20_000, 400_000  # characters
TOO_MUCH = Output("stdout", "[An output is left out here. It is too large, or is no picture.]")


def answers_in(
    cells: list[Cell], notebook: Notebook, master: Master, handed_out: HandedOut
) -> dict[str, Written]:
    return {
        notebook.name_of(cell.grade_id): written_answer(cells, handed_out, cell.grade_id)
        for cell in notebook.answers()
        if cell is not master.main_answer()
    }


def outputs_in(judged: Judged, notebook: Notebook) -> dict[int, list[Output]]:
    """By the index of the student's cell."""
    return {
        cell.own: [as_output(output) for output in judged.shown[i].get("outputs", [])]
        for i, cell in enumerate(judged.run.plan)
        if cell.notebook == notebook.name and cell.own is not None
    }


def as_output(output: NotebookNode) -> Output:
    """In the richest of its forms that is not too large."""
    if output.output_type == "error":
        return Output("error", f"{output.ename}: {output.evalue}"[:600])
    if output.output_type == "stream":
        return Output(output.name, without_addresses(output.text[:LONGEST_TEXT]))
    for kind in (*PICTURES, "text/html"):
        most = LARGEST_PICTURE if kind in PICTURES else LONGEST_TEXT
        if isinstance(content := output.data.get(kind), str) and len(content) <= most:
            return Output(kind, content)
    return Output(
        "stdout", without_addresses(f"{output.data.get('text/plain', '')}"[:LONGEST_TEXT])
    )


def checked(output: Output) -> Output:
    """A picture becomes nothing but base64, so it is safe in any page."""
    kind, content = output
    if not kind.startswith("image"):
        return output
    if kind == "image/svg+xml" and "<" in content:
        content = b64encode(content.encode(errors="replace")).decode()
    content = "".join(content.split())
    return (
        Output(kind, content)
        if kind in PICTURES and re.fullmatch(r"[\w+/=]+", content, re.A)
        else TOO_MUCH
    )


def add_answers(
    assessment: Assessment,
    answers: dict[str, Written],
    outputs: dict[int, list[Output]],
    by_hand: list[str],
) -> None:
    room = MOST_SHOWN - sum(len(o.content) for shown in assessment.shown.values() for o in shown)
    for name in by_hand:
        is_untouched = name in answers and answers[name].is_untouched
        assessment.verdicts[name] = Verdict(0, "Missing.") if is_untouched else Verdict(None)
    for name, answer in answers.items():
        assessment.written[name] = answer.text
        found = [Output(*picture) for picture in answer.pictures]
        found += [output for i in answer.cells for output in outputs.get(i, [])]
        for output in map(checked, found[:100]):
            fits = len(output.content) <= room
            room -= len(output.content) if fits else 0
            assessment.shown.setdefault(name, []).append(output if fits else TOO_MUCH)
