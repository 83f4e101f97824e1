"""`kg validate`: build folders and RDF files, against the packaged shapes and the user's."""

from collections.abc import Sequence
from pathlib import Path

from kg import progress
from kg.errors import InputError
from kg.folder.folder import Folder
from kg.folder.manifest import EVENTS, MODEL, ONTOLOGY, ONTOLOGY_XML
from kg.rdf.nodes import Nodes
from kg.rdf.parsing import quads
from kg.rdf.vocabulary import KG
from kg.validation.columns import tables_of
from kg.validation.findings import Finding, Validation
from kg.validation.shapes import Shapes
from kg.validation.traces import Census, census

_CASES_TO_REASON_ON = 5
_MARKS = {EVENTS: KG.Event, MODEL: KG.Run, ONTOLOGY: KG.conceptSet}  # what no build lacks


def validate(data: Sequence[Path], *, shapes: Sequence[Path], reasoner: bool) -> Validation:
    """All the data is one graph, whichever file or named graph a triple is in."""
    checks = [Shapes.packaged("events", "model", "ontology"), *([Shapes(shapes)] if shapes else [])]
    folders = {path: Folder.open(path) for path in data if path.is_dir()}
    files = [file for path in data for file in (folders[path].graph_files if path in folders else [path])]
    names, parts = _separable(folders[data[0]]) if len(data) == 1 and folders and not shapes else ([], [])
    tables = _read([file for file in files if file not in parts])
    terms = set().union(*(table.terms for table in tables), [KG.Event] if parts else [])
    if folders and (absent := [name for name, term in _MARKS.items() if term not in terms]):
        raise InputError(f"{next(iter(folders)) / absent[0]} has lost its content. Build the folder again.")
    if not shapes and not any(term.startswith(KG.iri) for term in terms):
        raise InputError(
            "The data uses no log2kg term, so no shape applies to it. Pass your own with --shapes."
        )

    # The ontology in RDF/XML is the one that Protégé saves. It is an alternative to the Turtle one.
    edited = [of.path / ONTOLOGY_XML for of in folders.values() if of.is_edited(of.path / ONTOLOGY_XML)]
    findings: set[Finding] = set()
    in_parts = Census()
    with progress.step("Validating the events", len(parts)) as advance:
        for part in parts:
            cases = list(tables_of(quads(part)))
            findings |= Shapes.packaged("events").check([*names, *cases])
            in_parts += census(cases)
            del cases  # before the next part is read
            advance(1)
    with progress.step("Validating"):
        findings.update(*(check.check(tables, elsewhere=in_parts) for check in checks))
        for file in edited:
            findings |= checks[0].check(_read([file]))
    if reasoner:
        from kg.folder.bundle import bundle, for_reasoning
        from kg.validation.reasoner import reason, require_java

        require_java()
        with progress.step("Reasoning with HermiT"):
            for graph in (files, *([file] for file in edited)):
                findings |= reason(for_reasoning(bundle(graph, cases=_CASES_TO_REASON_ON)).to_owlready())
    return Validation(findings)


def _separable(folder: Folder) -> tuple[list[Nodes], list[Path]]:
    """The names that a folder's events refer to, and the parts that can be validated one at a time.

    As built, a part holds whole cases and no other file adds to them. After an edit, either may be untrue.
    """
    head, *parts = folder.layer("events")
    if not parts or any(map(folder.is_edited, folder.graph_files)):
        return [], []
    return list(tables_of(quads(head))), parts


def _read(files: Sequence[Path]) -> list[Nodes]:
    tables: list[Nodes] = []
    with progress.step("Reading the graph", len(files)) as advance:
        for file in files:
            tables += tables_of(quads(file))
            advance(1)
    return tables
