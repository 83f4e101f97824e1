"""A build folder in an embedded store: as much of it as a query can match, or all of it on disk."""

import dataclasses
import functools
from collections.abc import Callable, Collection

import pyoxigraph as ox

from kg.folder.folder import Folder
from kg.folder.manifest import INDEX, MODEL, Section
from kg.rdf.parsing import load
from kg.rdf.vocabulary import KG, OWL, RDFS, event_terms, is_common
from kg.sparql import cache, engine
from kg.sparql.answer import Answer
from kg.sparql.query import Query, prefixes_of


class Index:
    """Answers queries about a build as it is now. What it has loaded for one query serves the later ones."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._stores = functools.lru_cache(maxsize=1)(lambda state: _Stores(folder))

    def ask(self, query: Query) -> Answer:
        answer = self.prepare(query)()
        return dataclasses.replace(answer, rows=list(answer.rows))

    def prepare(self, query: Query) -> Callable[[], Answer]:
        """Load as much of the graph as the query can match, and return what streams its answer."""
        return self.folder.steadily(lambda: self._prepared(query))

    def size(self, of_class: str) -> int:
        """How many triples about nodes of this class the model was built with."""
        return sum(section.triples for section in self.folder.sections(MODEL) if of_class in section.terms)

    def store(self, terms: Collection[str] | None) -> ox.Store:
        """A store whose default graph has at least every triple with one of these classes or properties."""
        return self._stores(self.folder.state()).holding(terms)

    def _prepared(self, query: Query) -> Callable[[], Answer]:
        prefixes = prefixes_of(self.folder.manifest.home)
        terms = query.terms(prefixes)
        query.check_names(lambda text: self._prepared(Query(text))())
        return functools.partial(engine.evaluate, self.store(terms), query.text, prefixes)


class _Stores:
    """What has been loaded of a folder in one state."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._loaded: list[Section] = []
        self._opened = functools.lru_cache(maxsize=1)(engine.opened)

    def holding(self, terms: Collection[str] | None) -> ox.Store:
        if terms is None or any(map(self._may_be_of_events, terms)):
            index = cache.index_in(self.folder.path / INDEX, self.folder)
            return self._opened(index) if index else self._in_memory
        matching = (section for section in self._sections if not set(section.terms).isdisjoint(terms))
        if wanted := [section for section in matching if section not in self._loaded]:
            self._without_events.load(self.folder.text(MODEL, wanted), ox.RdfFormat.TURTLE, lenient=True)
            self._loaded += wanted
        return self._without_events

    def _may_be_of_events(self, term: str) -> bool:
        """A term of no common vocabulary is the log's own, unless a user's rule put it in the ontology.

        The log's own properties are declared beside its events.
        """
        if term in (OWL.ObjectProperty, RDFS.subPropertyOf):  # of which the ontology has some too
            return bool(self.folder.stored_objects)
        if is_common(term):
            return term in event_terms() or term in (KG.columnName, KG.qualifier, OWL.DatatypeProperty)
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
    def _in_memory(self) -> ox.Store:
        return cache.filled(ox.Store(), self.folder)
