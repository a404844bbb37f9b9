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


def read_config(root: Path) -> Any:
    from traitlets.config.loader import Config, PyFileConfigLoader

    if not (root / NAME).is_file():
        return Config()
    try:
        config = PyFileConfigLoader(NAME, str(root)).load_config()
    except Exception as error:
        raise Refusal(f"{root / NAME} cannot be run ({error!r}). Correct it.") from error
    folders = config.CourseDirectory
    is_sqlite = folders.get("db_url", "sqlite:///").startswith("sqlite:///")
    if not is_sqlite or folders.get("directory_structure", STRUCTURE) != STRUCTURE:
        raise Refusal(
            f"{root / NAME} sets a database other than SQLite, or its own directory_structure, and "
            "holy-queens works with neither. Make a separate course with `holy-queens init DIR`."
        )
    return config


def add_to_config(root: Path) -> list[str]:
    """Gives the lines that were missing."""
    config, raw = read_config(root), (root / NAME).read_bytes()
    lines, text = [], decode(raw).text
    for section, end, name in (needed for needed in NEEDED if needed[2] not in text):
        chain, ours = f"c.{section}.preprocessors", f'"{PREPROCESSORS}.{name}"'
        if end == "append":
            lines.append(f"{chain}.append({ours})")
        elif isinstance(config[section].get("preprocessors"), list):
            lines.append(f"{chain}.insert(0, {ours})")
        else:
            lines.append(f"{chain}.prepend([{ours}])")
    if "to" not in config.ExportPlugin:
        lines.append('c.ExportPlugin.to = "nbgrader_export.csv"  # since grades.csv is ours')
    if lines:
        write_whole(
            root / NAME, raw + "\n".join(["", "# Added by holy-queens.", *lines, ""]).encode()
        )
    return lines
