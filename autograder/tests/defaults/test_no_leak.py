"""With default settings, nothing hidden reaches a student."""

import json
import shutil

import pytest

from holy_queens.grader.files import files_in
from plain import filled_in, lab, notebook_of
from support import (
    REFERENCE,
    answer,
    command,
    grade,
    graded_cell,
    handed_in,
    nbgrader,
    regrade,
    scores,
    starting,
    write,
)

pytestmark = pytest.mark.slow
SECRET = "8675309"
READS = (
    "assert f(1) == 1\n### BEGIN HIDDEN TESTS\nassert f(open({!r}).read())\n### END HIDDEN TESTS"
)
PRINTS_ALL = "import pathlib\nprint([p.read_text() for p in pathlib.Path().rglob('*.txt')])\n"


def release(course, **options):
    return command("release", "--course", course.root, "--assignment", course.name, **options)


def on_gradescope(course, root, content, *options):
    command("gradescope", "--course", course.root, "--assignment", course.name, *options)
    shutil.unpack_archive(course.output("gradescope.zip"), root / "source")
    write(root / "submission/work.ipynb", content)
    command("run-on-gradescope", root)
    return json.loads((root / "results/results.json").read_text())


@pytest.mark.parametrize("file", ["tests_only/cases.txt", "cases.txt"])
def test_a_file_that_is_not_handed_out_serves_only_the_scores(tmp_path, file):
    files = {file: SECRET, "notes.txt": "for all"}
    course = lab(tmp_path / "c", {"q": ("def f(x): return x", READS.format(file))}, files)
    assert "tests_only" not in release(course)
    (course.students_copy.parent / "cases.txt").unlink(missing_ok=True)
    work = json.dumps(filled_in(course, q=PRINTS_ALL + "def f(x): return x"))
    grade(course, write(tmp_path / "a.ipynb", work), "--assignment", "lab")
    assert scores(course) == {"a": "2"}
    assert "for all" in (page := course.feedback("a").read_text()) and SECRET not in page
    loud = json.dumps(
        filled_in(course, q=PRINTS_ALL + f"def f(x): assert 0, open({file!r}).read()")
    )
    assert SECRET not in json.dumps(
        on_gradescope(course, tmp_path / "g", loud, "--show", "visible")
    )


def test_a_holy_queens_answer_cannot_print_such_a_file(course, tmp_path):
    write(course.master.parent / "tests_only/cases.txt", SECRET)
    nbgrader(course, "generate_assignment", "holy_queens", "--force")
    assert [path.name for path in course.students_copy.parent.iterdir()] == [course.notebook]
    grade(course, write(tmp_path / "a.py", starting("search", PRINTS_ALL + "return None")))
    assert "[]" in (page := course.feedback("a").read_text()) and SECRET not in page


def test_no_backup_of_the_master_and_no_link_to_a_hidden_file_is_handed_out(tmp_path):
    files = {"tests_only/cases.txt": SECRET, "data/tests_only/x.txt": SECRET, "data/y.txt": ""}
    course = lab(tmp_path, {"q": ("x = 1", READS.format("cases.txt"))}, files)
    write(course.master.with_name("lab.ipynb~"), course.master.read_text())
    course.master.with_name("cases.txt").symlink_to("tests_only/cases.txt")
    assert "lab.ipynb~, cases.txt" in release(course)
    assert set(files_in(course.students_copy.parent)) == {"lab.ipynb", "data/y.txt"}


def test_the_release_folder_mirrors_the_source_and_is_listed(tmp_path):
    second = notebook_of([graded_cell("other", 1, "assert 1")])
    files = {"solutions.py": "", "two.ipynb": second, "extra/three.ipynb": second}
    release(course := lab(tmp_path, {"q": ("x = 1", "assert x")}, files))
    course.master.with_name("solutions.py").rename(course.master.with_name("data.csv"))
    output = release(course)
    assert "  data.csv (new)\n  lab.ipynb\n  two.ipynb\n" in output
    assert "extra/three.ipynb has graded cells, but" in output
    assert not course.students_copy.with_name("solutions.py").exists()
    assert list(course.state("withdrawn").glob("*/solutions.py"))


@pytest.mark.parametrize("name", ["lab-Copy1.ipynb", "lab_old.ipynb"])
def test_a_stray_copy_of_the_master_stops_both_commands(tmp_path, name):
    release(course := lab(tmp_path, {"q": ("x = 1", "assert x")}))
    write(course.submitted("a"), json.dumps(filled_in(course)))
    shutil.copy(course.master, course.master.with_name(name))
    for output in (
        release(course, exit_code=1),
        regrade(course, "--assignment", "lab", exit_code=1),
    ):
        assert f"{name} looks like a copy of lab.ipynb" in output
    assert not course.students_copy.with_name(name).exists()


def test_gradescope_shows_at_once_only_what_the_visible_tests_give(course, tmp_path):
    def at_once(name, code):
        results = on_gradescope(course, tmp_path / name, handed_in(code))
        assert all(t["visibility"] == "after_published" for t in results["tests"] if "score" in t)
        shown = [test for test in results["tests"] if test["visibility"] == "visible"]
        return results["score"], results["output"], shown

    right = at_once("right", REFERENCE)
    hidden_only = at_once("hidden", starting("propagate", "if self.num_rows == 24: return"))
    assert hidden_only[0] < right[0] and hidden_only[1:] == right[1:]
    assert {test["status"] for test in at_once("walls", answer("a07"))[2]} == {"passed", "failed"}


def test_nbgraders_feedback_hides_every_assignments_tests_and_mark_scheme(course, tmp_path):
    test = f"assert x\n### BEGIN HIDDEN TESTS\nassert x == {SECRET}\n### END HIDDEN TESTS"
    config = (course.root / "nbgrader_config.py").read_text()
    other = lab(course.root, {"q": (f"x = {SECRET}", test)}, config=config)
    task = graded_cell("task", 1, "", grade=False, task=True)["metadata"]
    scheme = f"Draw it.\n=== BEGIN MARK SCHEME ===\n{SECRET}\n=== END MARK SCHEME ==="
    cells = json.loads(other.master.read_bytes())["cells"]
    cells.append({"cell_type": "markdown", "id": "task", "metadata": task, "source": scheme})
    write(other.master, notebook_of(cells))
    release(other)
    write(other.submitted("a"), json.dumps(filled_in(other, q="x = 1")))
    nbgrader(other, "autograde", "lab")
    nbgrader(other, "generate_feedback", "lab")
    assert "Draw it." in (page := other.feedback("a").read_text()) and SECRET not in page


def with_a_secret_answer(folder):
    course = lab(folder, {"q": (f"x = {SECRET}", "assert x")})
    command("release", "--course", course.root, "--assignment", "lab")
    write(course.submitted("b"), json.dumps(filled_in(course, q="x = 1")))
    return course


@pytest.mark.parametrize("depth", [0, 1, 2], ids=["notebook", "assignment", "student"])
def test_a_link_in_submitted_is_not_followed(tmp_path, depth):
    course = with_a_secret_answer(tmp_path / "course")
    write(course.root / "course.toml", '[assignments.lab.lateness]\nattempt = "best"')
    link, target, master = course.submitted("a"), course.master, course.master.read_bytes()
    link, target = ([path, *path.parents][depth] for path in (link, target))
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(target)
    for options in (["--dry-run"], [], [course.folder("submitted")]):
        assert "is a link" in regrade(course, "--assignment", "lab", *options)
    assert scores(course) == {"a": "unreadable", "b": "2"}
    assert link.is_symlink()
    work = write(tmp_path / "a.ipynb", json.dumps(filled_in(course, q="x = 0")))
    assert "has replaced the link" in grade(course, work, "--assignment", "lab")
    assert scores(course) == {"a": "0", "b": "2"}
    assert course.master.read_bytes() == master
    for folder in (course.folder("feedback"), course.output("originals"), course.state("attempts")):
        assert SECRET.encode() not in b"".join(files_in(folder).values())


def test_paperwork_that_is_a_link_is_not_copied_to_the_students_feedback(tmp_path):
    course = with_a_secret_answer(tmp_path)
    for name in ("timestamp.txt", "submission_secret.txt"):
        course.submitted("b").with_name(name).symlink_to(course.master)
    assert "timestamp.txt in submitted/ is a link" in regrade(course, "--assignment", "lab")
    assert scores(course) == {"b": "2"}
    assert SECRET.encode() not in b"".join(files_in(course.folder("feedback")).values())
