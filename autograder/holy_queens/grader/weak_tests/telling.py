"""Putting what `check` found into words, for the terminal and for suggested_tests.csv."""

from collections import Counter
from collections.abc import Iterator

from holy_queens.grader.results import counted

from .choice import Suggestion, disputed
from .examiner import Examined
from .suspects import Suspect

MOST_NAMED = 5  # students


def rows_for(question: str, found: Examined) -> Iterator[list[str]]:
    for suggestion in found.suggestions:
        yield [question, found.examples[suggestion.example].test, catches(suggestion)]


def lines_for(found: Examined) -> Iterator[str]:
    yield summary(found)
    if found.suggestions:
        yield "If your question covers these cases, add them to its hidden tests:"
    for suggestion in found.suggestions:
        yield f"  {found.examples[suggestion.example].test}"
        yield f"      # Catches {catches(suggestion)}."
    for example in disputed(found.students)[:1]:
        students = [student for student in found.students if example in student.differences]
        yield (
            f"Most of the class fails `{found.examples[example].test}`: "
            f"{of_students(students, example)}. So no such test is suggested. It may be outside "
            "the question, or have several right results, or the model answer may be wrong."
        )
    if found.passed_over:
        yield f"No short test can be written for {', '.join(found.passed_over)}."


def summary(found: Examined) -> str:
    slips = counted(found.caught + len(found.slips), "slip")
    text = f"We put {slips} into the model answer, one at a time. Your tests miss "
    text += f"{len(found.slips) or 'none'}."
    if not (found.caught or found.slips):
        text = "No small slip could be made in the model answer."
    if found.untried:
        text += f" There was no time to try {found.untried} more."
    if found.students:
        differing = sum(bool(student.differences) for student in found.students)
        verb = "differs" if differing <= 1 else "differ"
        answers = counted(len(found.students), "answer")
        text += f" We tried {counted(len(found.examples), 'further input')}."
        text += f" Of {answers} with full marks, {differing or 'none'} {verb} from the model answer"
        text += " on any of them." if not differing else " on at least one."
    if found.left_out:
        text += (
            f" Left out: {counted(found.left_out, 'answer')} that had full marks, but no longer "
            "pass the tests, or need the whole notebook to run."
        )
    return text


def catches(suggestion: Suggestion) -> str:
    example, students, slips = suggestion
    parts = [of_students(students, example)] if students else []
    if slips:
        which = f"{len(slips)} slips, such as one" if slips[1:] else "a slip"
        parts.append(f"{which} where {slips[0].name}")
    return ". Also catches ".join(parts)


def of_students(students: list[Suspect], example: int) -> str:
    [(result, count)] = Counter(s.differences[example] for s in students).most_common(1)
    names = ", ".join(s.name for s in students[:MOST_NAMED]) + (
        ", …" if students[MOST_NAMED:] else ""
    )
    whose = "whose code" if count == len(students) else f"for {count} of whom the code"
    return f"{counted(len(students), 'student')} with full marks ({names}), {whose} gives {result}"
