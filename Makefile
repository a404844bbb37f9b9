PYTHON ?= python3
BIN := .venv/bin
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n auto --dist worksteal

.PHONY: demo test quick lint explore benchmark browser mathjax pictures

demo: .venv/product
	$(BIN)/holy-queens demo

test: lint browser .venv/colab .venv/debian .venv/systems
	$(PYTEST)

# Without the tests that start a kernel or a browser, or grade an answer.
quick: lint
	$(PYTEST) -m "not slow"

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

explore: .venv/product
	$(BIN)/jupyter lab $$([ "$$(id -u)" = 0 ] && echo --allow-root) explore/explore.ipynb

benchmark: .venv/tools browser
	$(BIN)/python autograder/benchmarks/grading.py
	$(BIN)/python autograder/benchmarks/other_assignments.py --peer 8 --scale
	$(BIN)/python autograder/benchmarks/marking.py
	$(BIN)/python autograder/benchmarks/boards.py
	$(BIN)/python autograder/benchmarks/hints.py
	$(BIN)/python autograder/benchmarks/solver.py
	$(BIN)/python autograder/benchmarks/editor.py
	$(BIN)/python autograder/benchmarks/desk.py

pictures: browser
	$(BIN)/python docs/pictures.py

# Only for a new version of MathJax. The result is committed, so that users need no Node.js.
mathjax:
	cd autograder/mathjax && npm install --no-package-lock && npm run build

# The tests drive the Chromium on PATH, or else Playwright's own.
browser: .venv/tools
	@command -v chromium >/dev/null \
	|| { [ "$$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release \
	     && apt-get update -qq && apt-get install -y -qq chromium; } \
	|| $(BIN)/playwright install chromium

# Colab's package versions and Debian 12's, under which tests run notebooks.
.venv/colab .venv/debian: .venv/%: autograder/tests/data/%.txt | $(BIN)/python
	$(BIN)/python -m venv --clear --without-pip $@-env
	$(BIN)/python -m pip --python $@-env/bin/python install --quiet --requirement $<
	touch $@

# An old libseccomp, and gVisor. Where one cannot be had, its tests are skipped.
.venv/systems: | $(BIN)/python
	! command -v micromamba >/dev/null \
	|| micromamba create --quiet --yes --prefix "$(CURDIR)/.venv/seccomp-env" -c conda-forge libseccomp=2.4.4 \
	|| echo "There is no libseccomp 2.4 for this machine."
	! { [ "$$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release; } \
	|| { apt-get update -qq && apt-get install -y -qq runsc python3-venv; }
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/product: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/tools: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[cpsat,dev]'
	touch $@ .venv/product
