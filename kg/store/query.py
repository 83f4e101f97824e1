"""Queries: packaged ones by name, files, and SPARQL text."""

import dataclasses
import os
import re
from pathlib import Path
from typing import Self

from kg.errors import InputError
from kg.options import suggestion
from kg.rdf.vocabulary import PREFIXES, mentioned
from kg.resources import QUERIES
from kg.store.answer import Answer
from kg.store.folder import Folder


@dataclasses.dataclass(frozen=True)
class Query:
    text: str
    name: str | None = None  # of a packaged query

    @classmethod
    def find(cls, given: str | os.PathLike[str]) -> Self:
        """A packaged query's name, the path of a .rq file, or SPARQL text."""
        given = os.fspath(given)
        packaged = {path.stem: path for path in QUERIES.glob("*.rq")}
        if given in packaged:
            return cls(packaged[given].read_text("utf-8"), given)
        if given.lower().endswith((".rq", ".sparql")):
            return cls(Path(given).read_text("utf-8-sig", "replace"))
        if re.fullmatch(r"[\w./-]*", given):
            raise InputError(
                f"There is no packaged query {given!r}.{suggestion(given, packaged)} See kg query --list."
            )
        return cls(given)

    def terms(self) -> set[str] | None:
        """The classes and properties that it can match; None for any."""
        if self.name:
            return mentioned(self.text)
        from kg.rdf.sparql import terms_matched

        return terms_matched(self.text)


def ask_folder(folder: Folder, query: Query) -> Answer:
    prefixes = PREFIXES | {
        kind: folder.manifest.home.namespace(kind).iri for kind in ("attribute", "activity")
    }
    try:
        return Answer.of(folder.store(query.terms()).query(query.text, prefixes=prefixes))
    except SyntaxError as error:
        raise InputError(f"The query is not valid SPARQL: {error}") from None
