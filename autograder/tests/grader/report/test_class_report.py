"""The report of a class of some size."""

import re

from browsing import expect
from holy_queens.grader.markup.safe_html import from_comment
from support import (
    REFERENCE,
    answer,
    command,
    edit_master,
    grade,
    graded_cell,
    grades,
    handed_in,
    regrade,
    write,
)

NAMES = {"Søren O’Sample": 71, "Ana Núñez": 72}


def test_alike_answers_are_shown_as_groups(course, tmp_path):
    sizes = {"a05": 9, "a11": 7, "a33": 5, "a07": 4, "a12": 1, "a14": 1}
    files = {f"{name}-{i}.py": answer(name) for name, size in sizes.items() for i in range(size)}
    grade(course, write(tmp_path / "class", files))
    groups = re.findall(r"<summary>(a\d\d-.*):\n", (course.root / "report.html").read_text())
    assert sorted(group.count("-") for group in groups) == [4, 5, 7, 9]


def test_the_search_finds_a_student_however_the_name_is_typed(course, tmp_path, page):
    rows = [f'"{", ".join(name.split()[::-1])}",{i},S00{i},' for name, i in NAMES.items()]
    roster = write(tmp_path / "r.csv", "\n".join(["Student,ID,SIS User ID,HW (1)", *rows]))
    source = write(tmp_path / "d.zip", {f"x_{i}_9{i}_x.py": REFERENCE for i in NAMES.values()})
    grade(course, source, "--roster", roster, "--column", "HW", "--due", "2026-03-01")
    page.goto((course.root / "report.html").as_uri())
    assert page.inner_text("main").count("no hand-in time is known") == 1
    for typed in ("O'Sample, Soren", "s0071"):
        page.get_by_label("Search").fill(typed)
        expect(page.locator("#students tbody tr:visible")).to_have_text(re.compile("Søren"))
        expect(page.locator("#students")).to_be_in_viewport()
    write(course.root / "adjustments/a.csv", "student,add\n72,-1")
    assert "72: 50 → 49 (Ana Núñez)" in regrade(course)


def test_a_question_that_was_added_later_is_missing_and_has_no_pass_rate(course, tmp_path):
    grade(course, write(tmp_path / "a.ipynb", handed_in()))
    cell = graded_cell("why", 5, "# Since.", solution=True, locked=False)
    edit_master(course, lambda notebook: notebook["cells"].append(cell))
    command("release", "--course", course.root)
    regrade(course)
    assert "the answer to why is missing" in grades(course)["a"]["note"]
    assert ">0%" not in (course.root / "report.html").read_text()


def test_maths_is_set_and_stays_text():
    page = from_comment(r"It takes $n^2$ steps, $\text{<script>x</script>}$, for $5 or $6.")
    assert '<img class="maths" alt="n^2"' in page
    assert "<script" not in page and "$5 or $6" in page
