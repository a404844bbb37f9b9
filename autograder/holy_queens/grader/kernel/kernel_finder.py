"""Asking jupyter_client what a kernel's name stands for.

This file also runs by itself, in the Python of the course's Jupyter, so it imports nothing of ours.
"""

from __future__ import annotations

import contextlib
import json
import os
import re
import string
import sys
import tempfile
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager, NoSuchKernel
from jupyter_client.manager import KernelManager
from jupyter_core.application import JupyterApp
from traitlets import import_item

SECONDS_TO_START = 120
CONNECTION_FILE = "connection.json"  # stands for the real one, whose name changes from run to run
BASIC_VARIABLES = ("PATH", "HOME", "LD_LIBRARY_PATH", "TZ")
OF_ONE_RUN = re.compile(r"JPY_.*|_|PWD|OLDPWD|SHLVL")
# psutil gives the variables that it was started with, and none that a start-up file of IPython set.
DESCRIBE_YOURSELF = """
import json, os, psutil, sys
with open({answer!r}, "w") as answer:
    json.dump({{
        "line": [sys.executable, *getattr(sys, "orig_argv", [])[1:]],
        "variables": psutil.Process().environ(),
        "is_ipykernel": hasattr(get_ipython().kernel, "shell_handlers"),
        "mark": [os.stat(path).st_mtime_ns for path in (sys.executable, sys.prefix)],
        "prefix": sys.prefix,
    }}, answer)
"""


def find(name: str) -> dict[str, Any]:
    """Gives the fields of a `Found`."""
    try:
        return describe(name)
    except NoSuchKernel:
        return {"is_installed": False}
    except Exception as error:  # jupyter_client passes on whatever the kernel's command meets
        return {"trouble": str(error) or repr(error)}


def report(name: str, file: str) -> None:
    Path(file).write_text(json.dumps(find(name)))


def manager_for(name: str) -> Any:
    specs = KernelSpecManager()
    if name not in specs.find_kernel_specs():
        with contextlib.suppress(ImportError):  # the setting may be for another environment
            specs = kernels_of_the_server()
    if not specs.get_kernel_spec(name):
        raise NoSuchKernel(name)
    return KernelManager(kernel_name=name, kernel_spec_manager=specs)


def kernels_of_the_server() -> Any:
    """JupyterLab may offer further ones, as nb_conda_kernels does for each conda environment."""
    settings = JupyterApp(config_file_name="jupyter_server_config")
    settings.load_config_file()
    kind = settings.config.ServerApp.get("kernel_spec_manager_class", KernelSpecManager)
    return (import_item(kind) if isinstance(kind, str) else kind)(config=settings.config)


def describe(name: str) -> dict[str, Any]:
    manager = manager_for(name)
    spec, manager.connection_file, manager._launch_args = manager.kernel_spec, CONNECTION_FILE, {}
    if not spec.language.lower().startswith("python") and spec.language:
        return {"trouble": f"it runs {spec.language}, and only Python can be graded"}
    line = without(os.path.realpath(CONNECTION_FILE), manager.format_kernel_cmd())
    if is_bare_ipykernel(line) and "kernel_provisioner" not in spec.metadata:
        variables = {n: string.Template(v).safe_substitute(os.environ) for n, v in spec.env.items()}
        return {"line": line, "variables": variables}
    return without_the_users_variables(name, set(spec.env))


def is_bare_ipykernel(line: list[str]) -> bool:
    """True if Python itself starts ipykernel, so that asking the kernel would tell us no more."""
    words = [word for word in line[1:] if not word.startswith("-X")]
    if words[:2] != ["-m", "ipykernel_launcher"] or not os.path.isabs(line[0]):
        return False
    with open(line[0], "rb") as program:
        return os.path.samefile(line[0], sys.executable) or program.read(2) != b"#!"


def without_the_users_variables(name: str, in_the_spec: set[str]) -> dict[str, Any]:
    """Asks the kernel, and keeps only the variables that its own command sets.

    Two more starts tell which those are. Without files like ~/.profile, one shows what does not
    come from them. Without the user's variables too, the other shows what is set in any case.
    """
    found, users = ask(name, dict(os.environ)), dict(os.environ)
    given = {
        key: value for key, value in found["variables"].items() if not OF_ONE_RUN.fullmatch(key)
    }
    always = without_home_files(name, {key: users[key] for key in BASIC_VARIABLES if key in users})
    added = {key for key, value in given.items() if value != users.get(key)}
    added |= given.keys() & always.keys() - {*BASIC_VARIABLES}
    again = without_home_files(name, users)
    own = {key for key in added if again.get(key) == given[key] or is_harmless(key, given[key])}
    variables = {key: value for key, value in given.items() if key in own | in_the_spec}
    return {**found, "variables": variables, "withheld": sorted(added - variables.keys())}


def without_home_files(name: str, variables: dict[str, str]) -> dict[str, str]:
    """Gives the kernel's variables when its home has the user's folders, and none of their files.

    Gives none if it cannot start so.
    """
    with tempfile.TemporaryDirectory() as home, contextlib.suppress(Exception):
        for folder in filter(os.path.isdir, Path.home().iterdir()):
            Path(home, folder.name).symlink_to(folder)
        found = ask(name, {**variables, "HOME": home})["variables"]
        return {key: value.replace(home, str(Path.home())) for key, value in found.items()}
    return {}


def is_harmless(key: str, value: str) -> bool:
    """A path is no secret, but IPython would run the files in the user's folder of settings."""
    parts = [part for part in value.split(os.pathsep) if part]
    are_paths = all(map(os.path.isabs, parts)) and any(map(os.path.exists, parts))
    return key in BASIC_VARIABLES or (are_paths and key != "IPYTHONDIR")


def ask(name: str, variables: dict[str, str]) -> dict[str, Any]:
    """Starts the kernel as nbgrader would, and has it describe itself. No student's code runs."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as printed:
        manager, answer = manager_for(name), Path(folder, "answer.json")
        manager.connection_file = os.path.realpath(os.path.join(folder, CONNECTION_FILE))
        manager.start_kernel(env=variables, cwd=folder, stdout=printed, stderr=printed)
        client = manager.client()
        try:
            client.start_channels()
            client.wait_for_ready(timeout=SECONDS_TO_START)
            code = DESCRIBE_YOURSELF.format(answer=str(answer))
            client.execute(code, silent=True, reply=True, timeout=SECONDS_TO_START)
        except (RuntimeError, TimeoutError) as error:
            printed.seek(0)
            last_line = printed.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise RuntimeError(f"it does not start ({last_line[:300] or error})") from None
        finally:
            client.stop_channels()
            manager.shutdown_kernel(now=True)
        found: dict[str, Any] = json.loads(answer.read_text()) if answer.exists() else {}
    if not is_on_this_system(found):
        raise RuntimeError("it runs in a container or on another machine; run holy-queens there")
    return {**found, "line": without(manager.connection_file, found["line"])}


def is_on_this_system(found: dict[str, Any]) -> bool:
    with contextlib.suppress(KeyError, OSError):
        paths = (found["line"][0], found["prefix"])
        return bool(found["mark"] == [os.stat(path).st_mtime_ns for path in paths])
    return False


def without(connection_file: str, line: list[str]) -> list[str]:
    return [word.replace(connection_file, CONNECTION_FILE) for word in line]
