"""What the desk holds of one course while it is open."""

import asyncio
from collections import defaultdict
from pathlib import Path

from holy_queens.grader.assignment import Assignment
from holy_queens.grader.course.folder import Course
from holy_queens.grader.errors import Refusal
from holy_queens.grader.report.term import Column, TermScores, term_scores
from holy_queens.grader.store.course_db import open_store
from holy_queens.grader.store.last_run import LastRun

from .follower import Follower
from .queue import Current, Opened

LEFT = "It is no longer in source/, so it does not count in the total."


class Desk:
    def __init__(self, root: Path, exercise: Assignment) -> None:
        self.root, self.exercise = root, exercise
        self.followers: dict[str, Follower] = {}
        # By assignment and part, the answers that markers have opened, each by its student.
        self.opened = defaultdict[tuple[str, str], dict[str, Opened]](dict)

    def course(self) -> Course:
        """Reads the folder anew, since an assignment can be added while the desk is open."""
        return Course.of_exercise(self.root, self.exercise)

    async def follower(self, name: str) -> Follower:
        if name not in self.followers:
            self.followers[name] = Follower(lambda: Course.at(self.root, self.exercise, name))
        follower = self.followers[name]
        while not follower.has_tried.is_set():  # as while `grade` runs; this holds no thread
            await asyncio.sleep(0.05)
        return follower

    async def term(self) -> tuple[list[Column], dict[str, int]]:
        """Gives a column for every assignment, and how many answers wait in each that is open."""
        course, columns, waiting = self.course(), list[Column](), dict[str, int]()
        currents = {name: await self.current(name) for name in course.assignments}
        with open_store(course) as store:
            stored, runs = store.of_every_assignment(TermScores), store.of_every_assignment(LastRun)
        for name, (current, trouble) in currents.items():
            scores = stored.get(name)
            if current:
                scores = term_scores(
                    current.results, current.master.max_score, bool(current.roll.rows)
                )
                waiting[name] = sum(len(queue.waiting()) for queue in current.queues())
            columns.append(Column(name, scores, trouble, was_graded=name in runs))
        for name in sorted(runs.keys() - currents.keys()):
            columns.append(Column(name, stored.get(name), LEFT, False, is_in_the_course=False))
        return columns, waiting

    async def current(self, name: str) -> tuple[Current | None, str]:
        """Gives the assignment's results if they can be had, and any trouble with them."""
        try:
            follower = await self.follower(name)
            return Current(follower.published) if follower.published else None, follower.trouble
        except Refusal as refusal:
            return None, str(refusal)

    def stop(self) -> None:
        for follower in self.followers.values():
            follower.stop()
