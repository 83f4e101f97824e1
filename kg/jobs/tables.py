"""A job's table, as the answer to a query, so that it comes in the same formats."""

import dataclasses
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyoxigraph as ox

from kg import arrays
from kg.rdf.terms import literals
from kg.sparql.answer import Answer, Row
from kg.text import csv_lines

_BATCH = 1 << 14  # rows


def answer_of(table: pa.Table) -> Answer:
    return Answer(table.column_names, rows := _Rows(table), csv=rows.csv)


@dataclasses.dataclass(frozen=True)
class _Rows:
    """Made as they are read, since terms take many times the room of columns."""

    table: pa.Table

    def __iter__(self) -> Iterator[Row]:
        for batch in self.table.to_batches(_BATCH):
            yield from zip(*map(_terms, batch.columns), strict=True)

    def csv(self) -> Iterator[bytes]:
        for batch in self.table.to_batches(_BATCH):
            lines = pc.binary_join_element_wise(*map(_cells, batch.columns), ",")
            yield arrays.content(pc.binary_join_element_wise(lines, "", "\r\n")).to_pybytes()


def _cells(column: pa.Array) -> pa.StringArray:
    """Only a value that may need quotes, or be taken for a formula, goes through `csv_lines`."""
    text = literals(column).spread().cast(pa.string()).fill_null("")
    needs_care = pc.match_substring_regex(text, r'^[^\pL\pN]|[",\r\n]')
    odd = text.filter(needs_care).dictionary_encode()
    spelt = arrays.strings(line[:-2] for line in csv_lines([one] for one in odd.dictionary.to_pylist()))
    return pc.replace_with_mask(text, needs_care, spelt.take(odd.indices))


def _terms(column: pa.Array) -> list[ox.Literal | None]:
    terms = literals(column)
    datatype, texts = ox.NamedNode(str(terms.kind)), arrays.encoded(terms.spread())
    distinct = [ox.Literal(text, datatype=datatype) for text in texts.dictionary.to_pylist()]
    return list(np.array([*distinct, None], object)[arrays.numpy(texts.indices, -1)])
