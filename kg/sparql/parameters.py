"""A query's parameters.

Each is a slot, which constrains nothing until filled. A comment after it can say what its value must name:

    VALUES ?case { UNDEF }  # names a case: { [] kg:caseId ?case }
"""

import dataclasses
import numbers
import re
from collections.abc import Callable, Mapping

import pyoxigraph as ox

from kg.errors import InputError
from kg.rdf.parsing import from_rdflib
from kg.sparql.answer import Answer, as_text
from kg.sparql.clauses import Clauses
from kg.sparql.tokens import tokens

_DECLARATION = re.compile(r"\s*# (?P<verb>names|is) an? (?P<kind>.+?): (?P<pattern>\{.*\})")
_MOST_COMPARED = 200_000  # names, of which the nearest is suggested


@dataclasses.dataclass(frozen=True)
class Slot:
    name: str
    start: int
    end: int
    verb: str | None = None  # "names" for a thing of the log, and "is" for a form
    kind: str | None = None  # of the thing that its value names, such as "case"
    pattern: str | None = None  # binds the slot's variable to the name of each such thing

    def holding(self, value: object) -> str:
        try:
            written = str(_term(value))
        except ValueError as error:
            raise InputError(f"The parameter {self.name} cannot be {value!r}: {error}") from None
        # SPARQL 1.1 expands \u before it parses, even where the backslash is itself escaped.
        written = re.sub(r"\\\\([uU])?", lambda m: rf"\\\U{ord(m[1]):08X}" if m[1] else m[0], written)
        return f"VALUES ?{self.name} {{ {written} }}"

    def check(self, value: object, query: Clauses, ask: Callable[[str], Answer]) -> None:
        """Refuse a value that names nothing, since its empty answer would pass for a finding."""
        if not self.pattern:
            return
        named = f"{{ {self.holding(value)} {self.pattern[1:]}"
        if list(ask(query.selecting(self.name, named, limit=1)).rows):
            return
        if self.verb == "is":
            raise InputError(f"The parameter {self.name} must be a {self.kind}, not {str(value)!r}.")
        names = [
            as_text(name) for (name,) in ask(query.selecting(self.name, self.pattern, _MOST_COMPARED)).rows
        ]
        remedy = f"Did you mean {_nearest(str(value), names)!r}?" if names else "It has none."
        raise InputError(f"The log has no {self.kind} {str(value)!r} (parameter {self.name}). {remedy}")


def slots(sparql: str) -> list[Slot]:
    """
    >>> slots("ASK { VALUES ?id { UNDEF }  # names a case: { [] kg:caseId ?id }")
    [Slot(name='id', start=6, end=26, verb='names', kind='case', pattern='{ [] kg:caseId ?id }')]
    """
    words, found = tokens(sparql), []
    for at, first in enumerate(words):
        if [token.kind for token in words[at : at + 5]] == ["VALUES", "variable", "{", "UNDEF", "}"]:
            end = words[at + 4].start + 1
            declared = _DECLARATION.match(sparql, end)
            found.append(
                Slot(words[at + 1].text[1:], first.start, end, *(declared.groups() if declared else ()))
            )
    return found


def filled(sparql: str, values: Mapping[str, object]) -> str:
    r"""The query with an RDF term in each slot. No value can become syntax.

    >>> print(filled("ASK { VALUES ?case { UNDEF } }", {"case": '" }'}))
    ASK { VALUES ?case { "\" }" } }
    """
    for slot in reversed(slots(sparql)):  # last first, so that the others stay in place
        sparql = sparql[: slot.start] + slot.holding(values[slot.name]) + sparql[slot.end :]
    return sparql


def _nearest(typed: str, names: list[str]) -> str:
    """
    >>> _nearest("chek CLAIM", ["Open claim", "Check claim"])
    'Check claim'
    """
    from rapidfuzz import fuzz

    return max(sorted(names), key=lambda name: fuzz.ratio(typed.casefold(), name.casefold()))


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
