"""Calling MathJax, which runs in an embedded JavaScript engine that has no files and no network."""

import json
import threading
from pathlib import Path
from typing import Any

SCRIPTS = Path(__file__).with_name("scripts")
SECONDS, BYTES = 3, 300 * 2**20  # for one call
of_this_thread = threading.local()  # an engine cannot pass between threads


class CannotTypeset(Exception):
    """The formula is wrong, or goes past a limit."""


def call(function: str, *values: object) -> Any:
    """Calls a function of scripts/typeset.js."""
    import quickjs  # only now, since it starts a thread

    if not hasattr(of_this_thread, "call"):
        engine = quickjs.Context()
        for name in ("libraries.min.js", "typeset.js"):
            engine.eval((SCRIPTS / name).read_text(encoding="utf-8"))
        engine.set_time_limit(SECONDS)
        engine.set_memory_limit(BYTES)
        of_this_thread.call = engine.get("call")
    try:
        return json.loads(of_this_thread.call(json.dumps([function, *values])))
    except quickjs.JSException as error:
        raise CannotTypeset from error
