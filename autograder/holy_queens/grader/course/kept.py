"""The assessments that a course keeps, each under a digest of all that it depends on."""

from dataclasses import replace
from typing import Any

import msgspec

from holy_queens.grader.files import digest, save_state
from holy_queens.grader.results import Assessment, Executed

from .folder import Course

DRAFTS, MODEL_OUTPUTS = "drafts/", "model_outputs.json"
ModelOutputs = dict[str, list[dict[str, Any]]]  # by `key_of_model_cell`


class Kept(msgspec.Struct):
    key: str
    assessment: Assessment


def keep(course: Course, name: str, key: str, assessment: Assessment) -> Assessment:
    """Keeps it as a draft, from which a stopped run resumes, and which nothing else reads.

    Gives it without its executed notebooks, which `executed_of` reads once it is accepted.
    """
    course.state(f"{DRAFTS}assessed/{name}.json").unlink(missing_ok=True)
    save_state(course.state(f"{DRAFTS}executed/{name}.json"), assessment.executed)
    light = replace(assessment, executed={}, kept_as=name)
    save_state(course.state(f"{DRAFTS}assessed/{name}.json"), Kept(key, light))
    return light


def accept(course: Course, name: str) -> None:
    """Makes a draft the assessment that counts. Call it once nothing can refuse the run."""
    if course.state(f"{DRAFTS}assessed/{name}.json").exists():
        course.state(f"assessed/{name}.json").unlink(missing_ok=True)
        for file in (f"executed/{name}.json", f"assessed/{name}.json"):
            course.state(file).parent.mkdir(parents=True, exist_ok=True)
            course.state(DRAFTS + file).replace(course.state(file))


def resumed(course: Course, name: str, key: str) -> Assessment | None:
    """Gives the assessment with that key, as a draft or accepted. Any other draft is dropped."""
    if draft := kept(course, name, key, DRAFTS):
        return draft
    course.state(f"{DRAFTS}assessed/{name}.json").unlink(missing_ok=True)
    return kept(course, name, key)


def kept(course: Course, name: str, key: str | None = None, folder: str = "") -> Assessment | None:
    """Without a key, it is that of the last run, whatever has changed since."""
    found: Kept | None = course.recall(f"{folder}assessed/{name}.json", Kept, None)
    has_notebooks = course.state(f"{folder}executed/{name}.json").exists()
    is_whole = found and found.assessment.kept_as and has_notebooks
    return found.assessment if found and is_whole and key in (None, found.key) else None


def executed_of(course: Course, assessment: Assessment) -> dict[str, Executed]:
    loss = "Grade again for that student's notebook to show."
    file = f"executed/{assessment.kept_as}.json"
    return dict(course.recall(file, dict[str, Executed], {}, loss))


def key_of_model_cell(notebook: str, source: str) -> str:
    return digest(repr((notebook, source)).encode())


def model_outputs(course: Course) -> ModelOutputs:
    """Gives what the master's cells printed and drew, if the last `grade` needed that."""
    return dict(course.recall(MODEL_OUTPUTS, tuple[str, ModelOutputs], ("", {}))[1])
