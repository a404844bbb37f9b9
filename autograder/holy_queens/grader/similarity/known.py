"""Answers from elsewhere, for the similarity check: the model answer, and those in known/."""

import contextlib
from collections.abc import Iterator

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.handouts import read_handed_out
from holy_queens.grader.course.master import Master
from holy_queens.grader.errors import Unreadable
from holy_queens.grader.files import digest, files_in, save_state
from holy_queens.grader.intake.entries import folder_entries, is_litter
from holy_queens.grader.markup.listing import mark_up
from holy_queens.grader.notebook.document import Document, read_document
from holy_queens.grader.notebook.handed_out import HandedOut
from holy_queens.grader.notebook.modules import modules_among
from holy_queens.grader.results import Assessment, Result

from .fingerprints import given_fingerprints, own_fingerprints

MODEL = "model answer"


def last_terms_answers(old: Course) -> Iterator[tuple[str, str]]:
    """Gives each student of that course, with the code that they wrote."""
    handed_out = read_handed_out(old)
    for student in old.students():
        files, listing = files_in(old.submitted(student).parent), []
        for name in old.notebooks:
            with contextlib.suppress(Unreadable):
                copy = handed_out.of(name)
                document = copy.read(files.get(f"{name}.ipynb", b""))
                listing += copy.own_code(document, modules_among(files))
        if listing:
            yield student, Assessment(listing=listing).code + "\n"


def known_answers(course: Course, master: Master, handed_out: HandedOut) -> list[Result]:
    def prepared(document: Document) -> Assessment:
        copies = [handed_out, *handed_out.further.values()]
        listing = max(copies, key=lambda c: c.likeness(document.cells)).own_code(document, {})
        assessment = Assessment(listing=listing)
        assessment.fingerprints = own_fingerprints(assessment.code, handed_out)
        mark_up(assessment)
        return assessment

    answers = [cell for notebook in master.notebooks for cell in notebook.answers()]
    known = {MODEL: prepared(Document(answers, True, []))}
    kept: dict[str, Assessment] = course.recall("known.json", dict[str, Assessment], {})
    context, current = repr(sorted(given_fingerprints(handed_out))).encode(), {}
    for entry in (entry for entry in folder_entries(course.input("known")) if not is_litter(entry)):
        if entry.parts[1:] and course.assignment_named(entry.parts[0]):
            continue  # it is another assignment's
        try:
            key = digest(context + (raw := entry.read()))
            current[key] = kept.get(key) or prepared(read_document(raw))
            known[f"known/{entry.path}"] = current[key]
        except Unreadable as cause:
            course.warnings.append(f"known/{entry.path} is not compared: {cause}.")
    save_state(course.state("known.json"), current)
    return [Result(name, assessment=assessment) for name, assessment in known.items()]
