"""A build folder in an embedded store: as much of it as a query can match, or all of it on disk."""

import dataclasses
import functools
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Collection
from pathlib import Path

import pyoxigraph as ox

from kg import progress
from kg.folder.folder import Folder
from kg.folder.manifest import INDEX, MODEL, Section
from kg.rdf.parsing import load
from kg.rdf.vocabulary import KG, OWL, event_terms, is_common
from kg.sparql import engine
from kg.sparql.answer import Answer
from kg.sparql.query import Query, prefixes_of


class Index:
    """Answers queries about one build. What it has loaded for one query serves the later ones."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._loaded: list[Section] = []

    def ask(self, query: Query) -> Answer:
        answer = self.prepare(query)()
        return dataclasses.replace(answer, rows=list(answer.rows))

    def prepare(self, query: Query) -> Callable[[], Answer]:
        """Load as much of the graph as the query can match, and return what streams its answer."""
        prefixes = prefixes_of(self.folder.manifest.home)
        terms = query.terms(prefixes)
        query.check_names(lambda text: self.ask(Query(text)))
        store = self.store(terms)
        return functools.partial(engine.evaluate, store, query.text, prefixes)

    def size(self, of_class: str) -> int:
        """How many triples about nodes of this class the model was built with."""
        return sum(section.triples for section in self.folder.sections(MODEL) if of_class in section.terms)

    def store(self, terms: Collection[str] | None) -> ox.Store:
        """A store whose default graph has at least every triple with one of these classes or properties."""
        if terms is None or any(map(self._may_be_of_events, terms)):
            return self._whole
        matching = (section for section in self._sections if not set(section.terms).isdisjoint(terms))
        if wanted := [section for section in matching if section not in self._loaded]:
            self._without_events.load(self.folder.text(MODEL, wanted), ox.RdfFormat.TURTLE, lenient=True)
            self._loaded += wanted
        return self._without_events

    def path(self) -> Path:
        """The folder of an up-to-date index of the whole graph, which any process may open read-only."""
        state = [
            (file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in self.folder.graph_files
        ]
        cache = self.folder.path / INDEX
        index = cache / hashlib.sha256(repr((ox.__version__, state)).encode()).hexdigest()[:16]
        if not index.exists():
            cache.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=cache, prefix=".") as work:
                self._filled(ox.Store(Path(work, "index"))).optimize()
                try:
                    Path(work, "index").rename(index)
                except OSError:
                    if not index.exists():  # else another process was quicker
                        raise
            for stale in set(cache.glob("[!.]*")) - {index}:
                shutil.rmtree(stale, ignore_errors=True)
        return index

    def _may_be_of_events(self, term: str) -> bool:
        """A term of no common vocabulary is an attribute, unless a user's rule put it in the ontology."""
        if is_common(term):
            return term in event_terms() or term in (KG.columnName, OWL.DatatypeProperty)
        return not any(self._without_events.quads_for_pattern(None, ox.NamedNode(term), None))

    @functools.cached_property
    def _sections(self) -> list[Section]:
        return [] if self.folder.is_edited(*self.folder.layer("model")) else self.folder.sections(MODEL)

    @functools.cached_property
    def _without_events(self) -> ox.Store:
        store = ox.Store()
        for path in self.folder.layer("ontology") + ([] if self._sections else self.folder.layer("model")):
            load(store, path)
        return store

    @functools.cached_property
    def _whole(self) -> ox.Store:
        if not os.access(self.folder.path, os.W_OK):
            return self._filled(ox.Store())
        return ox.Store.read_only(str(self.path()))

    def _filled(self, store: ox.Store) -> ox.Store:
        with progress.step("Indexing the events, once", self.folder.graph_bytes) as advance:
            for path in self.folder.graph_files:
                load(store, path, advance)
        return store
