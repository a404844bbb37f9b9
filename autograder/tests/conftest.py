import functools
import shutil

import pytest
from hypothesis import settings

from support import REPOSITORY, assessor_for, command, course_in

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def new_course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("new") / "course"
    command("init", folder)
    return course_in(folder)


@pytest.fixture
def course(new_course, tmp_path):
    return course_in(shutil.copytree(new_course.root, tmp_path / "course"))


@pytest.fixture(scope="session")
def assess():
    with assessor_for(REPOSITORY) as assessor:
        yield functools.cache(assessor.assess)  # `__wrapped__` is the same without the cache


@pytest.fixture(scope="session")
def assess_briefly():
    """With limits that are quick to reach."""
    with assessor_for(REPOSITORY, cpu_seconds=1.5, wait_seconds=1, memory_mb=400) as assessor:
        yield assessor.assess


@pytest.fixture
def page():
    from browsing import chromium

    with chromium() as browser:
        yield browser.new_page(viewport={"width": 1280, "height": 1000})
