PYTHON ?= python3
BIN := .venv/bin
# One process for the page, one for the other tests that share a server, and one for the rest. The first two often wait.
PYTEST := $(BIN)/pytest --numprocesses 3 --dist loadgroup
READ_REFLOGS := $(patsubst %,tests/week/test_%.py,parking reviews targets) tests/local_main
# What a member runs. Checking it as Windows finds POSIX-only calls.
LAPTOP := podmate/__main__.py podmate/cli/member podmate/cli/tools/backtest.py
OPENAPI := $(BIN)/python -c 'import json; from podmate.server.gateway.routes.table import document; print(json.dumps(document()))'

.PHONY: setup vsix demo test test-all lint types bench faults constraints

setup: .venv/.installed podmate/page/index.html podmate/podmate.vsix

vsix: podmate/podmate.vsix

podmate/page/index.html: $(shell find web -name node_modules -prune -o -type f -print) | .venv/.installed
	@test -f $@ -a -z "$$(find $^ -newer $@ 2>/dev/null)" || $(BIN)/python -m podmate.tools.web build

podmate/podmate.vsix: $(shell find editors/vscode \( -name node_modules -o -name dist \) -prune -o -type f -print) | .venv/.installed
	@test -f $@ -a -z "$$(find $^ -newer $@ 2>/dev/null)" || $(BIN)/python -m podmate.tools.web package editors/vscode

.venv/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -I podmate/tools/platforms.py
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[room,voice,dev]'
	@$(BIN)/python -m compileall -q schemas connectors streams projections podmate
	@touch $@

demo: setup
	$(BIN)/podmate demo $(ARGS)

# What fits in CI: up to four cases of each test. It ends with a sample of the git tests on a pinned git from conda-forge.
test: setup
	$(PYTEST) $(or $(ARGS),--cases=4)
	$(if $(ARGS),,$(PYTEST) --git=reftable --cases=1 tests/git/reading tests/agents/test_hooks.py tests/week/test_parking.py)

# With files, only the pairing of version and format is new, so a sample does.
test-all: setup
	$(PYTEST) --long
	$(PYTEST) --git=reftable tests/git tests/agents/test_hooks.py $(READ_REFLOGS)
	$(PYTEST) --git=current --cases=2 tests/git

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32 $(LAPTOP)
	$(BIN)/lint-imports
	$(OPENAPI) | $(BIN)/python -m podmate.tools.web types:check
	$(BIN)/python -m podmate.tools.web lint
	$(BIN)/python -m podmate.tools.web lint editors/vscode

# The page's types. Run it after changing what a route answers.
types: setup
	$(OPENAPI) | $(BIN)/python -m podmate.tools.web types

bench: setup
	$(BIN)/python -m benchmarks $(ARGS)

faults: setup
	$(BIN)/python -m tests.faults $(ARGS)

# Pins the indirect dependencies too. Run it after changing pyproject.toml.
constraints:
	$(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --quiet --editable '.[room,voice,dev]'
	$(BIN)/python -m pip freeze --exclude-editable > constraints.txt
