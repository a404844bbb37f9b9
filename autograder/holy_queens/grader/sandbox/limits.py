"""What a student's code may use. A course changes these in its limits.toml."""

from typing import NamedTuple

from holy_queens.grader.calls.outcome import past_limit


class Limits(NamedTuple):
    cpu_seconds: float = 5
    wait_seconds: float = 10
    memory_mb: float = 1024
    processes: float = 16
    scratch_mb: float = 16
    output_characters: float = 2000
    returned_kb: float = 1024
    read: tuple[str, ...] = ()  # files and folders outside the course


# For an assignment that was written with only nbgrader in mind.
ROOMY = Limits(30, 30, memory_mb=4096, processes=64, scratch_mb=256)


class LimitHit(Exception):
    """The process was stopped, or died. The words complete "your code ..."."""

    def __init__(self, name: str, words: str = "") -> None:
        self.outcome = past_limit(name, words)
        self.is_timeout = name in ("cpu", "wait")
        super().__init__(self.outcome.detail)
