"""The safety net: when lost points may be the fault of our set-up, a person is told."""

from holy_queens.grader.repair.loading import Loader
from holy_queens.grader.results import Verdict


def doubts_on(verdicts: dict[str, Verdict], loader: Loader) -> list[str]:
    """Names any absent package, refused file or process, or statement that we did not run."""
    if not any(verdict.message for verdict in verdicts.values()):
        return []
    outcomes = [verdict.outcome for verdict in verdicts.values() if verdict.outcome]
    doubts = [f"the answer {outcome.described}." for outcome in outcomes if outcome.may_be_ours]
    is_stuck = any(outcome.kind in ("error", "unstarted") for outcome in outcomes)
    answer = loader.answer
    for i, statement in enumerate(answer.statements):
        matters = is_stuck or answer.is_essential(statement)
        error = loader.errors.get(i)
        was_stopped = i not in loader.waiting and loader.roles.get(i) != "own test"
        if error and (was_stopped or (matters and error.may_be_ours)):
            doubts.append(f"a statement {error.described}")
        elif matters and not answer.syntax_error and statement.error:
            doubts.append(f"we skipped code that does not parse ({statement.error})")
    return doubts[:1]
