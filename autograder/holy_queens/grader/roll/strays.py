"""What is filed under a name that no assignment has, as after a renaming or a typing error."""

import glob
from collections import defaultdict

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.settings import EXERCISES_OWN, Settings, read_settings
from holy_queens.grader.store.gradebook_reader import marked_assignments

RENAMED = (
    "If you renamed that assignment, give it this name back, since the gradebook knows it so; "
    "`title` in course.toml changes what students see. If it is gone for good, remove these."
)


def strays_in(course: Course) -> list[str]:
    typed, stored = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    for name in read_settings(course.settings_file).assignments:
        typed[name].append(f"[assignments.{name}] in course.toml")
    for folder in (course.root / "adjustments").glob("[!.]*/"):
        if folder.is_dir() and any(folder.iterdir()):
            typed[folder.name].append(f"adjustments/{folder.name}/")
    for folder in course.root.glob(".holy-queens/assignments/*/graded_with.json"):
        if any(course.folder("submitted").glob(f"*/{glob.escape(folder.parent.name)}")):
            stored[folder.parent.name].append("students' work in submitted/")
    for name in marked_assignments(course):
        stored[name].append("manual marks in the gradebook")
    strays = {name for name in typed if not course.assignment_named(name)}
    strays |= stored.keys() - {*course.assignments}
    mistyped = f"Give it one of these names: {', '.join(course.assignments)}."
    return [
        f"No assignment is named {name}, so these count for none: "
        f"{', '.join(stored[name] + typed[name])}. {RENAMED if stored[name] else mistyped}"
        for name in sorted(strays)
    ] + misplaced(course, typed)


def misplaced(course: Course, typed: dict[str, list[str]]) -> list[str]:
    """Names settings and adjustments in the wrong place. Only the exercise has them at the top."""
    if course.has_exercise:
        name = course.exercise.name
        places = [
            p for key, own in typed.items() if course.assignment_named(key) == name for p in own
        ]
        advice = (
            f"The settings of {name} stand at the top of course.toml, and its adjustments "
            "directly in adjustments/."
        )
    else:
        settings, name = read_settings(course.settings_file), course.name
        places = [
            f"`{key}` at the top of course.toml"
            for key in EXERCISES_OWN
            if getattr(settings, key) != getattr(Settings(), key)
        ]
        places += [
            f"adjustments/{path.name}"
            for path in course.root.glob("adjustments/[!.~]*")
            if path.is_file()
        ]
        advice = (
            f"The settings of {name} stand under [assignments.{name}] in course.toml, and its "
            f"adjustments in adjustments/{name}/."
        )
    return [f"These do not count: {', '.join(places)}. {advice}"] if places else []
