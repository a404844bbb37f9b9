"""What a student's code may use. The values stand in the course's limits.toml."""

from typing import NamedTuple


class Limits(NamedTuple):
    cpu_seconds: float
    wait_seconds: float
    memory_mb: float
    processes: float
    scratch_mb: float
    output_characters: float
    returned_kb: float


class LimitHit(BaseException):
    """The process was stopped, or died. The message completes "your code ...".

    Not an Exception, so that a graded cell cannot catch it and pass.
    """

    def __init__(self, message: str, overrun: bool = False) -> None:
        super().__init__(message)
        self.overrun = overrun  # whether it was for time
