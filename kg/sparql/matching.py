"""What a SPARQL query can match, so that only that much of a graph need be loaded for it."""

import collections
import re
from collections.abc import Mapping

import pyoxigraph as ox

from kg.rdf.vocabulary import PREFIXES, RDF
from kg.sparql.tokens import Token, tokens

_KEYWORDS = ("FILTER", "BIND", "OPTIONAL", "MINUS", "UNION", "GRAPH", "LATERAL")
# In FILTER(1<2)#> the engine sees a comparison, a bracket and a comment, where the tokeniser sees an IRI.
_DOUBTFUL_IRI = re.compile(r"<(?!\w+://).*[()#']")

_Ends = list[tuple[set[str], bool]]  # of each pattern: its variables, and whether its path has a * or a ?


def terms_matched(query: str, prefixes: Mapping[str, str] = PREFIXES) -> set[str] | None:
    """The classes and properties of all triples that can affect the answer; None if there is no telling.

    >>> sorted(terms_matched("ASK { ?c a kg:Cluster ; ^kg:cluster ?member }"))
    ['https://w3id.org/log2kg#Cluster', 'https://w3id.org/log2kg#cluster']
    >>> terms_matched("ASK { ?s ?p ?o }")
    """
    try:
        return _Matching(query, prefixes).terms
    except (SyntaxError, UnicodeError, RecursionError):
        return None


class _Matching:
    """Reads the triple patterns. Whatever is unknown to it, or can match any triple, is a SyntaxError."""

    def __init__(self, query: str, prefixes: Mapping[str, str]) -> None:
        self.terms: set[str] = set()
        self._rest = collections.deque([*tokens(query), Token("end", "", len(query))])
        while self._take("BASE", "PREFIX", "name", "iri"):
            pass
        self._prologue, self._prefixes = query[: self._rest[0].start], dict(prefixes)
        self._expect(self._at("SELECT", "ASK", "CONSTRUCT"))
        while not self._at("end"):
            self._clause()

    def _clause(self) -> None:
        """One token, or one pair of brackets with the patterns within."""
        if self._take("VALUES") or (self._take("CONSTRUCT") and self._at("{")):  # data, or a template
            while not self._take("}"):
                self._skip()
        elif self._take("{"):
            self._group()
        elif self._take("("):
            while not self._take(")"):
                self._clause()
        else:
            self._skip()

    def _group(self) -> None:
        is_subquery, ends = self._at("SELECT"), _Ends()
        while not self._take("}"):
            if is_subquery or self._at("{", "VALUES", "."):
                self._clause()
            elif self._at(*_KEYWORDS):
                while not self._at("{", "("):
                    self._skip()
                self._clause()
            else:
                self._properties(self._node(ends), ends)
                self._expect(self._at(".", "{", "}", "VALUES", *_KEYWORDS))
        # A path of no steps matches every node of the graph, unless another pattern binds one of its ends.
        bound = {name for variables, can_be_empty in ends if not can_be_empty for name in variables}
        self._expect(all(variables & bound for variables, can_be_empty in ends if can_be_empty))

    def _properties(self, subject: set[str], ends: _Ends) -> None:
        while self._at("A", "name", "iri", "(", "^"):
            if self._at("A") or (self._at("name", "iri") and self._iri(self._rest[0]) == RDF.type):
                self._rest.popleft()
                self._term()
                while self._take(","):
                    self._term()
                ends.append((subject, False))
            else:
                can_be_empty = self._path()
                ends.append((subject | self._node(ends), can_be_empty))
                while self._take(","):
                    ends.append((subject | self._node(ends), can_be_empty))
            if not self._take(";"):
                break

    def _node(self, ends: _Ends) -> set[str]:
        """A subject or an object. Gives its name if it is a variable."""
        if variable := self._take("variable"):
            return {variable.text[1:]}
        if self._take("["):
            self._properties(set(), ends)
            self._expect(self._take("]"))
        else:
            self._expect(self._take("name", "iri", "string", "number", "TRUE", "FALSE"))
            if not self._take("language") and self._take("^^"):
                self._expect(self._take("name", "iri"))
        return set()

    def _path(self) -> bool:
        """Whether a part of the path can have no steps."""
        while self._take("^", "("):
            pass
        self._term()
        can_be_empty = False
        while sign := self._take(")", "+", "*", "?"):
            can_be_empty |= sign.kind in ("*", "?")
        return (self._take("/", "|") is not None and self._path()) or can_be_empty

    def _term(self) -> None:
        self._expect(self._at("name", "iri"))
        self.terms.add(self._iri(self._rest.popleft()))
        self._expect(RDF.type not in self.terms)  # as a step of a path, it leads to any class

    def _iri(self, token: Token) -> str:
        """Asked of the engine, which knows prefixes, bases and escapes."""
        query = f"{self._prologue} SELECT ({token.text} AS ?iri) {{}}"
        [[iri]] = ox.Store().query(query, prefixes=self._prefixes)  # type: ignore[misc]
        return str(iri.value)

    def _at(self, *kinds: str) -> bool:
        return self._rest[0].kind in kinds

    def _take(self, *kinds: str) -> Token | None:
        return self._rest.popleft() if self._at(*kinds) else None

    def _skip(self) -> None:
        self._expect(not self._at("end") and not _DOUBTFUL_IRI.match(self._rest.popleft().text))

    def _expect(self, condition: object) -> None:
        if not condition:
            raise SyntaxError
