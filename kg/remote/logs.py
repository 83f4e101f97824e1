"""The logs that a triple store holds, and asking one of them."""

import dataclasses

from kg.errors import InputError
from kg.folder import void
from kg.folder.folder import LAYERS
from kg.rdf.homes import chosen_home, homes_of, no_such_log
from kg.rdf.vocabulary import KG, PREFIXES, VOID, Home
from kg.remote.connection import Address, Connection
from kg.remote.endpoint import Endpoint
from kg.sparql.answer import Answer
from kg.sparql.clauses import Clauses
from kg.sparql.query import Query, prefixes_of

_GRAPHS = f"""SELECT DISTINCT ?graph {{
    {{ GRAPH ?graph {{ ?activity a <{KG.Activity}> }} }}
    UNION {{ GRAPH ?graph {{ ?set a <{VOID.Dataset}> }} }}
}}"""
_ACTIVITIES = f"SELECT DISTINCT ?activity {{ ?activity a <{KG.Activity}> }}"


@dataclasses.dataclass(frozen=True)
class LoadedLog:
    home: Home
    graphs: tuple[str, ...]  # the events' first; none where the log is in the default graph
    is_alone: bool  # whether that dataset holds no other log


def ask_endpoint(url: str, query: Query, *, name: str | None, timeout: float) -> Answer:
    """Answer from the store's only log, or from the one of this name."""
    address, clauses = Address.of(url), Clauses(query.text).declaring(PREFIXES)
    with Connection(address, timeout=timeout) as connection:
        endpoint = Endpoint(connection, address)
        if clauses.has("FROM"):
            if name is not None:
                raise InputError("The query names its graphs with FROM. Leave that out, or else --name.")
            query.check_names(lambda text: endpoint.ask(Clauses(text).declaring(PREFIXES).text))
            return endpoint.ask(clauses.text)
        log = find_log(endpoint, name)
        if name is not None and not (log and log.home.is_called(name)):
            raise no_such_log(name, [log.home] if log else [], str(address))
        if log is None and query.name:
            raise InputError(f"{address} holds no log. Upload one with kg load.")
        query.check_names(lambda text: ask_log(endpoint, log, Clauses(text).declaring(PREFIXES)))
        return ask_log(endpoint, log, clauses)


def ask_log(endpoint: Endpoint, log: LoadedLog | None, query: Clauses) -> Answer:
    """Answer from one log, or with none from the store's default dataset."""
    if log is None:
        return endpoint.ask(query.text)
    if not log.is_alone:
        raise InputError(
            f"{endpoint.address} holds several logs in its default graph, where a query cannot keep them "
            "apart. Upload them with kg load, which gives each its own graphs."
        )
    return endpoint.ask(query.declaring(prefixes_of(log.home)).text, log.graphs)


def find_log(endpoint: Endpoint, name: str | None) -> LoadedLog | None:
    """The store's only log, or the one of this name. The default graph is the last resort."""
    graphs = [graph.value for (graph,) in endpoint.rows(_GRAPHS)]
    unfinished = {home for home in homes_of(graphs, "graph") if home.graph(void.UNFINISHED) in graphs}
    named = {home for home in homes_of(graphs, "graph") if home.graph("events") in graphs} - unfinished
    for home in sorted(unfinished, key=lambda home: home.iri):
        if home.is_called(name) or not named:
            raise InputError(
                f"The upload of {home.name!r} to {endpoint.address} is under way, or broke off. "
                "Wait for it, or run kg load again."
            )
    if named:
        home = chosen_home(named, name, str(endpoint.address))
        return LoadedLog(home, tuple(map(home.graph, LAYERS)), is_alone=True)
    homes = homes_of((activity.value for (activity,) in endpoint.rows(_ACTIVITIES)), "activity")
    return LoadedLog(chosen_home(homes, name, str(endpoint.address)), (), len(homes) == 1) if homes else None
