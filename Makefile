PYTHON ?= python3
BIN = .venv/bin
FLOORS = .venv/floors
AT_THE_FLOORS = kg tests/sources tests/ingest tests/log tests/analyses tests/rdf tests/cli \
	tests/folder/test_folder.py tests/folder/test_formats.py tests/sparql/test_answer.py

.PHONY: example test floors lint benchmark

example: .venv/installed
	$(BIN)/kg build examples/insurance.csv -o out
	$(BIN)/kg query out concepts
	$(BIN)/kg check out examples/next-month.csv || [ $$? = 1 ]

test: .venv/installed-test
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4

# With the oldest version of each dependency that pyproject.toml allows: the tests of reading and building, and
# the same bytes as with the newest. Parquet files name their writer's version, and build.json has their digests.
floors: .venv/installed $(FLOORS)/installed
	KG_PUBLIC_DATA=$(FLOORS)/none $(FLOORS)/bin/pytest --numprocesses=auto --maxprocesses=4 $(AT_THE_FLOORS)
	rm -rf $(FLOORS)/oldest $(FLOORS)/newest
	$(FLOORS)/bin/kg build examples/insurance.csv -o $(FLOORS)/oldest
	$(BIN)/kg build examples/insurance.csv -o $(FLOORS)/newest
	diff --recursive --brief --exclude='*.parquet' --exclude=build.json $(FLOORS)/oldest $(FLOORS)/newest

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

$(FLOORS)/installed: pyproject.toml
	$(PYTHON) -m venv $(FLOORS)
	grep -oE '"[A-Za-z0-9_-]+>=[0-9.]+' pyproject.toml | sed 's/"//; s/>=/==/' >$(FLOORS)/constraints.txt
	$(FLOORS)/bin/pip install --quiet --constraint $(FLOORS)/constraints.txt --editable '.[test]'
	touch $@
