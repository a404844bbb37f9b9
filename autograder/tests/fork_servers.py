"""Fork servers that outlive a command, since starting one is half the cost of grading a student."""

import contextlib
import functools
import os

import pytest

# These two take the real `Launcher` now, before it is replaced.
from holy_queens.grader.gradescope import bundle, entry  # noqa: F401
from holy_queens.grader.judge import batch
from holy_queens.grader.kernel import launcher
from holy_queens.grader.kernel.launcher import Launcher

MOST_KEPT = 6


class Kept(Launcher):
    def close(self):
        self.stop_running()


def without_pictures(sandbox):
    """Rendering the lesson's pictures is most of a run of the puzzle's notebook."""
    variables = (*sandbox.interpreter.variables, ("MPLBACKEND", "agg"))
    return sandbox._replace(interpreter=sandbox.interpreter._replace(variables=variables))


class ForkServers:
    """One for each kind of sandbox. Each student still gets a new process and an empty folder."""

    def __init__(self):
        self.kept, self.pid = {}, os.getpid()  # the one that was used last comes last
        self.state_of = functools.lru_cache(MOST_KEPT)(batch.state_of)

    def launcher_for(self, sandbox):
        """A course's secrets change the rules only if it has opened a folder around them."""
        if sandbox.limits.read or os.getpid() != self.pid:
            return Launcher(sandbox)
        sandbox = without_pictures(sandbox) if sandbox.lent else sandbox
        kind = repr(sandbox._replace(secrets=(), required=True))
        self.kept[kind] = self.kept.pop(kind, None) or Kept(sandbox)
        if len(self.kept) > MOST_KEPT:
            Launcher.close(self.kept.pop(next(iter(self.kept))))
        return self.kept[kind]

    @contextlib.contextmanager
    def in_use(self):
        """Meanwhile, `grade` and `release` take theirs from here."""
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(batch, "Launcher", self.launcher_for)
            patch.setattr(batch, "state_of", self.state_of)
            patch.setattr(launcher, "Launcher", self.launcher_for)  # which `release` imports late
            yield

    def close(self):
        for kept in self.kept.values():
            Launcher.close(kept)
