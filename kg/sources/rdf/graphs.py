"""Events that are RDF already: in files, in a build folder, or at a SPARQL endpoint."""

import dataclasses
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

import numpy as np
import pyoxigraph as ox

from kg import progress
from kg.errors import InputError
from kg.files import File
from kg.folder.folder import Folder
from kg.rdf.parsing import quads
from kg.rdf.vocabulary import KG, PREFIXES, Home
from kg.remote.connection import Address, Connection
from kg.remote.endpoint import Endpoint
from kg.remote.logs import StoredLog, ask_log, choose, find_log, homes_in, is_called
from kg.remote.options import TIMEOUT
from kg.sources import table
from kg.sources.rdf import statements as rows
from kg.sources.rdf.fetch import fetch_events
from kg.sources.rdf.statements import Rows, Statements
from kg.sources.registry import digest, files
from kg.sparql import engine
from kg.sparql.answer import Answer
from kg.sparql.clauses import Clauses
from kg.sparql.query import Query, prefixes_of

_EVENT = r"event/[^/]+\.\d+"
_NO_EVENTS = (
    "has no events in log2kg's vocabulary. For another vocabulary, pass --select with a query that gives "
    "?case ?activity ?timestamp ?originator."
)


@dataclasses.dataclass(frozen=True)
class Selection:
    """The user's SELECT."""

    query: Clauses
    is_of_a_log: bool  # it uses log2kg's vocabulary, so it would match every log alike

    @classmethod
    def of(cls, given: str) -> Self:
        if not re.search(r"(?i)\{|\.(rq|sparql)$", given) and Path(given).is_file():
            query = Clauses(Query.find(Path(given)).text)
        else:
            query = Clauses(Query.find(given).text)
        if query.form != "SELECT":
            raise InputError("--select must be a SELECT that gives ?case ?activity ?timestamp ?originator.")
        is_of_a_log = (query.uses("kg") or KG.iri in query.text) and not query.has("FROM")
        return cls(query.declaring(PREFIXES), is_of_a_log)

    @property
    def is_ordered(self) -> bool:
        return self.query.has("ORDER")

    def rows(self, answer: Answer, where: str) -> Rows:
        if not (found := list(answer.rows)):
            raise InputError(
                f"The query of --select finds nothing in {where}. If the events are in a named graph, "
                "name it with FROM or GRAPH."
            )
        whole = Answer(answer.variables, found)
        return rows.of_answer(whole, f"the answer from {where}", is_ordered=self.is_ordered)


@dataclasses.dataclass(frozen=True)
class InFiles:
    """RDF files and build folders, as one graph."""

    found: list[File]
    name: str | None
    selection: Selection | None

    @classmethod
    def of(
        cls, given: Sequence[str | os.PathLike[str]], name: str | None, selection: Selection | None
    ) -> Self:
        paths: list[str | os.PathLike[str]] = []
        for one in given:
            if (path := Path(one).expanduser()).is_dir():
                folder = Folder.open(path)
                paths += folder.graph_files if selection else folder.layer("events")
            else:
                paths.append(one)
        return cls(files(paths), name, selection)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(file.name.rpartition("/")[2] for file in self.found)

    def digest(self, _: Rows) -> str:
        return digest(self.found)

    def home(self) -> Home | None:
        """Where the chosen log's IRIs start. It reads no further than it must; `rows` checks the choice."""
        if self.selection and not self.selection.is_of_a_log:
            return None
        first = None
        for home in self._homes():
            if self.name is None or is_called(home, self.name):
                return home
            first = first or home
        return first

    def rows(self) -> Rows:
        with progress.step("Parsing the RDF"):
            return self._selected(self.selection) if self.selection else self._events()

    @property
    def _where(self) -> str:
        return self.found[0].name + (" and the other files" if len(self.found) > 1 else "")

    def _quads(self) -> Iterator[ox.Quad]:
        for file in self.found:
            yield from quads(file.path)

    def _homes(self) -> Iterator[Home]:
        start, is_in_case = None, ox.NamedNode(KG.case)
        for quad in self._quads():
            if quad.predicate == is_in_case and not (start and str(quad.subject).startswith(start)):
                for home in homes_in([str(quad.subject).strip("<>")], _EVENT):
                    start = f"<{home.namespace('event').iri}"
                    yield home

    def _events(self) -> Rows:
        statements = Statements(self._quads())
        if not len(events := statements.events()):
            raise InputError(f"{self._where} {_NO_EVENTS}")
        iris = statements.texts.take(events).to_pylist()
        home, others = self._chosen(homes_in(iris, _EVENT), "event")
        of_this_log = np.array([not iri.startswith(others) for iri in iris])
        return rows.of_events(statements, events[of_this_log], home, self._where)

    def _selected(self, selection: Selection) -> Rows:
        homes = set(self._homes()) if selection.is_of_a_log else set()
        home, others = self._chosen(homes, "event", "case", "activity", "originator")
        store = ox.Store()
        for_this_log = (quad for quad in self._quads() if not str(quad.subject)[1:].startswith(others))
        store.bulk_extend(copy for quad in for_this_log for copy in {quad, ox.Quad(*quad.triple)})
        answer = engine.evaluate(store, selection.query.text, prefixes_of(home) if home else {})
        return selection.rows(answer, self._where)

    def _chosen(self, homes: set[Home], *kinds: str) -> tuple[Home | None, tuple[str, ...]]:
        """The log to read, and how the IRIs of the other logs' things of these kinds start."""
        home = choose(homes, self.name, self._where) if homes else None
        return home, tuple(other.namespace(kind).iri for other in homes if other != home for kind in kinds)


@dataclasses.dataclass(frozen=True)
class AtEndpoint:
    address: Address
    name: str | None
    selection: Selection | None

    @property
    def names(self) -> tuple[str, ...]:
        return (self.address.url.host,)  # some services put a key in the path

    def digest(self, found: Rows) -> str:
        return table.digest(found.raw)

    def home(self) -> Home | None:
        with Connection(self.address, timeout=TIMEOUT) as connection:
            log = self._log(Endpoint(connection, self.address))
        return log.home if log else None

    def rows(self) -> Rows:
        with Connection(self.address, timeout=TIMEOUT) as connection:
            log = self._log(endpoint := Endpoint(connection, self.address))
            if self.selection:
                with progress.step("Fetching the events"):
                    return self.selection.rows(ask_log(endpoint, log, self.selection.query), self.names[0])
            statements = Statements(fetch_events(endpoint, log))
        if not len(events := statements.events()):
            raise InputError(f"{self.address} {_NO_EVENTS}")
        return rows.of_events(statements, events, log.home if log else None, self.names[0])

    def _log(self, endpoint: Endpoint) -> StoredLog | None:
        return None if self.selection and not self.selection.is_of_a_log else find_log(endpoint, self.name)
