"""Holy Queens, as the one value that the grader is given."""

from pathlib import Path

from holy_queens.grader.assignment import Assignment, Question

from .calls import CLASS_NAME, TOOLKIT, Call
from .explain import explain

BUNDLED = Path(__file__).resolve().parents[1] / "bundled"

HOLY_QUEENS = Assignment(
    name="holy_queens",
    title="Holy Queens",
    defines=CLASS_NAME,
    kind="class",
    questions=(
        Question("propagate", explain=explain),
        Question("search", builds_on=("propagate",), explain=explain),
    ),
    files=BUNDLED,
    call=Call,
    helpers=("np", "EMPTY", "QUEEN", "FORBIDDEN", "WALL", "read_board", "show_board"),
    toolkit=TOOLKIT,
    drawing=("draw_board", "draw_boards", "edit_board", "replay_search", "check_all"),
)
