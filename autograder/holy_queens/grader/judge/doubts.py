"""The safety net: when lost points may be the fault of our set-up, a person is told."""

import re

from holy_queens.grader.results import Verdict

from .loading import Loader

OUR_SET_UP = re.compile(
    r"raised ((ModuleNotFound|Import|Permission|FileNotFound|OS|BlockingIO)Error"
    r"|RuntimeError: can't start|AttributeError: (module '|`np\.|'types.SimpleNamespace')).*"
)
SHOWS_OR_TIMES = re.compile(r"run_line_magic\('(time|matplotlib|config)'")


def doubts_on(verdicts: dict[str, Verdict], loader: Loader) -> list[str]:
    """An absent package, a refused file or process, or a statement that we did not run."""
    messages = [verdict.message for verdict in verdicts.values() if verdict.message]
    if not messages:
        return []
    doubts = [f"the answer {found[0]}" for m in messages if (found := OUR_SET_UP.search(m))]
    is_stuck = any("raised " in message or "not started" in message for message in messages)
    answer = loader.answer
    for i, statement in enumerate(answer.statements):
        matters = is_stuck or answer.is_essential(statement)
        error = loader.errors.get(i, "")
        was_stopped = error and i not in loader.waiting and loader.roles[i] != "own test"
        if was_stopped or (matters and OUR_SET_UP.search(error)):
            doubts.append(f"a statement {error}")
        elif matters and not answer.syntax_error and statement.error:
            doubts.append(f"we skipped code that does not parse ({statement.error})")
        elif (
            matters
            and "get_ipython" in statement.uses
            and not SHOWS_OR_TIMES.search(statement.source)
        ):
            doubts.append(f"we skipped a magic or shell line (line {statement.line})")
    return doubts[:1]
