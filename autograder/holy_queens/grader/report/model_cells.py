"""The master's cells as people read them: the question, and the model answer with its outputs."""

from holy_queens.grader.course.kept import ModelOutputs, key_of_model_cell
from holy_queens.grader.course.master import Master, Notebook
from holy_queens.grader.course.parts import Part
from holy_queens.grader.markup.maths import DEFINES
from holy_queens.grader.markup.safe_cells import Node, SafeCells


def model_cell(master: Master, notebook: Notebook, place: int, outputs: ModelOutputs) -> Node:
    """Gives a master's cell without its solution marks, which Markdown would show as headings."""
    cell, marks = notebook.cells[place], master.rules.solution_marks
    lines = (line for line in cell.source.split("\n") if not any(mark in line for mark in marks))
    safe = SafeCells(dict(master.files))
    for above in notebook.cells[:place]:
        if above.kind == "markdown" and DEFINES.search(above.source):
            safe.markdown(above.source, {})  # for its macros
    shown = safe.cell(cell._replace(source="\n".join(lines)).as_node())
    own = outputs.get(key_of_model_cell(notebook.name, cell.source))
    return shown | {"outputs": own} if own else shown


def asked_and_answered(
    master: Master, part: Part, outputs: ModelOutputs
) -> tuple[list[Node], list[Node]]:
    """The text that asks the question, and the model answer or the task with its mark scheme."""
    notebook = master.notebook_of(part.checks[0])
    cells, first = notebook.cells, notebook.place_of(part.cells[0])
    answers = [i for i in range(first + 1) if cells[i] in notebook.answers()]
    at = first if part.by_hand or not answers else answers[-1]

    def shown(places: list[int]) -> list[Node]:
        return [model_cell(master, notebook, place, outputs) for place in places]

    if part.question in master.assignment.questions:
        opened = (i for i in answers if master.assignment.is_opened_in(cells[i].source))
        return [], shown([next(opened, at)])
    above = (i for i in range(at)[-3:] if cells[i] not in notebook.answers())
    texts = [i for i in above if cells[i].kind == "markdown"]
    asks = [] if cells[at].nbgrader.get("task") else texts[-1:]
    model = notebook.shown_with(at) if part.by_hand else [at]
    return shown(asks), shown([i for i in model if cells[i].source.strip()])
