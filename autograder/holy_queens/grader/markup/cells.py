"""An executed notebook's cells as HTML. Their outputs were made safe when they were kept."""

import re
from functools import lru_cache

from markupsafe import Markup
from pygments import highlight

from .listing import FORMATTER, LEXER, MOST_CODE, MOST_LINES, line_html
from .messages import as_html, plain_values
from .pictures import as_address
from .safe_cells import Node
from .safe_html import cleaned, from_markdown

COLOURS = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
Lines = frozenset[tuple[object, str]]  # each a number and its code


def cell_html(cell: Node, marked: Lines = frozenset(), with_tracebacks: bool = True) -> Markup:
    if cell["cell_type"] != "code":
        return Markup('<div class="text">{}</div>').format(from_markdown(cell["source"]))
    outputs = [o for o in cell["outputs"] if with_tracebacks or o["output_type"] != "error"]
    return code_html(cell["source"], marked) + Markup("").join(map(output_html, outputs))


@lru_cache(maxsize=1024)  # a class shares most of its cells
def code_html(source: str, marked: Lines) -> Markup:
    lines = source[:MOST_CODE].rstrip().split("\n")[:MOST_LINES]
    coloured, rows = highlight("\n".join(lines), LEXER, FORMATTER).split("\n"), []
    for number, (line, html) in enumerate(zip(lines, coloured), 1):
        rows.append(line_html(number, html, (number, line.strip()[:200]) in marked))
    if "\n".join(lines) != source.rstrip():
        rows.append("[the rest is cut]")
    code = Markup("\n".join(rows))
    return Markup('<pre class="code" tabindex="0"><code>{}</code></pre>').format(code)


def output_html(output: Node) -> Markup:
    data = output.get("data", {})
    for kind in ("image/png", "image/jpeg"):
        if kind in data:
            address = as_address(kind, data[kind])
            return Markup('<p><img alt="A picture" src="{}"></p>').format(address)
    if "text/html" in data:
        return Markup('<div class="scroll text">{}</div>').format(cleaned(data["text/html"]))
    if "text/markdown" in data:
        return Markup('<div class="text">{}</div>').format(from_markdown(data["text/markdown"]))
    if output["output_type"] == "error":
        message = COLOURS.sub("", output["evalue"])
        message = as_html(message) if output["ename"] == "AssertionError" else plain_values(message)
        return Markup('<pre class="output error">{}: {}</pre>').format(output["ename"], message)
    text = COLOURS.sub("", output.get("text") or plain_values(data.get("text/plain", "")))
    # A progress bar writes over its own line.
    lines = [line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n")]
    return Markup('<pre class="output" tabindex="0">{}</pre>').format("\n".join(lines))
