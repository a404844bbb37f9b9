"""Assessing many notebooks on all cores. Finished work is kept, so a second run resumes."""

import hashlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from contextlib import AbstractContextManager
from pathlib import Path

import msgspec
import numpy as np

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.handouts import copies_of
from holy_queens.grader.course.master import Master
from holy_queens.grader.errors import Refusal
from holy_queens.grader.files import LARGEST_FILE, Files, files_in, save_state
from holy_queens.grader.notebook.handed_out import HandedOut
from holy_queens.grader.results import Assessment
from holy_queens.grader.sandbox.launcher import PACKAGE, Launcher, Sandbox
from holy_queens.grader.sandbox.proof import prove
from holy_queens.grader.sites.plain import SECRET, STAMP

from .assess import Assessor
from .exercise import OUR_FAULT
from .model_answer import check_master

Progress = Callable[[int], AbstractContextManager[Callable[[], None]]]
in_worker: "Batch"


class Kept(msgspec.Struct):
    key: str  # a digest of all that the assessment depends on
    assessment: Assessment


class Batch:
    def __init__(
        self,
        course: Course,
        master: Master,
        handed_out: HandedOut,
        sandbox: Sandbox,
        finish: Callable[[Assessment], None],
    ) -> None:
        """`finish` adds to each new assessment, in the worker that made it."""
        self.finish = finish
        self.course, self.master, self.handed_out = course, master, handed_out
        self.sandbox = sandbox
        self.assessor: Assessor | None = None
        # Everything but the notebook that an assessment depends on.
        beside_master = (
            path
            for path in course.master.parent.rglob("*")
            if ".ipynb_checkpoints" not in path.parts
        )
        files = sorted([*beside_master, *copies_of(course), *PACKAGE.rglob("*.py")])
        settings = repr(
            [
                sandbox.limits,
                sandbox.confine,
                course.settings.marking,
                master.rules,
                master.checks,
                sys.version,
                np.__version__,
            ]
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

    def check_master(self) -> None:
        """First the sandbox has to prove itself, on every run."""
        if self.sandbox.confine and self.sandbox.required:
            prove(self.open().launcher, self.course.state(""))
        if self.course.recall("master_checked.json", str, "") != self.context.hex():
            if warnings := check_master(self.open()):
                self.course.warnings.extend(warnings)
                return
            save_state(self.course.state("master_checked.json"), self.context.hex())

    def key_of(self, path: Path) -> str:
        digest = hashlib.sha256(self.context)
        for name, content in work_beside(path).items():
            digest.update(repr((name, len(content))).encode() + content)
        return digest.hexdigest()

    def recall(self, name: str, path: Path) -> Assessment | None:
        if any(file.lstat().st_size > LARGEST_FILE for file in path.parent.rglob("*")):
            return Assessment(f"it is larger than the limit of {LARGEST_FILE >> 20} MB")
        kept: Kept | None = self.course.recall(f"assessed/{name}.json", Kept, None)
        return kept.assessment if kept and kept.key == self.key_of(path) else None

    def assess(self, name: str, path: Path) -> Assessment:
        files = work_beside(path)
        for _ in range(2):
            assessment = self.open().assess(files.get(path.name), files)
            if self.open().launcher.is_alive:
                break
            self.close()  # whatever was seen meanwhile means nothing
        else:
            return Assessment(f"{OUR_FAULT} (its fork server died twice)")
        self.finish(assessment)
        if assessment.is_certain:  # doubt gets another try
            save_state(
                self.course.state(f"assessed/{name}.json"), Kept(self.key_of(path), assessment)
            )
        return assessment

    def assess_all(
        self, paths: dict[str, Path], jobs: int, progress: Progress
    ) -> dict[str, Assessment]:
        """`paths` gives each notebook, by the name under which its assessment is kept."""
        done = {name: kept for name, path in paths.items() if (kept := self.recall(name, path))}
        waiting = {name: path for name, path in paths.items() if name not in done}
        if min(jobs, len(waiting)) > 1:
            work = self.in_parallel(waiting, min(jobs, len(waiting)))
        else:
            work = ((name, self.assess(name, path)) for name, path in waiting.items())
        with progress(len(waiting)) as tick:
            for name, assessment in work:
                done[name] = assessment
                tick()
        return done

    def in_parallel(self, paths: dict[str, Path], jobs: int) -> Iterator[tuple[str, Assessment]]:
        for question in self.master.assignment.questions:
            if question.examiner:
                question.examiner.cases()  # made once, for all workers
        self.close()  # each worker starts its own fork server
        context = multiprocessing.get_context("fork")  # which shares the cases already made
        with ProcessPoolExecutor(jobs, context, start_worker, (self,)) as pool:
            try:
                futures = {pool.submit(assess_in_worker, *job): job[0] for job in paths.items()}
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


def work_beside(notebook: Path) -> Files:
    """With the notebook itself, and without nbgrader's paperwork."""
    files = files_in(notebook.parent)
    if notebook.is_file():  # a person may have put a link there
        files[notebook.name] = notebook.read_bytes()
    return {name: content for name, content in files.items() if name not in (STAMP, SECRET)}


def start_worker(batch: Batch) -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    global in_worker
    in_worker = batch
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


def assess_in_worker(name: str, path: Path) -> Assessment:
    return in_worker.assess(name, path)
