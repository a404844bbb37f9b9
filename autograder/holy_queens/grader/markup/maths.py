"""Formulas as pictures, found and drawn by the same code as in JupyterLab."""

import base64
import contextlib
import html
import re

from markupsafe import Markup

from .mathjax import CannotTypeset, call
from .pictures import as_address

Macros = tuple[str, ...]  # the formulas of earlier cells that define something

MAY_HAVE_MATHS = re.compile(r"\$|\\(?:begin|[(\[]|(?:eq)?ref)")
DEFINES = re.compile(r"\\(?:(?:re)?new[a-z]+|def|let|definecolor|Declare\w+|require|label)\b")
# In cleaned HTML. As in Jupyter, no formula reaches into code or across a tag.
NOT_PROSE = re.compile(r"(?s)(<pre\b.*?</pre>|<code\b.*?</code>|<[^>]*>)")
LONGEST_TEXT, LONGEST_FORMULA, MOST_FORMULAS = 100_000, 10_000, 1000  # in one cell
LARGEST = 20_000  # pixels
AS_A_BLOCK = "display:block;overflow-x:auto;text-align:center"
STYLES = re.compile(rf"{AS_A_BLOCK}|vertical-align:-?[\d.]+px")


def set_aside(markdown: str) -> tuple[str, list[str]]:
    """Replaces each formula by a mark that Markdown leaves alone, and gives the formulas too."""
    if MAY_HAVE_MATHS.search(markdown):
        with contextlib.suppress(CannotTypeset):
            found = call("removeMath", markdown)
            return found["text"], found["math"]
    return markdown, []


def put_back(markup: str, formulas: list[str]) -> str:
    return call("replaceMath", markup, formulas) if formulas else markup


def macros_in(markdown: str) -> Macros:
    if not DEFINES.search(markdown):
        return ()
    sources = (html.unescape(put_back("@@0@@", [f])) for f in set_aside(markdown)[1])
    return tuple(tex for tex in map(tex_of, filter(DEFINES.search, sources)) if tex)


def tex_of(source: str) -> str:
    """Gives a formula without its delimiters."""
    return "".join(piece[1] for piece in call("pieces", source) if isinstance(piece, list))


def typeset(safe_html: str, macros: Macros = ()) -> Markup:
    """Draws the formulas in cleaned HTML. One that cannot be drawn stays as it was typed."""
    if not MAY_HAVE_MATHS.search(safe_html):
        return Markup(safe_html)
    call("startAfresh", any(r"\require{physics}" in text for text in (safe_html, *macros)))
    for tex in macros:
        with contextlib.suppress(CannotTypeset):
            call("toSvg", tex, True)
    parts, drawn = list[Markup](), 0
    for i, part in enumerate(NOT_PROSE.split(safe_html)):
        if i % 2 or len(part) > LONGEST_TEXT or not MAY_HAVE_MATHS.search(part):
            parts.append(Markup(part))
            continue
        for piece in call("pieces", html.unescape(part)):
            if isinstance(piece, str):
                parts.append(Markup.escape(piece))
                continue
            source, tex, is_a_block = piece
            drawn += 1
            picture = formula(tex, is_a_block) if drawn <= MOST_FORMULAS else None
            parts.append(picture or Markup("<code>{}</code>").format(source))
    return Markup("").join(parts)


def formula(tex: str, is_a_block: bool) -> Markup | None:
    try:
        drawn = call("toSvg", tex, is_a_block) if len(tex) <= LONGEST_FORMULA else None
    except CannotTypeset:
        return None
    if not drawn or max(drawn["width"], drawn["height"]) > LARGEST:
        return None
    content = base64.b64encode(drawn["svg"].encode(errors="replace")).decode()
    picture = Markup('<img class="maths" alt="{}" style="vertical-align:{:.1f}px" src="{}">')
    picture = picture.format(tex.strip(), -drawn["depth"], as_address("image/svg+xml", content))
    block = Markup('<span style="{}">{}</span>').format(AS_A_BLOCK, picture)
    return block if is_a_block else picture
