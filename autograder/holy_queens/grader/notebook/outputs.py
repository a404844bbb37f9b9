"""What a student's cells show, as HTML that runs no script and loads nothing."""

from markupsafe import Markup

from holy_queens.grader.results import Output

TAGS = (
    "b br code div em h1 h2 h3 h4 i li ol p pre span strong sub sup table tbody td th thead tr ul"
)


def as_html(outputs: list[Output]) -> Markup:
    return Markup("\n").join(map(one_as_html, outputs))


def one_as_html(output: Output) -> Markup:
    if output.kind.startswith("image"):  # as a picture, an SVG runs no script either
        return Markup('<p><img alt="A picture in the answer" src="data:{};base64,{}"></p>').format(
            *output
        )
    if output.kind == "text/html":
        import nh3

        spans = {"*": {"colspan", "rowspan"}}
        cleaned = nh3.clean(output.content, tags=set(TAGS.split()), attributes=spans)
        return Markup('<div class="scroll">{}</div>').format(Markup(cleaned))
    return Markup('<pre class="output">{}</pre>').format(output.content)
