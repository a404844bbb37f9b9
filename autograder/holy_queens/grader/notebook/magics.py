"""Turning what IPython accepts into Python, with every line keeping its number."""

import ast
import re
import textwrap

from IPython.core.inputtransformer2 import TransformerManager

# Cell magics whose body is Python that runs in the notebook.
TRANSPARENT = ("time", "capture", "prun")
MAGIC_LINE = re.compile(r"^([%!?]|>>>|In \[)|= ?[%!]|\?$")
MOST_REREAD = 100_000  # characters
CELL_MAGIC = re.compile(r"\A((?:[ \t]*(?:#.*)?\n){0,50})[ \t]*%%(\w+).*")
COLAB_COMMENTED = re.compile(rf"(?m)^# %%(?:{'|'.join(TRANSPARENT)})\b.*\n((?:#.*\n?)+)")


def open_cell_magics(source: str) -> str:
    """Gives the Python under a cell's magic. `%%bash` and its kin become IPython's call."""
    for _ in range(5):
        if not (magic := CELL_MAGIC.match(source)):
            break
        if magic[2] not in TRANSPARENT:
            return magic[1] + as_python(source[magic.end(1) :].lstrip())
        source = magic[1] + source[magic.end() :]
    return COLAB_COMMENTED.sub(lambda found: "\n" + re.sub(r"(?m)^# ?", "", found[1]), source)


def exported_cell(node: ast.stmt) -> str | None:
    """Gives the body of a `%%time` cell, which nbconvert exports as a call."""
    match node:
        case ast.Expr(
            ast.Call(
                ast.Attribute(attr="run_cell_magic"),
                [ast.Constant(name), _, ast.Constant(str(body))],
            )
        ) if name in TRANSPARENT:
            return body
    return None


def words_in_magic(node: ast.AST) -> list[str]:
    """Gives the words that may be names in the Python that a magic runs."""
    match node:
        case ast.Call(ast.Attribute(attr="run_line_magic" | "run_cell_magic"), [name, *texts]):
            if getattr(name, "value", "") in (*TRANSPARENT, "timeit"):
                return re.findall(r"\w+", " ".join(str(getattr(t, "value", "")) for t in texts))
    return []


def is_magic(line: str) -> bool:
    return bool(MAGIC_LINE.search(line[:500].strip()))


def as_python(source: str) -> str:
    # IPython reads the whole text again after each magic.
    magics = sum(map(is_magic, source.split("\n")))
    if magics * len(source) > MOST_REREAD:
        return source
    try:
        return str(TransformerManager().transform_cell(source))
    except Exception:  # on broken code it raises all sorts; the caller reports the syntax error
        return source


def without_indent(source: str) -> str:
    """IPython lets a whole cell be indented."""
    return textwrap.dedent(source) if source.lstrip("\n")[:1] in " \t" else source
