"""Holy Queens, as the one value that the grader is given."""

from pathlib import Path

from holy_queens.exercise.cases.board_variants import variants_of
from holy_queens.exercise.cases.calls import CLASS_NAME, TOOLKIT
from holy_queens.exercise.cases.hard_cases import every_search_case
from holy_queens.exercise.cases.propagate_cases import every_case
from holy_queens.exercise.diagnosis import missed_attacks, propagate_patterns, search_patterns
from holy_queens.exercise.diagnosis.distances import propagate_distance, search_distance
from holy_queens.exercise.diagnosis.explain import diagnose, explain
from holy_queens.grader.assignment import Assignment, Examiner, Question
from holy_queens.puzzle import rules
from holy_queens.puzzle.rules import DIRECTIONS

BUNDLED = Path(__file__).resolve().parents[1] / "bundled"
# setup.py copies a course's first files into a wheel. A checkout is such a course itself.
FIRST_COURSE = BUNDLED / "course" if (BUNDLED / "course").is_dir() else BUNDLED.parents[2]

# It is not the model answer. It takes a board too, and returns it, as some students' versions do.
# It gets globals of its own, so that its steps are not counted as the student's.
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
    if recounts:
        self.num_queens = int((board == 1).sum())
    return board

{CLASS_NAME}.propagate = type(substitute_propagate)(
    substitute_propagate.__code__,
    dict(recounts="num_queens" in {CLASS_NAME}.propagate.__code__.co_names)
    if hasattr(getattr({CLASS_NAME}, "propagate", None), "__code__")
    else dict(recounts=False),
)
"""

HOLY_QUEENS = Assignment(
    name="holy_queens",
    title="Holy Queens",
    defines=CLASS_NAME,
    kind="class",
    questions=(
        Question(
            "propagate",
            examiner=Examiner(every_case, propagate_distance, diagnose, explain, variants_of),
            first_step="From each queen, walk in one direction, and mark only what you pass.",
            substitute=RIGHT_PROPAGATE,
        ),
        Question(
            "search",
            examiner=Examiner(every_search_case, search_distance, diagnose, explain, variants_of),
            first_step="Make a guess: put a queen on an empty square of a copy, and search on from "
            "there.",
            builds_on=("propagate",),
        ),
    ),
    files=BUNDLED,
    first_course=FIRST_COURSE,
    answer_host="holy_queens.exercise.checking.host:CheckHost",
    # The last is there so that its timeouts keep the real clock.
    warm=("numpy.random", "copy", "dataclasses", "heapq", "concurrent.futures.thread"),
    helpers=("np", "EMPTY", "QUEEN", "FORBIDDEN", "WALL", "read_board", "show_board"),
    toolkit=TOOLKIT,
    checks=(
        ("check_propagate", "holy_queens.handout.checks:check_propagate"),
        ("check_search", "holy_queens.handout.checks:check_search"),
        ("hidden", "holy_queens.hidden"),
    ),
    lent=(("holy_queens.hidden.count_steps", "holy_queens.exercise.cases.runners:count_steps"),),
    checking_code=tuple(
        Path(str(module.__file__))
        for module in (rules, missed_attacks, propagate_patterns, search_patterns)
    ),
    drawing=("draw_board", "draw_boards", "edit_board", "replay_search", "check_all"),
)
