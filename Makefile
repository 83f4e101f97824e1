PYTHON ?= python3
BIN = .venv/bin

.PHONY: example test lint benchmark

example: .venv/installed
	$(BIN)/kg build examples/insurance.csv -o out
	$(BIN)/kg query out concepts

test: .venv/installed-test
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4

lint: .venv/installed-test .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: .venv/installed-test
	$(BIN)/python -m benchmarks.peers

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-%: .venv/installed
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
