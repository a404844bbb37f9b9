"""Holy Queens, as the one value that the grader is given."""

from pathlib import Path

from holy_queens.grader.assignment import Assignment, Examiner, Question
from holy_queens.puzzle.rules import DIRECTIONS

from .calls import CLASS_NAME, TOOLKIT, Call
from .disguises import disguises
from .explain import explain
from .hard_cases import every_search_case
from .propagate_cases import every_case
from .rules_kept import propagate_rules, search_rules

BUNDLED = Path(__file__).resolve().parents[1] / "bundled"

# It is not the model answer. It takes a board too, and returns it, as some students' versions do.
RIGHT_PROPAGATE = f"""
def substitute_propagate(self, *arguments, **options):
    boards = [a for a in (*arguments, *options.values()) if getattr(a, "ndim", 0) == 2]
    board = boards[0] if boards else self.board
    rows = board.tolist()
    for y, x in zip(*(axis.tolist() for axis in (board == 1).nonzero())):
        for dy, dx in {DIRECTIONS}:
            i, j = y + dy, x + dx
            while -1 < i < board.shape[0] and -1 < j < board.shape[1] and rows[i][j] != 3:
                board[i, j], i, j = rows[i][j] or 2, i + dy, j + dx
    return board

{CLASS_NAME}.propagate = substitute_propagate
"""

HOLY_QUEENS = Assignment(
    name="holy_queens",
    title="Holy Queens",
    defines=CLASS_NAME,
    kind="class",
    questions=(
        Question(
            "propagate",
            examiner=Examiner(every_case, explain, propagate_rules, disguises),
            substitute=RIGHT_PROPAGATE,
        ),
        Question(
            "search",
            examiner=Examiner(every_search_case, explain, search_rules, disguises),
            builds_on=("propagate",),
        ),
    ),
    files=BUNDLED,
    call=Call,
    helpers=("np", "EMPTY", "QUEEN", "FORBIDDEN", "WALL", "read_board", "show_board"),
    toolkit=TOOLKIT,
    drawing=("draw_board", "draw_boards", "edit_board", "replay_search", "check_all"),
)
