"""Telling code from comments and strings, in lines that may not parse."""

import contextlib
import tokenize
from collections import deque
from collections.abc import Iterator

CODE = (tokenize.NAME, tokenize.OP, tokenize.NUMBER)


def tokens_in(lines: list[str]) -> Iterator[tuple[int, tokenize.TokenInfo]]:
    """Gives each token with its line's index, but no indent. An error costs only its own line."""
    waiting = deque(line.lstrip() + "\n" for line in lines)
    while waiting:
        first = len(lines) - len(waiting)
        with contextlib.suppress(tokenize.TokenError, SyntaxError):
            for token in tokenize.generate_tokens(lambda: waiting.popleft() if waiting else ""):
                yield first + token.start[0] - 1, token


def lines_with_code(lines: list[str]) -> list[int]:
    return sorted({i for i, token in tokens_in(lines) if token.type in CODE})


def without_comment(line: str) -> str:
    comments = [token.string for _, token in tokens_in([line]) if token.type == tokenize.COMMENT]
    return line.removesuffix("".join(comments))
