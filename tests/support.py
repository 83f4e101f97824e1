"""What many tests need: where things are, the command, and programs that may be absent."""

import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pyoxigraph as ox
import pytest

from kg.rdf.parsing import FORMATS

ROOT = Path(__file__).parents[1]
DATA = ROOT / "tests" / "data"
LAYERS = ("events.ttl", "model.ttl", "ontology.ttl")


def run(*arguments, env=None, **keywords):
    """Run `kg` as a user would."""
    command = [sys.executable, "-m", "kg", *map(str, arguments)]
    environment = os.environ | (env or {})
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=environment, **keywords)


def require(found, what):
    """Skip the test where a program is absent. In CI that is a failure."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")
    return found


def frame(*traces, **columns):
    """A log without times. Each trace is a sequence of activities."""
    rows = [(f"c{number}", activity) for number, trace in enumerate(traces) for activity in trace]
    return pd.DataFrame(rows, columns=["case", "activity"]).assign(**columns)


def rows(table, *columns):
    """The rows of a DataFrame as tuples, with None for what is missing."""
    table = table[list(columns)] if columns else table
    return [
        tuple(None if pd.isna(value) else value for value in row) for row in table.itertuples(index=False)
    ]


def triples(*paths):
    return {quad.triple for path in paths for quad in ox.parse(path=path, format=FORMATS[Path(path).suffix])}


def store_of(*paths):
    store = ox.Store()
    for path in paths:
        store.load(path=path)
    return store
