"""Building the zip that Gradescope takes."""

import io
import json
import re
import zipfile
from importlib import metadata
from pathlib import Path

from holy_queens.grader.checks.script import compile_script
from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.handouts import copies_of, read_handed_out
from holy_queens.grader.course.master import Master, read_master
from holy_queens.grader.course.rules import as_config
from holy_queens.grader.files import write_whole
from holy_queens.grader.running.notebooks import imports_of
from holy_queens.grader.sandbox.launcher import PACKAGE

NOT_FOR_GRADING = re.compile(
    r"(?m)^(jupyter|ipykernel|ipywidgets|nbgrader|babel|resvg-py)[<>=].*\n"
)


def packages_for(master: Master) -> list[str]:
    """Those that the master imports, from the major versions that are installed here on."""
    sources, modules = metadata.packages_distributions(), imports_of(master)
    names = {name for module in modules for name in sources.get(module.split(".")[0], [])}
    return sorted(f"{name}>={metadata.version(name).split('.')[0]}\n" for name in names)


def build_zip(course: Course, out: Path, requirements: str, show: str) -> None:
    # A fault in any of these is better refused here than on Gradescope.
    compile_script(master := read_master(course))
    read_handed_out(course)
    _ = course.limits

    # The course's own config stays at home, so the folders have nbgrader's usual names.
    own = [course.state("handed_out.json"), course.root / "limits.toml", course.settings_file]
    files = {f"course/{path.relative_to(course.root).as_posix()}": path for path in own}
    files |= {f"course/release/{course.name}/{path.name}": path for path in copies_of(course)}
    for path in course.master.parent.rglob("*"):
        files[f"course/source/{path.relative_to(course.folder('source')).as_posix()}"] = path
    for path in (course.folder("source_with_tests") / course.name).glob("*.ipynb"):
        files[f"course/source/{course.name}/{path.name}"] = path
    for path in course.assignment.files.glob("earlier_handouts.json"):
        files[path.relative_to(PACKAGE.parent).as_posix()] = path
    files |= {path.relative_to(PACKAGE.parent).as_posix(): path for path in PACKAGE.rglob("*.py")}
    requirements = NOT_FOR_GRADING.sub("", requirements)
    if any(check.is_beside for check in master.checks):
        requirements += "".join(packages_for(master))
    orders = {"show": show, "assignment": course.name if course.assignment.is_plain else ""}

    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, path in sorted(files.items()):
            if path.is_file() and ".ipynb_checkpoints" not in path.parts:
                archive.writestr(name, path.read_bytes())
        archive.writestr("course/nbgrader_config.py", as_config(course.rules, course.name))
        archive.writestr("orders.json", json.dumps(orders))
        archive.writestr("requirements.txt", requirements)
        for name in ("setup.sh", "run_autograder"):
            script = zipfile.ZipInfo(name)
            script.create_system, script.external_attr = 3, 0o100755 << 16  # Unix, executable
            archive.writestr(script, (Path(__file__).parent / "scripts" / name).read_text())
    write_whole(out, packed.getvalue())
