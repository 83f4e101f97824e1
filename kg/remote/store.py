"""The graphs of a triple store, by its three protocols. What is deleted or copied is counted afterwards."""

import contextlib
import dataclasses
import re
import uuid
from collections.abc import Iterable, Iterator, Mapping
from typing import Self
from urllib.parse import urlencode

from kg import progress
from kg.errors import InputError
from kg.folder.layers import Batch
from kg.rdf.vocabulary import DCTERMS
from kg.remote.connection import Address, Connection, Repeat, StoreError
from kg.remote.endpoint import Endpoint
from kg.remote.interrupts import interrupt_deferred
from kg.remote.options import LoadOptions

# The end of a store's Graph Store address, and what stands there in its query and update addresses.
# Any other store is taken to serve all three at one address, as QLever does.
_KNOWN_STORES = {
    "/store": ("/query", "/update"),  # Oxigraph
    "/data": ("/query", "/update"),  # Fuseki
    "/rdf-graphs/service": ("", "/statements"),  # GraphDB and RDF4J
    "/sparql-graph-crud-auth": ("/sparql-auth", "/sparql-auth"),  # Virtuoso
    "/sparql-graph-crud": ("/sparql", "/sparql"),
}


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
        if re.search("/repositories/[^/]+/statements$", path):
            right = graph_store.url.copy_with(path=path.removesuffix("statements") + "rdf-graphs/service")
            raise InputError(
                f"RDF4J and GraphDB do not keep graphs apart at {graph_store}. Load into {Address(right)}"
            )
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


class RemoteStore:
    """Call `probe` before anything but `count`."""

    def __init__(self, connection: Connection, addresses: Addresses) -> None:
        self.connection = connection
        self.addresses = addresses
        self.endpoint = Endpoint(connection, addresses.query)
        self._copies_row_by_row = False

    def probe(self, graph: str, *, updates: bool = False) -> None:
        """Show, by adding to a scratch graph, that the addresses are of one store and heed a graph's name.

        At an address that ignores the name, a PUT or a DELETE would clear the whole store.
        """
        posted, inserted = _unique_triple(graph), _unique_triple(graph)
        with interrupt_deferred():
            with suggesting("Is that the store's Graph Store Protocol address?"):
                self._send("POST", graph, posted.encode(), "after any failure")
            if not self._holds(graph, posted):
                for stray in (posted, f"GRAPH <{graph}> {{ {posted} }}"):
                    with contextlib.suppress(StoreError):
                        self._update(f"DELETE DATA {{ {stray} }}")
                raise StoreError(
                    f"A triple sent to {self.addresses.graph_store} does not appear in its graph at "
                    f"{self.addresses.query}. Either the first is no Graph Store Protocol address, or the "
                    f"second is another store's. Nothing was loaded, but that triple, about <{graph}>, "
                    "may remain."
                )
            try:
                if updates:
                    with suggesting("To name another address, pass --update-url."):
                        self._update(_insertion(graph, inserted, graph, posted))
                    if not self._holds(graph, inserted):
                        raise StoreError(
                            f"An update sent to {self.addresses.update} does not show at "
                            f"{self.addresses.query}. Name that store's update address with --update-url."
                        )
            finally:
                self.delete(graph)

    def count(self, graph: str) -> int:
        rows = self.endpoint.rows(f"SELECT (COUNT(*) AS ?n) {{ GRAPH <{graph}> {{ ?s ?p ?o }} }}")
        return sum(int(count.value) for (count,) in rows)

    def fill(
        self, graph: str, batches: Iterable[Batch], advance: progress.Advance = lambda size: None
    ) -> None:
        """Write to an empty graph. Only the first batch may have blank nodes.

        A POST can be repeated, and can commit late, to no effect, but it would double blank nodes.
        They go in a PUT, which is not repeated after a time-out: committing late, it would erase the rest.
        """
        for number, batch in enumerate(batches):
            if number == 0 and b"_:" in batch.statements:
                self._send("PUT", graph, batch.turtle, "if busy")
            else:
                self._send("POST", graph, batch.turtle, "after any failure")
            advance(len(batch.statements))

    def delete(self, *graphs: str) -> None:
        """Delete these graphs, one after the other."""
        for graph in graphs:
            if not self._is_gone_after_delete(graph):
                # A write that overlaps a DELETE leaves Oxigraph with triples in a graph that it does not
                # list, and so will not delete. Another write lists it again.
                self._send("POST", graph, _unique_triple(graph).encode(), "if busy")
                if not self._is_gone_after_delete(graph):
                    raise StoreError(f"{self.addresses.graph_store} did not delete <{graph}>.")

    def copy(self, targets: Mapping[str, str]) -> None:
        """Make each key's target a copy of it, all in one transaction if the store can."""
        # Not COPY, which Jena 4.5 refuses. CREATE lists a graph that Oxigraph would otherwise not drop.
        drops = [f"CREATE SILENT GRAPH <{graph}> ; DROP SILENT GRAPH <{graph}>" for graph in targets.values()]
        inserts = [_insertion(target, "?s ?p ?o", source, "?s ?p ?o") for source, target in targets.items()]
        if not self._copies_row_by_row:
            try:
                self._update(" ;\n".join(drops + inserts))
            except StoreError as error:
                if "SR325" not in str(error):  # Virtuoso has undone a transaction that outgrew its log
                    raise
                self._copies_row_by_row = True
        if self._copies_row_by_row:
            # Virtuoso then lets the steps of one request overlap, which loses triples, so each has its own.
            self.delete(*targets.values())
            for insert in inserts:
                self._update(f"DEFINE sql:log-enable 3 {insert}")
        for source, target in targets.items():
            if (expected := self.count(source)) != (found := self.count(target)):
                raise StoreError(
                    f"{self.addresses.update} was to copy {expected:,} triples to <{target}>, "
                    f"but that graph now has {found:,}."
                )

    def _holds(self, graph: str, triple: str) -> bool:
        return self.endpoint.ask(f"ASK {{ GRAPH <{graph}> {{ {triple} }} }}").truth()

    def _is_gone_after_delete(self, graph: str) -> bool:
        try:
            self._send("DELETE", graph, b"", "if busy")
        except StoreError as error:
            if error.status != 404:
                raise
        return not self.count(graph)

    def _send(self, method: str, graph: str, turtle: bytes, repeat: Repeat) -> None:
        self.connection.send(
            method,
            self.addresses.graph_store,
            params={"graph": graph},
            headers={"Content-Type": "text/turtle"} if turtle else {},
            content=turtle,
            repeat=repeat,
            writes=True,
        )

    def _update(self, text: str) -> None:
        # Never twice: the first might still run, and later, when the graphs that it copies are gone.
        self.connection.send(
            "POST",
            self.addresses.update,
            headers={"Content-Type": "application/x-www-form-urlencoded"},
            content=urlencode({"update": text}).encode(),
            repeat="never",
            writes=True,
        )


@contextlib.contextmanager
def suggesting(remedy: str) -> Iterator[None]:
    """Add this to an error that a wrong address would cause."""
    try:
        yield
    except StoreError as error:
        if error.status not in (400, 404, 405, 406, 415):
            raise
        raise StoreError(f"{error} {remedy}", error.status) from None


def _unique_triple(graph: str) -> str:
    return f'<{graph}> <{DCTERMS.identifier}> "{uuid.uuid4()}" .'


def _insertion(target: str, template: str, source: str, pattern: str) -> str:
    return f"INSERT {{ GRAPH <{target}> {{ {template} }} }} WHERE {{ GRAPH <{source}> {{ {pattern} }} }}"
