"""Making an answer readable: a function that does not parse is mended, or else set aside."""

import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from holy_queens.grader.notebook.statements import UNPARSABLE
from holy_queens.grader.repair.tokens import lines_with_code, tokens_in, without_comment

REWRITES = [
    (r"(?<![=!<>+\-*/%&|:])=(?!=)", "=="),
    (r"=([<>!])", r"\1="),
    (r"\belse +if\b", "elif"),
    (r"&&", " and "),
    (r"\|\|", " or "),
    (r"!(?!=)", "not "),
    (r"\+\+", " += 1"),
    (r";\s*$", ":"),
    (r"[)\]:,]", ""),
    (r"[(\[]", ""),
    (r"\)", "]"),
    (r"\]", ")"),
    (r"(?<=[\w)\]]) (?=[\w(\[-])", ", "),
]
MOST_ERRORS, MOST_HABITS = 10, 3  # with more kinds of error, the code is unfinished
MOST_READINGS, LONGEST_BLOCK = 12, 300


class Repair(NamedTuple):
    habit: str  # the same for repairs of one fault, typed in several places
    lines: list[str]


Reading = list[Repair]  # that lead, one after another, to lines that parse


class Block(NamedTuple):
    """A function of a statement, or what stands above its first."""

    name: str
    start: int  # the index of its first line
    lines: list[str]
    indent: str  # of the functions around it

    def error_in(self, lines: list[str]) -> tuple[int, int, str] | None:
        """The index of the line that Python rejects, the column, and its reason."""
        above = ["class Around:", f"{self.indent}pass"] if self.indent and self.name else []
        below = [f"{self.indent}pass"] if self.indent and not self.name else []
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                compile("\n".join([*above, *lines, *below]), "<block>", "exec", dont_inherit=True)
        except UNPARSABLE as error:
            at = (getattr(error, "lineno", 0) or 1) - 1 - len(above)
            reason = re.sub(r" (\(detected at|on) line \d+\)?", "", getattr(error, "msg", ""))
            column = getattr(error, "offset", 0) or 0
            return max(0, min(at, len(lines) - 1)), column, reason or "too deeply nested"
        return None

    def stub(self) -> list[str]:
        """Gives as many lines as the block has, which only say that the function is not there."""
        first = f"{self.indent}def {self.name}(*arguments): raise SyntaxError"
        return [first if self.name else "", *[""] * (len(self.lines) - 1)]

    def readings(self) -> list[Reading]:
        """The shortest runs of repairs after which it parses. Each must get Python further."""
        paths: list[Reading] = [[]] if code_lines(self.lines) <= LONGEST_BLOCK else []
        for _ in range(MOST_ERRORS):
            found: dict[str, Reading] = {}
            further: list[tuple[int, Reading]] = []
            for path in paths:
                lines = path[-1].lines if path else self.lines
                at, column, _ = self.error_in(lines) or (0, 0, "")
                for repair in repairs_near(lines, at):
                    if len({habit for habit, _ in (*path, repair)}) > MOST_HABITS:
                        continue
                    if not (error := self.error_in(repair.lines)):
                        found.setdefault("\n".join(repair.lines), [*path, repair])
                    elif error[0] > at or (error[0] == at and error[1] > column + 2):
                        further.append((error[0], [*path, repair]))
            if found:
                return list(found.values())[:MOST_READINGS]
            paths = [path for _, path in sorted(further, key=lambda entry: -entry[0])[:3]]
        return []


def code_lines(lines: list[str]) -> int:
    return len(lines_with_code(lines))


def definitions_in(lines: list[str]) -> list[tuple[int, str, bool]]:
    """The index of each `def`, its name, and whether it takes `self`."""
    tokens = list(tokens_in(lines))
    found = []
    for at, (i, token) in enumerate(tokens):
        words = [following.string for _, following in tokens[at + 1 : at + 4]]
        if token.string == "def" and not token.start[1] and words and words[0].isidentifier():
            found.append((i, words[0], words[1:] == ["(", "self"]))
    return found


def blocks_in(source: str) -> list[Block]:
    lines = source.split("\n")
    found = definitions_in(lines)
    indent = indent_of(lines[found[0][0]]) if found else ""
    starts = {0: ""}
    for i, name, is_method in found:
        if is_method or len(indent_of(lines[i])) <= len(indent):  # not a function inside a function
            while i and lines[i - 1].lstrip().startswith("@"):
                i -= 1
            starts[i] = name
    ends = [*list(starts)[1:], len(lines)]
    return [Block(name, i, lines[i:end], indent) for (i, name), end in zip(starts.items(), ends)]


def repairs_near(lines: list[str], at: int) -> Iterator[Repair]:
    """Gives repairs of that line and the one above, since Python may name the line after a slip."""
    coded = lines_with_code(lines)
    above = [i for i in coded if i < at][-1:]
    indents = list(dict.fromkeys(indent_of(lines[i]) for i in coded))
    for i in (at, *above):
        for habit, line in edits_of(lines[i], indents):
            yield Repair(habit, [*lines[:i], line, *lines[i + 1 :]])
    yield Repair("indent", [line.expandtabs(4) for line in lines])
    for end in (i + 1 for i in coded if i > at):  # a run of lines that stand too far in or out
        run = lines[at:end]
        for moved in ([f"    {line}" for line in run], [line.removeprefix("    ") for line in run]):
            yield Repair("indent", [*lines[:at], *moved, *lines[end:]])


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def edits_of(line: str, indents: list[str]) -> Iterator[tuple[str, str]]:
    """Gives the line's small edits, each with its habit. The smallest move comes first."""
    code = without_comment(line)[:1000].rstrip()
    yield from ((ending, code + ending) for ending in (":", ")", "]", "):", ",", '"', '")', '"""'))
    own = indent_of(line)
    for indent in sorted([*indents, own + "    "], key=lambda other: abs(len(other) - len(own))):
        yield "indent", indent + line.lstrip()
    for pattern, replacement in REWRITES:
        for found in re.finditer(pattern, code):
            yield pattern, code[: found.start()] + found.expand(replacement) + code[found.end() :]
    for found in re.finditer(r"(?<=[\w)\]])(?!\w)", code):
        yield from ((end, code[: found.end()] + end + code[found.end() :]) for end in ")]")
