"""What a graded cell holds in place of a student's class, function or object."""

import builtins
from collections.abc import Sequence
from functools import cache
from typing import Any, NoReturn

from holy_queens.grader.sandbox.limits import LimitHit
from holy_queens.grader.sandbox.outcome import Outcome
from holy_queens.grader.sandbox.process import StudentError
from holy_queens.grader.sandbox.runner import Remote
from holy_queens.grader.sandbox.trial import AnyCall, AnyCase
from holy_queens.grader.sandbox.values import pack, unpack

from .session import Session


class Confined:
    """The `Runner` for an answer in a confined process."""

    def __init__(self, session: Session, answer: "StandIn") -> None:
        self.session, self.answer = session, answer

    def attempt(self, call: AnyCall) -> Outcome:
        self.session.calls_of_check.append(call)
        return self.session.attempt(self.answer._locate(), call)

    def passes_as_a_batch(self, cases: Sequence[AnyCase]) -> bool:
        if self.session.batched:
            self.session.run_batch(self.answer._locate(), cases)
        return self.session.batched

    def may_give_up(self, call: AnyCall) -> bool:
        return self.session.ask("may_give_up", self.answer._locate(), call) is True

    def count_steps(self, arguments: Sequence[Any], limit: int) -> int:
        steps = self.answer._do("count_steps", self.answer, arguments, limit)
        if type(steps) is not int:
            raise LimitHit("tampering")
        return steps


class StandIn(Remote):
    """Forwards what is done to it, except comparisons: it equals only itself."""

    _session: Session
    _name: str  # if it has one, it outlives its process
    _number: int
    _home: object

    def __init__(self, session: Session, number: int, name: str = "") -> None:
        vars(self).update(_session=session, _number=number, _name=name, _home=session.running)
        vars(self).update(_runner=Confined(session, self))

    def _locate(self) -> int:
        if self._name:
            return self._session.number_of(self._name)
        if self._home is not self._session.process:
            raise LimitHit(
                "stopped", "was stopped in an earlier check, and this one needs its result"
            )
        return self._number

    def _do(self, operation: str, *operands: object) -> Any:
        try:
            reply = self._session.ask("operate", operation, pack(operands, number_of))
        except StudentError as error:
            raise as_catchable(error) from None
        match reply:
            case [packed, str(printed)]:
                print(printed, end="")
                return receive(self._session, packed)
        raise LimitHit("tampering")

    def __call__(self, *args: object, **kwargs: object) -> Any:
        return self._do("call", self, args, kwargs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__array"):  # numpy would take these for addresses in this process
            raise AttributeError(name)
        return self._do("getattr", self, name)

    def __setattr__(self, name: str, value: object) -> None:
        self._do("setattr", self, name, value)

    def __mro_entries__(self, bases: object) -> NoReturn:
        raise TypeError(
            "a graded cell cannot subclass a student's class, which lives in another process; to "
            "measure its work, use hidden.count_steps"
        )

    def __getitem__(self, key: object) -> Any:
        return self._do("getitem", self, key)

    def __instancecheck__(self, value: object) -> bool:
        return isinstance(value, StandIn) and self._do("isinstance", value, self) is True

    def __bool__(self) -> bool:
        return self._do("bool", self) is True

    def __len__(self) -> int:
        return int(self._do("len", self))

    def __iter__(self) -> Any:
        return self._do("iter", self)

    def __next__(self) -> Any:
        return self._do("next", self)

    def __repr__(self) -> str:
        return f"<the student's {self._name or 'object'}>"


def number_of(value: object) -> int:
    if type(value) is not StandIn:
        raise TypeError(f"a graded cell cannot hand a {type(value).__name__} to a student's code")
    return value._locate()


def receive(session: Session, packed: Any, name: str = "") -> Any:
    if not isinstance(packed, list) or packed[:1] != ["object"]:
        name = ""  # the name is of a container, and not of the objects in it
    try:
        return unpack(packed, lambda number: StandIn(session, number, name), writeable=False)
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
        raise LimitHit("tampering") from None


def as_catchable(error: StudentError) -> BaseException:
    """The error as the built-in kind that it was, so that a cell can expect it."""
    name = error.outcome.cause
    if error.outcome.kind == "limit":
        return LimitHit(name, str(error))
    kind = getattr(builtins, name, None)
    if isinstance(kind, type) and issubclass(kind, Exception) and "Group" not in name:
        return mixed_with(name)(error.outcome)
    return error


@cache
def mixed_with(name: str) -> type[StudentError]:
    return type(
        name, (StudentError, getattr(builtins, name)), {"__str__": lambda self: self.args[0]}
    )


class Namespace(dict[str, Any]):
    """The graded cells' globals. Names from the master's answer cell lead to the student's."""

    def __init__(self, session: Session, answer_names: frozenset[str]) -> None:
        super().__init__(__name__="__main__")
        self.session, self.answer_names = session, answer_names

    def __missing__(self, name: str) -> Any:
        if name not in self.answer_names:
            raise KeyError(name)
        try:
            return receive(self.session, self.session.look_up(name), name)
        except StudentError as error:
            raise as_catchable(error) from None
