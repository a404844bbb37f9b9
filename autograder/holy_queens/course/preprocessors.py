"""What nbgrader itself runs for a course. nbgrader_config.py names these, so the names stay."""

from typing import Any

from nbgrader.preprocessors import NbGraderPreprocessor
from nbgrader.utils import is_grade, is_solution

from holy_queens.grader.course.master import HIDDEN, visible_part
from holy_queens.handout.inline import inline


class InlineHelpers(NbGraderPreprocessor):  # type: ignore[misc]
    """Makes the student's copy work without this package."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        code = [cell for cell in nb.cells if cell.cell_type == "code"]
        tests = [cell for cell in code if is_grade(cell) and not is_solution(cell)]
        visible = {cell.metadata.nbgrader["grade_id"]: visible_part(cell.source) for cell in tests}
        checks = {name: source for name, source in visible.items() if has_code(source)}
        for cell in code:
            if cell not in tests:
                cell.source = inline(cell.source, checks)
        return nb, resources


def has_code(source: str) -> bool:
    return any(line.strip() and not line.lstrip().startswith("#") for line in source.splitlines())


class HideHiddenTests(NbGraderPreprocessor):  # type: ignore[misc]
    """Keeps hidden tests, and the tracebacks that quote them, out of nbgrader's feedback."""

    def preprocess_cell(self, cell: Any, resources: Any, index: int) -> tuple[Any, Any]:
        if not is_solution(cell) and HIDDEN.search(cell.source):
            cell.source = visible_part(cell.source)
            if cell.cell_type == "code":
                cell.outputs = []
        return cell, resources
