"""From failed checks to a few mistakes, question by question."""

from holy_queens.grader.course.master import Master
from holy_queens.grader.results import Mistake, Verdict

from .session import Session


def find_mistakes(verdicts: dict[str, Verdict], master: Master, session: Session) -> list[Mistake]:
    mistakes: list[Mistake] = []
    wrong, explained = set[str](), set[str]()
    for question in master.assignment.questions:
        checks = [check.name for check in master.questions()[question.name]]
        trials = {name: t for name in checks if name in verdicts and (t := verdicts[name].trial)}
        if not trials or not question.explain:
            continue
        is_started = any(trial.outcome.detail != question.name for trial in trials.values())
        first = next((name for name in question.builds_on if name in wrong), "")
        if first and is_started:
            mistakes.append(waits_for(first, question.name)._replace(checks=tuple(trials)))
        else:
            mistakes += question.explain(trials, session)
        wrong.add(question.name)
        explained.update(trials)
    rest = {name: verdict for name, verdict in verdicts.items() if name not in explained}
    return mistakes + plain_mistakes(rest, master)


def waits_for(first: str, name: str) -> Mistake:
    fact = (
        f"{name} fails too. Fix {first} first: {name} builds on it, and may be right as it stands."
    )
    return Mistake(f"{name}: waits for {first}", fact, is_own=False)


def plain_mistakes(verdicts: dict[str, Verdict], master: Master) -> list[Mistake]:
    """One for each message, as the cells gave it."""
    hints = {question.name: question.hint for question in master.assignment.questions}
    mistakes: dict[str, Mistake] = {}
    for check in master.checks:
        if check.name in verdicts and (message := verdicts[check.name].message):
            first = Mistake(check.title, message, hints.get(check.question, ""))
            mistake = mistakes.get(message, first)
            mistakes[message] = mistake._replace(checks=(*mistake.checks, check.name))
    return list(mistakes.values())
