"""The student's copy, in a real kernel and on its own."""

import ast
import collections
import inspect
import json
import subprocess
import sys
import tarfile

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

from holy_queens import draw_board
from holy_queens.exercise.repair.questions import RIGHT_PROPAGATE
from holy_queens.grader.similarity.fingerprints import fingerprints
from holy_queens.puzzle import oracle
from support import (
    DATA,
    REFERENCE,
    REPOSITORY,
    answer,
    cell_named,
    command,
    edit_master,
    grade,
    grades,
    handed_in,
    students_kernel,
    write,
)

pytestmark = pytest.mark.slow
COLAB = REPOSITORY.root / ".venv/colab-env/bin"  # which `make test` installs
HANDOUT = json.loads(REPOSITORY.students_copy.read_bytes())


def run(content, folder, without=(), allow_errors=False):
    notebook = nbformat.reads(content.decode(), 4)
    block = f"import sys; sys.modules.update(dict.fromkeys({without!r}))"
    notebook.cells.insert(0, nbformat.v4.new_code_cell(block))
    resources = {"metadata": {"path": folder}}
    NotebookClient(notebook, allow_errors=allow_errors, resources=resources).execute()
    return {cell.id: cell.outputs for cell in notebook.cells if cell.cell_type == "code"}


def has(outputs, kind):
    return any(kind in key for output in outputs for key in output.get("data", {}))


def printed(outputs):
    return "".join("".join(output.get("text", "")) for output in outputs)


def test_the_students_copy_runs_in_a_kernel_without_ipywidgets(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    [site] = tmp_path.glob("env/lib/*/site-packages")
    for package in COLAB.parent.glob("lib/*/site-packages/*"):
        if "widgets" not in package.name:
            (site / package.name).symlink_to(package)
    work = write(tmp_path / "work.ipynb", handed_in())
    execute = [tmp_path / "env/bin/python", "-I", "-c", "from nbclient.cli import main; main()"]
    subprocess.run([*execute, "--inplace", work], check=True, env={"HOME": str(tmp_path)})
    outputs = {
        cell["id"]: cell.get("outputs", []) for cell in json.loads(work.read_bytes())["cells"]
    }
    assert "Install ipywidgets" in printed(outputs["editor"])
    assert "18 of 18 visible checks pass" in printed(outputs["summary"])
    assert all(has(outputs[cell], "image/png") for cell in ("propagate_1", "editor", "replay"))
    assert not [o for found in outputs.values() for o in found if o.get("name") == "stderr"]


def test_the_students_copy_runs_with_colabs_package_versions(tmp_path):
    work = write(tmp_path / "work.ipynb", handed_in())
    subprocess.run([COLAB / "jupyter-execute", "--inplace", work], check=True)
    done = json.loads(work.read_bytes())
    assert "18 of 18" in printed(cell_named(done, "summary")["outputs"])
    assert all(
        has(cell_named(done, cell)["outputs"], "widget-view") for cell in ("editor", "replay")
    )


def test_a_failed_check_raises_with_a_picture_and_no_traceback(tmp_path):
    outputs = run(handed_in(answer("a07")), tmp_path, without=("holy_queens",), allow_errors=True)
    message = "\n".join(outputs["propagate_1"][-1].traceback)
    assert message.startswith("propagate(): not yet.")
    assert "when it meets a wall" in message
    assert has(outputs["propagate_1"], "image/png")
    assert has(outputs["editor"], "widget-view")
    assert "Fix propagate first" in printed(outputs["summary"])


def test_the_explorers_notebook_runs(tmp_path):
    outputs = run((REPOSITORY.root / "explore/explore.ipynb").read_bytes(), tmp_path)
    assert "Without a wall: None" in printed(outputs["nine"])
    assert all(
        has(outputs[cell], "image/png") for cell in ("gallery", "heat-open", "order", "nine")
    )


def test_the_handout_reads_well_before_it_is_run():
    sources = ["".join(cell["source"]) for cell in HANDOUT["cells"] if cell["cell_type"] == "code"]
    assert sum(len(source.splitlines()) for source in sources[:2]) <= 60
    assert all(ast.parse(source).body for source in sources)
    assert has(cell_named(HANDOUT, "one-queen")["outputs"], "image/png")


def test_the_packed_toolkit_can_be_read_and_holds_no_answer():
    students_kernel(REFERENCE)
    source = sys.modules["holy_queens_toolkit"].source
    prints = fingerprints(source, ())
    for secret in (REFERENCE, inspect.getsource(oracle), RIGHT_PROPAGATE):
        own = fingerprints(secret, ())  # which are the same under any names
        assert len(own & prints) < len(own) / 4
    definitions = [node.name for node in ast.parse(source).body if hasattr(node, "name")]
    assert collections.Counter(definitions).most_common(1)[0][1] == 1


def test_release_reads_imports_in_any_form_and_proves_the_handout(course):
    def change(old, new):
        def edit(notebook):
            cell = cell_named(notebook, "setup_toolkit")
            cell["source"] = "".join(cell["source"]).replace(old, new)

        edit_master(course, edit)

    change("import draw_board, draw_boards", "import (\n    draw_board,\n    draw_boards,\n)")
    assert "raises" not in command("release", "--course", course.root)
    before = course.students_copy.read_bytes()
    change(
        "from holy_queens.handout.editor",
        "from holy_queens import solve\nfrom holy_queens.handout.editor",
    )
    assert "would not run alone" in command("release", "--course", course.root, exit_code=1)
    assert course.students_copy.read_bytes() == before


def test_the_first_releases_handout_counts_as_handed_out(course, tmp_path):
    with tarfile.open(DATA / "released/9e4ba19/course.tar.gz") as archive:
        for student in ("right", "late"):
            old = archive.extractfile(f"course/submitted/{student}/holy_queens/holy_queens.ipynb")
            write(tmp_path / f"class/{student}.ipynb", old.read())
    grade(course, tmp_path / "class")
    assert [row["score"] for row in grades(course).values()] == ["50", "50"]
    assert "symbols" not in course.feedback("right").read_text()
    pairs = (course.root / "similarity.csv").read_text().splitlines()
    assert all(float(line.split(",")[2]) < 0.1 for line in pairs if line.startswith("late,right"))


@pytest.mark.parametrize("side", [1, 30])
def test_a_picture_can_be_saved_at_any_size(tmp_path, side):
    draw_board(np.eye(side), file=tmp_path / "board.svg")
    assert "<!-- Q" in (tmp_path / "board.svg").read_text()
