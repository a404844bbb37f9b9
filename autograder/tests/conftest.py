import shutil

import pytest
from hypothesis import settings

from holy_queens.grader.course.folder import Course
from holy_queens.grader.course.limits import read_limits
from holy_queens.grader.course.master import read_master
from holy_queens.grader.judge.assess import Assessor, Assignment
from holy_queens.grader.notebook.document import read_document
from holy_queens.grader.notebook.handed_out import HandedOut
from holy_queens.grader.sandbox.launcher import Launcher, Sandbox
from support import REPOSITORY, command

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def new_course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("new") / "course"
    command("init", folder)
    return Course(folder)


@pytest.fixture
def course(new_course, tmp_path):
    return Course(shutil.copytree(new_course.root, tmp_path / "course"))


@pytest.fixture(scope="session")
def assignment():
    cells = read_document(REPOSITORY.students_copy.read_bytes()).cells
    return Assignment(read_master(REPOSITORY), HandedOut(cells))


@pytest.fixture(scope="session")
def assess(assignment):
    with Launcher(Sandbox(read_limits(REPOSITORY))) as launcher:
        yield Assessor(assignment, launcher).assess


@pytest.fixture(scope="session")
def assess_briefly(assignment):
    """With limits that are quick to reach."""
    limits = read_limits(REPOSITORY)._replace(cpu_seconds=1.5, wait_seconds=1, memory_mb=400)
    with Launcher(Sandbox(limits)) as launcher:
        yield Assessor(assignment, launcher).assess


@pytest.fixture
def page():
    from browsing import chromium

    with chromium() as browser:
        yield browser.new_page(viewport={"width": 1280, "height": 1000})
