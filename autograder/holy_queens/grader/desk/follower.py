"""One assignment's results, which a thread keeps up with each decision, wherever it is made."""

import contextlib
import threading
from collections.abc import Callable

from holy_queens.grader.course.folder import Course
from holy_queens.grader.errors import Refusal
from holy_queens.grader.publishing.publish import Published, publish_again

LOOK_EVERY = 0.5  # seconds
one_at_a_time = threading.Lock()  # nbgrader's code changes the working folder


class Follower:
    def __init__(self, open_course: Callable[[], Course]) -> None:
        self.open_course, self.course = open_course, open_course()
        self.source = self.course.folder("source") / self.course.name
        self.published: Published | None = None
        self.trouble = ""  # why the last attempt to publish failed
        self.has_tried, self.is_stopped = threading.Event(), threading.Event()
        self.seen: object = None
        self.thread = threading.Thread(target=self.follow, daemon=True)
        self.thread.start()

    def follow(self) -> None:
        while not self.is_stopped.is_set():
            self.catch_up()
            self.has_tried.set()
            self.is_stopped.wait(LOOK_EVERY)
        self.catch_up()

    def stop(self) -> None:
        """Stops the thread after one last look, so that the sheets have every decision."""
        self.is_stopped.set()
        self.thread.join()

    def catch_up(self) -> None:
        if (state := self.state_of_inputs()) == self.seen:
            return
        self.seen = state
        try:
            with one_at_a_time:
                self.published = publish_again(self.open_course(), self.published)
            self.trouble = ""
        except Exception as error:  # the decisions are safe in course.db, and the page says this
            self.trouble = str(error) if isinstance(error, Refusal) else repr(error)
            self.seen = state if isinstance(error, Refusal) else None

    def state_of_inputs(self) -> list[object]:
        """Gives the inputs' times and sizes. Publishing leaves them alone if nothing is new."""
        course, state = self.course, list[object]()
        paths = [course.gradebook, course.database, course.rubric_file, course.settings_file]
        paths += [course.state("graded_with.json"), *self.source.glob("*.ipynb")]
        for path in [*paths, *course.input("adjustments").glob("*.*")]:
            with contextlib.suppress(OSError):
                state.append((path, path.stat().st_mtime_ns, path.stat().st_size))
        return state
