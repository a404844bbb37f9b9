PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint explore benchmark browser

demo: .venv/product
	$(BIN)/holy-queens demo

test: lint browser
	$(BIN)/pytest -n auto --dist worksteal

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

explore: .venv/product
	$(BIN)/jupyter lab $$([ "$$(id -u)" = 0 ] && echo --allow-root) explore/explore.ipynb

benchmark: .venv/tools browser
	$(BIN)/python autograder/benchmarks/grading.py
	$(BIN)/python autograder/benchmarks/marking.py
	$(BIN)/python autograder/benchmarks/solver.py
	$(BIN)/python autograder/benchmarks/editor.py

# The tests drive the Chromium on PATH, or else Playwright's own.
browser: .venv/tools
	@command -v chromium >/dev/null \
	|| { [ "$$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release \
	     && apt-get update -qq && apt-get install -y -qq chromium; } \
	|| $(BIN)/playwright install chromium

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/product: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/tools: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[cpsat,dev]'
	touch $@ .venv/product
