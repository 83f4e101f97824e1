"""The logs that a triple store holds, and asking one of them."""

import dataclasses
import re
import urllib.parse
from collections.abc import Collection, Iterable

from kg.errors import InputError
from kg.folder import void
from kg.folder.folder import LAYERS
from kg.options import suggestion
from kg.rdf.vocabulary import KG, VOID, Home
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
class StoredLog:
    home: Home
    graphs: tuple[str, ...]  # the events' first; none where the log is in the default graph
    is_alone: bool  # whether that dataset holds no other log


def ask_endpoint(url: str, query: Query, *, name: str | None, timeout: float) -> Answer:
    """Answer from the store's only log, or from the one of this name."""
    address, clauses = Address.of(url), Clauses(query.text)
    with Connection(address, timeout=timeout) as connection:
        endpoint = Endpoint(connection, address)
        if clauses.has("FROM"):
            if name is not None:
                raise InputError("The query names its graphs with FROM. Leave that out, or else --name.")
            return endpoint.ask(query.text)
        log = find_log(endpoint, name)
        if name is not None and not (log and is_called(log.home, name)):
            raise absent(name, [log.home] if log else [], str(address))
        if log is None and query.name:
            raise InputError(f"{address} holds no log. Upload one with kg load.")
        return ask_log(endpoint, log, clauses)


def ask_log(endpoint: Endpoint, log: StoredLog | None, query: Clauses) -> Answer:
    """Answer from one log, or with none from the store's default dataset."""
    if log is None:
        return endpoint.ask(query.text)
    if not log.is_alone:
        raise InputError(
            f"{endpoint.address} holds several logs in its default graph, where a query cannot keep them "
            "apart. Upload them with kg load, which gives each its own graphs."
        )
    return endpoint.ask(query.declaring(prefixes_of(log.home)).text, log.graphs)


def find_log(endpoint: Endpoint, name: str | None) -> StoredLog | None:
    """The store's only log, or the one of this name. The default graph is the last resort."""
    graphs = [graph.value for (graph,) in endpoint.rows(_GRAPHS)]
    unfinished = homes_in(graphs, f"graph/{void.UNFINISHED}")
    named = homes_in(graphs, "graph/events") - unfinished
    for home in sorted(unfinished, key=lambda home: home.iri):
        if is_called(home, name) or not named:
            raise InputError(
                f"The upload of {home.name!r} to {endpoint.address} is under way, or broke off. "
                "Wait for it, or run kg load again."
            )
    if named:
        home = choose(named, name, str(endpoint.address))
        return StoredLog(home, tuple(map(home.graph, LAYERS)), is_alone=True)
    homes = homes_in((activity.value for (activity,) in endpoint.rows(_ACTIVITIES)), "activity/[^/]+")
    return StoredLog(choose(homes, name, str(endpoint.address)), (), len(homes) == 1) if homes else None


def homes_in(iris: Iterable[str], local: str) -> set[Home]:
    """The logs that these IRIs belong to, going by those whose end matches `local`.

    >>> homes_in(["urn:x:Sepsis%202016/graph/events", "urn:other"], "graph/events")
    {Home(name='Sepsis 2016', iri='urn:x:Sepsis%202016/')}
    """
    pattern = re.compile(f"(.*[/#:]([^/#:]+)/){local}")
    found = {match.groups() for match in map(pattern.fullmatch, iris) if match}
    return {Home(urllib.parse.unquote(name), iri) for iri, name in found}


def is_called(home: Home, name: str | None) -> bool:
    """Logs of one name under different bases go by their IRIs."""
    return name in (home.name, home.iri)


def choose(homes: Collection[Home], name: str | None, where: str) -> Home:
    """The only log, whatever its name, or else the one of this name."""
    fitting = [home for home in homes if len(homes) == 1 or name is None or is_called(home, name)]
    if name is not None and not fitting:
        raise absent(name, homes, where)
    if len(fitting) > 1:
        raise InputError(f"{where} holds several logs. Choose one with --name: {_listed(fitting)}.")
    return fitting[0]


def absent(name: str, homes: Collection[Home], where: str) -> InputError:
    near = suggestion(name, [home.name for home in homes])
    return InputError(f"{where} has no log {name!r}.{near} It holds {_listed(homes) or 'none'}.")


def _listed(homes: Collection[Home]) -> str:
    names = [home.name for home in homes]
    return ", ".join(sorted(repr(home.name if names.count(home.name) == 1 else home.iri) for home in homes))
