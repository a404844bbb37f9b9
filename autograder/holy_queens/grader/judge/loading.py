"""Running a student's statements in a new process, going on past those that fail."""

from collections import Counter

from holy_queens.grader.notebook import CLASS_NAME
from holy_queens.grader.notebook.answer import Answer
from holy_queens.grader.sandbox.launcher import GraderFault, Launcher
from holy_queens.grader.sandbox.limits import LimitHit
from holy_queens.grader.sandbox.process import StudentError, StudentProcess
from holy_queens.grader.sandbox.watchdog import Allowance

# Shares of a check's time, after 0, 1, 2... statements of that role had to be stopped.
SHARES = {"needed": (1, 0.2, 0.02), "scratch": (0.6, 0.02), "trial": (0.08, 0.01)}
MOST_STOPS = 12


class Loader:
    def __init__(self, launcher: Launcher, answer: Answer, muted: list[str]) -> None:
        self.launcher, self.answer, self.muted = launcher, answer, muted
        self.full = Allowance(launcher.limits.cpu_seconds, launcher.limits.wait_seconds)
        self.waiting = dict(enumerate(s for s in answer.statements if not s.error))
        self.stops: Counter[str] = Counter()
        self.errors: dict[int, str] = {}
        self.roles: dict[int, str] = {}
        tried = {CLASS_NAME}  # and what is built on it
        for i, s in self.waiting.items():
            role = "trial" if s.uses & tried else "scratch"
            self.roles[i] = "needed" if s.is_import or answer.is_essential(s) else role
            tried |= s.binds if self.roles[i] == "trial" else set()
        self.classes = [i for i, s in self.waiting.items() if CLASS_NAME in s.binds]

    def load(self) -> StudentProcess:
        while True:  # each round that fails drops a statement
            process = self.with_helpers()
            if self.run_statements(process):
                return process

    def with_helpers(self) -> StudentProcess:
        process = StudentProcess(self.launcher)
        try:
            process.ask(self.full, "mute", self.muted)
            for statement in self.answer.prelude:
                process.ask(self.full, "run", statement.source, statement.line)
        except (StudentError, LimitHit) as error:
            process.stop()
            raise GraderFault(f"the handed-out code {error}") from None
        return process

    def run_statements(self, process: StudentProcess) -> bool:
        watchdog = process.watchdog
        for i, statement in list(self.waiting.items()):
            role, before = self.roles[i], watchdog.cpu + watchdog.waited
            used = max(watchdog.cpu / self.full.cpu, watchdog.waited / self.full.wait)
            strain = max(used, self.stops.total() / MOST_STOPS)
            if strain >= (2 if role == "needed" else 1):
                del self.waiting[i]
                self.errors[i] = "was skipped, because the code before it took too long"
                continue
            share = SHARES[role][min(self.stops[role], len(SHARES[role]) - 1)]
            try:
                process.ask(self.full.times(share), "run", statement.source, statement.line)
            except StudentError as error:
                self.errors[i] = str(error)
            except LimitHit as hit:
                del self.waiting[i]
                self.errors[i] = f"{hit} (line {statement.line})"
                self.stops[role] += 1
                return False
            if role == "trial" and watchdog.cpu + watchdog.waited - before > 0.1:
                del self.waiting[i]  # once is enough
        return True

    def class_error(self) -> str:
        """Why the student's own class does not exist, if it does not."""
        failed = self.classes and all(i in self.errors for i in self.classes)
        return self.errors[self.classes[-1]] if failed else ""

    def notes(self) -> list[str]:
        if not self.errors:
            return []
        more = f", and {len(self.errors) - 1} more failed" if len(self.errors) > 1 else ""
        return [f"went on past a statement that {self.errors[min(self.errors)]}{more}"]
