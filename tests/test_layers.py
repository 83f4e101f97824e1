"""Imports follow the data one way, and a quick command imports nothing heavy."""

import ast
import collections
import re

import pytest

from tests.support import ROOT, run

# A layer may import those before it.
LAYERS = [
    *("errors", "resources", "text", "words", "options", "progress", "limits", "files", "arrays"),
    *("rdf", "execution", "log"),
    *("folder", "sparql", "remote"),  # where one run ends, and the next may begin
    *("sources", "ingest", "analyses", "ontology", "validation", "web"),
    *("jobs", "api", "cli", "__init__", "__main__"),
]
VIEWS = {"views", "maps", "charts", "shown"}
HEAVY = {"numpy", "pandas", "pyarrow", "rdflib", "rich", "sklearn", "dask", "flask"}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def layer(module):
    """An analysis's views are among the others."""
    parts = module.split(".")
    return LAYERS.index("web" if parts[1] == "analyses" and VIEWS & set(parts) else parts[1])


def is_mining(module):
    return re.match(r"kg\.analyses\.\w+\.", module) and VIEWS.isdisjoint(module.split("."))


def modules():
    return {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in ROOT.glob("kg/**/*.py")}


def test_no_layer_imports_a_later_one():
    backwards = [
        (module, name)
        for module, path in modules().items()
        for name in imports(path)
        if name.startswith("kg.") and name != "kg.__version__" and layer(name) > layer(module)
    ]
    assert backwards == []


def test_an_analysis_knows_no_files_and_spells_no_triples():
    mining = (path for module, path in modules().items() if is_mining(module))
    used = {name for path in mining for name in imports(path)}
    assert {
        name
        for name in used
        if re.match(r"(pathlib|os|io|pyoxigraph|kg\.(folder|rdf\.(nodes|terms)))\b", name)
    } == set()


def test_one_name_has_one_class():
    classes = collections.Counter(
        node.name
        for path in modules().values()
        for node in ast.parse(path.read_text("utf-8")).body
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
    )
    assert [name for name, count in classes.items() if count > 1] == []


@pytest.mark.parametrize("command", [["--help"], ["build", "--help"], ["query", "{}", "concepts"]])
def test_a_quick_command_imports_nothing_heavy(table1, command):
    result = run(*(word.format(table1) for word in command), env={"PYTHONPROFILEIMPORTTIME": "1"}, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert ("click" in imported, imported & HEAVY) == (True, set())
