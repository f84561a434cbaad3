PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.lock

# The tests start Python a few thousand times, and take twice as long with no bytecode.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint lock

demo: .venv/.product
	@$(BIN)/gatewright demo

# What only a sandbox imports is compiled first, as no bytecode can be written from there.
test: .venv/.tools
	@$(BIN)/python -m compileall -q src/gatewright/gates src/gatewright/languages
	$(BIN)/python -m pytest --numprocesses auto --dist worksteal $(ARGS)

lint: .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock: .venv/.tools
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-annotate \
		--custom-compile-command "make lock" --output-file requirements.lock pyproject.toml

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Gatewright needs Python 3.11 or later. Name one with PYTHON=")'
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

.venv/.tools: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	@touch $@ .venv/.product
