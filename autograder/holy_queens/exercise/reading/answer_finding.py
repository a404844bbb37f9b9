"""From a document to the answer in it, at each moment at which the student may have run it."""

import builtins
import re
import sys
from typing import NamedTuple

from holy_queens.exercise.cases.calls import CLASS_NAME
from holy_queens.grader.errors import Unreadable
from holy_queens.grader.notebook.answer import Answer
from holy_queens.grader.notebook.document import Cell, Document
from holy_queens.grader.notebook.modules import Modules, used_by, with_runs_opened, written_by
from holy_queens.grader.notebook.notebook_notes import cell_notes
from holy_queens.grader.notebook.statements import Statement, needed_by, split_cell

from .given_code import GivenCode, is_toolkit

COLAB = (3, 13)  # a student's likeliest version of Python, if the notebook does not say
NEW_SYNTAX = re.compile(
    r"""f-string|\b[rR]?[fF][rR]?["']|: type \w+|(def|class) \w+\[|except ?\*"""
)

MOST_CODE = 500_000  # characters, not counting cells as they were handed out
MOST_STATEMENTS = 5000
MOST_MOMENTS = 3  # below the checks
REST_OF_CLASS = re.compile(r"\bself\b|\A(?!def |class )(?s:.*)\n[ \t]+return\b")


class Reading(NamedTuple):
    whole: Answer  # after the last cell
    earlier: list[Answer]  # as it stood at the checks, and before later cells changed it
    notes: list[str]
    flags: list[str]  # notes that ask a person to look
    version_doubt: str  # if a syntax error may come from a newer Python than ours


def read_answer(document: Document, given: GivenCode, beside: Modules | None = None) -> Reading:
    name, split = CLASS_NAME, given.handed_out.split
    cells, notes = document.cells, list(document.notes)
    if document.is_notebook:
        notes += cell_notes(cells, given.handed_out)
    own_code = [c.source for c in cells if c.kind == "code" and c.source not in split]
    modules = used_by("\n".join(own_code), written_by(cells, beside or {}))
    code = "".join([*own_code, *modules.values()])
    if len(code) - min(code.count("\n"), MOST_CODE) > MOST_CODE:  # blank lines cost little
        raise Unreadable(f"it has more than {MOST_CODE:,} characters of code")
    found = with_runs_opened(code_statements(cells, given), modules)
    has_stub = any(name in s.binds and given.holds(s) for s in found)
    if not any(name in s.binds and not given.holds(s) for s in found):
        if prose := from_prose(cells, given):
            found = sorted(found + prose, key=lambda statement: statement.cell)
            notes.append("the answer was in a text cell")
        found = [with_star_opened(s, name, modules) for s in found]
    own, at_checks = own_statements(rejoin_broken_class(found, name), cells, given)
    if not has_stub and not any(name in s.binds for s in own):
        raise Unreadable(f"it has no class {name}")
    if len(own) > MOST_STATEMENTS:
        raise Unreadable(f"it has more than {MOST_STATEMENTS:,} statements")
    whole = as_answer(own, given, has_stub, modules)
    versions = earlier_versions(whole, at_checks)
    earlier = [as_answer(statements, given, has_stub, modules) for statements in versions]
    reading = Reading(whole, earlier, notes, [], version_doubt(own, document.python))
    remark_on(reading)
    return reading


def as_answer(own: list[Statement], given: GivenCode, has_stub: bool, modules: Modules) -> Answer:
    name = CLASS_NAME
    patches = [s for s in own if name in s.alters]
    essential = needed_by({name}.union(*(s.uses for s in patches)), own)
    prelude = given.prelude({name}.union(*(s.uses for s in own)), has_stub)
    defined = {bound for s in own if not s.error for bound in s.binds}
    fatal = [s.error for s in own if s.error and s.binds & (essential - defined)]
    return Answer(name, prelude, own, frozenset(essential), fatal[0] if fatal else "", modules)


def remark_on(reading: Reading) -> None:
    answer, notes, flags = reading.whole, reading.notes, reading.flags
    name, own = answer.name, answer.statements
    if answer.syntax_error:
        notes.append(f"syntax error in the answer, {answer.syntax_error}")
    elif skipped := [s for s in own if s.error]:
        why = f"that does not parse ({skipped[0].error})"
        if any(name in s.binds for s in skipped):
            flags.append(f"skipped a version of the class {why}")
        else:
            notes.append(f"skipped scratch code {why}")
    if (versions := len({s.key for s in own if name in s.binds})) > 1:
        notes.append(f"{name} is defined in {versions} ways")
    if not any(name in s.binds | s.alters for s in own):
        notes.append("the answer cell is untouched")


def code_statements(cells: list[Cell], given: GivenCode) -> list[Statement]:
    return [
        statement._replace(cell=number)
        for number, cell in enumerate(cells)
        if cell.kind == "code"
        for statement in given.handed_out.split.get(cell.source) or split_cell(cell.source)
    ]


def with_star_opened(statement: Statement, name: str, modules: Modules) -> Statement:
    """`from mine import *` defines the answer if that module does."""
    star = re.match(r"from +(\w+) +import +\*", statement.source)
    if star and re.search(rf"(?m)^(class|def) +{name}\b", modules.get(f"{star[1]}.py", "")):
        return statement._replace(binds=frozenset([name]))
    return statement


def own_statements(
    found: list[Statement], cells: list[Cell], given: GivenCode
) -> tuple[list[Statement], list[int]]:
    """Also gives how many of them stand above each check. A notebook without checks has none."""
    name, own, at_checks = CLASS_NAME, list[Statement](), list[int]()
    graded = [
        i
        for i, cell in enumerate(cells)
        if cell.nbgrader.get("grade") and not cell.nbgrader.get("solution")
    ]
    bound: set[str] = set()
    for statement in found:
        is_handed_out = given.holds(statement)
        while graded and graded[0] < statement.cell:
            at_checks.append(len(own))
            del graded[0]
        if not is_handed_out:
            own.append(statement)
            bound |= statement.binds
        elif name in statement.uses - statement.binds:
            at_checks.append(len(own))
        elif statement.binds & (bound - {name}) and not is_toolkit(statement):
            own.append(statement._replace(origin="handed out"))  # it takes its name back
    return own, at_checks + [len(own)] * len(graded)


def earlier_versions(whole: Answer, at_checks: list[int]) -> list[list[Statement]]:
    """Cells below the checks may add to the answer, but cannot spoil what passed above them."""
    own = whole.statements
    defined = [i + 1 for i, s in enumerate(own) if whole.name in s.binds]
    if not defined:
        return []
    cuts = sorted({cut for cut in at_checks if cut >= defined[0]} if at_checks else defined[-1:])
    start = cuts[0] if cuts else defined[0]
    taken = set(dir(builtins)).union(*(s.binds for s in [*whole.prelude, *own[:start]]))
    changing = [i for i in range(start, len(own)) if whole.is_essential(own[i])]
    cuts = sorted({*cuts[:MOST_MOMENTS], *changing[-MOST_MOMENTS:]})
    added = [
        s
        for s in own[start:]
        if s.is_definition or whole.name in s.binds | s.alters or not (s.binds | s.alters) & taken
    ]
    versions = [own[:cut] for cut in cuts] + [own[:start] + added]
    return [v for i, v in enumerate(versions) if v != own and v not in versions[:i]]


def from_prose(cells: list[Cell], given: GivenCode) -> list[Statement]:
    """Takes the answer from a markdown or raw cell, with or without code fences."""
    name = CLASS_NAME
    opening = re.compile(rf"(?m)^[ \t]*(class|def)[ \t]+{name}\b")
    for number, cell in reversed(list(enumerate(cells))):
        if cell.kind != "code" and len(cell.source) < MOST_CODE and opening.search(cell.source):
            statements = split_cell(re.sub(r"(?m)^(```|~~~).*", "", cell.source), number)
            if any(name in s.binds and s.key not in given.keys for s in statements):
                return statements
    return []


def rejoin_broken_class(statements: list[Statement], name: str) -> list[Statement]:
    """A stray unindented line cuts a class in two, and its first half may parse."""
    joined: list[Statement] = []
    for s in statements:
        after_class = joined and joined[-1].cell == s.cell and name in joined[-1].binds
        if after_class and s.error and name not in s.binds and REST_OF_CLASS.search(s.source):
            last = joined[-1]
            gap = "\n" * max(1, s.line - last.line - last.source.count("\n"))
            source = last.source + gap + s.source
            joined[-1] = last._replace(
                source=source, key=source, uses=frozenset(), error=last.error or s.error
            )
        else:
            joined.append(s)
    return joined


def version_doubt(statements: list[Statement], recorded: str) -> str:
    """Names both versions, if a syntax error may come from the student having a newer Python."""
    found = re.match(r"(\d)\.(\d\d?)", recorded)
    theirs, ours = (int(found[1]), int(found[2])) if found else COLAB, sys.version_info[:2]
    errors = [s.error for s in statements if s.error]
    if theirs > ours and any(found or NEW_SYNTAX.search(error) for error in errors):
        whose = "the student's" if found else "Colab's"
        newer = f"{whose} {theirs[0]}.{theirs[1]}"
        return f"our Python {ours[0]}.{ours[1]} cannot read code that {newer} may accept"
    return ""
