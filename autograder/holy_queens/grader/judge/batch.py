"""Assessing many notebooks on all cores. Finished work is kept, so a second run resumes."""

import hashlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed

import msgspec
import numpy as np

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.master import Master
from holy_queens.grader.errors import Refusal
from holy_queens.grader.files import save_state
from holy_queens.grader.notebook.handed_out import HandedOut
from holy_queens.grader.notebook.modules import modules_beside
from holy_queens.grader.results import Assessment
from holy_queens.grader.sandbox.launcher import PACKAGE, Launcher, Sandbox
from holy_queens.grader.sites.entries import LARGEST_FILE

from .assess import OUR_FAULT, Assessor

in_worker: "Batch"


class Kept(msgspec.Struct):
    key: str  # a digest of all that the assessment depends on
    assessment: Assessment


class Batch:
    def __init__(
        self, course: Course, master: Master, handed_out: HandedOut, sandbox: Sandbox
    ) -> None:
        self.course, self.master, self.handed_out = course, master, handed_out
        self.sandbox = sandbox
        self.assessor: Assessor | None = None
        # Everything but the notebook that an assessment depends on.
        beside_master = (
            path
            for path in course.master.parent.rglob("*")
            if ".ipynb_checkpoints" not in path.parts
        )
        files = sorted([*beside_master, course.students_copy, *PACKAGE.rglob("*.py")])
        settings = repr(
            [sandbox.limits, sandbox.confine, course.settings.marking, sys.version, np.__version__]
        ).encode()
        contents = [path.read_bytes() for path in files if path.is_file() and path.suffix != ".pyc"]
        self.context = hashlib.sha256(b"\0".join([settings, *contents])).digest()

    def open(self) -> Assessor:
        if not self.assessor:
            launcher = Launcher(self.sandbox, self.master.assignment.call)
            self.assessor = Assessor(
                self.master, self.handed_out, launcher, self.course.settings.marking
            )
        return self.assessor

    def close(self) -> None:
        if self.assessor:
            self.assessor.launcher.close()
            self.assessor = None

    def assess(self, student: str) -> Assessment:
        if self.course.submitted(student).stat().st_size > LARGEST_FILE:
            return Assessment(f"it is larger than the limit of {LARGEST_FILE >> 20} MB")
        raw = self.course.submitted(student).read_bytes()
        name = f"assessed/{student}.json"
        modules = modules_beside(self.course.submitted(student))
        key = hashlib.sha256(
            self.context + raw + repr(modules).encode(errors="replace")
        ).hexdigest()
        kept = self.course.recall(name, Kept, None)
        if kept and kept.key == key:
            return kept.assessment  # type: ignore[no-any-return]
        assessment = self.open().assess(raw, modules)
        if not self.open().launcher.is_alive:  # whatever was seen meanwhile means nothing
            self.close()
            assessment = self.open().assess(raw, modules)
        if not self.open().launcher.is_alive:
            self.close()
            return Assessment(f"{OUR_FAULT} (its fork server died twice)")
        if assessment.is_certain:  # doubt gets another try
            save_state(self.course.state(name), Kept(key, assessment))
        return assessment

    def assess_all(
        self, students: list[str], jobs: int, tick: Callable[[], None]
    ) -> dict[str, Assessment]:
        jobs, assessments = min(jobs, len(students)), {}
        if jobs > 1:
            work = self.in_parallel(students, jobs)
        else:
            work = ((student, self.assess(student)) for student in students)
        for student, assessment in work:
            assessments[student] = assessment
            tick()
        return assessments

    def in_parallel(self, students: list[str], jobs: int) -> Iterator[tuple[str, Assessment]]:
        self.close()  # each worker starts its own fork server
        context = multiprocessing.get_context("fork")  # which shares the cases already made
        with ProcessPoolExecutor(jobs, context, start_worker, (self,)) as pool:
            try:
                futures = {pool.submit(assess_in_worker, student): student for student in students}
                yield from ((futures[future], future.result()) for future in as_completed(futures))
            except BrokenExecutor as error:
                raise Refusal(
                    "A grading process died, which is our fault or this machine's. No grade has "
                    "changed. Run the command again, perhaps with fewer --jobs."
                ) from error
            except BaseException:
                for worker in multiprocessing.active_children():
                    worker.kill()
                raise


def start_worker(batch: Batch) -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    global in_worker
    in_worker = batch
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


def assess_in_worker(student: str) -> Assessment:
    return in_worker.assess(student)
