"""From assessments to final scores: manual marks, groups, lateness and adjustments."""

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.master import Master
from holy_queens.grader.course.parts import parts_of
from holy_queens.grader.files import save_state
from holy_queens.grader.results import WHOLE_FILE, Assessment, Result, points
from holy_queens.grader.times import show_time

from .attempts import MARKED_LATE
from .database import stored, transaction
from .deadlines import WRITTEN
from .decisions import Decisions
from .flags import sort_flags
from .history import History
from .marks import Gradebook, Manual
from .roll import Roll


def record(course: Course, master: Master, roll: Roll, history: History) -> int:
    """Gives the number of the journal's entries that the results take into account."""
    manual: dict[str, Manual] = {}
    with transaction(course.gradebook) as db:
        gradebook = Gradebook(db, course, master, roll.policy)
        for student, result in roll.results.items():
            if not gradebook.has(student) and result.assessment:
                gradebook.restore(result, history.manual_marks(student))
        decisions = Decisions(course, gradebook, roll)
        decisions.catch_up()
        for student, result in roll.results.items():
            decisions.rule_on(result)
            manual[student] = history.manual_marks(student)
            if result.assessment and (result.is_assessed or gradebook.has(student)):
                manual[student] = gradebook.record(result, result.assessment)
        for members in roll.groups:
            share(members, roll, gradebook)
        parts = parts_of(master)
        for student, result in roll.results.items():
            adjust(result, roll, master)
            if result.status == "graded" and not gradebook.has(student):
                gradebook.record(Result(student, result.name), result.assessment or Assessment("-"))
            if gradebook.has(student) and (result.has_page or student in history.students):
                gradebook.close_account(result, roll.deadline(student))
            if result.has_page:
                seen = decisions.seen_at_the_desk(result)
                stale = history.compare(result, manual[student], {entry.part for entry in seen})
                for part in decisions.outdated(result) - {*stale.values()}:
                    stale[f"score for {part}"] = part  # its item has changed, and nothing else
                sort_flags(result, parts, stale, seen)
    decisions.save()
    roll.typed_times.save()
    save_state(course.state(WRITTEN), None if roll.policy.is_nbgraders else stored(roll.policy.due))
    return decisions.count


def share(members: list[str], roll: Roll, gradebook: Gradebook) -> None:
    """The group's latest or best submission counts. Of equal ones, one that a person has marked."""
    results, policy = [roll.results[member] for member in members], roll.policy
    if not (holders := [result for result in results if result.assessment]):
        return

    def merit(result: Result) -> tuple[object, ...]:
        time = result.handed_in.timestamp() if result.handed_in else 0
        scores, student = gradebook.master.by_notebook(result.scores), result.student_id
        worth = sum(scores) - policy.penalty(
            student, scores, result.handed_in, roll.deadline(student)
        )
        order = (worth, time) if policy.best_counts else (time,)
        return result.is_assessed, *order, gradebook.is_marked_by_hand(result.student_id), worth

    holder = max(holders, key=merit)
    differ = len({result.assessment.digest for result in holders if result.assessment}) > 1
    times = {m: time for m in members if (time := roll.typed_time(m, roll.receipts.get(m)))}
    if times:
        holder.handed_in = times.get(holder.student_id, max(times.values()))
        holder.routine = [flag for flag in holder.routine if flag != MARKED_LATE]
    if holder.handed_in and len(set(times.values())) > 1:
        holder.flags.append(
            f"the group {holder.group} has several `handed_in` times in adjustments/, and "
            f"{show_time(holder.handed_in)} counts"
        )
    if differ:
        holder.flags.append(
            f"the group {holder.group} handed in several answers, and this one counts"
        )
    for result in (result for result in results if result is not holder):
        if result.by_hand or result.comments:
            result.flags.append(
                f"manual marks here do not count: put them on {holder.student_id}'s"
            )
        result.shares, result.routine, result.doubts = holder.student_id, [], []
        result.unmarked = holder.unmarked
        result.assessment, result.handed_in = holder.assessment, holder.handed_in
        result.scores, result.credit_back = holder.scores, holder.credit_back
        result.by_hand, result.comments = holder.by_hand, holder.comments
        result.notes.append(f"shares the submission of {holder.name or holder.student_id}")
    set_scores = [roll.adjustments[m] for m in members if roll.adjustments[m].score is not None]
    if len({adjustment.score for adjustment in set_scores}) == 1:
        for adjustment in (roll.adjustments[member] for member in members):
            adjustment.score = set_scores[0].score
            adjustment.reasons = list(dict.fromkeys(adjustment.reasons + set_scores[0].reasons))
    elif set_scores:
        places = " and ".join(place for adjustment in set_scores for place in adjustment.places)
        roll.warnings.append(
            f"{places} give the group {holder.group} several scores. Each is its own student's."
        )


def adjust(result: Result, roll: Roll, master: Master) -> None:
    adjustment = roll.adjustments[result.student_id]
    if result.is_assessed:
        roll.policy.apply(result, roll.deadline(result.student_id), master)
    result.added, result.set_score, result.reasons = (
        adjustment.add,
        adjustment.score,
        list(
            dict.fromkeys(
                adjustment.reasons + [r.reason for r in result.rulings if r.reason and not r.cells]
            )
        ),
    )
    for ruling in (r for r in result.rulings if r.question == WHOLE_FILE and r.score is not None):
        if result.set_score not in (None, ruling.score):
            result.flags.append(
                f"the score in {ruling.file} counts, and not {adjustment.places[0]}"
            )
        result.set_score = ruling.score
    if (typed := max(result.set_score or 0, result.added)) > master.max_score:
        most = points(master.max_score)
        result.flags.append(f"adjustments/ gives {points(typed)}, above the full {most} points")
    if result.set_score is not None and result.assessment:  # a person has dealt with it
        result.notes += result.flags if result.assessment.unreadable else []
        result.flags = [flag for flag in result.flags if flag != result.assessment.unreadable]
    if result.decided and not result.is_assessed:
        roll.warnings.append(
            f"{result.rulings[0].file}: {result.student_id} has no graded answer, so no question "
            "can be set. Give a `score` without a `question`."
        )
    if adjustment.add and result.score is None:
        places = " and ".join(adjustment.places)
        roll.warnings.append(
            f"{places}: {result.student_id} has no score to add to. Give a `score`."
        )
