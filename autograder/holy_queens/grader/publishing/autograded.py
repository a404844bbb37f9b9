"""The executed notebooks, where formgrader and `nbgrader generate_feedback` look for them."""

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.kept import executed_of
from holy_queens.grader.course.master import Master
from holy_queens.grader.files import write_whole
from holy_queens.grader.notebook.document import Cell, notebook_text
from holy_queens.grader.results import Assessment, Result
from holy_queens.grader.times import as_stamp


def write_autograded(
    course: Course, master: Master, result: Result, assessment: Assessment
) -> None:
    path, executed = course.autograded(result.student_id), executed_of(course, assessment)
    for notebook in master.notebooks:
        if notebook.name in executed:
            cells = executed[notebook.name].for_marker
        else:  # so that the marks of an earlier hand-in can still be seen and changed
            labels = [cell.nbgrader for cell in notebook.cells if cell.grade_id]
            cells = [Cell("markdown", "Nothing could be read.", own).as_node() for own in labels]
        write_whole(path.with_name(notebook.file), notebook_text(cells, notebook.kernel))
    if result.handed_in:  # by which nbgrader knows that this attempt is graded
        write_whole(path.with_name("timestamp.txt"), as_stamp(result.handed_in))
    else:
        path.with_name("timestamp.txt").unlink(missing_ok=True)
