"""Queries: packaged ones by name, files, and SPARQL text."""

import dataclasses
import itertools
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Self

from kg.errors import InputError
from kg.options import suggestion
from kg.rdf.vocabulary import PREFIXES, Home
from kg.resources import QUERIES
from kg.sparql import engine
from kg.sparql.answer import Answer
from kg.sparql.clauses import Clauses
from kg.sparql.matching import terms_matched
from kg.sparql.parameters import Slot, filled, slots

_KINDS = ("activity", "attribute", "case", "cluster", "event", "originator")
_OF_OBJECTS = ("concerns", "entity", "link", "type")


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
    arguments: tuple[tuple[Slot, object], ...] = ()  # what its slots were filled with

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
        return list(dict.fromkeys(slot.name for slot in slots(self.text)))

    def bound(self, values: Mapping[str, object]) -> Self:
        """The query with a value for every parameter."""
        self._check(values)
        # A packaged query's parameters are labels, even those that are digits.
        values = {name: str(value) for name, value in values.items()} if self.name else values
        arguments = tuple((slot, values[slot.name]) for slot in slots(self.text))
        return dataclasses.replace(self, text=filled(self.text, values), arguments=arguments)

    def check_names(self, ask: Callable[[str], Answer]) -> None:
        """Refuse a parameter that names nothing in the graph from which `ask` answers."""
        for slot, value in self.arguments:
            slot.check(value, Clauses(self.text), ask)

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
    spaces = home.own, *map(home.namespace, _KINDS + _OF_OBJECTS)
    return PREFIXES | {space.prefix: space.iri for space in spaces}


def _packaged_names() -> list[str]:
    return sorted(path.stem for path in QUERIES.glob("*.rq"))
