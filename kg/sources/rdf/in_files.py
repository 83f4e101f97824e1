"""RDF files, as one graph."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np
import pyoxigraph as ox

from kg import progress
from kg.arrays import Ints
from kg.files import File, digest, joint_digest
from kg.rdf.homes import chosen_home, homes_of
from kg.rdf.parsing import FORMATS, quads
from kg.rdf.vocabulary import KG, Home
from kg.sources.protocol import Contents, Match, Request, Source
from kg.sources.raw import Raw
from kg.sources.rdf.events import of_events
from kg.sources.rdf.selection import Selection
from kg.sources.rdf.statements import Statements
from kg.sparql import engine
from kg.sparql.answer import as_text
from kg.sparql.query import prefixes_of


class RdfFiles(Source):
    format = "RDF"

    def __init__(self, *files: File) -> None:
        self.files = files
        self.stem = files[0].stem
        self._where = files[0].name + (" and the other files" if len(files) > 1 else "")

    @classmethod
    def match(cls, given: object) -> Match:
        return Match.CERTAIN if isinstance(given, File) and given.suffix in FORMATS else Match.NO

    def graph(self, *, whole: bool) -> list[File]:
        return list(self.files)

    def divide(self, request: Request) -> Contents:
        name, select = request.options.name, request.select
        with progress.step("Parsing the RDF"):
            raw, home = self._selected(Selection.of(select), name) if select else self._events(name)
        return Contents.of(raw, digest=joint_digest([digest(file.path) for file in self.files]), home=home)

    def _quads(self) -> Iterator[ox.Quad]:
        return itertools.chain.from_iterable(quads(file.path) for file in self.files)

    def _events(self, name: str | None) -> tuple[Raw, Home | None]:
        statements = Statements(self._quads())
        events = statements.events(self._where)
        home, others = self._chosen(statements.texts.take(events).to_pylist(), name, "event", "entity")

        def of_this_log(nodes: Ints) -> Ints:
            iris = statements.texts.take(nodes).to_pylist()
            return nodes[np.array([not iri.startswith(others) for iri in iris], np.bool_)]

        objects = of_this_log(statements.objects())
        return of_events(statements, of_this_log(events), objects, home, self._where), home

    def _selected(self, selection: Selection, name: str | None) -> tuple[Raw, Home | None]:
        placing = {ox.NamedNode(KG.case), ox.NamedNode(KG.eventId)}
        events = (as_text(quad.subject) for quad in self._quads() if quad.predicate in placing)
        kinds = "event", "case", "activity", "originator", "entity", "value", "type"
        home, others = self._chosen(events if selection.is_of_a_log else (), name, *kinds)
        store = ox.Store()
        for_this_log = (quad for quad in self._quads() if not as_text(quad.subject).startswith(others))
        store.bulk_extend(copy for quad in for_this_log for copy in {quad, ox.Quad(*quad.triple)})
        answer = engine.evaluate(store, selection.query.text, prefixes_of(home) if home else {})
        return selection.rows(answer, self._where), home

    def _chosen(
        self, events: Iterable[str], name: str | None, *kinds: str
    ) -> tuple[Home | None, tuple[str, ...]]:
        """The log to read, and how the IRIs of the other logs' things of these kinds start."""
        homes = homes_of(events, "event")
        home = chosen_home(homes, name, self._where) if homes else None
        return home, tuple(other.namespace(kind).iri for other in homes if other != home for kind in kinds)
