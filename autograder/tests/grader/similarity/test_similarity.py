import ast
import csv

import pytest

from holy_queens.grader.results import Assessment, Result
from holy_queens.grader.similarity import pairs
from holy_queens.grader.similarity.fingerprints import fingerprints
from holy_queens.grader.similarity.pairs import CANDIDATES, alike_pairs, candidates, shared_lines
from support import LABELS, REFERENCE, REPOSITORY, STUB, answer, grade, scores, write

HELPERS = REPOSITORY.assignment.helpers
KEPT = {
    "self",
    "propagate",
    "search",
    "show",
    "board",
    "num_rows",
    "num_cols",
    "num_queens",
    "__init__",
}


def disguised(code):
    tree = ast.parse(code)
    nodes = list(ast.walk(tree))
    own = {
        node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }
    own = (own | {node.arg for node in nodes if isinstance(node, ast.arg)}) - KEPT
    for node in nodes:
        for field in ("id", "arg"):
            if getattr(node, field, None) in own:
                setattr(node, field, f"my_{getattr(node, field)[::-1]}")
    return ast.unparse(tree).replace(":\n", ":  # my own idea\n")


def results_of(codes):
    return [
        Result(
            name,
            assessment=Assessment(
                listing=[(1, code)],
                fingerprints=sorted(fingerprints(code, HELPERS) - fingerprints(STUB, HELPERS, 1)),
            ),
        )
        for name, code in codes.items()
    ]


@pytest.mark.parametrize("original", ["a01", "a05", "a14", "a22", "a30", "a38"])
def test_a_renamed_copy_ranks_first_among_the_samples(monkeypatch, original):
    codes = {file[:-3]: answer(file[:-3]) for file in LABELS} | {
        "copy": disguised(answer(original))
    }
    results = results_of(codes)
    [only] = alike_pairs(results)
    assert (only.a.student_id, only.b.student_id, only.similarity) == (original, "copy", 1)
    monkeypatch.setattr(pairs, "LEAST_EVIDENCE", 1)  # so that the runners-up are listed too
    first, second, *_ = alike_pairs(results)
    assert (first.a, first.b) == (only.a, only.b) and second.similarity < 0.9


def test_handed_out_code_makes_nobody_alike():
    assert not alike_pairs(results_of({"a": STUB, "b": STUB + "\n# mine"}))


def test_scripts_that_share_one_long_formula_are_not_alike():
    formula = "root = (-b + (b ** 2 - 4 * a * c) ** 0.5) / (2 * a) - (a + b + c) / (a * b - c * 7)"
    scripts = {
        "a": f"a = 1\nb = 5\nc = 2\n{formula}\nprint(root)",
        "b": f"a, b, c = 2, 9, 1\n{formula}\nok = root > 0\nn = 0\nn += ok",
    }
    assert not alike_pairs(results_of(scripts | {"c": answer("a05")}))


def test_a_copied_script_of_short_statements_is_found_and_its_passages_are_marked():
    lines = [f"v{i} = v{i - 1} {'+-*/'[i % 4]} {i}" for i in range(1, 25)]
    own = "for k in range(9):\n    print(k)"
    codes = {"a": "\n".join(lines), "b": "\n".join([own, *lines]), "c": answer("a05")}
    [pair] = alike_pairs(results_of(codes))
    assert shared_lines(pair.b.assessment, pair.a.assessment, HELPERS) == set(range(3, 27))


def test_the_pairs_compared_grow_with_the_class_and_not_its_square():
    prints = [fingerprints(answer("a01"), HELPERS)] * 300
    holders = dict.fromkeys(prints[0], list(range(300)))
    assert len(candidates(prints, holders)) <= 300 * (CANDIDATES + 1)


def test_a_shared_mistake_is_pointed_out_and_no_grade_changes(course, tmp_path):
    files = {"a.py": answer("a07"), "b.py": disguised(answer("a07")), "c.py": answer("a05")}
    grade(course, write(tmp_path / "class", files))
    rows = list(csv.reader((course.root / "similarity.csv").read_text().splitlines()))
    assert rows[:2] == [["student_a", "student_b", "similarity"], ["a", "b", "1.000"]]
    assert (
        "identical mistake (propagate: marks beyond a wall)"
        in (course.root / "report.html").read_text()
    )
    assert scores(course) == {"a": "35", "b": "35", "c": "50"}


def test_a_disguised_copy_of_a_known_answer_ranks_first(course, tmp_path):
    write(course.root / "known", {"web/found.py": answer("a12"), "notes.pdf": "%PDF"})
    files = {f"{name}.py": answer(name) for name in ("a05", "a11", "a33")}
    files |= {"copy.py": disguised(answer("a12")), "pasted.py": REFERENCE}
    assert "known/notes.pdf is not compared" in grade(course, write(tmp_path / "class", files))
    rows = (course.root / "similarity.csv").read_text().splitlines()
    assert sorted(rows[1:3]) == ["copy,known/web/found.py,1.000", "pasted,model answer,1.000"]
    assert "copy and known/web/found.py" in (course.root / "report.html").read_text()
