"""Shares of a check's time limit. They keep one promise: a hang costs about two limits in all.

The first timeout uses one limit. The second is split in two. One half is divided evenly among the
checks, so that each still gets a turn. The other is handed out as 1/4, 1/8, 1/16 and so on.
"""

# For work that is only a shortcut or an aside, and can be dropped without changing a verdict.
GLANCE = 1 / 16


def share_after_timeouts(timeouts: int, checks: int) -> float:
    if not timeouts:
        return 1
    return 0.5 / checks + 0.5 ** (timeouts + 1)
