"""`kg load`: a build into a triple store, by the Graph Store Protocol.

A log that the store lacks goes straight into its graphs, under a mark that says that they are unfinished.
One that replaces another goes into staging graphs, which a single update then moves into place.
Moving costs a store as much as loading, so it is kept for when there is something to protect.
"""

import contextlib
import dataclasses
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Literal, Self
from urllib.parse import urlencode

import pyoxigraph as ox

from kg import progress
from kg.errors import InputError
from kg.folder import void
from kg.folder.folder import LAYERS, Folder
from kg.folder.layers import Batch, Layer, Layers
from kg.rdf.vocabulary import DCTERMS, VOID, Home
from kg.remote.connection import Address, Connection, StoreError
from kg.remote.endpoint import Endpoint
from kg.remote.options import LoadOptions
from kg.text import counted

# The end of a store's Graph Store address, and what stands there in its query and update addresses.
# Any other store is taken to serve all three at one address, as QLever does.
_KNOWN_STORES = {
    "/store": ("/query", "/update"),  # Oxigraph
    "/data": ("/query", "/update"),  # Fuseki
    "/rdf-graphs/service": ("", "/statements"),  # GraphDB and RDF4J
    "/sparql-graph-crud-auth": ("/sparql-auth", "/sparql-auth"),  # Virtuoso
    "/sparql-graph-crud": ("/sparql", "/sparql"),
}
_GRAPHS = (*LAYERS, void.DESCRIPTION)


@dataclasses.dataclass(frozen=True)
class Addresses:
    """
    >>> Addresses.of("http://localhost:7200/repositories/r/rdf-graphs/service", LoadOptions()).update
    http://localhost:7200/repositories/r/statements
    """

    graph_store: Address
    query: Address
    update: Address

    @classmethod
    def of(cls, url: str, options: LoadOptions) -> Self:
        query = update = graph_store = Address.of(url)
        if not {"graph", "default"}.isdisjoint(graph_store.url.params):
            raise InputError("kg load names the graphs itself. Take graph or default out of the URL.")
        path = graph_store.url.raw_path.decode().partition("?")[0].rstrip("/")
        for ending, siblings in _KNOWN_STORES.items():
            if path.endswith(ending):
                query, update = (
                    Address(graph_store.url.copy_with(path=path.removesuffix(ending) + sibling))
                    for sibling in siblings
                )
        return cls(
            graph_store,
            Address.of(options.query_url) if options.query_url else query,
            Address.of(options.update_url) if options.update_url else update,
        )


@dataclasses.dataclass(frozen=True)
class Loaded:
    name: str
    outcome: Literal["loaded", "replaced", "unchanged"]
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
        store = _Store(connection, addresses)
        job = _Job(store, home, Layers.of(folder), folder.graph_bytes, int(options.request_size * 1e6))
        outcome, counts = job.run(replace=options.replace)
    return Loaded(home.name, outcome, {home.graph(n): counts[n] for n in LAYERS}, str(addresses.query))


@contextlib.contextmanager
def _suggesting(flag: str) -> Iterator[None]:
    try:
        yield
    except StoreError as error:
        if error.status not in (400, 404, 405, 406, 415):
            raise
        raise StoreError(f"{error} To name another address, pass {flag}.", error.status) from None


class _Store:
    """The three protocols of one store."""

    def __init__(self, connection: Connection, addresses: Addresses) -> None:
        self._connection = connection
        self.addresses = addresses
        self.endpoint = Endpoint(connection, addresses.query)

    def write(
        self, graph: str, batches: Iterable[Batch], advance: progress.Advance = lambda size: None
    ) -> None:
        """Make these the graph's triples.

        Any request can be repeated: a PUT starts afresh, and only the first batch has blank nodes.
        """
        for number, batch in enumerate(batches):
            self._connection.send(
                "POST" if number else "PUT",
                self.addresses.graph_store,
                params={"graph": graph},
                headers={"Content-Type": "text/turtle"},
                content=batch.turtle,
                repeat="after any failure",
            )
            advance(len(batch.statements))

    def delete(self, *graphs: str) -> None:
        for graph in graphs:
            try:
                self._connection.send("DELETE", self.addresses.graph_store, params={"graph": graph})
            except StoreError as error:
                if error.status != 404:
                    raise

    def count(self, graph: str) -> int:
        rows = self.endpoint.rows(f"SELECT (COUNT(*) AS ?n) {{ GRAPH <{graph}> {{ ?s ?p ?o }} }}")
        return sum(int(count.value) for (count,) in rows)

    def update(self, text: str) -> None:
        # Never twice: a second MOVE would put the emptied staging graph in the log's place.
        self._connection.send(
            "POST",
            self.addresses.update,
            headers={"Content-Type": "application/x-www-form-urlencoded"},
            content=urlencode({"update": text}).encode(),
            repeat="never",
        )


@dataclasses.dataclass(frozen=True)
class _Job:
    store: _Store
    home: Home
    layers: Layers
    size: int
    request_size: int

    def run(self, *, replace: bool) -> tuple[Literal["loaded", "replaced", "unchanged"], dict[str, int]]:
        with _suggesting("--query-url"):
            found = self._counts(*_GRAPHS, void.UNFINISHED)
        if found[void.UNFINISHED] or not any(found.values()):
            return "loaded", self._load()
        if self._is_described({name: found[name] for name in LAYERS}):
            return "unchanged", found
        if not replace:
            raise InputError(
                f"{self.store.addresses.graph_store} holds a different build of {self.home.name!r}, or one "
                "that was changed there. Pass --replace to replace it, or build with another --name."
            )
        return "replaced", self._replace()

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
        mark, graphs = self.home.graph(void.UNFINISHED), list(map(self.home.graph, _GRAPHS))
        self.store.write(mark, [Batch.of(void.unfinished(self.home))])
        if not self.store.count(mark):  # so it is not known that the graphs are empty
            with contextlib.suppress(StoreError):
                self.store.delete(mark)
            raise StoreError(
                f"What is sent to {self.store.addresses.graph_store} does not appear at "
                f"{self.store.addresses.query}. Name the store's Graph Store Protocol address, and pass "
                "its query address with --query-url."
            )
        try:
            self.store.delete(*graphs, *map(self._staging, _GRAPHS))  # what a load that broke off has left
            counts = self._upload(self.home.graph)
        except BaseException:
            with contextlib.suppress(StoreError):  # the mark stays, and the next load clears up
                self.store.delete(*graphs, mark)
            raise
        self.store.delete(mark)
        return counts

    def _replace(self) -> dict[str, int]:
        staged = list(map(self._staging, _GRAPHS))
        self.store.delete(*staged)
        with _suggesting("--update-url"):  # better to learn now than after the upload that it is wrong
            self.store.update(f"DROP SILENT GRAPH <{staged[0]}>")
        try:
            counts = self._upload(self._staging)
        except BaseException:
            with contextlib.suppress(StoreError):
                self.store.delete(*staged)
            raise
        try:
            with progress.step("Moving the graphs into place"):
                self._move(counts)
                if self._counts(*LAYERS) != counts or not self._is_described(counts):
                    raise StoreError(f"{self.store.addresses.update} did not move the graphs into place.")
        except (StoreError, KeyboardInterrupt) as error:
            # The staging graphs stay, since the store may be moving them still.
            raise StoreError(
                f"{str(error) or 'Interrupted.'} The new build is uploaded, but may not have replaced the "
                "earlier one. When the store is idle, run the command again."
            ) from None
        self.store.delete(*staged, self.home.graph(void.UNFINISHED))
        return counts

    def _move(self, counts: Mapping[str, int]) -> None:
        moves = {
            self.home.graph(name): f"MOVE <{self._staging(name)}> TO <{self.home.graph(name)}>"
            if counts.get(name) != 0  # some stores have no empty graphs to move
            else f"DROP SILENT GRAPH <{self.home.graph(name)}>"
            for name in _GRAPHS
        }
        try:
            self.store.update(" ;\n".join(moves.values()))
        except StoreError as error:
            if "SR325" not in str(error):
                raise
            # Virtuoso has undone a transaction that outgrew its log, and must commit row by row.
            # It then lets the steps of one request overlap, which loses triples, so each has its own.
            self.store.write(self.home.graph(void.UNFINISHED), [Batch.of(void.unfinished(self.home))])
            for graph, move in moves.items():
                self.store.delete(graph)
                self.store.update(f"DEFINE sql:log-enable 3 {move}")

    def _upload(self, graph_of: Callable[[str], str]) -> dict[str, int]:
        counts = {}
        with progress.step("Uploading", self.size) as advance:
            for layer in self.layers:
                graph, sent = graph_of(layer.name), layer.triples
                self.store.write(graph, layer.batches(self.request_size), advance)
                counts[layer.name] = arrived = self.store.count(graph)
                if arrived != sent and not self._distinct_values(layer) <= arrived < sent:
                    raise StoreError(
                        f"{sent:,} triples were sent for the {layer.name}, but {self.store.addresses.query} "
                        f"counts {arrived:,}, so the load is given up. See the store's log, and check that "
                        "nothing else was loading this log."
                    )
        self.store.write(
            graph_of(void.DESCRIPTION), [Batch.of(void.describe(self.home, self.layers.digest, counts))]
        )
        return counts

    def _distinct_values(self, layer: Layer) -> int:
        """A store keeps a repeated triple once, and may take 1.5 and 1.50 for one, as Oxigraph does."""
        with tempfile.TemporaryDirectory(prefix="log2kg-") as folder:
            store = ox.Store(folder)
            store.bulk_extend(quad for batch in layer.batches(self.request_size) for quad in batch.quads())
            count = len(store)
            del store  # which closes its files
        return count

    def _counts(self, *names: str) -> dict[str, int]:
        return {name: self.store.count(self.home.graph(name)) for name in names}

    def _staging(self, name: str) -> str:
        return self.home.namespace("staging").iri + name
