"""Turning what IPython accepts into Python, with every line keeping its number."""

import ast
import re
import textwrap

# Cell magics whose body is Python that runs in the notebook.
TRANSPARENT = ("time", "capture", "prun")
MAGIC_LINE = re.compile(r"^([%!?]|>>>|In \[)|= ?[%!]|\?$")
MOST_REREAD = 100_000  # characters
CELL_MAGIC = re.compile(r"\A((?:[ \t]*(?:#.*)?\n){0,50})[ \t]*%%(\w+).*")
COLAB_COMMENTED = re.compile(rf"(?m)^# %%(?:{'|'.join(TRANSPARENT)})\b.*\n((?:#.*\n?)+)")


def open_cell_magics(source: str) -> str:
    """The Python under a cell's magic. Under `%%bash` and its kin there is none."""
    for _ in range(5):
        if not (magic := CELL_MAGIC.match(source)):
            break
        source = magic[1] + source[magic.end() :] if magic[2] in TRANSPARENT else ""
    return COLAB_COMMENTED.sub(lambda found: "\n" + re.sub(r"(?m)^# ?", "", found[1]), source)


def exported_cell(node: ast.stmt) -> str | None:
    """The body of a `%%time` cell, which nbconvert exports as a call."""
    match node:
        case ast.Expr(
            ast.Call(
                ast.Attribute(attr="run_cell_magic"),
                [ast.Constant(name), _, ast.Constant(str(body))],
            )
        ) if name in TRANSPARENT:
            return body
    return None


def is_magic(line: str) -> bool:
    return bool(MAGIC_LINE.search(line[:500].strip()))


def as_python(source: str) -> str:
    # IPython reads the whole text again after each magic.
    magics = sum(map(is_magic, source.split("\n")))
    if magics * len(source) > MOST_REREAD:
        return source
    from IPython.core.inputtransformer2 import TransformerManager

    try:
        return str(TransformerManager().transform_cell(source))
    except Exception:  # on broken code it raises all sorts; the caller reports the syntax error
        return source


def without_indent(source: str) -> str:
    """IPython lets a whole cell be indented."""
    return textwrap.dedent(source) if source.lstrip("\n")[:1] in " \t" else source
