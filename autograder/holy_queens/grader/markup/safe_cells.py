"""An executed cell as it is kept: with its pictures inside it, and with nothing that could run.

Formgrader shows a notebook's HTML and scripts as they are, on a page that can change grades.
"""

import posixpath
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from holy_queens.grader.calls.outcome import without_addresses
from holy_queens.grader.sandbox.scratch import Contents

from .maths import MAY_HAVE_MATHS, Macros, Typeset
from .pictures import INLINE, KINDS, as_address, fitted, fitted_text
from .safe_html import as_one_block, as_source, cleaned, from_latex, from_markdown, rendered

Node = dict[str, Any]  # a cell or an output, in nbformat
LONGEST_TEXT, LONGEST_HTML = 20_000, 600_000  # characters of one output
MOST_FOR_A_NOTEBOOK = 8_000_000
MOST_PICTURES = 30  # in one text
MOST_FOR_MATHS, SECONDS_FOR_MATHS = 10_000_000, 20  # in a notebook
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
        self.maths_room, self.maths_seconds = MOST_FOR_MATHS, float(SECONDS_FOR_MATHS)

    def fits(self, size: int) -> bool:
        self.room -= size
        return self.room > 0

    def with_maths(self, text: str, render: Callable[[str, Macros], Typeset]) -> Typeset:
        """Renders a text, or gives its source once the notebook's maths has had its allowance."""
        if self.maths_seconds <= 0 or self.maths_room <= 0:
            return Typeset(as_source(cut(INLINE.sub("a picture", text))), self.macros)
        start = time.thread_time()
        shown = render(text, self.macros)
        self.maths_seconds -= time.thread_time() - start
        self.maths_room -= len(shown.html) - len(text)
        return shown

    def cell(self, cell: Node) -> Node:
        safe = {key: cell[key] for key in ("cell_type", "metadata")}
        if cell["cell_type"] == "code":
            outputs = self.outputs(cell["outputs"])
            count = cell["execution_count"] if type(cell["execution_count"]) is int else None
            return safe | {"source": cell["source"], "execution_count": count, "outputs": outputs}
        source = cell["source"]
        if cell["cell_type"] != "markdown":
            source = as_one_block(as_source(source))
            return safe | {"cell_type": "markdown", "source": source}
        return safe | {"source": self.markdown(source, cell.get("attachments", {}))}

    def markdown(self, source: str, attachments: Node, is_an_output: bool = False) -> str:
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
            shown = self.with_maths(source, rendered)
            # An output may have been made by a hidden test, so its macros are not passed on.
            self.macros = self.macros if is_an_output else shown.macros
            return as_one_block(shown.html)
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
            text = self.markdown(cut(texts["text/markdown"]), {}, is_an_output=True)
            return safe | {"text/markdown": text}
        if "text/latex" in texts:
            drawn = self.with_maths(cut(texts["text/latex"]), from_latex).html
            return safe | {"text/markdown": as_one_block(drawn)}
        return safe
