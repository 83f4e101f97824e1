"""`kg validate`: build folders and RDF files, against the packaged shapes and the user's."""

from collections.abc import Sequence
from pathlib import Path

from kg import progress
from kg.errors import InputError
from kg.rdf.nodes import Nodes
from kg.rdf.parsing import quads
from kg.rdf.vocabulary import KG
from kg.store.folder import Folder
from kg.store.manifest import digest
from kg.validation.columns import tables_of
from kg.validation.findings import Validation
from kg.validation.shapes import Shapes

_CASES_TO_REASON_ON = 5


def validate(data: Sequence[Path], *, shapes: Sequence[Path], reasoner: bool) -> Validation:
    """All the data is one graph, whichever file or named graph a triple is in."""
    checks = [Shapes.packaged("events", "model", "ontology"), *([Shapes(shapes)] if shapes else [])]
    files = [file for path in data for file in (Folder.open(path).graph_files if path.is_dir() else [path])]
    names, parts = _separable(data[0]) if len(data) == 1 and not shapes else ([], [])
    tables = _read([file for file in files if file not in parts])
    if not shapes and not any(term.startswith(KG.iri) for table in tables for term in table.terms):
        raise InputError(
            "The data uses no log2kg term, so no shape applies to it. Pass your own with --shapes."
        )
    with progress.step("Validating"):
        findings = set().union(*(check.check(tables) for check in checks))
    with progress.step("Validating the events", len(parts)) as advance:
        for part in parts:
            findings |= Shapes.packaged("events").check([*names, *tables_of(quads(part))])
            advance(1)
    if reasoner:
        from kg.ontology.bundle import bundle, without_mining_results
        from kg.validation.reasoner import reason, require_java

        require_java()
        with progress.step("Reasoning with HermiT"):
            findings |= reason(without_mining_results(bundle(files, cases=_CASES_TO_REASON_ON)).to_owlready())
    return Validation(findings)


def _separable(path: Path) -> tuple[list[Nodes], list[Path]]:
    """The names that a folder's events refer to, and the parts that can be validated one at a time.

    As built, a part holds whole cases and no other file adds to them. After an edit, either may be untrue.
    """
    if not path.is_dir():
        return [], []
    folder = Folder.open(path)
    head, *parts = folder.layer("events")
    built = folder.manifest.files
    if not parts or any(
        digest(file) != built[file.relative_to(path).as_posix()] for file in folder.graph_files
    ):
        return [], []
    return list(tables_of(quads(head))), parts


def _read(files: Sequence[Path]) -> list[Nodes]:
    tables: list[Nodes] = []
    with progress.step("Reading the graph", len(files)) as advance:
        for file in files:
            tables += tables_of(quads(file))
            advance(1)
    return tables
