"""Cell by cell, we give what `nbgrader autograde` gives. The cells are model-written."""

import json
import shutil

import pytest

from plain import GUIDE, cell_scores, filled_in, lab, plain_course, quickstart, rain
from support import exported, grade, grades, nbgrader, regrade, scores, write

pytestmark = pytest.mark.slow
PAIR = "class Pair:\n    def __init__(self, a): self.a = a\n"
# A right answer, a wrong one, and the test.
CELLS = [
    ("x = 3", "x = 4", "assert x == 3"),
    ("x += 1", "x += 2", "assert x == 4"),
    ("def f(v): v.sort()", "def f(v): return sorted(v)", "v = [2, 1]; f(v); assert v == [1, 2]"),
    ("def f(v): return v[::-1]", "def f(v): v.reverse(); return v", "v = [1, 2]; f(v); assert v == [1, 2]"),
    ("def f(g): return g(2)", "def f(g): return g(3)", "assert f(lambda n: n * n) == 4"),
    ("f = sum", "f = len", "assert f(range(4)) == 6"),
    ("f = lambda d: d.year", "f = lambda d: d.day", "from datetime import date\nassert f(date(2026, 1, 2)) == 2026"),
    ("f = lambda: (1,)", "f = lambda: [1]", "assert isinstance(f(), tuple)"),
    ("class A:\n  def g(s): return s.h()", "class A:\n  def g(s): return 0", "class B(A):\n  h = lambda s: 1\nassert B().g() == 1"),
    (PAIR + "    def __eq__(s, o): return s.a == o.a", PAIR, "assert Pair(1) == Pair(1)"),
    (PAIR + "    def __add__(s, o): return s.a + o", PAIR, "assert Pair(1) + 2 == 3"),
    (PAIR + "    def __repr__(s): return 'P'", PAIR, "assert repr(Pair(1)) == 'P'"),
    ("def f(): yield 1", "def f(): return [1]", "assert next(f()) == 1"),
    ("class E(Exception): pass\ndef f(): raise E", "def f(): pass", "import pytest\nwith pytest.raises(E): f()"),
    ("def f(n): return n and f(n - 1)", "def f(n): return 0", "import inspect\nassert 'f(n - 1)' in inspect.getsource(f)"),
    ("def f(): return input()", "def f(): return ''", "from unittest import mock\nwith mock.patch('builtins.input', return_value='a'): assert f() == 'a'"),
    ("def g(): pass\ndef f(): g()", "def g(): pass\ndef f(): pass", "with mock.patch('__main__.g') as m: f()\nm.assert_called()"),
    ("def f(): print('hi')", "def f(): return 'hi'", "import io, contextlib\nwith contextlib.redirect_stdout(io.StringIO()) as o: f()\nassert o.getvalue() == 'hi\\n'"),
    ("%%capture c\nprint(1)", "%%capture c\npass", "assert c.stdout == '1\\n'"),
    ("%time y = 2", "%time y = 3", "assert y == 2"),
    ("%%writefile mine.py\nz = 1", "%%writefile mine.py\nz = 2", "import mine\nassert mine.z == 1"),
    ("%run helper.py", "pass", "assert HELP == 7"),
    ("import pandas as pd\nt = pd.read_csv('data/t.csv')", "import pandas as pd\nt = pd.DataFrame({'a': [0]})", "pd.testing.assert_frame_equal(t, pd.DataFrame({'a': [1, 2]}))"),
    ("import numpy as np\na = np.eye(2)", "import numpy as np\na = np.ones((2, 2))", "np.testing.assert_allclose(a @ a, a)"),
    ("def f(a): a *= 2", "def f(a): a = a * 2", "a = np.ones(2); f(a); assert a.sum() == 4"),
    ("import matplotlib.pyplot as plt\ndef f(): plt.plot([1])", "import matplotlib.pyplot as plt\ndef f(): pass", "f(); assert plt.gca().lines"),
    ("pass", "plt.show = None", "assert not plt.get_fignums() and plt.show"),
    ("s = 2", "s = 0.5", "s"),
    ("s = 2", "s = 0", "print('Why'); s"),
    ("s = 2", "s = -1", "s"),
    ("s = 2", "s = np.float64(0)", "s"),
    ("s = 2", "s = 1", "s;"),
    ("s = True", "s = False", "s"),
    ("def f(): pass", "import warnings\ndef f(): warnings.warn('careful')", "f()"),
    ("def f(): pass", "import sys\ndef f(): print('no', file=sys.stderr)", "f()"),
    ("def f(): return 1", "def f(): return 1 +", "assert f() == 1"),
    ("k = 1", "k = 1\n1 / 0", "assert k == 1"),
    ("def f(): pass", "def f(): raise SystemExit", "f()"),
    ("def f(): pass", "def f(): f()", "f()"),
    ("def f(): pass", "def f(): input()", "f()"),
    ("5 * 5", "5 + 5", "assert _ == 25"),
    ("def f(v): return 0 + v[0]", "def f(v): return sum(v)", "sum = None\ntry: assert f([1]) == 1\nfinally: del sum"),
    ("import random\nrandom.seed(1)", "import random\nrandom.seed(2)", "assert random.randrange(100) == 17"),
    ("open('o.txt', 'w').write('a')", "pass", "assert open('o.txt').read() == 'a'"),
    ("import pickle\nclass K: pass", "import pickle\nK = lambda: lambda: 0", "pickle.loads(pickle.dumps(K()))"),
    ("import time\ndef f(): pass", "import time\ndef f(): time.sleep(0.6)", "t = time.time(); f(); assert time.time() - t < 0.5"),
    ("def f(): return 1", "def f(): return 2", "assert f()\n# SECRET START\nassert f() == 8 - 7\n# SECRET STOP"),
    ("import os", "import os\nos.environ.clear()", "assert os.environ['NBGRADER_EXECUTION'] == 'autograde'"),
]  # fmt: skip
DELIMITERS = """
c.ClearHiddenTests.begin_test_delimeter = "SECRET START"
c.ClearHiddenTests.end_test_delimeter = "SECRET STOP"
"""


def by_nbgrader(course, tmp_path):
    theirs = plain_course(shutil.copytree(course.root, tmp_path / "theirs"), course.name)
    nbgrader(theirs, "autograde", course.name)
    return theirs


def test_varied_cells(tmp_path):
    questions = {f"q{i}": (right, test) for i, (right, _, test) in enumerate(CELLS)}
    files = {"helper.py": "HELP = 7", "data/t.csv": "a\n1\n2"}
    course = lab(tmp_path / "course", questions, files, DELIMITERS)
    nbgrader(course, "generate_assignment", "lab")
    wrong = {f"q{i}": wrong for i, (_, wrong, _) in enumerate(CELLS)}
    write(course.submitted("right"), json.dumps(filled_in(course)))
    write(course.submitted("wrong"), json.dumps(filled_in(course, **wrong)))
    theirs = by_nbgrader(course, tmp_path)
    regrade(course, "--assignment", "lab")
    assert cell_scores(course) == cell_scores(theirs)
    assert exported(course)["right"] == str(2 * len(CELLS))
    assert float(exported(course)["wrong"]) < 15
    assert "8 - 7" not in course.feedback("wrong").read_text()


def test_the_rain_course(tmp_path):
    course = rain(tmp_path / "course")
    nbgrader(course, "generate_assignment", "rain")
    theirs = by_nbgrader(course, tmp_path)
    regrade(course, "--assignment", "rain")
    assert cell_scores(course) == cell_scores(theirs)
    assert scores(course) == {"sample_one_part": "5", "sample_own_units": "8", "sample_right": "8"}
    assert "part2.ipynb was not handed in" in grades(course)["sample_one_part"]["note"]
    assert "The list has to change in place." in course.feedback("sample_one_part").read_text()


def test_nbgraders_quickstart_with_files_that_a_site_renamed(tmp_path):
    course, download = quickstart(tmp_path / "course"), {}
    nbgrader(course, "generate_assignment", "ps1")
    theirs = plain_course(shutil.copytree(course.root, tmp_path / "handed in"), "ps1")
    shutil.copytree(GUIDE / "submitted", theirs.folder("submitted"))
    nbgrader(theirs, "update", "submitted")  # their metadata is older than nbgrader itself takes
    for path in sorted(GUIDE.glob("submitted/*/ps1/*.ipynb")):
        student = path.parents[1].name
        name = f"HW_{student}_attempt_2026-03-01-10-00-00_mine{len(download)}.ipynb"
        download[name] = path.read_bytes()
    grade(course, write(tmp_path / "d.zip", download), "--assignment", "ps1")
    assert cell_scores(course) == cell_scores(by_nbgrader(theirs, tmp_path)) != {}
