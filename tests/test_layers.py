"""Imports follow the data one way, and a quick command imports nothing heavy."""

import ast
import sys

import pytest

from tests.support import ROOT, run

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


def test_no_layer_imports_a_later_one():
    backwards = [
        (str(path.relative_to(ROOT)), name)
        for path in (ROOT / "kg").rglob("*.py")
        for name in imports(path)
        if name.startswith("kg.")
        and name != "kg.__version__"
        and LAYERS.index(name.split(".")[1])
        > LAYERS.index(path.relative_to(ROOT / "kg").parts[0].removesuffix(".py"))
    ]
    assert backwards == []


def test_mining_knows_no_rdf_and_no_files():
    used = {name.split(".")[0] for path in (ROOT / "kg" / "mining").rglob("*.py") for name in imports(path)}
    assert used - sys.stdlib_module_names == {
        "kg",
        "numpy",
        "pyarrow",
        "rapidfuzz",
        "scipy",
        "sklearn",
        "threadpoolctl",
    }
    assert used.isdisjoint({"pathlib", "os", "io"})


@pytest.mark.parametrize("command", [["--help"], ["build", "--help"], ["query", "{}", "concepts"]])
def test_a_quick_command_imports_nothing_heavy(table1, command):
    result = run(*(word.format(table1) for word in command), env={"PYTHONPROFILEIMPORTTIME": "1"}, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert ("click" in imported, imported & HEAVY) == (True, set())
