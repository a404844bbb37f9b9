"""A course's nbgrader_config.py: where it puts things, and the lines that we need in it."""

from pathlib import Path
from typing import Any

from holy_queens.grader.errors import Refusal
from holy_queens.grader.files import decode, write_whole

NAME = "nbgrader_config.py"
STRUCTURE = "{nbgrader_step}/{student_id}/{assignment_id}"
PREPROCESSORS = "holy_queens.course.preprocessors"
# Each does nothing to any other assignment.
NEEDED = [
    ("GenerateAssignment", "prepend", "InlineHelpers"),
    ("GenerateAssignment", "append", "KeepPictures"),
    ("GenerateFeedback", "prepend", "HideHiddenTests"),
]


def run_config(folder: Path) -> Any:
    from traitlets.config.loader import Config, PyFileConfigLoader

    if not (folder / NAME).is_file():
        return Config()
    try:
        return PyFileConfigLoader(NAME, str(folder)).load_config()
    except Exception as error:
        raise Refusal(f"{folder / NAME} cannot be run ({error!r}). Correct it.") from error


def read_config(root: Path) -> Any:
    """The course's own file, over those in Jupyter's folders, as nbgrader reads them."""
    from jupyter_core.paths import jupyter_config_path

    config, *others = (run_config(Path(folder)) for folder in reversed(jupyter_config_path()))
    for other in others:
        config.merge(other)
    shared = config.CourseDirectory
    has_own_gradebook = "db_url" in shared and (root / "gradebook.db").exists()
    if Path(shared.get("root", root)).resolve() != root or has_own_gradebook:
        del config["CourseDirectory"]  # it describes another course
    config.merge(run_config(root))
    folders = config.CourseDirectory
    is_sqlite = folders.get("db_url", "sqlite:///").startswith("sqlite:///")
    if not is_sqlite or folders.get("directory_structure", STRUCTURE) != STRUCTURE:
        raise Refusal(
            f"{root / NAME} sets a database other than SQLite, or its own directory_structure, and "
            "holy-queens works with neither. Make a separate course with `holy-queens init DIR`."
        )
    return config


def moved_config(old: Path) -> bytes:
    """For a new course: the old one's file, with no path that leads back to the old one."""
    lines = []
    for key, value in run_config(old).CourseDirectory.items():
        if key in ("root", "db_url") or (key.endswith("_directory") and Path(value).is_absolute()):
            lines.append(f'del c.CourseDirectory["{key}"]')
    added = ["", "# This course has its own folders and gradebook.", *lines, ""] if lines else []
    return (old / NAME).read_bytes() + "\n".join(added).encode()


def header_and_footer(root: Path, config: Any) -> dict[str, Path]:
    section = config.IncludeHeaderFooter
    return {end: root / section[end] for end in ("header", "footer") if section.get(end)}


def add_to_config(root: Path) -> list[str]:
    """Gives the lines that were missing."""
    config, raw = run_config(root), (root / NAME).read_bytes()
    lines, text = [], decode(raw).text
    for section, end, name in (needed for needed in NEEDED if needed[2] not in text):
        chain, ours = f"c.{section}.preprocessors", f'"{PREPROCESSORS}.{name}"'
        if end == "append":
            lines.append(f"{chain}.append({ours})")
        elif isinstance(config[section].get("preprocessors"), list):
            lines.append(f"{chain}.insert(0, {ours})")
        else:
            lines.append(f"{chain}.prepend([{ours}])")
    if "to" not in read_config(root).ExportPlugin:
        lines.append('c.ExportPlugin.to = "nbgrader_export.csv"  # since grades.csv is ours')
    if lines:
        write_whole(
            root / NAME, raw + "\n".join(["", "# Added by holy-queens.", *lines, ""]).encode()
        )
    return lines
