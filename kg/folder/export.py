"""`kg export`: a build as one file."""

import dataclasses
import itertools
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyoxigraph as ox

from kg import progress
from kg.errors import InputError
from kg.files import suffix_of
from kg.folder import void
from kg.folder.bundle import CASES, bundle
from kg.folder.folder import Folder
from kg.folder.layers import Batch, Layer, Layers
from kg.folder.options import ExportOptions
from kg.folder.output import replacing
from kg.rdf.document import rdf_xml
from kg.rdf.parsing import FORMAT_NAMES
from kg.rdf.vocabulary import KG, PREFIXES, RDF
from kg.text import counted

_BY_SUFFIX = FORMAT_NAMES | {".owl": "owl", ".jsonocel": "ocel", ".json": "ocel"}
_BATCH_BYTES = 1 << 20

_Batches = Iterable[tuple[str, Batch]]  # each with the IRI of its graph


@dataclasses.dataclass(frozen=True)
class Exported:
    path: Path
    triples: int
    cases: int | None = None  # in an OWL document, which holds only the first ones
    events: int | None = None  # in OCEL, which has these and objects in place of triples
    objects: int = 0
    note: str = ""  # what the file lacks

    def __str__(self) -> str:
        if self.events is None:
            return f"Wrote {counted(self.triples, 'triple')} to {self.path}."
        return f"Wrote {counted(self.events, 'event')} and {counted(self.objects, 'object')} to {self.path}."


def format_of(path: Path, options: ExportOptions) -> str:
    if (format := options.format or _BY_SUFFIX.get(suffix_of(path))) is None:
        raise InputError(
            f"{path}: the output's name must end in one of {', '.join(_BY_SUFFIX)}, or in that and .gz. "
            "For another name, pass --format."
        )
    if options.cases is not None and format not in ("owl", "rdfxml", "turtle"):
        raise InputError("--cases makes an OWL document, in RDF/XML or Turtle. Name a .owl or .ttl file.")
    return format


def export(folder: Folder, path: Path, options: ExportOptions) -> Exported:
    """Write the whole graph as RDF with its description, or else an OWL document with the first cases."""
    if (format := format_of(path, options)) == "owl" or options.cases is not None:
        return _export_document(folder, path, format, CASES if options.cases is None else options.cases)

    home, layers = folder.manifest.home, Layers.of(folder)
    description = void.describe(home, layers.digest, {layer.name: layer.triples for layer in layers})
    graphs = [*layers, Layer(void.DESCRIPTION, description, [])]

    def batches(advance: progress.Advance) -> _Batches:
        for layer in graphs:
            for batch in layer.batches(_BATCH_BYTES):
                yield home.graph(layer.name), batch
                advance(len(batch.statements))

    with progress.step("Exporting", folder.graph_bytes) as advance, replacing(path) as file:
        _write(batches(advance), format, file)
    return Exported(path, sum(layer.triples for layer in graphs))


def _export_document(folder: Folder, path: Path, format: str, cases: int) -> Exported:
    with progress.step("Exporting"):
        document = bundle(folder.graph_files, cases=cases)
        with replacing(path) as file:
            file.write(document.turtle() if format == "turtle" else document.rdf_xml())
    is_a_case = (ox.NamedNode(RDF.type), ox.NamedNode(KG.Case))
    held = sum((triple.predicate, triple.object) == is_a_case for triple in document.triples)
    loose = sum(triple.predicate.value == KG.eventId for triple in document.triples)
    note = (
        f"The document holds {counted(loose, 'event') if loose else counted(held, 'case')} and no figures "
        "per originator. --cases N sets the number, and a .rdf file holds the whole graph."
    )
    return Exported(path, len(document.triples), held + loose, note=note)


def _write(batches: _Batches, format: str, file: Any) -> None:
    if format in ("turtle", "trig"):
        for (graph, prefixes), alike in itertools.groupby(batches, lambda pair: (pair[0], pair[1].prefixes)):
            opening, closing = (f"<{graph}> {{\n".encode(), b"}\n") if format == "trig" else (b"", b"")
            file.writelines(itertools.chain([prefixes, opening], (b.statements for _, b in alike), [closing]))
    elif format == "rdfxml":
        _rdfxml(batches, file)
    elif format == "jsonld":
        ox.serialize((q for graph, batch in batches for q in batch.quads(graph)), file, ox.RdfFormat.JSON_LD)
    else:  # N-Triples is N-Quads without the graphs
        quads = (batch.quads(graph if format == "nquads" else None) for graph, batch in batches)
        file.writelines(ox.serialize(some, format=ox.RdfFormat.N_QUADS) for some in quads)


def _rdfxml(batches: _Batches, file: Any) -> None:
    opening, newline, closing = rdf_xml([], PREFIXES).rpartition(b"\n")
    file.write(opening)
    for _, batch in batches:
        document = rdf_xml((quad.triple for quad in batch.quads()), PREFIXES)
        file.write(document.removeprefix(opening).removesuffix(newline + closing))
    file.write(newline + closing + newline)
