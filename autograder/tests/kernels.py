"""Courses whose notebooks run in a kernel of the test's own making."""

import json
import subprocess
import sys
import sysconfig

from plain import filled_in, hand_out, lab
from support import REPOSITORY, edit_master, regrade, write

DEBIAN = REPOSITORY.root / ".venv/debian-env"  # which `make test` installs
IPYKERNEL = ["-m", "ipykernel_launcher", "-f", "{connection_file}"]


def install_kernel(folder, monkeypatch, argv, name="course", **more):
    spec = {"argv": list(map(str, argv)), "display_name": name, "language": "python", **more}
    write(folder / f"jupyter/kernels/{name}/kernel.json", json.dumps(spec))
    monkeypatch.setenv("JUPYTER_PATH", str(folder / "jupyter"))


def program(path, text):
    write(path, text).chmod(0o755)
    return path


def environment(folder, *programs):
    """A virtual environment that borrows our packages. Gives its own folder for packages."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    site = next(folder.glob("lib/*/site-packages"))
    write(site / "borrowed.pth", sysconfig.get_path("purelib"))
    spec = {"argv": ["python", *IPYKERNEL], "display_name": "Python 3", "language": "python"}
    write(folder / "share/jupyter/kernels/python3/kernel.json", json.dumps(spec))
    for name in programs:
        with open(f"{sysconfig.get_path('scripts')}/{name}") as script:
            program(folder / "bin" / name, f"#!{folder}/bin/python\n{script.read()}")
    return site


def lab_in_kernel(folder, questions, name="course", **more):
    course = lab(folder / "course", questions, **more)
    edit_master(course, lambda notebook: notebook["metadata"]["kernelspec"].update(name=name))
    return course


def graded(course, exit_code=0, **answers):
    """Gives what `grade` prints for the one student `a`, whose handout no kernel has checked."""
    hand_out(course)
    write(course.submitted("a"), json.dumps(filled_in(course, **answers)))
    return " ".join(regrade(course, "--assignment", "lab", exit_code=exit_code).split())
