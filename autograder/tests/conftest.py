import contextlib
import gc
import hashlib
import os
import pickle
import shutil

import pytest
from hypothesis import settings

import startup.sitecustomize  # noqa: F401
from fork_servers import ForkServers
from holy_queens.grader.files import write_whole
from holy_queens.grader.judge.batch import Batch
from paper import CODE, WHY, Paper
from support import ACTIVATED, REPOSITORY, assessor_for, command, course_in

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
os.environ["PATH"] = ACTIVATED["PATH"]  # or any Jupyter of this machine's would give the kernel
SLOW_FIXTURES = {"new_course", "page", "assessor", "assess_briefly", "judge"}


def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES & set(item.fixturenames):
            item.add_marker("slow")


def pytest_collection_finish():
    """The libraries' objects stay to the end, so no search for garbage needs to visit them."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """Gives what `work` gave under this key before, in any worker of this run."""
    folder = tmp_path_factory.getbasetemp()
    folder = folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder

    def once(key, work):
        path = folder / "shared" / hashlib.sha256(key).hexdigest()
        if not path.exists():
            write_whole(path, pickle.dumps(work()))
        return pickle.loads(path.read_bytes())

    return once


@pytest.fixture(autouse=True)
def judge_each_file_once(request, monkeypatch, shared):
    """Courses with equal masters and settings share their assessments, except in `afresh` tests."""
    if request.node.get_closest_marker("afresh"):
        return
    check_master, assess = Batch.check_master, Batch.assess_anew

    def checked(batch):
        def check():
            check_master(batch)
            return batch.stale

        if shared(batch.context, check) and not batch.stale:  # then this course is to be told too
            check()

    def assessed(batch, path):
        return shared(batch.key_of(path).encode(), lambda: assess(batch, path))

    monkeypatch.setattr(Batch, "check_master", checked)
    monkeypatch.setattr(Batch, "assess_anew", assessed)


@pytest.fixture(scope="session")
def fork_servers():
    with contextlib.closing(ForkServers()) as servers:
        yield servers


@pytest.fixture(autouse=True)
def start_each_fork_server_once(request, fork_servers):
    """An `afresh` test starts its own, as every run of the real command does."""
    is_afresh = request.node.get_closest_marker("afresh")
    with contextlib.nullcontext() if is_afresh else fork_servers.in_use():
        yield


@pytest.fixture(scope="session")
def new_course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("new") / "course"
    command("init", folder)
    return course_in(folder)


@pytest.fixture
def course(new_course, tmp_path):
    return course_in(shutil.copytree(new_course.root, tmp_path / "course"))


@pytest.fixture
def paper(tmp_path):
    paper = Paper(tmp_path, WHY, CODE)
    paper.set_rubric({"why": ("full", {1: -1, 2: -2}), "code_test": ("", {1: -0.5})})
    return paper


@pytest.fixture(scope="session")
def assessor():
    with assessor_for(REPOSITORY) as opened:
        yield opened


@pytest.fixture(scope="session")
def assess(assessor, shared):
    return lambda raw: shared(raw, lambda: assessor.assess(raw))


@pytest.fixture(scope="session")
def judge():
    """For a wrong answer of which only the verdicts matter, since marking it costs far more."""
    with assessor_for(REPOSITORY, marks=False) as assessor:
        yield assessor.assess


@pytest.fixture(scope="session")
def assess_briefly():
    """With limits that are quick to reach."""
    with assessor_for(REPOSITORY, cpu_seconds=1, wait_seconds=0.7, memory_mb=400) as assessor:
        yield assessor.assess


@pytest.fixture(scope="module")
def browser():
    from browsing import chromium

    with chromium("--disable-gpu", "--disable-software-rasterizer") as opened:
        yield opened


@pytest.fixture
def page(browser):
    """It shares no cookie or cache with another test's."""
    from browsing import profile

    yield profile(browser, "Sample Marker")
    for context in browser.contexts:
        context.close()
