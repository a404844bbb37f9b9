"""Whether code deserves a longer look on the hard cases.

To see code give up after 20,000 steps one must watch it that long, which is too slow to do for
everyone. This only sets how long we watch: the verdict still rests on what the code returns.
"""

import time
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

CLOCKS = (time, time.time, time.monotonic, time.perf_counter, time.process_time)


def can_reach_a_cap(cls: Any) -> bool:
    """Whether the class can reach a clock, or a number large enough to cap its work."""
    seen: dict[int, object] = {}
    waiting = [cls]
    while waiting and len(seen) < 5000:
        value = waiting.pop()
        if id(value) in seen:
            continue
        seen[id(value)] = value
        if type(value) in (int, float) and 100 <= value < float("inf"):
            return True
        if any(value is clock for clock in CLOCKS):
            return True
        waiting.extend(reached_from(value))
    return False


def reached_from(value: object) -> Iterator[object]:
    if isinstance(value, staticmethod | classmethod):
        yield value.__func__
    elif type(value) in (list, tuple) and isinstance(value, list | tuple):
        yield from value[:8]
    elif isinstance(value, type) and value.__module__ == "__main__":
        yield from value.__bases__
        yield from (item for name, item in vars(value).items() if name != "__firstlineno__")
    elif isinstance(value, FunctionType) and value.__globals__.get("__name__") == "__main__":
        yield from [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
        yield from named_in(value.__code__, value.__globals__)


def named_in(code: CodeType, names: dict[str, object]) -> Iterator[object]:
    yield from (names[name] for name in code.co_names if name in names)
    for constant in code.co_consts:
        yield from named_in(constant, names) if isinstance(constant, CodeType) else [constant]
