"""A course's nbgrader settings, as nbgrader reads them, and the lines that we need in them."""

import contextlib
import json
import logging
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_config_path
from nbgrader.apps.baseapp import NbGrader
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import chdir
from traitlets.config import Application

from holy_queens.grader.errors import Refusal
from holy_queens.grader.files import decode, write_whole

NAME = "nbgrader_config.py"
PREPROCESSORS = "holy_queens.course.preprocessors"
NEEDED = [
    ("GenerateAssignment", "prepend", "InlineHelpers"),
    ("GenerateAssignment", "append", "KeepPictures"),
    ("GenerateFeedback", "prepend", "HideHiddenTests"),
]
WITHOUT_US = ("ClearOutput", "ClearHiddenTests", "ClearMarkScheme")  # for the feedback pages
IF_INSTALLED = 'if __import__("importlib.util").util.find_spec("holy_queens"):'
REFUSAL = """\
    def refuse_holy_queens(notebook, resources):
        has_secrets = "tests_only" in __import__("os").listdir(resources["metadata"]["path"])
        if has_secrets or any("from holy_queens" in cell.source for cell in notebook.cells):
            raise RuntimeError("Make this handout with `holy-queens release`.")
        return notebook, resources
"""
QUIET = logging.Logger("nbgrader", logging.CRITICAL)


@contextlib.contextmanager
def importing_from(folder: Path | str) -> Iterator[None]:
    """nbgrader runs in the course's folder, so its settings can name modules that stand there."""
    sys.path.insert(0, str(folder))
    try:
        with chdir(str(folder)):
            yield
    finally:
        sys.path.remove(str(folder))


def config_in(*folders: Path) -> Any:
    """Reads the settings in these folders. The first folder's win."""
    app = NbGrader(raise_config_file_errors=True, log=QUIET)
    if present := [str(folder) for folder in folders if folder.is_dir()]:
        try:
            with importing_from(present[0]):
                Application.load_config_file(app, NAME, present)
        except Exception as error:
            where = " or ".join(present)
            raise Refusal(
                f"The nbgrader_config in {where} cannot be run ({error!r}). Correct it."
            ) from error
    return app.config


def read_config(root: Path) -> Any:
    """Reads nbgrader's settings. The course's own win over those in Jupyter's folders."""
    config = config_in(*map(Path, jupyter_config_path()))
    shared = config.CourseDirectory
    has_own_gradebook = "db_url" in shared and (root / "gradebook.db").exists()
    if Path(shared.get("root", root)).resolve() != root or has_own_gradebook:
        del config["CourseDirectory"]  # it describes another course
    config.merge(config_in(root))
    folders = CourseDirectory(config=config)
    is_usual = folders.directory_structure == CourseDirectory().directory_structure
    if not (is_usual and folders.db_url.startswith("sqlite:///")):
        raise Refusal(
            f"{root / NAME} sets a database other than SQLite, or its own directory_structure, and "
            "holy-queens works with neither. Make a separate course with `holy-queens init DIR`."
        )
    return config


def refuse_source_folder(folder: Path) -> None:
    """A course that is made among another's masters would be handed out with them."""
    for above in (folder, *folder.parents) if not (folder / NAME).exists() else ():
        if above.name == "source" and above.with_name(NAME).exists():
            raise Refusal(
                f"{folder} is among the masters of the course {above.parent}. "
                "Run the command on that folder."
            )


def moved_configs(old: Path) -> dict[str, bytes]:
    """Gives that course's config files for a new one, with no path that leads back to it.

    The modules beside them come along, since one may hold a plugin that they name.
    """
    config = config_in(old)
    frames = {
        end: str(path.resolve().relative_to(old))
        for end in ("header", "footer")
        if (path := Path(config.IncludeHeaderFooter.get(end, ""))).is_absolute()
        and path.resolve().is_relative_to(old)
    }
    own_places = [
        key
        for key, value in config.CourseDirectory.items()
        if key in ("root", "db_url") or (key.endswith("_directory") and Path(value).is_absolute())
    ]
    modules = [
        *old.glob("*.py"),
        *(m for p in old.glob("*/__init__.py") for m in p.parent.rglob("*.py")),
    ]
    files = {str(path.relative_to(old)): path.read_bytes() for path in modules}
    if (old / NAME).exists():
        lines = [f'c.CourseDirectory.pop("{key}", None)' for key in own_places]
        lines += [f"c.IncludeHeaderFooter.{end} = {name!r}" for end, name in frames.items()]
        added = ["", "# This course has its own folders and gradebook.", *lines, ""]
        files[NAME] = (old / NAME).read_bytes() + ("\n".join(added).encode() if lines else b"")
    if (path := (old / NAME).with_suffix(".json")).exists():
        settings = json.loads(path.read_bytes())
        for key in own_places:
            settings.get("CourseDirectory", {}).pop(key, None)
        settings.setdefault("IncludeHeaderFooter", {}).update(frames)
        files[path.name] = json.dumps(settings, indent=2).encode()
    return files


def line_for(config: Any, section: str, end: str, step: str) -> str:
    chain = f"    c.{section}.preprocessors"
    if end == "append":
        return f"{chain}.append({step})"
    if isinstance(config[section].get("preprocessors"), list):
        return f"{chain}.insert(0, {step})"
    return f"{chain}.prepend([{step}])"


def add_to_config(root: Path, has_grades_csv: bool) -> list[str]:
    """Gives the lines that were missing. `has_grades_csv` says that ours stands in `root`."""
    config, raw = config_in(root), (root / NAME).read_bytes()
    text, lines = decode(raw).text, []
    ours = [
        line_for(config, chain, end, f'"{PREPROCESSORS}.{name}"')
        for chain, end, name in NEEDED
        if name not in text
    ]
    if ours:  # an nbgrader without this package still has to serve the other assignments
        steps = [f'"nbgrader.preprocessors.{name}"' for name in WITHOUT_US]
        others = [line_for(config, "GenerateFeedback", "prepend", step) for step in steps]
        lines = [IF_INSTALLED, *ours, "else:", *REFUSAL.splitlines(), *others]
        lines.append(line_for(config, "GenerateAssignment", "prepend", "refuse_holy_queens"))
    if has_grades_csv and "to" not in read_config(root).ExportPlugin:
        lines.append('c.ExportPlugin.to = "nbgrader_export.csv"  # since grades.csv is ours')
    if lines:
        write_whole(
            root / NAME, raw + "\n".join(["", "# Added by holy-queens.", *lines, ""]).encode()
        )
    return lines
