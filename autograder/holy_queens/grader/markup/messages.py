"""Our messages as people read them. In a message, code stands between backticks."""

import re

from markupsafe import Markup

CODE = re.compile(r"`([^`\n]+)`")
NUMPY_VALUE = re.compile(
    r"""np\.(?:(?:float|u?int|complex)\d+|str_)\(('[^']*'|"[^"]*"|[^()]*)\)|np\.(True|False)_"""
)


def pieces_of(message: str) -> list[tuple[str, bool]]:
    """Gives each piece, and whether it is code. In the words, `np.float64(2.5)` becomes 2.5."""
    pieces = enumerate(CODE.split(message))
    return [(text, True) if i % 2 else (plain_values(text), False) for i, text in pieces]


def plain_values(text: str) -> str:
    return NUMPY_VALUE.sub(lambda found: found[1] or found[2] or "", text)


def as_html(message: str) -> Markup:
    code = Markup("<code>{}</code>")
    return Markup("").join(code.format(t) if is_code else t for t, is_code in pieces_of(message))


def as_plain_text(message: str) -> str:
    return "".join(f"`{text}`" if is_code else text for text, is_code in pieces_of(message))
