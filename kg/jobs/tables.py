"""A job's table, as the answer to a query, so that it comes in the same formats."""

import pyarrow as pa
import pyoxigraph as ox

from kg.rdf.terms import literals
from kg.sparql.answer import Answer


def answer_of(table: pa.Table) -> Answer:
    return Answer(table.column_names, list(zip(*map(_terms, table.columns), strict=True)))


def _terms(column: pa.ChunkedArray) -> list[ox.Literal]:
    terms = literals(column)
    datatype = ox.NamedNode(str(terms.kind))
    return [ox.Literal(text, datatype=datatype) for text in terms.spread().to_pylist()]
