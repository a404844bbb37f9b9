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
    ("s = 2", "s = 1", "s;"),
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
    ("import datetime as dt\ny = dt.date.today().year", "y = 2023", "assert y == dt.datetime.now().year"),
    ("import asyncio\nw = await asyncio.sleep(0, 1)", "w = asyncio.run(asyncio.sleep(0, 2))", "assert await asyncio.sleep(0, globals().get('w')) == 1"),
    ("async def f(): return 1", "async def f(): raise KeyError", "assert await asyncio.create_task(f())"),
    ("found = !ls data", "found = !ls absent", "assert found == ['t.csv']"),
    ("c = 'echo 1 >&2'", "c = 'exit 1'", "!{c}\nassert not _exit_code"),
    ("%%bash --out o\necho hi", "%%bash --out o\necho ho; exit 1", "assert o == 'hi\\n'"),
    ("import subprocess, sys\nc = 'pass'", "import subprocess, sys\nc = '1 / 0'", "subprocess.run([sys.executable, '-c', c]);"),
    ("import multiprocessing as mp\ndef f(x): return x", "import multiprocessing as mp\ndef f(x): return -x", "with mp.Pool(2) as p: assert p.map(f, [1]) == [1]"),
    ("def f(): pass", "def f(): print('no', file=sys.stderr, flush=True)", "p = mp.Process(target=f); p.start(); p.join(); time.sleep(0.3)"),
    ("from concurrent.futures import *\ndef f(): return 1", "from concurrent.futures import *\ndef f(): 1 / 0", "with ProcessPoolExecutor(1) as p: assert p.submit(f).result()"),
    ("import joblib\nf = abs", "import joblib\nf = str", "assert joblib.Parallel(2)(joblib.delayed(f)(i) for i in [-1]) == [1]"),
    ("import sqlite3\nd = sqlite3.connect('d.db'); d.execute('create table t(a)'); d.commit()", "import sqlite3", "sqlite3.connect('d.db').execute('select * from t');"),
    ("import fcntl\nk = open('l', 'w'); fcntl.flock(k, fcntl.LOCK_EX)", "import fcntl", "with pytest.raises(OSError): fcntl.flock(open('l', 'w'), fcntl.LOCK_EX | fcntl.LOCK_NB)"),
    ("import os, shutil\nshutil.copy2('helper.py', 'h')", "import os, shutil\nshutil.copy('helper.py', 'h')", "assert os.path.getmtime('h') == os.path.getmtime('helper.py')"),
    ("import tarfile\nwith tarfile.open('t.tar', 'w') as t: t.add('data')", "import tarfile", "shutil.unpack_archive('t.tar', 'x'); assert os.listdir('x/data')"),
    ("import mimetypes\nn = 'a.png'", "import mimetypes\nn = 'a.txt'", "assert mimetypes.guess_type(n)[0] == 'image/png'"),
    ("z = 'Asia/Tokyo'", "z = 'UTC'", "import zoneinfo\nassert dt.datetime.now(zoneinfo.ZoneInfo(z)).utcoffset()"),
    ("import tempfile\nt = tempfile.mkdtemp()", "t = 'absent'", "os.rmdir(t)"),
    ("fd = 1", "fd = 2", "import ctypes\nctypes.CDLL(None).write(fd, b'c', 1); time.sleep(0.3)"),
    ("from tqdm.auto import tqdm", "from tqdm import tqdm", "for _ in tqdm(range(2)): pass"),
    ("import ipywidgets\ns = ipywidgets.IntSlider(3)", "import ipywidgets\ns = ipywidgets.IntSlider(4)", "display(s); assert s.value == 3"),
    ("box = ipywidgets.Output()", "box = contextlib.nullcontext()", "with box: print('no', file=sys.stderr)"),
    ("from IPython.display import *\nf = clear_output", "from IPython.display import *\nf = int", "print('no', file=sys.stderr, flush=True); f(); None"),
    ("import logging\nf = logging.getLogger('a').info", "import logging\nf = logging.getLogger('a').error", "f('no')"),
    ("n = 1500", "n = 15", "print('x\\n' * n, flush=True); print('no', file=sys.stderr)"),
    ("%autosave 0\nu = 1", "%absent\nu = 1", "assert u"),
    ("%precision 0", "%precision 1", "1.6"),
    ("np.set_printoptions(precision=1)", "np.set_printoptions(precision=2)", "assert str(np.array([1.25])) == '[1.2]'"),
    ("r = %timeit -o -n1 -r1 -q pass", "r = None", "assert r.best < 1"),
    ("k = type(get_ipython()).__name__", "k = ''", "assert k == 'ZMQInteractiveShell' and get_ipython().kernel"),
    ("# a marked word", "# nothing", "import nbformat\nassert sum('a mark' + 'ed' in c.source for c in nbformat.read('lab.ipynb', 4).cells)"),
    ("import threading\ndef f(): pass", "import threading\ndef f(): 1 / 0", "t = threading.Thread(target=f); t.start(); t.join()"),
    ("def f(): pass", "def f(): raise KeyboardInterrupt", "f()"),
    ("def f(): return 1", "def f(): raise ExceptionGroup('g', [KeyError()])", "assert f()"),
    ("class R:\n  def __repr__(s): return '2'", "class R:\n  def __repr__(s): return '0.5'", "R()"),
    ("c = 'echo a | cat | wc -l'", "c = 'true | cat | wc -l'", "for _ in range(20): assert int(subprocess.check_output(c, shell=True))"),
    ("import weakref\na = Pair(1)", "import weakref\na = b = Pair(1)", "r = weakref.ref(a); assert r() is a; del a; assert r() is None"),
    ("async def w(): pass\nt = asyncio.ensure_future(w())", "t = asyncio.Future()", "assert t.done()"),
    ("n = 'lab'", "n = 'work'", "assert os.path.basename(os.getcwd()) == n"),
    ("s = 2", "s = float('nan')", "s"),
]  # fmt: skip
# Each of these starts the kernel anew, so they stand apart from the rest.
SET_A_VARIABLE = [
    ("%env SAMPLE=1", "%env SAMPLE=2", "import os\nassert os.environ['SAMPLE'] == '1'"),
    ("import os", "import os\nos.environ.clear()", "assert os.environ['NBGRADER_EXECUTION'] == 'autograde'"),
]  # fmt: skip


def by_nbgrader(course, tmp_path):
    theirs = plain_course(shutil.copytree(course.root, tmp_path / "theirs"), course.name)
    nbgrader(theirs, "autograde", course.name)
    return theirs


def with_right_and_wrong(cells, tmp_path):
    """Gives the course after both graders have given its two students the same scores."""
    questions = {f"q{i}": (right, test) for i, (right, _, test) in enumerate(cells)}
    course = lab(tmp_path / "course", questions, {"helper.py": "HELP = 7", "data/t.csv": "a\n1\n2"})
    nbgrader(course, "generate_assignment", "lab")
    wrong = {f"q{i}": wrong for i, (_, wrong, _) in enumerate(cells)}
    write(course.submitted("right"), json.dumps(filled_in(course)))
    write(course.submitted("wrong"), json.dumps(filled_in(course, **wrong)))
    theirs = by_nbgrader(course, tmp_path)
    regrade(course, "--assignment", "lab")
    assert cell_scores(course) == cell_scores(theirs)
    return course


def test_varied_cells(tmp_path):
    assert len(CELLS) >= 80
    course = with_right_and_wrong(CELLS, tmp_path)
    cold = filled_in(course, q0=f"%env SAMPLE=1\n{CELLS[0][0]}")
    write(course.submitted("cold"), json.dumps(cold))
    regrade(course, "--assignment", "lab")
    assert exported(course)["right"] == exported(course)["cold"] == str(2 * len(CELLS))
    assert float(exported(course)["wrong"]) < 20


def test_cells_that_set_a_variable(tmp_path):
    assert exported(with_right_and_wrong(SET_A_VARIABLE, tmp_path)) == {"right": "4", "wrong": "0"}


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
