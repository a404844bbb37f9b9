"""Finding, in a download that comes from no site, the level at which the students stand."""

import os
import re
from pathlib import PurePosixPath

from holy_queens.grader.course.folder import Course
from holy_queens.grader.errors import Refusal, Unreadable
from holy_queens.grader.sites.site import Entry, suffix

ANSWERS = (".ipynb", ".py", ".zip")
# How Jupyter and Colab name a copy. A browser's "(1)" is not here: it may be another student's.
COPY = re.compile(r"(?i)^(copy[ _]of[ _])+|(-copy\d*)+$")
Parts = tuple[str, ...]


def stem(name: str) -> str:
    return COPY.sub("", PurePosixPath(name).stem[:300])


def holds(entry: Entry, text: str) -> bool:
    try:
        return bool(text) and text.encode() in entry.read()
    except Unreadable:
        return False


def is_an_answer(entry: Entry, defines: str) -> bool:
    """True for a zip, and for a file with the name that an answer defines, or else a notebook."""
    if suffix(entry) == ".zip":
        return True
    return holds(entry, defines) if defines else suffix(entry) == ".ipynb"


def find_answers(entries: list[Entry], course: Course) -> list[Parts]:
    """The files that hold an answer, or look so. A script beside the notebook is its helper."""
    likely = [entry for entry in entries if suffix(entry) in ANSWERS]
    sure = [entry for entry in likely if is_an_answer(entry, course.assignment.defines)]
    main = {entry.parts[:-1] for entry in sure if entry.parts[-1] == course.notebook}
    sure = [entry for entry in sure if suffix(entry) != ".py" or entry.parts[:-1] not in main]
    answers = [entry.parts for entry in sure or likely or entries]
    if len(answers) == 1:  # then other notebooks may be those of students who have no answer
        [(*folder, file)] = answers
        notebooks = [entry.parts for entry in likely if suffix(entry) == ".ipynb"]
        others = [path for path in notebooks if stem(path[-1]) != stem(file)]
        if folder and file != course.notebook and any(list(path[:-1]) == folder for path in others):
            raise ambiguous(answers + others, "one student's files, or a file for each student")
        answers += [path for path in notebooks if list(path[: len(folder)]) != folder]
    return answers


def common_folders(paths: list[Parts]) -> Parts:
    return tuple(os.path.commonprefix([path[:-1] for path in paths]))


def is_a_course(entries: list[Entry]) -> bool:
    """True if all the notebooks are in one folder that has masters, and other parts of a course."""
    notebooks = [entry.parts for entry in entries if suffix(entry) == ".ipynb"]
    around = common_folders(notebooks) if notebooks else ()
    top = around[: around.index("source")] if "source" in around else around
    names = {entry.parts[len(top)] for entry in entries if entry.parts[:-1][: len(top)] == top}
    has_masters = any(path[len(top) : -2] == ("source",) for path in notebooks)
    return has_masters and bool(names & {"nbgrader_config.py", "release", "submitted"})


def folders_around(entries: list[Entry], course: Course, source_name: str) -> Parts | None:
    """The folders around the students. None if the download is itself one student's folder."""
    answers = find_answers(entries, course)
    around = common_folders(answers)
    if source_name == "submitted" and all(len(path) > 1 for path in answers):
        return ()
    if "submitted" in around:
        return around[: around.index("submitted") + 1]
    inside = [path[len(around) :] for path in answers]
    files = {stem(path[0]) for path in inside if len(path) == 1}
    folders = {path[0] for path in inside if len(path) > 1}
    are_one_students = not folders and (len(files) == 1 or files <= {*course.notebooks})
    if course.name in folders or are_one_students:
        return around_one_student(around, inside, course, source_name)
    if course.notebooks[0] in files and len(folders) < 2:
        raise ambiguous(answers, "one student's files, or a file for each student")
    crowded = [f for f, paths in by_folder(inside).items() if is_crowded(paths, course)]
    if len(crowded) > len(folders) / 2:
        raise ambiguous(answers, "a folder for each student, or sections with students in them")
    return around


def around_one_student(
    around: Parts, inside: list[Parts], course: Course, source_name: str
) -> Parts | None:
    is_named_for_student = len(inside[0]) == 1 and stem(inside[0][0]) not in course.notebooks
    if is_named_for_student and around in ((), (source_name,)):
        return around
    while around and around[-1] == course.name:
        around = around[:-1]
    return around[:-1] if around else None


def by_folder(paths: list[Parts]) -> dict[str, list[Parts]]:
    folders: dict[str, list[Parts]] = {}
    for path in (path for path in paths if len(path) > 1):
        folders.setdefault(path[0], []).append(path[1:])
    return folders


def is_crowded(paths: list[Parts], course: Course) -> bool:
    """Whether a folder holds several answers, none of them in the usual place."""
    names = {stem(path[0]) for path in paths if len(path) > 1 or not path[0].endswith(".py")}
    return len(names) > len(course.notebooks) and not names & {course.name, *course.notebooks}


def ambiguous(answers: list[Parts], readings: str) -> Refusal:
    found = "".join(f"\n  {'/'.join(path)!r}" for path in sorted(answers)[:8])
    return Refusal(
        f"These answers could be {readings}, so nothing was graded:{found}\nPut each student's "
        "files in a folder of their own, all side by side in a folder named `submitted`."
    )
