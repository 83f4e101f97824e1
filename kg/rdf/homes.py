"""Which logs some RDF holds, and the one that a user means."""

import re
import urllib.parse
from collections.abc import Collection, Iterable

from kg.errors import InputError
from kg.options import suggestion
from kg.rdf.vocabulary import Home


def homes_of(iris: Iterable[str], kind: str) -> set[Home]:
    """The logs that minted these IRIs of one kind: `Home.namespace`, backwards.

    >>> homes_of(["urn:x:Sepsis%202016/graph/events", "urn:other"], "graph")
    {Home(name='Sepsis 2016', iri='urn:x:Sepsis%202016/')}
    """
    pattern = re.compile(f"(.*[/#:]([^/#:]+)/){kind}/[^/]+")
    found = {match.groups() for match in map(pattern.fullmatch, iris) if match}
    return {Home(urllib.parse.unquote(name), iri) for iri, name in found}


def chosen_home(homes: Collection[Home], name: str | None, where: str) -> Home:
    """The only log, whatever its name, or else the one of this name."""
    fitting = [home for home in homes if len(homes) == 1 or name is None or home.is_called(name)]
    if name is not None and not fitting:
        raise no_such_log(name, homes, where)
    if len(fitting) > 1:
        raise InputError(f"{where} holds several logs. Choose one with --name: {_listed(fitting)}.")
    return fitting[0]


def no_such_log(name: str, homes: Collection[Home], where: str) -> InputError:
    near = suggestion(name, [home.name for home in homes])
    return InputError(f"{where} has no log {name!r}.{near} It holds {_listed(homes) or 'none'}.")


def _listed(homes: Collection[Home]) -> str:
    names = [home.name for home in homes]
    return ", ".join(sorted(repr(home.name if names.count(home.name) == 1 else home.iri) for home in homes))
