"""The result of a query, as RDF terms and as Python values."""

import dataclasses
import datetime
import re
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, Literal, Self

import pyoxigraph as ox

from kg.rdf.vocabulary import PREFIXES, XSD

if TYPE_CHECKING:
    import pandas as pd
    import rdflib

Term = ox.NamedNode | ox.BlankNode | ox.Literal | ox.Triple
Row = tuple[Any, ...]  # of terms, with None where a variable is unbound


@dataclasses.dataclass(frozen=True)
class Answer:
    """Every answer is a table: an ASK has one cell, and a CONSTRUCT or DESCRIBE a row for each triple.

    >>> Answer.of(ox.Store().query("SELECT (1 + 1 AS ?sum) ?unbound {}")).records()
    [{'sum': 2, 'unbound': None}]
    """

    variables: list[str]
    rows: Iterable[Row]
    form: Literal["solutions", "boolean", "graph"] = "solutions"
    csv: Callable[[], Iterable[bytes]] | None = None  # the rows in that format, if there is a quicker way

    @classmethod
    def of(cls, result: Any) -> Self:
        """From pyoxigraph's solutions, boolean, triples or quads. The rows are a list."""
        answer = cls.streamed(result)
        return dataclasses.replace(answer, rows=list(answer.rows))

    @classmethod
    def streamed(cls, result: Any) -> Self:
        """Like `of`, but the rows are computed as they are read, and can be read once."""
        if isinstance(result, ox.QueryBoolean):
            return cls(["answer"], [(ox.Literal(bool(result)),)], "boolean")
        if isinstance(result, ox.QuerySolutions):
            return cls([variable.value for variable in result.variables], map(tuple, result))
        triples = ((triple.subject, triple.predicate, triple.object) for triple in result)
        return cls(["subject", "predicate", "object"], triples, "graph")

    def records(self) -> list[dict[str, Any]]:
        """The rows with Python values: text, numbers, booleans, times, and None where unbound."""
        return [dict(zip(self.variables, map(_value, row), strict=True)) for row in self.rows]

    def truth(self) -> bool:
        """What an ASK answered."""
        [(cell,)] = self.rows
        return bool(_value(cell))

    def triples(self) -> Iterator[ox.Triple]:
        """What a CONSTRUCT or DESCRIBE answered."""
        return (ox.Triple(*row) for row in self.rows)

    def to_python(self) -> "pd.DataFrame | bool | rdflib.Graph":
        """A DataFrame for SELECT, a bool for ASK, and an rdflib Graph for CONSTRUCT and DESCRIBE."""
        if self.form == "boolean":
            return self.truth()
        return self._graph() if self.form == "graph" else self._frame()

    def _frame(self) -> "pd.DataFrame":
        import pandas as pd

        records = self.records()
        columns = {name: _column([record[name] for record in records]) for name in self.variables}
        return pd.DataFrame(columns, index=pd.RangeIndex(len(records)))

    def _graph(self) -> "rdflib.Graph":
        import rdflib

        graph = rdflib.Graph()
        for prefix, iri in PREFIXES.items():
            graph.bind(prefix, iri)
        return graph.parse(data=ox.serialize(self.triples(), format=ox.RdfFormat.N_TRIPLES), format="nt")


def as_text(term: Term | None) -> str:
    """A literal's text, an IRI, or a blank node's label, as the W3C's CSV format has them."""
    if isinstance(term, ox.Literal | ox.NamedNode):
        return term.value
    return as_syntax(term)


def as_syntax(term: Term | None) -> str:
    """The term as SPARQL and Turtle write it."""
    if isinstance(term, ox.Triple):
        return f"<<( {term} )>>"
    return "" if term is None else str(term)


def is_number(term: Term | None) -> bool:
    return isinstance(term, ox.Literal) and _READERS.get(term.datatype.value) in (int, float)


def _column(values: list[Any]) -> "pd.Series[Any]":
    """Ints and booleans with gaps get pandas' nullable types, rather than floats and objects."""
    import pandas as pd

    kinds = set(map(type, values))
    if kinds in ({int, type(None)}, {bool, type(None)}):
        return pd.Series(pd.array(values))
    return pd.Series(values)


def _value(term: Term | None) -> Any:
    if isinstance(term, ox.Literal):
        try:
            return _READERS.get(term.datatype.value, str)(term.value)
        except (ValueError, LookupError, OverflowError):  # ill-typed, or beyond Python's range of dates
            return term.value
    return None if term is None else as_text(term)


def _duration(text: str) -> datetime.timedelta:
    """
    >>> _duration("-P1DT0.5S").total_seconds()
    -86400.5
    """
    if not (match := re.fullmatch(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?", text)):
        raise ValueError(text)
    days, hours, minutes, seconds = (float(part or 0) for part in match.groups()[1:])
    length = datetime.timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)
    return -length if match[1] else length


_READERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys((XSD.integer, XSD.long, XSD.int, XSD.short, XSD.nonNegativeInteger), int),
    **dict.fromkeys((XSD.decimal, XSD.double, XSD.float), float),
    XSD.boolean: {"true": True, "1": True, "false": False, "0": False}.__getitem__,
    XSD.dateTime: datetime.datetime.fromisoformat,
    XSD.date: datetime.date.fromisoformat,
    XSD.dayTimeDuration: _duration,
}
