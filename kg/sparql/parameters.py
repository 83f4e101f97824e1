"""A query's parameters. Each is a slot, `VALUES ?name { UNDEF }`, which constrains nothing until filled."""

import numbers
import re
from collections.abc import Mapping

import pyoxigraph as ox

from kg.errors import InputError

# Comments, IRIs, strings and escapes are matched too, so that a slot is never found inside one.
_SLOT = re.compile(
    r"""
      \#[^\r\n]* | <[^<>"{}|^`\x00-\x20]*> | \\.
    | (?P<quote>"{3}|'{3}|"|') (?:\\.|[^\\])*? (?P=quote)
    | \b VALUES \s* [?$](?P<name>\w+) \s* \{ \s* UNDEF \s* \}
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)


def slots(sparql: str) -> list[str]:
    """
    >>> slots("ASK { VALUES ?case { UNDEF } }  # VALUES ?other { UNDEF }")
    ['case']
    """
    return list(dict.fromkeys(match["name"] for match in _SLOT.finditer(sparql) if match["name"]))


def filled(sparql: str, values: Mapping[str, object]) -> str:
    r"""The query with an RDF term in each slot. No value can become syntax.

    >>> print(filled("ASK { VALUES ?case { UNDEF } }", {"case": '" }'}))
    ASK { VALUES ?case { "\" }" } }
    """

    def fill(match: re.Match[str]) -> str:
        if not (name := match["name"]):
            return match[0]
        try:
            written = str(_term(values[name]))
        except ValueError as error:
            raise InputError(f"The parameter {name} cannot be {values[name]!r}: {error}") from None
        # SPARQL 1.1 expands \u before it parses, even where the backslash is itself escaped.
        written = re.sub(r"\\\\([uU])?", lambda m: rf"\\\U{ord(m[1]):08X}" if m[1] else m[0], written)
        return f"VALUES ?{name} {{ {written} }}"

    return _SLOT.sub(fill, sparql)


def _term(value: object) -> ox.NamedNode | ox.Literal:
    if isinstance(value, ox.NamedNode | ox.Literal):
        return value
    if type(value) is str or isinstance(value, bool | float):
        return ox.Literal(value)
    if isinstance(value, numbers.Integral):
        return ox.Literal(int(value))
    import rdflib

    if isinstance(value, rdflib.URIRef):
        return ox.NamedNode(value)
    literal = rdflib.Literal(value)
    if literal.datatype:
        return ox.Literal(literal, datatype=ox.NamedNode(literal.datatype))
    if not isinstance(value, str):
        raise ValueError("pass text, a number, a boolean, a time or an RDF term.")
    return ox.Literal(literal, language=literal.language)
