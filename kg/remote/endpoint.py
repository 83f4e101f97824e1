"""A SPARQL endpoint whose answers are whole, or are errors."""

import dataclasses
import re
from collections.abc import Sequence
from typing import Any

import pyoxigraph as ox
from SPARQLWrapper import JSON, POST, SPARQLWrapper

from kg.errors import InputError
from kg.remote.connection import Address, Connection, Reply, StoreError
from kg.sparql.answer import Answer, Row
from kg.sparql.clauses import Clauses

_LEAST_ROW_LIMIT = 100  # of a store that does not announce its limit; a shorter table is taken for whole
_VIRTUOSO_BLANK_NODE = re.compile(rb'("type": "bnode", "value": ")nodeID://')


@dataclasses.dataclass
class Endpoint:
    connection: Connection
    address: Address
    _rows_allowed: int = 0  # so many rows are known to come through

    def ask(self, text: str, graphs: Sequence[str] = ()) -> Answer:
        """The answer on these graphs, or with none on the dataset that the query or the store chooses."""
        query = Clauses(text)
        if query.form is None:
            raise InputError(
                "The query is not valid SPARQL: it must be a SELECT, ASK, CONSTRUCT or DESCRIBE."
            )
        answer, at_limit = self._once(query, graphs)
        size = len(rows := list(answer.rows))
        if query.form == "SELECT" and size != query.limit:
            if at_limit or (size >= _LEAST_ROW_LIMIT and not self._allows(size + 1)):
                return Answer(answer.variables, self._in_pages(query, graphs, answer.variables, size))
        elif answer.form == "graph" and (at_limit or not self._allows(_limited(query, rows) + 1)):
            raise StoreError(
                f"{self.address} cut the answer at its limit, after {size:,} triples. Ask with a SELECT, "
                "which is fetched in pages, or raise the limit (Virtuoso's is ResultSetMaxRows)."
            )
        return Answer(answer.variables, rows, answer.form)

    def rows(self, text: str, graphs: Sequence[str] = ()) -> list[Row]:
        return list(self.ask(text, graphs).rows)

    def _in_pages(self, query: Clauses, graphs: Sequence[str], variables: list[str], size: int) -> list[Row]:
        """Each page starts with the last row of the one before, which shows that none is lost between."""
        rows: list[Row] = []
        while query.limit is None or len(rows) < query.limit:
            overlap = rows[-1:]
            text = query.page(variables, query.offset + len(rows) - len(overlap), size)
            page = list(self._once(Clauses(text), graphs)[0].rows)
            if size < 2 or page[: len(overlap)] != overlap or len(page) > size or not page:
                raise StoreError(
                    f"{self.address} cuts answers at {size:,} rows, and the pages of this one do not join. "
                    "Ask again when nothing is writing to it, or raise its limit."
                )
            rows += page[len(overlap) :]
            if len(page) < size:
                break
        return rows[: query.limit]

    def _allows(self, size: int) -> bool:
        """Whether the store returns so many rows. The test needs none of its data."""
        if size > self._rows_allowed:
            digits = " ".join(f"VALUES ?d{n} {{ 0 1 2 3 4 5 6 7 8 9 }}" for n in range(len(str(size))))
            answer, _ = self._once(Clauses(f"SELECT ?d0 {{ {digits} }} LIMIT {size}"), ())
            self._rows_allowed = len(list(answer.rows))
        return size <= self._rows_allowed

    def _once(self, query: Clauses, graphs: Sequence[str]) -> tuple[Answer, bool]:
        """One request's answer, and whether the store says that it reached the row limit."""
        try:
            reply = self._send(query, graphs)
        except StoreError as error:
            if error.status not in (404, 405, 406, 415):
                raise
            raise StoreError(f"{error} Is that the store's SPARQL query address?", error.status) from None
        if reply.status == 206 or "X-SQL-State" in reply.headers:
            raise StoreError(
                f"{self.address} stopped at its own time limit, with only part of the answer. "
                "Ask for less, or raise the limit (Virtuoso's is MaxQueryExecutionTime)."
            )
        try:
            return _parsed(reply.content, query), "X-SPARQL-MaxRows" in reply.headers
        except SyntaxError:
            raise StoreError(
                f"{self.address} sent something other than a whole SPARQL result. Check that it is the "
                "store's query address, and that the query is within the store's time limit."
            ) from None

    def _send(self, query: Clauses, graphs: Sequence[str]) -> Reply:
        """SPARQLWrapper writes the request, and our connection sends it."""
        client = SPARQLWrapper(str(self.address), returnFormat=JSON)
        client.setMethod(POST)
        client.setOnlyConneg(True)
        client.queryString = query.text  # setQuery would guess its form, and can take a query for an update
        if query.form in ("CONSTRUCT", "DESCRIBE"):
            client.addCustomHttpHeader("Accept", "application/n-triples, text/turtle;q=0.9")
        for graph in graphs:
            client.addParameter("default-graph-uri", graph)
            client.addParameter("named-graph-uri", graph)
        # Private, but its public query() follows a redirect to any host, and takes the credentials along.
        request: Any = client._createRequest()
        headers = {name: request.get_header(name) for name in ("Accept", "Content-type")}
        return self.connection.send("POST", self.address, headers=headers, content=request.data)


def _limited(query: Clauses, triples: list[Row]) -> int:
    """What Virtuoso holds to its row limit, with no header to say so: triples, or the things described."""
    if query.form == "CONSTRUCT":
        return len(triples)
    return len({term for triple in triples for term in triple[::2] if not isinstance(term, ox.Literal)})


def _parsed(content: bytes, query: Clauses) -> Answer:
    if query.form in ("CONSTRUCT", "DESCRIBE"):
        return Answer.of(dict.fromkeys(ox.parse(content, ox.RdfFormat.TURTLE)))  # N-Triples is Turtle too
    content = _VIRTUOSO_BLANK_NODE.sub(rb"\1", content)
    answer = Answer.of(ox.parse_query_results(content, ox.QueryResultsFormat.JSON))
    if query.form == "ASK" and answer.form == "solutions":  # Virtuoso 7.2.5 has a row for true, or none
        return Answer(["answer"], [(ox.Literal(bool(answer.rows)),)], "boolean")
    return answer
