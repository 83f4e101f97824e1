"""Queries: packaged ones by name, files, and SPARQL text."""

import dataclasses
import itertools
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from kg.errors import InputError
from kg.options import suggestion
from kg.rdf.vocabulary import PREFIXES, Home, mentioned
from kg.resources import QUERIES
from kg.sparql import engine, parameters

_KINDS = ("activity", "attribute", "case", "cluster", "event", "originator")


def _declarations(prefixes: Mapping[str, str]) -> str:
    """On one line with what follows, so that a store's messages keep the user's line numbers."""
    return "".join(f"PREFIX {prefix}: <{iri}> " for prefix, iri in prefixes.items())


_COMMON = _declarations(PREFIXES)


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
            return cls((QUERIES / f"{given}.rq").read_text("utf-8"), given)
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
    def packaged(cls) -> list[Self]:
        return list(map(cls.find, _packaged_names()))

    @property
    def description(self) -> str:
        """The comment that it opens with."""
        header = itertools.takewhile(lambda line: line.startswith("# "), self.text.splitlines())
        return " ".join(line.removeprefix("# ") for line in header)

    @property
    def parameters(self) -> list[str]:
        return parameters.slots(self.text)

    def bound(self, values: Mapping[str, object]) -> Self:
        """The query as any store can run it: with a value for every parameter, and the common prefixes."""
        self._check(values)
        if self.name:  # it declares its prefixes, and its parameters are labels, even those that are digits
            text = parameters.filled(self.text, {name: str(value) for name, value in values.items()})
        else:
            text = _COMMON + parameters.filled(self.own_text, values)
        return dataclasses.replace(self, text=text)

    @property
    def own_text(self) -> str:
        """Without what `bound` declared, so that a fault's column is the one that the user sees."""
        return self.text.removeprefix(_COMMON)

    def terms(self, prefixes: dict[str, str]) -> set[str] | None:
        """The classes and properties that it can match; None for any."""
        if self.name:
            return mentioned(self.text)
        engine.check(self.own_text, prefixes)  # a slip of the pen should not cost the wait for an index
        from kg.sparql.matching import terms_matched

        return terms_matched(_declarations(prefixes) + self.own_text)

    def _check(self, values: Mapping[str, object]) -> None:
        names, title = self.parameters, f"The query {self.name}" if self.name else "The query"
        for name in values:
            if name not in names:
                known = f"It takes {' and '.join(names)}." if names else "It takes none."
                remedy = (
                    "" if self.name else f" To declare it, write VALUES ?{name} {{ UNDEF }} in the query."
                )
                raise InputError(f"{title} has no parameter {name!r}. {known}{remedy}")
        if missing := [name for name in names if values.get(name) is None]:
            flags = " ".join(f"--param {name}=VALUE" for name in missing)
            raise InputError(f"{title} needs a value for {' and '.join(missing)}. Pass {flags}.")


def prefixes_of(home: Home) -> dict[str, str]:
    """What a query of this log may use without declaring it."""
    return PREFIXES | {space.prefix: space.iri for space in (home.own, *map(home.namespace, _KINDS))}


def _packaged_names() -> list[str]:
    return sorted(path.stem for path in QUERIES.glob("*.rq"))
