"""Stopping a command at any one of its writes, as a kill would."""

import contextlib
import itertools
import os
import sqlite3

import pytest


@contextlib.contextmanager
def stopping_at(number):
    """At that write of a file, move or removal of one, or commit to a database."""
    writes = itertools.count(1)

    def stop():
        if next(writes) == number:
            raise KeyboardInterrupt

    def stoppable(work):
        def maybe(path, *arguments, **options):
            if options or os.path.exists(path):
                stop()
            return work(path, *arguments, **options)

        return maybe

    class Connection(sqlite3.Connection):
        def __exit__(self, *error):
            if self.total_changes:
                stop()
            return super().__exit__(*error)

    connect = sqlite3.connect
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "replace", stoppable(os.replace))
        patch.setattr(os, "rename", stoppable(os.rename))
        patch.setattr(os, "unlink", stoppable(os.unlink))
        patch.setattr(sqlite3, "connect", lambda *a, **k: connect(*a, **k, factory=Connection))
        yield
