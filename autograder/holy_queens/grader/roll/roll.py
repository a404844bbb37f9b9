"""The class roll: what the course, the roster and the adjustments know of each student."""

from collections import defaultdict
from datetime import date, datetime, time

from holy_queens.grader.course.folder import Course
from holy_queens.grader.directory import Directory, fold, group_key
from holy_queens.grader.grades.adjustment import Adjustment
from holy_queens.grader.grades.lateness import Policy
from holy_queens.grader.intake.download import folder_name
from holy_queens.grader.intake.receipts import Receipt, all_receipts
from holy_queens.grader.results import Result
from holy_queens.grader.sites import canvas
from holy_queens.grader.sites.roster import Roster
from holy_queens.grader.sites.site import Row
from holy_queens.grader.sites.upload import left_alone
from holy_queens.grader.store.course_db import open_store
from holy_queens.grader.store.last_run import read_last_run
from holy_queens.grader.times import site_time

from .adjustment_files import gather, read_entries
from .enrolled import Enrolled
from .match import Matching, full_name, match, name_keys, row_id
from .typed_times import TypedTimes

CANVAS_GROUPS = (
    "Some files are named for a group, as Canvas does for a group assignment, and only one member "
    "has each. To give partners the same grade, list each `student` with their `group` in a CSV "
    "file in adjustments/."
)

EARLIER_ATTEMPT = (
    "the `handed_in` in adjustments/ was written for an earlier attempt, and does not count for "
    "the latest; to make it count, change its time or its reason"
)


class Roll:
    def __init__(
        self, course: Course, receipts: dict[str, Receipt], roster: Roster | None, policy: Policy
    ) -> None:
        self.receipts, self.policy, self.warnings = receipts, policy, course.warnings
        self.results = {s: Result(s, r.name, aliases=r.aliases) for s, r in receipts.items()}
        self.rows: dict[str, Row] = {}
        self.site = roster.site if roster else ""
        enrolled = Enrolled(course)
        if roster:
            self.take_roster(roster, match(roster, receipts), enrolled)
        for student, result in self.results.items():
            result.name = result.name or enrolled.names.get(student, "")
        scored_before = read_last_run(course).without_work
        # Without a roster, an adjustment may name anyone in the gradebook, such as a partner.
        anyone = {*enrolled.names, *scored_before} - {*course.rules.excluded_students}
        others = [] if roster else sorted(anyone)
        known = {student: Result(student, enrolled.names.get(student, "")) for student in others}
        self.directory = self.make_directory(known | self.results)
        entries = read_entries(course, policy, self.warnings)
        self.adjustments = defaultdict(Adjustment, gather(entries, self.find, self.warnings))
        # One who no longer has an adjustment stays for one run, which takes their score back.
        for student in [*self.adjustments, *scored_before]:
            self.results.setdefault(student, Result(student, enrolled.names.get(student, "")))
        with open_store(course) as store:
            self.typed_times = store.get(TypedTimes) or TypedTimes()
        for student, receipt in receipts.items():
            self.typed_times.follow(student, receipt, self.adjustments[student])
        self.deadlines = self.find_deadlines()
        self.groups = self.find_groups()
        self.partners = {member: members for members in self.groups for member in members}
        for members in self.groups:
            self.share_final_score(members)
        for student, receipt in receipts.items():
            if self.adjustments[student].handed_in and not self.typed_time(student, receipt):
                self.results[student].flags.append(EARLIER_ATTEMPT)
        if any(map(self.is_canvas_group, receipts)) and not self.groups:
            self.warnings.append(CANVAS_GROUPS)

    def take_roster(self, roster: Roster, matching: Matching, enrolled: Enrolled) -> None:
        self.rows = dict(matching.rows)
        for student, problem in matching.problems.items():
            self.results[student].flags.append(problem)
        for row in matching.missing:
            student = enrolled.id_for(roster.site, folder_name(row_id(row)), row.aliases)
            while student in self.results:  # the id of a submission that is not this student's
                student += " (roster)"
            self.results[student], self.rows[student] = Result(student), row
        for student, row in self.rows.items():
            result = self.results[student]
            result.name = full_name(row) or result.name
            result.aliases = list(filter(None, [*result.aliases, row.site_id, *row.aliases]))
            if note := left_alone(roster, row):
                result.notes.append(note)
            if row.doubt and student in self.receipts:
                result.flags.append(row.doubt)

    def make_directory(self, students: dict[str, Result]) -> Directory[str]:
        directory = Directory[str]()
        for student, result in students.items():
            row, receipt = self.rows.get(student), self.receipts.get(student, Receipt())
            *first, last = result.name.split() or [""]
            names = [student, result.name, "".join([last, *first])]
            if row:
                names += name_keys(row)
            ids = [student, receipt.site_id, *result.aliases]
            directory.add(student, exact=[student], id=ids, name=names)
        return directory

    def find(self, typed: str) -> list[str]:
        return sorted(self.directory.find(exact=[typed], id=[typed], name=[typed]))

    def find_deadlines(self) -> dict[str, datetime]:
        """Gives the deadlines that an extension, the site or an adjustment sets for a student."""
        later: dict[str, list[datetime]] = defaultdict(list)
        for typed, until in self.policy.extensions.items():
            if len(found := self.find(typed)) == 1:
                later[found[0]].append(until)
            else:
                fits = "several students" if found else "no student"
                self.warnings.append(
                    f"The extension for {typed} fits {fits}. Use an id from grades.csv."
                )
        for student, until in self.policy.nbgraders_extensions.items():
            later[student].append(until)
        for student, row in self.rows.items():
            times = (self.site_time(student, text) for text in row.deadlines)
            later[student] += filter(None, times)
        due = self.policy.due
        deadlines = {student: max([due, *times]) for student, times in later.items()} if due else {}
        return deadlines | {student: a.due for student, a in self.adjustments.items() if a.due}

    def site_time(self, student: str, text: str) -> datetime | None:
        when = site_time(text, self.policy.zone)
        if not when and text.strip("- ") and self.policy.due:
            self.results[student].flags.append(f"the roster's time {text!r} cannot be read")
        return when

    def find_groups(self) -> list[list[str]]:
        """Gives the groups that share a submission. Gradescope's teams have a copy each."""
        teams = {group_key(r.team) for r in self.receipts.values() if r.team and r.site == "Moodle"}
        groups: dict[str, list[str]] = defaultdict(list)
        for student, result in self.results.items():
            row, receipt = self.rows.get(student), self.receipts.get(student)
            on_moodle = row.group if row and group_key(row.group) in teams else ""
            if group := self.adjustments[student].group or on_moodle:
                groups[group_key(group)].append(student)
            result.group = group or (receipt.team if receipt else "")
        for members in groups.values():
            if deadlines := [self.deadlines[m] for m in members if m in self.deadlines]:
                self.deadlines |= dict.fromkeys(members, max(deadlines))
        return list(groups.values())

    def share_final_score(self, members: list[str]) -> None:
        """One member's `score` counts for a group that has handed in, unless another differs."""
        own = [self.adjustments[member] for member in members]
        given = [adjustment for adjustment in own if adjustment.score is not None]
        if len({adjustment.score for adjustment in given}) > 1:
            places = " and ".join(place for adjustment in given for place in adjustment.places)
            self.warnings.append(
                f"{places} give the group {self.results[members[0]].group} several scores. Each is "
                "its own student's."
            )
        elif given and self.receipts.keys() & members:
            for adjustment in own:
                adjustment.score = given[0].score
                adjustment.reasons = list(dict.fromkeys(adjustment.reasons + given[0].reasons))

    def partners_of(self, student: str) -> list[str]:
        """Gives all members of the student's group, or the student alone."""
        return self.partners.get(student, [student])

    def is_canvas_group(self, student: str) -> bool:
        receipt, row = self.receipts[student], self.rows.get(student)
        if receipt.site != "Canvas" or not row or not row.names:
            return False
        return fold(receipt.name) not in name_keys(row) and len(self.results) > len(self.receipts)

    def deadline(self, student: str) -> datetime | None:
        return self.deadlines.get(student, self.policy.due)

    def typed_time(self, student: str, receipt: Receipt | None) -> datetime | None:
        """Gives the attempt's typed `handed_in`. A date alone takes the deadline's hour."""
        typed: date | None = self.adjustments[student].handed_in
        if not typed or not self.typed_times.is_about(student, receipt):
            return None
        if isinstance(typed, datetime):
            return typed
        zone, deadline = self.policy.zone, self.deadline(student)
        clock = deadline.astimezone(zone).time() if deadline else time(23, 59, 59)
        return datetime.combine(typed, clock, zone)

    def handed_in(self, student: str, receipt: Receipt) -> datetime | None:
        """Gives the time of that attempt: from adjustments/, or else its receipt, or the roster."""
        when = self.typed_time(student, receipt) or receipt.handed_in(self.policy.zone)
        if not when and student in self.rows and receipt is self.receipts[student]:
            return self.site_time(student, self.rows[student].handed_in)
        return when


def call_the_roll(
    course: Course, roster: Roster | None, policy: Policy
) -> tuple[Roll, Roster | None]:
    """Gives the roll, and the roster unless Canvas's anonymous grading makes it useless."""
    receipts = all_receipts(course)
    if any(
        r.site == canvas.NAME and not r.name and not (r.site_id or s).isdigit()
        for s, r in receipts.items()
    ):
        course.warnings.append(canvas.ANONYMOUS)
        roster = None
    return Roll(course, receipts, roster, policy), roster
