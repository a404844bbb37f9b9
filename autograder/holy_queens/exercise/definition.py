"""Holy Queens, as the grader is told of it."""

from holy_queens.grader.assignment import Assignment, Places
from holy_queens.grader.sandbox.limits import Limits

HOLY_QUEENS = Assignment(
    name="holy_queens",
    title="Holy Queens",
    places=Places(results="", state="", inputs="", settings=()),
    notebooks=("holy_queens",),
    questions=("propagate", "search"),
    limits=Limits()._asdict(),
    model_must_pass=True,
    defines="HolyQueens",
    opening="class HolyQueens",
    helpers=("np", "EMPTY", "QUEEN", "FORBIDDEN", "WALL", "read_board", "show_board"),
    # The last is there so that its timeouts keep the real clock.
    warm=("numpy.random", "copy", "dataclasses", "heapq", "concurrent.futures.thread"),
    lent=(("holy_queens.hidden.count_steps", "holy_queens.exercise.cases.runners:count_steps"),),
    answer_host="holy_queens.exercise.checking.host:CheckHost",
    stages={
        "CheckReader": "holy_queens.exercise.reading.check_calls:ExerciseCheckReader",
        "HandedOut": "holy_queens.exercise.reading.handed_out:ExerciseHandedOut",
        "Assessor": "holy_queens.exercise.assessor:ExerciseAssessor",
        "Feedback": "holy_queens.exercise.feedback:ExerciseFeedback",
        "ReleaseChecks": "holy_queens.exercise.release_checks:ExerciseReleaseChecks",
    },
)
