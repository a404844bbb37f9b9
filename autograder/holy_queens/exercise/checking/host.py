"""A student's process that holds their class, and makes the calls of our checks."""

from contextlib import nullcontext
from typing import Any

from holy_queens.exercise.cases.calls import Call
from holy_queens.exercise.cases.runners import InProcess
from holy_queens.grader.calls.rewriting import swapped
from holy_queens.grader.calls.steps import add_steps
from holy_queens.grader.kernel.inside.answer_host import AnswerHost


class CheckHost(AnswerHost):
    call_type = Call

    def __init__(self, shell: Any) -> None:
        super().__init__(shell)
        self.answers: dict[str, Any] = {}

    def look_up(self, name: str) -> Any:
        """Gives the class as it was at the first call, whatever edits have been traced since."""
        if name not in self.answers and name not in self.names:
            raise NameError(f"name {name!r} is not defined")
        return self.answers.setdefault(name, self.names.get(name))

    def attempt(self, name: str, call: list[Any]) -> Any:
        return InProcess(self.look_up(name), self.keep).attempt(Call(*call))

    def attempt_each(self, name: str, calls: list[list[Any]]) -> Any:
        """Makes the calls up to one that does not finish, and drops what they print."""
        outcomes, runner = [], InProcess(self.look_up(name), keep=0)
        sent = [Call(*fields) for fields in calls]
        with swapped(add_steps) if all(call.steps for call in sent) else nullcontext():
            for call in sent:
                outcomes.append(runner.attempt(call))
                if outcomes[-1].kind in ("unfinished", "limit"):
                    break
        return outcomes

    def may_give_up(self, name: str, call: list[Any]) -> bool:
        return InProcess(self.look_up(name)).may_give_up(Call(*call))
