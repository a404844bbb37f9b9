"""Markdown, maths and HTML, as HTML that runs no script and loads nothing."""

import re
from functools import cache, lru_cache
from typing import Any

import nh3
from markupsafe import Markup, escape

from .mathjax import CannotTypeset
from .maths import STYLES, Macros, Typeset, put_back, set_aside, typeset
from .pictures import is_inline_picture

MATHS = """math mi mn mo mtext mspace ms mrow mfrac msqrt mroot mstyle mpadded mphantom msub msup
msubsup munder mover munderover mtable mtr mtd menclose"""
TEXT = """a b blockquote br caption center code dd del div dl dt em h1 h2 h3 h4 h5 h6 hr i img li ol
p pre s small span strong sub sup table tbody td tfoot th thead tr u ul"""
TAGS = {*TEXT.split(), *MATHS.split()}
OF_MATHS = {"display", "mathvariant", "stretchy", "fence", "form", "accent", "linethickness"}
ATTRIBUTES = {
    "*": {"colspan", "rowspan", *OF_MATHS},
    "a": {"href"},
    "img": {"src", "alt", "style"},
    "ol": {"start"},
    "span": {"style"},
}
ON_THE_WEB = ("http://", "https://", "mailto:")
# These are for cleaned HTML, in which an angle bracket always belongs to a tag.
LINK = re.compile(r'(?s)<a\b(?:[^>]*? href="([^"]*)")?[^>]*>(.*?)</a>')
REMOTE_PICTURE = re.compile(r'<img[^>]*? src="(https?://[^"]*)"[^>]*>')
# The start of a text that is rendered already. Any MathJax that meets it leaves it alone.
RENDERED = '<div class="tex2jax_ignore mathjax_ignore">'


def cleaned(html: str) -> Markup:
    """Keeps only harmless tags and inline pictures. A link shows where it leads."""
    safe = nh3.clean(
        html,
        TAGS,
        attributes=ATTRIBUTES,
        attribute_filter=kept,
        link_rel=None,
        allowed_classes={"img": {"maths"}},
        url_schemes={"data", "http", "https", "mailto"},
    )
    safe = LINK.sub(lambda found: with_its_address(found[2], found[1] or ""), safe)
    return Markup(REMOTE_PICTURE.sub(lambda found: with_its_address("A picture", found[1]), safe))


def kept(_tag: str, attribute: str, value: str) -> str | None:
    value = value.replace("<", "＜").replace(">", "＞")
    if attribute == "href" and value.lower().lstrip().startswith(("#", "data:")):
        return None
    if attribute == "src":
        return value if is_inline_picture(value) or value.startswith(ON_THE_WEB[:2]) else None
    return value if attribute != "style" or STYLES.fullmatch(value) else None


def with_its_address(words: str, address: str) -> str:
    """Takes both as HTML. Only the address can be clicked, so no link hides where it leads."""
    words, link = re.sub(r"<a\b[^>]*>", "", words), f"<code>{address}</code>"
    if not address:
        return words
    is_bare = words in (address, link, address.removeprefix("mailto:"))
    if address.startswith(ON_THE_WEB):
        link = f'<a href="{address}" target="_blank" rel="noopener noreferrer">{link}</a>'
    return link if is_bare else f"{words} ({link})"


def as_one_block(safe_html: str) -> str:
    """Wraps HTML in a block on one line, which Markdown leaves as it is."""
    return f"{RENDERED}{safe_html}</div>".replace("\n", "&#10;")


@cache
def renderer(is_a_comment: bool) -> Any:
    """Gives a Markdown renderer. In a comment, HTML stays text and lines end as they were typed."""
    from markdown_it import MarkdownIt
    from mdit_py_plugins.amsmath import amsmath_plugin
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    markdown: Any = MarkdownIt("js-default", {"breaks": is_a_comment, "html": not is_a_comment})
    markdown.validateLink = lambda _: True  # `cleaned` decides
    if is_a_comment:  # it has no preview, so prices such as $5 and $6 must not become maths
        markdown.disable("reference")
        markdown.validateLink = lambda address: address.startswith(ON_THE_WEB)  # not a[i](x)
        markdown.use(amsmath_plugin, renderer=lambda tex: str(from_latex(tex).html))
        strict = {"allow_digits": False, "allow_space": False, "allow_labels": False}
        markdown.use(dollarmath_plugin, renderer=in_a_comment, double_inline=True, **strict)
    return markdown


def in_a_comment(tex: str, options: dict[str, Any]) -> str:
    dollars = "$$" if options["display_mode"] else "$"
    return str(from_latex(f"{dollars}{tex}{dollars}").html)


@lru_cache(maxsize=512)  # a class shares the words of its rubric
def from_comment(text: str) -> Markup:
    return cleaned(renderer(True).render(text))


def from_markdown(text: str) -> Markup:
    return rendered(text, ()).html


@lru_cache(maxsize=512)  # a class shares most of its text cells
def rendered(text: str, macros: Macros) -> Typeset:
    """Takes JupyterLab's steps: the maths is hidden from Markdown, and is drawn last."""
    if text.startswith(RENDERED):
        return Typeset(cleaned(text), macros)
    try:
        prose, formulas = set_aside(text)
        return typeset(cleaned(put_back(renderer(False).render(prose), formulas)), macros)
    except CannotTypeset:
        return Typeset(as_source(text), macros)


def from_latex(text: str, macros: Macros = ()) -> Typeset:
    try:
        return typeset(escape(text), macros)
    except CannotTypeset:
        return Typeset(as_source(text), macros)


def as_source(text: str) -> Markup:
    return Markup("<pre>{}</pre>").format(text)
