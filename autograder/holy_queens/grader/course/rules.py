"""What a course's nbgrader settings say about running and scoring its notebooks."""

import fnmatch
import re
from typing import Any, NamedTuple

from holy_queens.grader.files import Files

IGNORED = (".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback")


class Rules(NamedTuple):
    secrets: tuple[tuple[str, str], ...] = (
        ("BEGIN HIDDEN TESTS", "END HIDDEN TESTS"),
        ("BEGIN MARK SCHEME", "END MARK SCHEME"),
    )
    harmless_stderr: str = ""  # a pattern
    ignored: tuple[str, ...] = IGNORED  # files that are never copied
    students_own: tuple[str, ...] = ()  # files of the course that a student's copy replaces
    timeout: float = 30

    def visible_part(self, source: str) -> str:
        for begin, end in self.secrets:
            region = rf"(?ms)^[^\n]*{re.escape(begin)}.*?(?:{re.escape(end)}[^\n]*\n?|\Z)"
            source = re.sub(region, "", source)
        return source.strip()

    def counts_as_failure(self, stderr: str) -> bool:
        return bool(stderr) and not (
            self.harmless_stderr and re.search(self.harmless_stderr, stderr)
        )

    def working_folder(self, students: Files, courses: Files) -> Files:
        """The course's files come first and win, also over a file in the place of a folder."""
        files = {name: raw for name, raw in courses.items() if not fits(name, self.students_own)}
        files |= {name: raw for name, raw in students.items() if name not in files}
        return {name: raw for name, raw in files.items() if not fits(name, self.ignored)}


def fits(path: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatch.fnmatch(part, pattern) for part in path.split("/") for pattern in patterns)


def read_rules(config: Any, assignment: str) -> Rules:
    def value(section: str, key: str, default: Any) -> Any:
        found = config[section].get(key, default)  # which may be additions to the default
        return found.get_value(default) if hasattr(found, "get_value") else found

    tests, scheme = Rules().secrets
    timeout = value("Execute", "timeout", value("ExecutePreprocessor", "timeout", 30))
    is_filtered = value("IgnorePattern", "enabled", False)
    return Rules(
        (
            (
                value("ClearHiddenTests", "begin_test_delimeter", tests[0]),
                value("ClearHiddenTests", "end_test_delimeter", tests[1]),
            ),
            (
                value("ClearMarkScheme", "begin_mark_scheme_delimeter", scheme[0]),
                value("ClearMarkScheme", "end_mark_scheme_delimeter", scheme[1]),
            ),
        ),
        value("IgnorePattern", "pattern", "") if is_filtered else "",
        tuple(value("CourseDirectory", "ignore", list(IGNORED))),
        tuple(value("Autograde", "exclude_overwriting", {}).get(assignment, ())),
        timeout if timeout and timeout > 0 else 3600,
    )


def as_config(rules: Rules, assignment: str) -> str:
    """An nbgrader_config.py that gives these rules, and says nothing else."""
    (begin, end), (scheme_begin, scheme_end) = rules.secrets
    values = {
        "ClearHiddenTests.begin_test_delimeter": begin,
        "ClearHiddenTests.end_test_delimeter": end,
        "ClearMarkScheme.begin_mark_scheme_delimeter": scheme_begin,
        "ClearMarkScheme.end_mark_scheme_delimeter": scheme_end,
        "IgnorePattern.enabled": True,
        "IgnorePattern.pattern": rules.harmless_stderr,
        "CourseDirectory.ignore": list(rules.ignored),
        "Autograde.exclude_overwriting": {assignment: list(rules.students_own)},
        "Execute.timeout": rules.timeout,
    }
    return "".join(f"c.{key} = {value!r}\n" for key, value in values.items())
