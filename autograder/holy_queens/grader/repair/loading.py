"""Running a student's statements in the shell of a new process, going on past those that fail."""

from collections import Counter

from holy_queens.grader.calls.outcome import Outcome, past_limit
from holy_queens.grader.kernel.inside.protocol import START_ANSWER
from holy_queens.grader.kernel.launcher import GraderFault, Launcher
from holy_queens.grader.kernel.process import StudentError, StudentProcess
from holy_queens.grader.notebook.answer import Answer
from holy_queens.grader.notebook.statements import Statement
from holy_queens.grader.sandbox.limits import LimitHit
from holy_queens.grader.sandbox.scratch import Contents
from holy_queens.grader.sandbox.watchdog import OPTIONAL_SHARE, Allowance

# The share of a check's time that a statement gets. It is halved after each timeout of the same
# role, so all the timeouts of a role add up to less than twice its share.
SHARES = {"needed": 1, "scratch": 1 / 2, "own test": OPTIONAL_SHARE}
MOST_RESTARTS = 12
SKIPPED = past_limit("skipped", "was skipped, because the code before it took too long")


class Loader:
    def __init__(
        self, launcher: Launcher, answer: Answer, muted: list[str], folder: Contents
    ) -> None:
        self.folder = folder
        self.launcher, self.answer, self.muted = launcher, answer, muted
        self.full = Allowance(launcher.limits.cpu_seconds, launcher.limits.wait_seconds)
        self.waiting = {i: s for i, s in enumerate(answer.statements) if not s.error}
        self.roles = roles_of(self.waiting, answer)
        self.stops: Counter[str] = Counter()
        self.errors: dict[int, Outcome] = {}
        self.definitions = [i for i, s in self.waiting.items() if answer.name in s.binds]

    def load(self) -> StudentProcess:
        while True:  # each round that fails drops a statement
            process = self.with_helpers()
            if self.run_statements(process):
                return process

    def with_helpers(self) -> StudentProcess:
        self.launcher.fill(self.folder)
        process = StudentProcess(self.launcher, START_ANSWER)
        try:
            keep = int(self.launcher.limits.output_characters)
            process.ask(self.full, "begin", self.muted, keep)
            for statement in self.answer.prelude:
                process.ask(self.full, "run", statement.source, statement.line)
        except (StudentError, LimitHit) as error:
            process.stop()
            raise GraderFault(f"the handed-out code {error}") from None
        return process

    def run_statements(self, process: StudentProcess) -> bool:
        for i, statement in list(self.waiting.items()):
            role = self.roles[i]
            if self.limits_used(process) >= 2 * max(SHARES[role], SHARES["scratch"]):
                del self.waiting[i]
                self.errors[i] = SKIPPED
                continue
            share = SHARES[role] / 2 ** self.stops[role]
            try:
                process.ask(self.full.times(share), "run", statement.source, statement.line)
            except StudentError as error:
                self.errors[i] = error.outcome
            except LimitHit as hit:
                del self.waiting[i]
                self.errors[i] = hit.outcome._replace(line=statement.line)
                self.stops[role] += 1
                return False
        return True

    def limits_used(self, process: StudentProcess) -> float:
        watchdog = process.watchdog
        restarts = self.stops.total() / MOST_RESTARTS
        return max(watchdog.cpu / self.full.cpu, watchdog.waited / self.full.wait, restarts)

    def definition_error(self) -> Outcome | None:
        """Why the student's own definition does not exist, if it does not."""
        if self.definitions and all(i in self.errors for i in self.definitions):
            return self.errors[self.definitions[-1]]
        return None

    def notes(self) -> list[str]:
        if not self.errors:
            return []
        more = f", and {len(self.errors) - 1} more failed" if len(self.errors) > 1 else ""
        return [f"went on past a statement that {self.errors[min(self.errors)].described}{more}"]


def roles_of(statements: dict[int, Statement], answer: Answer) -> dict[int, str]:
    roles, tested = {}, {answer.name}  # the answer, and what the student's own tests make of it
    for i, statement in statements.items():
        if statement.is_import or answer.is_essential(statement):
            roles[i] = "needed"
        elif statement.uses & tested:
            roles[i] = "own test"
            tested |= statement.binds
        else:
            roles[i] = "scratch"
    return roles
