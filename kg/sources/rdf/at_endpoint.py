"""A SPARQL endpoint. Its client is imported only when one is read."""

import os

from kg import progress
from kg.remote.options import TIMEOUT, is_url
from kg.sources.protocol import Contents, Match, Request, Source
from kg.sources.rdf.events import of_events
from kg.sources.rdf.selection import Selection
from kg.sources.rdf.statements import Statements


class AtEndpoint(Source):
    format = "RDF"

    def __init__(self, url: str) -> None:
        from kg.remote.connection import Address

        self._address = Address.of(os.fspath(url))

    @classmethod
    def match(cls, given: object) -> Match:
        return Match.CERTAIN if is_url(given) else Match.NO

    @property
    def names(self) -> list[str]:
        return [self._address.url.host]  # some services put a key in the path

    def divide(self, request: Request) -> Contents:
        from kg.remote.connection import Connection
        from kg.remote.endpoint import Endpoint
        from kg.remote.logs import ask_log, find_log
        from kg.sources.rdf.fetch import fetch_events

        options, [host] = request.options, self.names
        selection = Selection.of(request.select) if request.select else None
        with Connection(self._address, timeout=TIMEOUT) as connection:
            endpoint = Endpoint(connection, self._address)
            log = None if selection and not selection.is_of_a_log else find_log(endpoint, options.name)
            home = log.home if log else None
            if selection:
                with progress.step("Fetching the events"):
                    raw = selection.rows(ask_log(endpoint, log, selection.query), host)
            else:
                statements = Statements(fetch_events(endpoint, log))
                events = statements.events(str(self._address))
                raw = of_events(statements, events, statements.objects(), home, host)
        return Contents.of(raw, home=home)
