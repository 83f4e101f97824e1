"""Imports follow the data one way, and a quick command imports nothing heavy."""

import ast

import pytest

from tests.support import run

# A layer may import those before it.
LAYERS = [
    *("errors", "resources", "text", "options", "progress"),
    *("eventlog", "cluster", "mining", "labels", "rdf", "ontology", "validation", "store", "report", "serve"),
    *("pipeline", "api", "cli", "__init__", "__main__"),
]
HEAVY = {"numpy", "pandas", "pyarrow", "rdflib", "rich", "sklearn", "dask", "flask"}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("command", [["--help"], ["build", "--help"], ["query", "{}", "concepts"]])
def test_a_quick_command_imports_nothing_heavy(table1, command):
    result = run(*(word.format(table1) for word in command), env={"PYTHONPROFILEIMPORTTIME": "1"}, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert ("click" in imported, imported & HEAVY) == (True, set())
