"""Formulas as pictures, found and drawn by the same code as in JupyterLab."""

import base64
import html
import re
import time
from typing import NamedTuple

from markupsafe import Markup

from .mathjax import CannotTypeset, call
from .pictures import as_address

Macros = tuple[str, ...]  # the formulas of earlier cells that define or label something

MAY_HAVE_MATHS = re.compile(r"\$|\\(?:begin|[(\[]|(?:eq)?ref)")
DEFINES = re.compile(r"\\(?:(?:re)?new[a-z]+|def|let|definecolor|Declare\w+|require)\b")
# In cleaned HTML. As in Jupyter, no formula reaches into code or across a tag.
NOT_PROSE = re.compile(r"(?s)(<pre\b.*?</pre>|<code\b.*?</code>|<[^>]*>)")
LONGEST_FORMULA, SECONDS_FOR_A_CELL = 10_000, 5
LARGEST = 20_000  # pixels
AS_A_BLOCK = "display:block;overflow-x:auto;text-align:center"
STYLES = re.compile(rf"{AS_A_BLOCK}|vertical-align:-?[\d.]+px")


def set_aside(markdown: str) -> tuple[str, list[str]]:
    """Replaces each formula by a mark that Markdown leaves alone, and gives the formulas too."""
    if not MAY_HAVE_MATHS.search(markdown):
        return markdown, []
    found = call("removeMath", markdown)
    return found["text"], found["math"]


def put_back(markup: str, formulas: list[str]) -> str:
    return call("replaceMath", markup, formulas) if formulas else markup


class Typeset(NamedTuple):
    html: Markup
    macros: Macros = ()  # those that hold after it


def typeset(safe_html: str, macros: Macros = ()) -> Typeset:
    """Draws the formulas in cleaned HTML. One that is wrong, or comes too late, stays as typed.

    Raises CannotTypeset if they cannot even be found in time.
    """
    if not MAY_HAVE_MATHS.search(safe_html):
        return Typeset(Markup(safe_html), macros)
    end, parts = time.thread_time() + SECONDS_FOR_A_CELL, list[Markup]()
    call("startAfresh", any(r"\require{physics}" in text for text in (safe_html, *macros)))
    has_references = "ref{" in safe_html  # only then do earlier labels matter
    for tex in macros:
        if time.thread_time() < end and (has_references or DEFINES.search(tex)):
            formula(tex, True)
    for i, part in enumerate(NOT_PROSE.split(safe_html)):
        if i % 2 or time.thread_time() >= end or not MAY_HAVE_MATHS.search(part):
            parts.append(Markup(part))
            continue
        for piece in call("pieces", html.unescape(part)):
            if isinstance(piece, str):
                parts.append(Markup.escape(piece))
                continue
            source, tex, is_a_block = piece
            picture = formula(tex, is_a_block) if time.thread_time() < end else None
            parts.append(picture or Markup("<code>{}</code>").format(source))
            if picture and (DEFINES.search(tex) or r"\label" in tex):
                macros = (*(earlier for earlier in macros if earlier != tex), tex)
    return Typeset(Markup("").join(parts), macros)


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
