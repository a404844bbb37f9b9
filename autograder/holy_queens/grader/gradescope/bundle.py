"""Building the zip that Gradescope takes."""

import io
import json
import re
import sys
import zipfile
from importlib import metadata
from pathlib import Path

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.handouts import copies_of, read_handed_out
from holy_queens.grader.course.master import Master, read_master
from holy_queens.grader.files import write_whole
from holy_queens.grader.kernel.environment import imports_of, sandbox_for
from holy_queens.grader.kernel.launcher import Launcher
from holy_queens.grader.markup import mathjax
from holy_queens.grader.package import BUNDLED, FIRST_COURSE, PACKAGE
from holy_queens.grader.sandbox.settings import Interpreter

NOT_FOR_GRADING = re.compile(r"(?m)^(jupyter|dateparser|resvg-py)[<>=].*\n")


def packages_for(course: Course, master: Master) -> dict[str, str]:
    """Names the packages that the master imports, with the versions that its kernel has."""
    with Launcher(sandbox_for(course, master)._replace(confine=False, warm=())) as launcher:
        search_path, kernel = launcher.environment.search_path, launcher.sandbox.interpreter
    if kernel.variables or kernel.launcher != Interpreter().launcher:
        course.warnings.append("What the kernelspec sets up, such as variables, is not in the zip.")
    wanted = {module.split(".")[0] for module in imports_of(master)} - sys.stdlib_module_names
    found: dict[str, str] = {}
    for package in metadata.distributions(path=search_path):
        if wanted & {re.split("[./]", str(file))[0] for file in package.files or ()}:
            found.setdefault(package.name, package.version.partition("+")[0])
    return found


def course_files(course: Course, master: Master) -> dict[str, bytes]:
    """The course's own config stays at home, so the folders have nbgrader's usual names."""
    own = [course.state("handed_out.json"), course.settings_file]
    paths = {path.relative_to(course.root).as_posix(): path for path in own}
    paths |= {f"release/{course.name}/{path.name}": path for path in copies_of(course)}
    for step, own_files in (("source", master.files), ("release", master.public)):
        for name, path in own_files.items():
            inner = {f"{name}/{n}": p for n, p in master.rules.files_in(path).items()}
            paths |= {f"{step}/{course.name}/{n}": p for n, p in (inner or {name: path}).items()}
    files = {name: path.read_bytes() for name, path in paths.items() if path.is_file()}
    files |= {f"source/{course.name}/{n.file}": n.text.encode() for n in master.running_order}
    limits = {name: value for name, value in course.limits._asdict().items() if name != "read"}
    files["limits.toml"] = "".join(f"{name} = {value}\n" for name, value in limits.items()).encode()
    files["nbgrader_config.json"] = json.dumps(master.rules.as_config()).encode()
    return files | {"nbgrader_config.py": b""}


def build_zip(course: Course, out: Path, show: str) -> None:
    master = read_master(course)
    read_handed_out(course)  # a fault in it is better refused here than on Gradescope
    if course.limits.read:
        course.warnings.append("What `read` names in limits.toml is not in the zip.")
    files = {f"course/{name}": content for name, content in course_files(course, master).items()}
    for path in [*PACKAGE.rglob("*.py"), *BUNDLED.glob("*.json"), *mathjax.SCRIPTS.iterdir()]:
        files[path.relative_to(PACKAGE.parent).as_posix()] = path.read_bytes()
    packages = packages_for(course, master)
    requirements = (FIRST_COURSE / "requirements.txt").read_text()
    orders = {"show": show, "assignment": course.name}
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in sorted(files.items()):
            archive.writestr(name, content)
        archive.writestr("orders.json", json.dumps(orders))
        archive.writestr(
            "requirements.txt", "\n".join([NOT_FOR_GRADING.sub("", requirements), *packages])
        )
        archive.writestr("versions.txt", "".join(f"{n}=={v}\n" for n, v in packages.items()))
        for name in ("setup.sh", "run_autograder"):
            script = zipfile.ZipInfo(name)
            script.create_system, script.external_attr = 3, 0o100755 << 16  # Unix, executable
            archive.writestr(script, (Path(__file__).parent / "scripts" / name).read_text())
    write_whole(out, packed.getvalue())
