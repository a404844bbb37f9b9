"""Taking chance and the machine out of a student's process, so that each run goes the same way."""

import contextlib
import itertools
import os
import random
import sys
import time
from collections.abc import Iterator
from typing import Any

CLOCKS = ("time", "monotonic", "perf_counter", "process_time", "thread_time")
TICK_NS = 250_000  # what a clock gains at each reading: about one step of a recursion
START_NS = 1_700_000_000 * 10**9
entropy = random.Random(0)  # in place of the system's


def replace(holder: object, **values: object) -> None:
    for name, value in values.items():
        setattr(holder, name, value)


def seed_everything() -> None:
    entropy.seed(0)
    seed = random.Random.seed

    def seed_repeatably(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed(self, entropy.getrandbits(64) if a is None else a, version)

    replace(os, urandom=entropy.randbytes)
    replace(random.Random, seed=seed_repeatably)
    # numpy and `secrets` draw their seeds through `random._urandom`.
    replace(random, _urandom=entropy.randbytes, seed=vars(random)["_inst"].seed)
    random.seed(0)
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(0)

    def seed_a_fork() -> None:
        entropy.seed(f"fork {entropy.random()}")
        random.seed()

    os.register_at_fork(after_in_child=seed_a_fork, after_in_parent=entropy.random)
    replace(os, cpu_count=lambda: 2, process_cpu_count=lambda: 2)  # which size a pool


@contextlib.contextmanager
def without_a_draw() -> Iterator[None]:
    """Afterwards the random numbers go on as if nothing had happened, even in a fork."""
    states = entropy.getstate(), random.getstate()
    try:
        yield
    finally:
        entropy.setstate(states[0])
        random.setstate(states[1])


def count_the_clocks() -> None:
    readings, sleep = itertools.count(START_NS, TICK_NS), time.sleep
    slept = 0

    def nanoseconds() -> int:
        return next(readings) + slept

    def sleep_and_count(seconds: float) -> None:
        nonlocal slept
        sleep(seconds)
        slept += int(seconds * 1e9)

    replace(time, sleep=sleep_and_count)
    for name in CLOCKS:
        replace(time, **{name: lambda: nanoseconds() / 1e9, f"{name}_ns": nanoseconds})
