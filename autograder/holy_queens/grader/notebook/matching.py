"""Which of the given cells each of a student's is: by its id, or else by its text."""

from collections import defaultdict

from holy_queens.grader.assignment import Assignment

from .document import Cell


def squeezed(cell: Cell) -> str:
    return " ".join(cell.source.split())


def places_in(cells: list[Cell], given: list[Cell], assignment: Assignment) -> dict[int, int]:
    """Gives each cell that we recognise its index in `given`. Copies of a cell share one."""
    by_id = {cell.grade_id: i for i, cell in enumerate(given) if cell.grade_id}
    by_text = defaultdict[str, list[int]](list)
    for i, cell in enumerate(given):
        if cell.source.strip() and not cell.nbgrader.get("solution"):
            by_text[squeezed(cell)].append(i)
    opening = [i for i, cell in enumerate(given) if opens_the_answer(cell, assignment)]
    main = next((i for i in opening if given[i].nbgrader.get("solution")), None)
    places, last = dict[int, int](), -1
    for i, cell in enumerate(cells):
        if cell.grade_id in by_id:
            places[i] = by_id[cell.grade_id]
        elif alike := by_text.get(squeezed(cell)):  # of several, the one that is due here
            places[i] = next((place for place in alike if place > last), alike[-1])
        elif (
            main is not None and main not in places.values() and opens_the_answer(cell, assignment)
        ):
            places[i] = main
        last = places.get(i, last)
    return places


def opens_the_answer(cell: Cell, assignment: Assignment) -> bool:
    return cell.kind == "code" and assignment.is_opened_in(cell.source)
