"""An executed cell as it is kept: with its pictures inside it, and with nothing that could run.

Formgrader shows a notebook's HTML and scripts as they are, on a page that can change grades.
"""

import html
import posixpath
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from holy_queens.grader.calls.outcome import without_addresses
from holy_queens.grader.sandbox.scratch import Contents

from .maths import MAY_HAVE_MATHS, Macros, macros_in, typeset
from .pictures import INLINE, KINDS, as_address, fitted, fitted_text
from .safe_html import as_one_block, cleaned, from_markdown

Node = dict[str, Any]  # a cell or an output, in nbformat
LONGEST_TEXT, LONGEST_HTML = 20_000, 600_000  # characters of one output
MOST_FOR_A_NOTEBOOK = 8_000_000
MOST_PICTURES = 30  # in one text
MOST_MACROS = 200
PICTURE = re.compile(
    r"""!\[[^\]\n]{0,300}\]\(\s*<?([^)>"\n]+)|<img\b[^>]{0,300}?\bsrc=["']?([^"'>\n]+)"""
)
LEFT_OUT = "[An output is left out here, since the notebook has too many.]"


def cut(text: str, most: int = LONGEST_TEXT) -> str:
    return text if len(text) <= most else f"{text[:most]}\n[the rest is cut]"


class SafeCells:
    """Makes the cells of one notebook safe, within one allowance for their size."""

    def __init__(self, files: Contents) -> None:
        """`files` are those that a text may link to."""
        self.files, self.room = files, MOST_FOR_A_NOTEBOOK
        self.macros: Macros = ()

    def fits(self, size: int) -> bool:
        self.room -= size
        return self.room > 0

    def learn_macros(self, markdown: str) -> None:
        """A macro holds in the cells below. None comes from outputs, which a test may have made."""
        self.macros = tuple(dict.fromkeys(self.macros + macros_in(markdown)))[:MOST_MACROS]

    def cell(self, cell: Node) -> Node:
        safe = {key: cell[key] for key in ("cell_type", "metadata")}
        if cell["cell_type"] == "code":
            outputs = self.outputs(cell["outputs"])
            count = cell["execution_count"] if type(cell["execution_count"]) is int else None
            return safe | {"source": cell["source"], "execution_count": count, "outputs": outputs}
        source = cell["source"]
        if cell["cell_type"] != "markdown":
            source = as_one_block(f"<pre>{html.escape(source)}</pre>")
            return safe | {"cell_type": "markdown", "source": source}
        safe["source"] = self.markdown(source, cell.get("attachments", {}))
        self.learn_macros(source)
        return safe

    def markdown(self, source: str, attachments: Node) -> str:
        """Text that could hold a tag, a link or a formula is replaced by what it shows."""
        addresses = [(a or b).strip() for a, b in PICTURE.findall(source)][:MOST_PICTURES]
        known = {
            address: as_address(*found)
            for address in dict.fromkeys(addresses)
            if (found := self.picture_at(address, attachments)) and self.fits(len(found[1]))
        }

        def inlined(found: re.Match[str]) -> str:
            address = (found[1] or found[2]).strip()
            if address.startswith(("http://", "https://")):  # which is shown, and never loaded
                return found[0]
            return found[0].replace(address, known.get(address, "missing"))

        source = cut(PICTURE.sub(inlined, source), MOST_FOR_A_NOTEBOOK)
        if MAY_HAVE_MATHS.search(source):
            shown = from_markdown(source, self.macros) if self.room > 0 else ""
            is_shown = shown and self.fits(len(shown) - len(source))
            return as_one_block(shown if is_shown else f"<pre>{html.escape(cut(source))}</pre>")
        return as_one_block(from_markdown(source)) if "<" in source or "[" in source else source

    def picture_at(self, address: str, attachments: Node) -> tuple[str, str] | None:
        if inline := INLINE.fullmatch(address):
            return fitted_text(inline[2])
        name = unquote(address)
        if name.startswith("attachment:"):
            forms = attachments.get(name.removeprefix("attachment:"), {})
            return next(filter(None, map(fitted_text, forms.values())), None)
        file = self.files.get(posixpath.normpath(name))
        if isinstance(file, Path):
            file = file.read_bytes() if file.is_file() else None
        return fitted(file) if file else None

    def outputs(self, outputs: list[Node]) -> list[Node]:
        safe: list[Node] = []
        for output in outputs:
            if safe and output.get("name") and output["name"] == safe[-1].get("name"):
                safe[-1]["text"] += output["text"]
            elif self.fits(len(str(made := self.output(output)))):
                safe.append(made)
            else:
                safe.append({"output_type": "stream", "name": "stdout", "text": LEFT_OUT})
                break
        for stream in (output for output in safe if "text" in output):
            stream["text"] = without_addresses(cut(stream["text"]))
        return safe

    def output(self, output: Node) -> Node:
        if output["output_type"] == "stream":
            name = "stderr" if output["name"] == "stderr" else "stdout"
            return {"output_type": "stream", "name": name, "text": cut(output["text"])}
        if output["output_type"] == "error":
            lines = [cut(line, 3000) for line in output["traceback"]]
            return {**output, "evalue": cut(output["evalue"], 3000), "traceback": lines}
        return {**output, "data": self.forms(output["data"]), "metadata": {}}

    def forms(self, data: Node) -> Node:
        texts = {kind: text for kind, text in data.items() if isinstance(text, str)}
        safe = {"text/plain": without_addresses(cut(texts.get("text/plain", "")))}
        if picture := next(filter(None, (fitted_text(texts.get(kind)) for kind in KINDS)), None):
            if picture[0] in ("image/png", "image/jpeg"):
                return safe | dict([picture])
            return safe | {"text/html": f'<img alt="A picture" src="{as_address(*picture)}">'}
        if "text/html" in texts and len(texts["text/html"]) < LONGEST_HTML:
            return safe | {"text/html": str(cleaned(texts["text/html"]))}
        if "text/markdown" in texts:
            return safe | {"text/markdown": self.markdown(cut(texts["text/markdown"]), {})}
        if "text/latex" in texts:
            drawn = typeset(html.escape(cut(texts["text/latex"])), self.macros)
            return safe | {"text/markdown": as_one_block(drawn)}
        return safe
