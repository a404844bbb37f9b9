"""Making an answer readable: a function that does not parse is mended, or else set aside."""

import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from holy_queens.grader.notebook.statements import UNPARSABLE

DEFINITION = re.compile(r"([ \t]*)def +(\w+)(\( *self\b)?")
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
MOST_ERRORS, MOST_READINGS, LONGEST_BLOCK = 2, 12, 300


class Block(NamedTuple):
    """A function of a statement, or what stands above its first."""

    name: str
    start: int  # the index of its first line
    lines: list[str]
    indent: str  # of the functions around it

    def error_in(self, lines: list[str]) -> tuple[int, str] | None:
        """The index of the line that Python rejects, and its reason."""
        above = ["class Around:", f"{self.indent}pass"] if self.indent and self.name else []
        below = [f"{self.indent}pass"] if self.indent and not self.name else []
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                compile("\n".join([*above, *lines, *below]), "<block>", "exec", dont_inherit=True)
        except UNPARSABLE as error:
            at = (getattr(error, "lineno", 0) or 1) - 1 - len(above)
            reason = re.sub(r" (\(detected at|on) line \d+\)?", "", getattr(error, "msg", ""))
            return max(0, min(at, len(lines) - 1)), reason or "too deeply nested"
        return None

    def stub(self) -> list[str]:
        """As many lines, which only say that the function is not there."""
        first = f"{self.indent}def {self.name}(*arguments): raise NotImplementedError"
        return [first if self.name else "", *[""] * (len(self.lines) - 1)]

    def readings(self) -> list[list[str]]:
        """The versions that parse after one small edit, or else after one for each error."""
        if len(self.lines) > LONGEST_BLOCK:
            return []
        versions = [self.lines]
        for _ in range(MOST_ERRORS):
            found, further = [], []
            for lines in versions[:3]:
                at = (self.error_in(lines) or (0,))[0]
                for edited in edits_near(lines, at):
                    error = self.error_in(edited)
                    if not error and edited not in found:
                        found.append(edited)
                    elif error and error[0] > at + 1:
                        further.append(edited)
            if found:
                return found[:MOST_READINGS]
            versions = further
        return []


def blocks_in(source: str) -> list[Block]:
    lines = source.split("\n")
    found = [(i, match) for i, line in enumerate(lines) if (match := DEFINITION.match(line))]
    indent = found[0][1][1] if found else ""
    starts = {0: ""}
    for i, match in found:
        if match[3] or len(match[1]) <= len(indent):  # not a function inside a function
            while i and lines[i - 1].lstrip().startswith("@"):
                i -= 1
            starts[i] = match[2]
    ends = [*list(starts)[1:], len(lines)]
    return [Block(name, i, lines[i:end], indent) for (i, name), end in zip(starts.items(), ends)]


def edits_near(lines: list[str], at: int) -> Iterator[list[str]]:
    """Python may name the line after the slip, so the line of code above it is tried too."""
    above = [i for i in range(at) if lines[i].split("#")[0].strip()][-1:]
    indents = list(dict.fromkeys(indent_of(line) for line in lines if line.strip()))
    for i in (at, *above):
        for line in edits_of(lines[i], indents):
            yield [*lines[:i], line, *lines[i + 1 :]]
    yield [line.expandtabs(4) for line in lines]
    for end in range(at + 2, len(lines) + 1):  # a run of lines that all stand too far in or out
        run = lines[at:end]
        yield [*lines[:at], *(f"    {line}" for line in run), *lines[end:]]
        yield [*lines[:at], *(line.removeprefix("    ") for line in run), *lines[end:]]


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def edits_of(line: str, indents: list[str]) -> Iterator[str]:
    code = re.sub(r"""\s*(#[^'"]*)?$""", "", line[:200])
    yield from (code + ending for ending in (":", ")", "]", "):", ",", '"', '")', '"""'))
    for indent in [*indents, indent_of(line) + "    "]:
        yield indent + line.lstrip()
    for pattern, replacement in REWRITES:
        for found in re.finditer(pattern, code):
            yield code[: found.start()] + found.expand(replacement) + code[found.end() :]
    for found in re.finditer(r"(?<=[\w)\]])(?!\w)", code):
        yield from (code[: found.end()] + bracket + code[found.end() :] for bracket in ")]")
