"""A run that stops at any write, and is started again, ends as if it had not stopped."""

import shutil

from holy_queens.grader.commands import grade as grade_module
from stopping import stopping_at
from support import (
    REFERENCE,
    answer,
    cell_named,
    command,
    course_in,
    edit_master,
    exported,
    grade,
    regrade,
    scores,
    set_in_settings,
    write,
)


def download(path, day, code):
    files = {f"HW_a_attempt_2026-03-0{day}-10-00-00_x.py": code, f"notes {day}.txt": "Whose?"}
    return write(path, files)


def outcome(course):
    names = ("grades.csv", "mistakes.csv", "feedback.zip", "submitted/a/holy_queens/timestamp.txt")
    files = sorted(str(path.relative_to(course.root)) for path in course.root.rglob("[!.]*"))
    visible = [name for name in files if not name.startswith(".")]
    return exported(course), visible, [(course.root / name).read_bytes() for name in names]


def test_a_stop_at_each_write_in_turn(course, tmp_path):
    set_in_settings(course, attempt='"best"')
    grade(course, download(tmp_path / "first.zip", 1, REFERENCE))
    second = download(tmp_path / "second.zip", 2, answer("a07"))
    grade(clean := course_in(shutil.copytree(course.root, tmp_path / "clean")), second)
    assert scores(clean) == {"a": "50"}
    expected = outcome(clean)
    for number in range(1, 200):
        copy = course_in(shutil.copytree(course.root, tmp_path / str(number)))
        try:
            with stopping_at(number):
                grade_module.grade(copy, second, grade_module.Options(jobs=1))
            break
        except KeyboardInterrupt:
            grade(copy, second)
        assert outcome(copy) == expected, number
    assert 20 < number < 199


def test_a_stopped_regrade_leaves_the_old_scores_in_the_gradebook(course, tmp_path, monkeypatch):
    def double(notebook):
        cell_named(notebook, "search_six")["metadata"]["nbgrader"]["points"] *= 2

    def interrupt(*_):
        raise KeyboardInterrupt

    grade(course, write(tmp_path / "a.py", answer("a07")))
    edit_master(course, double)
    monkeypatch.setattr(grade_module, "assess_class", interrupt)
    regrade(course, exit_code=130)
    assert exported(course) == {"a": "35"}
    assert "but search is worth 30" in command("release", "--course", course.root)


def test_an_unclaimed_file_is_listed_until_it_has_a_student(course, tmp_path):
    files = {"HW_a_attempt_2026-03-01-10-00-00_x.py": REFERENCE, "by mail.py": answer("a07")}
    grade(course, source := write(tmp_path / "d.zip", files))
    assert "Unclaimed files\n  by mail.py" in regrade(course)
    (folder := course.submitted("b").parent).mkdir(parents=True)
    (course.root / "unclaimed/by mail.py").rename(folder / "by mail.py")
    assert "Unclaimed files" not in regrade(course) + grade(course, source)
    assert scores(course) == {"a": "50", "b": "35"}
