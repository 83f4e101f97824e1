"""A job's table, as the answer to a query, so that it comes in the same formats."""

import dataclasses
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyoxigraph as ox

from kg import arrays
from kg.rdf.terms import literals
from kg.sparql.answer import Answer, Row

_BATCH = 1 << 14  # rows


def answer_of(table: pa.Table) -> Answer:
    return Answer(table.column_names, _Rows(table))


@dataclasses.dataclass(frozen=True)
class _Rows:
    """Made as they are read, since terms take many times the room of columns."""

    table: pa.Table

    def __iter__(self) -> Iterator[Row]:
        for batch in self.table.to_batches(_BATCH):
            yield from zip(*map(_terms, batch.columns), strict=True)


def _terms(column: pa.Array) -> list[ox.Literal | None]:
    terms = literals(column)
    datatype, texts = ox.NamedNode(str(terms.kind)), arrays.encoded(terms.spread())
    distinct = [ox.Literal(text, datatype=datatype) for text in texts.dictionary.to_pylist()]
    return list(np.array([*distinct, None], object)[arrays.numpy(texts.indices, -1)])
