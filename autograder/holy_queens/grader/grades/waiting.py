"""Why an answer waits for a person, and which of its flags a person has dealt with."""

from collections.abc import Iterator

from holy_queens.grader.course.rubric import rubric_for
from holy_queens.grader.results import WHOLE_FILE, Result, not_marked_yet, points

from .decisions import Decision, Seen
from .marks import Layer, Marks

Flag = tuple[str, str]  # the part under which it waits, and its text


def list_flags(result: Result, marks: Marks) -> None:
    """Fills in what the result waits for. A group's questions wait under one member alone."""
    scheme = marks.scheme
    tests = {part.question: part.name for part in scheme.parts.values() if not part.by_hand}
    doubts = [(tests.get(doubt.question, WHOLE_FILE), doubt.text) for doubt in result.doubts]
    settled = [doubt for doubt in doubts if is_settled(doubt, result, marks)]
    open_marks = list(unconfirmed(marks, result.is_assessed))
    result.has_stale_marks = not all(is_of_this_answer(layer, marks) for layer in open_marks)
    flags = [doubt for doubt in doubts if doubt not in settled]
    for flag in [(WHOLE_FILE, text) for text in result.flags]:
        if result.assessment and flag[1] == result.assessment.unreadable:
            is_dealt_with = result.score is not None
        else:
            is_dealt_with = was_shown(flag, marks)
        if is_dealt_with:
            result.notes.append(flag[1])
        else:
            flags.append(flag)
    if not result.shares:
        flags += [flag for flag in marks_without_cells(marks) if not was_shown(flag, marks)]
        flags += returned_rows(marks)
        for layer in open_marks:
            flags += [(scheme.homes[layer.cells[0]], text) for text in troubles_with(layer, marks)]
    result.flags = list(dict.fromkeys(text for _, text in flags))
    result.settled = list(dict.fromkeys(text for _, text in settled))

    routine = [(WHOLE_FILE, text) for text in result.routine]
    result.notes += [flag[1] for flag in routine if was_shown(flag, marks)]
    routine = [flag for flag in routine if not was_shown(flag, marks)]
    result.routine, result.to_mark, result.blank = [text for _, text in routine], [], []
    routine += note_unmarked_answers(result, marks)
    for name, text in dict.fromkeys(flags + routine):
        result.waiting.setdefault(name, []).append(text)


def note_unmarked_answers(result: Result, marks: Marks) -> list[Flag]:
    """Gives a flag for each that waits. A blank one does only if it was never asked."""
    flags = []
    for part in marks.scheme.parts.values():
        if not result.assessment or part.cells[0] not in result.unmarked or result.shares:
            continue
        verdict = result.assessment.verdicts[part.cells[0]]
        if not verdict.message:
            result.to_mark.append(part.name)
            flags.append((part.name, not_marked_yet([part.name])))
        elif verdict.cause:
            text = f"the answer to {part.name} is missing, and scores 0: {verdict.cause}"
            result.routine.append(text)
            flags.append((part.name, text))
        else:
            result.blank.append(part.name)
    if blank := result.blank:
        result.notes.append(f"no answer to {f'{len(blank)} questions' if blank[1:] else blank[0]}")
    return flags


def reviews_of(part: str, marks: Marks) -> list[Layer]:
    """The decisions for which a person has looked at this part's present answer."""
    return [
        review
        for review in marks.reviews
        if part in map(marks.scheme.homes.get, review.cells) and is_of_this_answer(review, marks)
    ]


def was_shown(flag: Flag, marks: Marks) -> bool:
    """True if a person decided at the desk while it showed this flag."""
    part, text = flag
    return any(text in review.decision.flags for review in reviews_of(part, marks))


def is_settled(doubt: Flag, result: Result, marks: Marks) -> bool:
    """True if a final score, a row on its question or a decision at the desk has settled it."""
    reviews = reviews_of(doubt[0], marks) + reviews_of(WHOLE_FILE, marks)
    by_row = any(review.decision.source == "row" for review in reviews)
    return result.set_score is not None or by_row or was_shown(doubt, marks)


def is_of_this_answer(layer: Layer, marks: Marks) -> bool:
    seen = layer.decision.seen
    return marks.has_cells_of(layer) and marks.seen_of(layer.cells).has_answer_of(seen)


def marks_without_cells(marks: Marks) -> Iterator[Flag]:
    """Gives one flag for each mark, with its score if it has one."""
    scores: dict[str, str] = {}
    for decision, cells in (layer for layer in marks.standing if not marks.has_cells_of(layer)):
        values = (decision.score, decision.typed, decision.extra)
        given = next((value for value in values if value is not None), None)
        scores.setdefault(cells[0], points(given) or "a comment")
    for cell, score in scores.items():
        text = f"the manual mark on {cell} ({score}) no longer counts"
        yield WHOLE_FILE, f"{text}: the cell left the master"


def returned_rows(marks: Marks) -> Iterator[Flag]:
    """Flags each overruled row that is back, by accident or because its score is wanted again."""
    for row in marks.overruled_rows:
        part = marks.scheme.homes.get(row.cells[0], "")
        is_latest = all(later.id < row.id for later, _ in marks.layers_on(row.cells))
        if part and row.is_back and is_latest:
            yield part, f"{points(row.typed)} is back in {row.marker}, but a later decision counts"


def unconfirmed(marks: Marks, is_assessed: bool) -> Iterator[Layer]:
    """The marks that count, but for those that a later decision has looked at as they are now."""
    for layer in filter(marks.has_cells_of, marks.standing):
        reviews = reviews_of(marks.scheme.homes[layer.cells[0]], marks)
        later = [review for review in reviews if review.decision.place > layer.decision.place]
        is_confirmed = any(not change_since(r, marks, is_typed(layer, marks)) for r in later)
        if (is_assessed or layer.cells == (WHOLE_FILE,)) and not is_confirmed:
            yield layer


def is_typed(layer: Layer, marks: Marks) -> bool:
    return layer.decision.typed is not None and layer in marks.layers


def troubles_with(layer: Layer, marks: Marks) -> Iterator[str]:
    decision, cells = layer
    name, mark = name_of(layer, marks), decision.mark
    if change := change_since(layer, marks, is_typed(layer, marks)):
        yield f"{change} since {name}"
    if decision.has_old_score:
        yield "extra credit came from formgrader with an earlier score, which does not count"
    if layer not in marks.layers:  # only its comment or its extra credit is left
        return
    rubric = rubric_for(marks.rubrics, decision.cells)
    is_all_new = rubric.items and min(item.id for item in rubric.items) > decision.newest_item
    if mark and mark.items and decision.source == "desk" and (is_all_new or not rubric.cells):
        yield f"the rubric is gone whose items made {name}"
    if mark and mark.typed is None and layer in marks.cut_short:
        yield f"a later score on some of its cells hides a part of {name}"
    had_tests, has_tests = decision.start == "automatic", marks.start_of(cells) == "automatic"
    if mark and mark.typed is None and had_tests != has_tests:
        yield f"the cell has become one of another kind since {name}"
    for other in marks.decisions:
        if is_rival(other, decision):
            yield f"{name} counts, but one in {other.marker} may be later"


def is_rival(other: Decision, decision: Decision) -> bool:
    """True if both were found at once, in different places, and give different scores."""
    return (
        0 < other.time == decision.time
        and other.marker != decision.marker
        and other.place < decision.place
        and decision.sets_score
        and (other.sets_score or other.extra is not None)
        and not set(other.cells).isdisjoint(decision.cells)
        and (other.cells, other.typed, other.extra) != (decision.cells, decision.typed, None)
    )


def change_since(layer: Layer, marks: Marks, is_fixed: bool) -> str:
    """Says what the marker did not see. The points and the tests matter only to a fixed score."""
    then, now = layer.decision.seen, marks.seen_of(layer.cells)
    if then == Seen():  # as for a mark that was first found when its cell was removed
        return "the cell has left the master and returned"
    if not now.has_answer_of(then):
        return "the answer has changed"
    if is_fixed and then.points != now.points:
        return f"the question's points have gone from {points(then.points)} to {points(now.points)}"
    is_known = then.automatic is not None and now.automatic is not None
    if is_fixed and is_known and then.automatic != now.automatic:
        before, after = points(then.automatic), points(now.automatic)
        return f"the automatic score has gone from {before} to {after}"
    return ""


def name_of(layer: Layer, marks: Marks) -> str:
    decision, cells = layer
    if decision.source == "formgrader":
        is_score = decision.sets_score or decision.extra
        what = "score for" if is_score else "comment on"
        return f"the manual {what} {marks.scheme.names[cells[0]]}"
    what = "the whole hand-in" if WHOLE_FILE in cells else marks.scheme.name_of(cells)
    where = f" in {decision.marker}" if decision.source == "row" else ""
    return f"the manual decision on {what}{where}"
