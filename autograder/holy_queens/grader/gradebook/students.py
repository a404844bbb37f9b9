"""Joining what the course and the roster know of each student."""

from dataclasses import replace

from holy_queens.grader.results import Assessment, Result
from holy_queens.grader.sites.intake import Receipt
from holy_queens.grader.sites.match import Matching, full_name, row_id
from holy_queens.grader.sites.roster import Roster
from holy_queens.grader.sites.site import fold
from holy_queens.grader.sites.upload import left_alone
from holy_queens.grader.times import site_time

from .lateness import Policy


def start_result(student: str, receipt: Receipt, assessment: Assessment, policy: Policy) -> Result:
    result = Result(student, receipt.name, assessment, receipt.handed_in(policy.zone))
    result.notes = [*assessment.notes, *receipt.notes]
    result.flags = [*filter(None, [assessment.unreadable]), *assessment.flags, *receipt.flags]
    return result


def with_roster(
    results: list[Result], roster: Roster, matching: Matching, policy: Policy
) -> list[Result]:
    for result in results:
        if row := matching.rows.get(result.student_id):
            result.name = full_name(row) or result.name
            result.handed_in = result.handed_in or site_time(row.handed_in, policy.zone)
            result.notes += filter(None, [left_alone(roster, row)])
        else:
            result.flags.append(matching.problems[result.student_id])
    missing = [
        Result(row_id(row), full_name(row), notes=[*filter(None, [left_alone(roster, row)])])
        for row in matching.missing
    ]
    return results + missing


def with_known_students(
    policy: Policy, results: list[Result], matching: Matching
) -> tuple[Policy, list[str]]:
    """An extension may name a student by any id or by name. Also gives those that fit nobody."""

    def is_meant(result: Result, typed: str) -> bool:
        row = matching.rows.get(result.student_id)
        return fold(typed) in map(
            fold, [result.student_id, result.name, *(row.aliases if row else ())]
        )

    extensions, warnings = {}, []
    for typed, time in policy.extensions.items():
        meant = [r for r in results if r.student_id == typed] or [
            r for r in results if is_meant(r, typed)
        ]
        if len(meant) == 1:
            extensions[meant[0].student_id] = time
        else:
            fits = "several students" if meant else "no student"
            warnings.append(f"The extension for {typed} fits {fits}. Use an id from grades.csv.")
    return replace(policy, extensions=extensions), warnings
