"""Building the zip that Gradescope takes."""

import io
import re
import zipfile
from pathlib import Path

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.handouts import read_handed_out
from holy_queens.grader.course.master import read_master
from holy_queens.grader.files import write_whole
from holy_queens.grader.judge.script import compile_script
from holy_queens.grader.sandbox.launcher import PACKAGE

NOT_FOR_GRADING = re.compile(
    r"(?m)^(jupyter|ipykernel|ipywidgets|nbgrader|babel|resvg-py)[<>=].*\n"
)


def build_zip(course: Course, out: Path, show: str = "visible") -> None:
    # A fault in any of these is better refused here than on Gradescope.
    compile_script(read_master(course))
    read_handed_out(course)
    _ = course.limits

    # The course's own config stays at home, so the folders have nbgrader's usual names.
    own = [course.state("handed_out.json"), course.root / "limits.toml", course.settings_file]
    files = {f"course/{path.relative_to(course.root).as_posix()}": path for path in own}
    files[f"course/release/{course.name}/{course.notebook}"] = course.students_copy
    for path in course.master.parent.rglob("*"):
        files[f"course/source/{path.relative_to(course.folder('source')).as_posix()}"] = path
    earlier = course.assignment.files / "earlier_handouts.json"
    files[f"{PACKAGE.name}/{earlier.parent.name}/{earlier.name}"] = earlier
    files |= {path.relative_to(PACKAGE.parent).as_posix(): path for path in PACKAGE.rglob("*.py")}
    requirements = (
        (course.assignment.first_course or course.assignment.files) / "requirements.txt"
    ).read_text()

    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, path in sorted(files.items()):
            if path.is_file() and ".ipynb_checkpoints" not in path.parts:
                archive.writestr(name, path.read_bytes())
        archive.writestr("visibility.txt", show)
        archive.writestr("requirements.txt", NOT_FOR_GRADING.sub("", requirements))
        for name in ("setup.sh", "run_autograder"):
            script = zipfile.ZipInfo(name)
            script.create_system, script.external_attr = 3, 0o100755 << 16  # Unix, executable
            archive.writestr(script, (Path(__file__).parent / "scripts" / name).read_text())
    write_whole(out, packed.getvalue())
