"""Answers from elsewhere, for the similarity check: the model answer, and those in known/."""

from collections.abc import Iterator

from holy_queens.exercise.reading.answer_finding import read_answer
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
    """Each student's own code."""
    handed_out = read_handed_out(old)
    for folder in sorted(old.folder("submitted").glob("*")):
        path = old.submitted(folder.name)
        try:
            document = read_document(path.read_bytes(), old.assignment)
            listing = read_answer(
                document, handed_out, modules_among(files_in(path.parent))
            ).whole.listing()
        except (OSError, Unreadable):
            continue
        if listing:
            yield folder.name, Assessment(listing=listing).code + "\n"


def known_answers(course: Course, master: Master, handed_out: HandedOut) -> list[Result]:
    def prepared(document: Document) -> Assessment:
        if course.assignment.is_plain:
            copies = [handed_out, *handed_out.further.values()]
            listing = max(copies, key=lambda c: c.likeness(document.cells)).own_code(document.cells)
        else:
            listing = read_answer(document, handed_out).whole.listing()
        assessment = Assessment(listing=listing)
        assessment.fingerprints = own_fingerprints(assessment.code, handed_out)
        mark_up(assessment)
        return assessment

    answers = [cell for notebook in master.notebooks for cell in notebook.answers()]
    model = Document(answers, True, []) if course.assignment.is_plain else master.model_answer()
    known = {MODEL: prepared(model)}
    kept: dict[str, Assessment] = course.recall("known.json", dict[str, Assessment], {})
    context, current = repr(sorted(given_fingerprints(handed_out))).encode(), {}
    for entry in (entry for entry in folder_entries(course.input("known")) if not is_litter(entry)):
        if entry.parts[1:] and course.assignment_named(entry.parts[0]):
            continue  # it is another assignment's
        try:
            key = digest(context + (raw := entry.read()))
            current[key] = kept.get(key) or prepared(read_document(raw, course.assignment))
            known[f"known/{entry.path}"] = current[key]
        except Unreadable as cause:
            course.warnings.append(f"known/{entry.path} is not compared: {cause}.")
    save_state(course.state("known.json"), current)
    return [Result(name, assessment=assessment) for name, assessment in known.items()]
