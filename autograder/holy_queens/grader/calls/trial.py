"""A call, what it should give, and what is wrong with what it gave."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from .outcome import Outcome


class AnyCall(Protocol):
    """A named tuple of plain values, which can be sent to a student's process."""

    @property
    def steps(self) -> int:
        """If above 0, the call is stopped after that many steps."""

    @property
    def usual_steps(self) -> int:
        """Steps within which most right answers finish. The mender runs on these."""

    def _replace(self, *, steps: int) -> "AnyCall": ...

    @property
    def helpers(self) -> tuple[str, ...]:
        """Handed-out functions, which are never blamed for an error."""

    def perform(self, answer: Any) -> Outcome:
        """Make the call. This runs where the student's code is."""

    def could_give(self, value: tuple[str, ...]) -> bool:
        """True if `perform` can give this value. One that it cannot give is forged."""


class Fault(NamedTuple):
    kind: str
    fact: str
    hint: str = ""
    places: tuple[Any, ...] = ()  # where in the value it shows


class AnyCase(Protocol):
    @property
    def call(self) -> AnyCall: ...

    def fault_in(self, outcome: Outcome) -> "Fault | None": ...


class Trial(NamedTuple):
    case: Any  # the assignment's own `AnyCase`
    outcome: Outcome
    fault: "Fault | None"
    earlier: tuple[Any, ...] = ()  # the calls that came first in the same process

    @property
    def call(self) -> Any:
        return self.case.call

    @property
    def kind(self) -> str:
        return self.fault.kind if self.fault else ""

    @property
    def fact(self) -> str:
        return self.fault.fact if self.fault else ""

    @property
    def hint(self) -> str:
        return self.fault.hint if self.fault else ""


class Pattern(NamedTuple):
    """What some failures have in common."""

    label: str
    hint: str
    weight: str  # one of the costs in course.toml, if the pattern stands for one whole mistake
    trial: Trial  # a small one that shows it
    shows: "Callable[[Trial], bool] | None" = None  # without this, no smaller one is looked for
    can_be_tried: bool = True  # not so for code that sleeps, or crashes its process
