"""The outermost clauses of a SPARQL query, as far as writing other queries from it needs them.

Stores have dialects of their own, so the text is never parsed whole or written anew.
"""

import dataclasses
import functools
import itertools
from collections.abc import Mapping, Sequence

from kg.sparql.tokens import tokens

_FORMS = ("SELECT", "ASK", "CONSTRUCT", "DESCRIBE")


@dataclasses.dataclass(frozen=True)
class Clauses:
    """
    >>> query = Clauses("PREFIX from: <urn:x#> SELECT ?limit { ?limit from:ask 'ORDER BY' } # FROM")
    >>> query.form, query.has("FROM"), query.has("ORDER")
    ('SELECT', False, False)
    """

    text: str

    @property
    def form(self) -> str | None:
        """None for an update, and for what is not SPARQL."""
        opening = next((word for word in self._words if word in (*_FORMS, "INSERT", "DELETE")), None)
        return opening if opening in _FORMS else None

    def has(self, keyword: str) -> bool:
        return keyword in self._words

    def uses(self, prefix: str) -> bool:
        """Whether a name has this prefix, other than in the prefix's declaration."""
        return prefix in self._prefixes(declared=False)

    def declaring(self, prefixes: Mapping[str, str]) -> "Clauses":
        """The query with those of these prefixes that it uses and does not declare, on its first line."""
        undeclared = self._prefixes(declared=False) - self._prefixes(declared=True)
        missing = {prefix: iri for prefix, iri in prefixes.items() if prefix in undeclared}
        return Clauses("".join(f"PREFIX {p}: <{iri}> " for p, iri in missing.items()) + self.text)

    @property
    def offset(self) -> int:
        return self._number("OFFSET") or 0

    @property
    def limit(self) -> int | None:
        return self._number("LIMIT")

    def page(self, variables: Sequence[str], offset: int, limit: int) -> str:
        """A slice of all a SELECT's rows. They are in its order, and in that of their values where it ties.

        The slice is taken outside the sort, since Virtuoso refuses to sort for one beyond row 10,000.

        >>> query = Clauses("SELECT * FROM <urn:g> { ?s a ?c } ORDER BY ?c LIMIT 9")
        >>> print(*query.page(["s", "c"], 4, 2).split())
        SELECT ?s ?c FROM <urn:g> { { SELECT * { ?s a ?c } ORDER BY ?c ?s ?c } } OFFSET 4 LIMIT 2
        """
        start, end = self._start("SELECT"), self._start("LIMIT", "OFFSET", "VALUES")
        body, dataset = self.text[start:end], self._dataset
        if dataset:  # a subquery has no dataset of its own
            first = self._start("FROM")
            body = self.text[start:first] + " " + self.text[first + len(dataset) : end]
        names = " ".join(f"?{name}" for name in variables)
        order = names if self.has("ORDER") else f"ORDER BY {names}"
        return (
            f"{self.text[:start]}SELECT {names} {dataset}{{ {{ {body}\n"
            f"{order} {self.text[self._start('VALUES') :]}\n}} }} OFFSET {offset} LIMIT {limit}"
        )

    def selecting(self, variable: str, pattern: str, limit: int) -> str:
        """Another query, with this one's prefixes and dataset.

        >>> print(Clauses("PREFIX : <urn:x#> ASK FROM :g {}").selecting("s", "{ ?s a :C }", 9))
        PREFIX : <urn:x#> SELECT DISTINCT ?s FROM :g { ?s a :C } LIMIT 9
        """
        prologue = self.text[: self._start(*_FORMS)]
        return f"{prologue}SELECT DISTINCT ?{variable} {self._dataset}{pattern} LIMIT {limit}"

    @property
    def _dataset(self) -> str:
        """The FROM clauses."""
        start = self._start("FROM")
        return self.text[start : start + Clauses(self.text[start:])._start("WHERE", "{")]

    def _prefixes(self, *, declared: bool) -> set[str]:
        pairs = itertools.pairwise(tokens(self.text))
        names = (name for word, name in pairs if name.kind == "name" and (word.kind == "PREFIX") == declared)
        return {name.text.partition(":")[0] for name in names}

    @functools.cached_property
    def _words(self) -> dict[str, int]:
        """Where each kind of token first stands outside all brackets."""
        depth, words = 0, dict[str, int]()
        for token in tokens(self.text):
            if not depth:
                words.setdefault(token.kind, token.start)
            depth += (token.kind in ("{", "(")) - (token.kind in ("}", ")"))
        return words

    def _start(self, *keywords: str) -> int:
        return min(self._words.get(keyword, len(self.text)) for keyword in keywords)

    def _number(self, keyword: str) -> int | None:
        after = tokens(self.text[self._start(keyword) :])[1:]
        return int(after[0].text) if after and after[0].text.isdecimal() else None
