"""An instructor's Markdown and maths as HTML that needs no script."""

from functools import cache
from typing import Any

from markupsafe import Markup, escape

ELEMENTS = """math mi mn mo mtext mspace ms mrow mfrac msqrt mroot mstyle mpadded mphantom msub msup
msubsup munder mover munderover mtable mtr mtd menclose"""
ATTRIBUTES = {"display", "mathvariant", "stretchy", "fence", "form", "accent", "linethickness"}


def as_mathml(latex: str, options: dict[str, Any]) -> str:
    import nh3
    from latex2mathml.converter import convert

    try:
        mathml = convert(latex, display="block" if options["display_mode"] else "inline")
    except Exception:  # it raises all sorts on LaTeX that it does not know
        return str(escape(f"${latex}$"))
    return nh3.clean(mathml, tags=set(ELEMENTS.split()), attributes={"*": ATTRIBUTES})


@cache
def renderer() -> Any:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    markdown = MarkdownIt("js-default", {"breaks": True}).disable("image")  # any HTML stays text
    return markdown.use(
        dollarmath_plugin,
        renderer=as_mathml,
        double_inline=True,
        allow_digits=False,
        allow_labels=False,
    )


def from_markdown(text: str) -> Markup:
    return Markup(renderer().render(text))
