"""Markdown, maths and HTML, as HTML that runs no script and loads nothing."""

from functools import cache, lru_cache
from typing import Any

import nh3
from markupsafe import Markup, escape

from .pictures import is_inline_picture

MATHS = """math mi mn mo mtext mspace ms mrow mfrac msqrt mroot mstyle mpadded mphantom msub msup
msubsup munder mover munderover mtable mtr mtd menclose"""
TEXT = """b blockquote br caption center code dd del div dl dt em h1 h2 h3 h4 h5 h6 hr i img li ol p
pre s small span strong sub sup table tbody td tfoot th thead tr u ul"""
TAGS = {*TEXT.split(), *MATHS.split()}
OF_MATHS = {"display", "mathvariant", "stretchy", "fence", "form", "accent", "linethickness"}
ATTRIBUTES = {"*": {"colspan", "rowspan", *OF_MATHS}, "img": {"src", "alt"}}


def cleaned(html: str) -> Markup:
    """Keeps only harmless tags and inline pictures. A link keeps only its words."""

    def kept(_tag: str, attribute: str, value: str) -> str | None:
        return value if attribute != "src" or is_inline_picture(value) else None

    safe = nh3.clean(html, TAGS, attributes=ATTRIBUTES, attribute_filter=kept, url_schemes={"data"})
    return Markup(safe)


def as_mathml(latex: str, options: dict[str, Any]) -> str:
    from latex2mathml.converter import convert

    try:
        return convert(latex[:5000], display="block" if options["display_mode"] else "inline")
    except Exception:  # it raises all sorts on LaTeX that it does not know
        return str(escape(f"${latex}$"))


@cache
def renderer(is_a_comment: bool) -> Any:
    """Gives a Markdown renderer. In a comment, HTML stays text and lines end as they were typed."""
    from markdown_it import MarkdownIt
    from mdit_py_plugins.amsmath import amsmath_plugin
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    markdown: Any = MarkdownIt("js-default", {"breaks": is_a_comment, "html": not is_a_comment})
    markdown.validateLink = lambda _: True  # `cleaned` decides
    markdown.use(amsmath_plugin, renderer=lambda latex: as_mathml(latex, {"display_mode": True}))
    return markdown.disable(["link", "autolink", "reference"] if is_a_comment else []).use(
        dollarmath_plugin,
        renderer=as_mathml,
        double_inline=True,
        allow_digits=not is_a_comment,
        allow_labels=False,
    )


def from_comment(text: str) -> Markup:
    return cleaned(renderer(True).render(text))


@lru_cache(maxsize=512)  # a class shares most of its text cells
def from_markdown(text: str) -> Markup:
    return cleaned(renderer(False).render(text))
