"""`kg load`: a build into a triple store, by the Graph Store Protocol.

A log's graphs change only under a mark that says that they are unfinished. A log that the store lacks goes
straight into them. One that replaces another is uploaded to staging graphs, and copied into place when the
earlier one has a copy of its own, to be put back if anything fails.

That copy is counted before the mark is set and deleted after the mark is. So however a load has ended,
the next one knows that a copy beside a mark is whole, and that any other is litter.
"""

import contextlib
import dataclasses
import tempfile
from collections.abc import Callable, Mapping
from typing import Literal

import pyoxigraph as ox

from kg import progress
from kg.errors import InputError
from kg.folder import void
from kg.folder.folder import LAYERS, Folder
from kg.folder.layers import Batch, Layer, Layers
from kg.rdf.vocabulary import DCTERMS, VOID, Home
from kg.remote.connection import Connection, StoreError
from kg.remote.options import LoadOptions
from kg.remote.store import Addresses, RemoteStore, suggesting
from kg.text import counted

Outcome = Literal["loaded", "replaced", "unchanged"]
Graphs = dict[str, str]  # the IRI for each layer, and for the description


@dataclasses.dataclass(frozen=True)
class Loaded:
    name: str
    outcome: Outcome
    graphs: dict[str, int]  # the triples that the store counts in each
    query_url: str

    def __str__(self) -> str:
        triples = counted(sum(self.graphs.values()), "triple")
        opening = {
            "loaded": f"Loaded {self.name}: the store counts {triples}.",
            "replaced": f"Replaced {self.name}: the store counts {triples}.",
            "unchanged": f"Nothing to do: the store already holds this build of {self.name} ({triples}).",
        }[self.outcome]
        lines = [f"{count:>13,}  {graph}" for graph, count in self.graphs.items()]
        return "\n".join([opening, *lines, f"Ask it with: kg query {self.query_url} summary"])


def load(folder: Folder, url: str, options: LoadOptions) -> Loaded:
    """Upload a build and have the store count it. No graph but the log's own is touched."""
    addresses, home = Addresses.of(url, options), folder.manifest.home
    with Connection(addresses.graph_store, timeout=options.timeout, retries=options.retries) as connection:
        store = RemoteStore(connection, addresses)
        job = _Job(store, home, Layers.of(folder), folder.graph_bytes, int(options.request_size * 1e6))
        outcome, counts = job.run(replace=options.replace)
    return Loaded(home.name, outcome, {home.graph(n): counts[n] for n in LAYERS}, str(addresses.query))


@dataclasses.dataclass(frozen=True)
class _Retreat:
    """What to do if the load fails or is interrupted."""

    undo: Callable[[], None] | None
    otherwise: str  # what the user is told, if it is not undone
    unanswered: int  # the connection's count so far


class _Job:
    def __init__(self, store: RemoteStore, home: Home, layers: Layers, size: int, request_size: int) -> None:
        self.store, self.home, self.layers = store, home, layers
        self.size, self.request_size = size, request_size
        self.own, self.staged, self.previous = (
            {name: home.namespace(kind).iri + name for name in (*LAYERS, void.DESCRIPTION)}
            for kind in ("graph", "staging", "previous")
        )
        self.mark, self.probe = home.graph(void.UNFINISHED), home.namespace("staging").iri + "probe"
        self._retreat: _Retreat | None = None

    def run(self, *, replace: bool) -> tuple[Outcome, dict[str, int]]:
        try:
            return self._run(replace=replace)
        except BaseException as error:
            if self._retreat is None or self._is_undone(self._retreat):
                raise
            if isinstance(error, KeyboardInterrupt):
                raise KeyboardInterrupt(self._retreat.otherwise) from None
            if isinstance(error, StoreError):
                raise StoreError(f"{error} {self._retreat.otherwise}", error.status) from None
            raise

    def _on_failure(self, undo: Callable[[], None] | None, otherwise: str) -> None:
        self._retreat = _Retreat(undo, otherwise, self.store.connection.unanswered)

    def _is_undone(self, retreat: _Retreat) -> bool:
        # A write that got no answer may yet commit, after whatever was meant to undo it.
        if retreat.undo and self.store.connection.unanswered == retreat.unanswered:
            with contextlib.suppress(StoreError, KeyboardInterrupt), progress.step("Undoing the load"):
                retreat.undo()
                return True
        return False

    def _run(self, *, replace: bool) -> tuple[Outcome, dict[str, int]]:
        with suggesting("If the URL is the store's Graph Store Protocol address, pass --query-url too."):
            is_marked = bool(self.store.count(self.mark))
        found = self._counts(self.previous if is_marked else self.own)
        if not any(found.values()):
            return "loaded", self._load()
        if not is_marked and self._is_described({name: found[name] for name in LAYERS}):
            if any(map(self.store.count, [self.probe, *self.staged.values(), *self.previous.values()])):
                self.store.probe(self.probe)
                self._finish(self.staged, self.previous)
            return "unchanged", found
        if not replace:
            held = (
                f"a build of {self.home.name!r} whose replacement broke off"
                if is_marked
                else f"a different build of {self.home.name!r}, or one that was changed there"
            )
            raise InputError(
                f"{self.store.addresses.graph_store} holds {held}. "
                "Pass --replace to replace it, or build with another --name."
            )
        return "replaced", self._replace(is_copied=is_marked)

    def _is_described(self, counts: Mapping[str, int]) -> bool:
        """Whether the store was given this very build, and then counted so many triples."""
        rows = self.store.endpoint.rows(
            f"""SELECT ?graph ?triples {{ GRAPH <{self.home.graph(void.DESCRIPTION)}> {{
                ?dataset <{DCTERMS.identifier}> "{self.layers.digest}" ; <{VOID.subset}> ?graph .
                ?graph <{VOID.triples}> ?triples
            }} }}"""
        )
        described = {graph.value: int(triples.value) for graph, triples in rows}
        return described == {self.home.graph(name): count for name, count in counts.items()}

    def _load(self) -> dict[str, int]:
        self.store.probe(self.probe)
        self._on_failure(
            lambda: self.store.delete(*self.own.values(), self.mark),
            "The store may hold part of the log, marked as unfinished. Run the command again.",
        )
        self.store.delete(*self.staged.values(), *self.previous.values())
        self._set_mark()
        counts = self._upload(self.own)
        self._finish()
        return counts

    def _replace(self, *, is_copied: bool) -> dict[str, int]:
        self.store.probe(self.probe, updates=True)
        copy = [] if is_copied else [self.mark, *self.previous.values()]
        self._on_failure(
            lambda: self.store.delete(*copy, *self.staged.values()),
            "The earlier build is kept, and the store may hold part of the new one beside it. "
            "Run the command again.",
        )
        counts = self._upload(self.staged)
        if not is_copied:
            self._copy("Copying the earlier build aside", self.own, self.previous)
            self._set_mark()
        self._on_failure(
            self._restore,
            f"The log is marked as unfinished, and the earlier build is kept in the graphs under "
            f"<{self.home.namespace('previous').iri}>. When the store is idle, run the command again.",
        )
        self._copy("Copying the new build into place", self.staged, self.own)
        if not self._is_described(counts):
            raise StoreError(f"{self.store.addresses.update} did not copy the graphs into place.")
        self._finish(self.staged, self.previous)
        return counts

    def _restore(self) -> None:
        self._copy("Putting the earlier build back", self.previous, self.own)
        self.store.delete(self.mark)
        with contextlib.suppress(StoreError):  # litter, which the next load clears
            self.store.delete(*self.staged.values(), *self.previous.values())

    def _finish(self, *litter: Graphs) -> None:
        self._on_failure(None, "The build is in place, but not cleared up after. Run the command again.")
        with progress.step("Clearing up"):
            self.store.delete(self.mark, *(graph for graphs in litter for graph in graphs.values()))

    def _set_mark(self) -> None:
        self.store.fill(self.mark, [Batch.of(void.unfinished(self.home))])

    def _copy(self, title: str, sources: Graphs, targets: Graphs) -> None:
        with progress.step(title):
            self.store.copy({sources[name]: targets[name] for name in sources})

    def _upload(self, graphs: Graphs) -> dict[str, int]:
        self.store.delete(*graphs.values())  # what a load that broke off has left
        with progress.step("Uploading", self.size) as advance:
            for layer in self.layers:
                self.store.fill(graphs[layer.name], layer.batches(self.request_size), advance)
            counts = {layer.name: self._arrived(layer, graphs[layer.name]) for layer in self.layers}
        description = void.describe(self.home, self.layers.digest, counts)
        self.store.fill(graphs[void.DESCRIPTION], [Batch.of(description)])
        return counts

    def _arrived(self, layer: Layer, graph: str) -> int:
        sent, arrived = layer.triples, self.store.count(graph)
        if arrived != sent and not self._distinct_values(layer) <= arrived < sent:
            raise StoreError(
                f"{sent:,} triples were sent for the {layer.name}, but {self.store.addresses.query} "
                f"counts {arrived:,}, so the load is given up. See the store's log, and check that "
                "nothing else was loading this log."
            )
        return arrived

    def _distinct_values(self, layer: Layer) -> int:
        """A store keeps a repeated triple once, and may take 1.5 and 1.50 for one, as Oxigraph does."""
        with tempfile.TemporaryDirectory(prefix="log2kg-") as folder:
            store = ox.Store(folder)
            store.bulk_extend(quad for batch in layer.batches(self.request_size) for quad in batch.quads())
            count = len(store)
            del store  # which closes its files
        return count

    def _counts(self, graphs: Graphs) -> dict[str, int]:
        return {name: self.store.count(graph) for name, graph in graphs.items()}
