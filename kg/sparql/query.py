"""Queries: packaged ones by name, files, and SPARQL text.

A parameter is a slot, `VALUES ?name { UNDEF }`, which constrains nothing until filled.
"""

import dataclasses
import itertools
import numbers
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Self

import pyoxigraph as ox

from kg.errors import InputError
from kg.options import suggestion
from kg.rdf.parsing import from_rdflib
from kg.rdf.vocabulary import PREFIXES, Home
from kg.resources import QUERIES
from kg.sparql import engine
from kg.sparql.matching import terms_matched
from kg.sparql.tokens import tokens

_KINDS = ("activity", "attribute", "case", "cluster", "event", "originator")


@dataclasses.dataclass(frozen=True)
class Query:
    """
    >>> Query.find("timeline").parameters
    ['case']
    >>> 'VALUES ?case { "17" }' in Query.find("timeline").bound({"case": 17}).text
    True
    """

    text: str
    name: str | None = None  # of a packaged query

    @classmethod
    def find(cls, given: str | os.PathLike[str]) -> Self:
        """A packaged query's name, the path of a .rq file, or SPARQL text."""
        text, names = os.fspath(given), _packaged_names()
        if isinstance(given, str) and given in names:
            return cls.named(given)
        if isinstance(given, os.PathLike) or re.fullmatch(r"(?i)[^{\n]*\.(rq|sparql)", text):
            try:
                return cls(Path(text).read_text("utf-8-sig"))
            except (FileNotFoundError, IsADirectoryError):
                raise InputError(f"There is no query file {text}.") from None
            except UnicodeDecodeError:
                raise InputError(f"{text} is not in UTF-8, as SPARQL must be. Save it so.") from None
        if re.fullmatch(r"[\w./-]*", text):
            raise InputError(
                f"There is no packaged query {text!r}.{suggestion(text, names)} See kg query --list."
            )
        return cls(text)

    @classmethod
    def named(cls, name: str) -> Self:
        """A file in `queries/`, such as "concepts" or "report/links"."""
        return cls((QUERIES / f"{name}.rq").read_text("utf-8"), name)

    @classmethod
    def packaged(cls) -> list[Self]:
        return list(map(cls.named, _packaged_names()))

    @property
    def description(self) -> str:
        """The comment that it opens with."""
        header = itertools.takewhile(lambda line: line.startswith("# "), self.text.splitlines())
        return " ".join(line.removeprefix("# ") for line in header)

    @property
    def parameters(self) -> list[str]:
        return list(dict.fromkeys(name for name, _, _ in _slots(self.text)))

    def bound(self, values: Mapping[str, object]) -> Self:
        """The query with a value for every parameter."""
        self._check(values)
        # A packaged query's parameters are labels, even those that are digits.
        values = {name: str(value) for name, value in values.items()} if self.name else values
        return dataclasses.replace(self, text=_filled(self.text, values))

    def terms(self, prefixes: dict[str, str]) -> set[str] | None:
        """The classes and properties that it can match; None for any."""
        engine.check(self.text, prefixes)  # a slip of the pen should not cost the wait for an index
        return terms_matched(self.text, prefixes)

    def _check(self, values: Mapping[str, object]) -> None:
        names, title = self.parameters, f"The query {self.name}" if self.name else "The query"
        for name in values:
            if name not in names:
                known = f"It takes {' and '.join(names)}." if names else "It takes none."
                remedy = f" To declare it, write VALUES ?{name} {{ UNDEF }} in the query."
                raise InputError(f"{title} has no parameter {name!r}. {known}{'' if self.name else remedy}")
        if missing := [name for name in names if values.get(name) is None]:
            flags = " ".join(f"--param {name}=VALUE" for name in missing)
            raise InputError(f"{title} needs a value for {' and '.join(missing)}. Pass {flags}.")


def prefixes_of(home: Home) -> dict[str, str]:
    """What a query of this log may use without declaring it."""
    return PREFIXES | {space.prefix: space.iri for space in (home.own, *map(home.namespace, _KINDS))}


def _packaged_names() -> list[str]:
    return sorted(path.stem for path in QUERIES.glob("*.rq"))


def _slots(sparql: str) -> Iterator[tuple[str, int, int]]:
    """Each slot's name, start and end."""
    found = tokens(sparql)
    for at, first in enumerate(found):
        if [token.kind for token in found[at : at + 5]] == ["VALUES", "variable", "{", "UNDEF", "}"]:
            yield found[at + 1].text[1:], first.start, found[at + 4].start + 1


def _filled(sparql: str, values: Mapping[str, object]) -> str:
    r"""The query with an RDF term in each slot. No value can become syntax.

    >>> print(_filled("ASK { VALUES ?case { UNDEF } }", {"case": '" }'}))
    ASK { VALUES ?case { "\" }" } }
    """
    for name, start, end in reversed(list(_slots(sparql))):  # last first, so that the others stay in place
        try:
            written = str(_term(values[name]))
        except ValueError as error:
            raise InputError(f"The parameter {name} cannot be {values[name]!r}: {error}") from None
        # SPARQL 1.1 expands \u before it parses, even where the backslash is itself escaped.
        written = re.sub(r"\\\\([uU])?", lambda m: rf"\\\U{ord(m[1]):08X}" if m[1] else m[0], written)
        sparql = f"{sparql[:start]}VALUES ?{name} {{ {written} }}{sparql[end:]}"
    return sparql


def _term(value: object) -> object:
    if isinstance(value, ox.NamedNode | ox.Literal):
        return value
    if type(value) is str or isinstance(value, bool | float):
        return ox.Literal(value)
    if isinstance(value, numbers.Integral):
        return ox.Literal(int(value))
    import rdflib

    term = value if isinstance(value, rdflib.URIRef) else rdflib.Literal(value)
    if not isinstance(value, str) and not getattr(term, "datatype", None):
        raise ValueError("pass text, a number, a boolean, a time or an RDF term.")
    return from_rdflib(term)
