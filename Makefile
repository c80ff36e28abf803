# Everything is installed into .venv. PYTHON names the interpreter: 3.11 or newer.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint benchmarks

demo: $(VENV)/.base
	$(BIN)/graphrec demo

test: $(VENV)/.dev
	$(BIN)/pytest

# mypy does not follow the mapping of loaders/ and cypher/, so it reads the package as installed.
lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build
	$(BIN)/pip install --quiet --no-deps --no-compile --target build/installed .
	cd build/installed && $(abspath $(BIN))/mypy --config-file ../../pyproject.toml graphrec

benchmarks: $(VENV)/.dev .venv-peers
	$(BIN)/pip install --quiet implicit
	RECTOOLS_PYTHON=.venv-peers/bin/python $(BIN)/python -m benchmarks

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

.venv-peers:
	$(PYTHON) -m venv $@
	$@/bin/pip install --quiet "rectools[catboost]==0.19.*"
