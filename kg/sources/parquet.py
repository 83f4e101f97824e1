"""Parquet."""

import contextlib
import dataclasses
import functools
import itertools
import urllib.parse
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from kg import arrays, limits
from kg.errors import InputError
from kg.files import File
from kg.sources import table
from kg.sources.in_file import InFile
from kg.sources.protocol import Piece, Request
from kg.sources.raw import Raw


class Parquet(InFile):
    format = "Parquet"
    suffixes = (".parquet", ".pq")
    signature = rb"PAR1\x15"

    def pieces(self, request: Request) -> list[Piece]:
        file, size = self.file, None if self.file.is_packed else request.size  # each piece would unpack it
        groups = _row_groups(file)
        pieces: list[Piece] = []
        first, first_line, rows, filled = 0, 1, 0, 0
        for stop, group in enumerate(groups, 1):
            # Dictionary pages make stored sizes a poor guide to the memory that rows take as text.
            filled += max(group.total_byte_size, 16 * group.num_rows * group.num_columns)
            rows += group.num_rows
            if size is not None and filled >= size and stop < len(groups):
                pieces.append(functools.partial(read, file, range(first, stop), first_line))
                first, first_line, filled = stop, rows + 1, 0
        return [*pieces, functools.partial(read, file, range(first, len(groups)), first_line)]

    def sample(self, request: Request) -> list[Piece]:
        groups = _row_groups(self.file)
        most = table.sample_rows(groups[0].num_columns) if groups else 0
        is_large = sum(group.num_rows for group in groups) > most
        return [functools.partial(read, self.file, None, 1, most)] if is_large else []


def _row_groups(file: File) -> list[pq.RowGroupMetaData]:
    with _opened(file) as parquet:
        groups = [parquet.metadata.row_group(at) for at in range(parquet.num_row_groups)]
    limits.check_inflation(file.name, file.path.stat().st_size, sum(g.total_byte_size for g in groups))
    return groups


def read(file: File, row_groups: range | None, first_line: int, most: int | None = None) -> Raw:
    """These groups of rows, or else the first rows, at `most` so many."""
    with _opened(file) as parquet:
        rows = _with_far_times(file, parquet, functools.partial(_rows, groups=row_groups, most=most))
        rows.validate(full=True)  # the reader does not check that strings are UTF-8
    raw = table.read(rows, file.name, first_line)
    every_row = pa.array(np.zeros(len(raw), np.int32))
    partition = {name: arrays.strings([value]).take(every_row) for name, value in _partition(file)}
    return dataclasses.replace(raw, columns=partition | raw.columns)


def column_names(file: File) -> list[str]:
    with _opened(file) as parquet:
        return list(parquet.schema_arrow.names)


def _rows(parquet: pq.ParquetFile, groups: range | None, most: int | None) -> pa.Table:
    return pa.table(next(parquet.iter_batches(most))) if most else parquet.read_row_groups(groups)


def _with_far_times(
    file: File, parquet: pq.ParquetFile, fetch: Callable[[pq.ParquetFile], pa.Table]
) -> pa.Table:
    """The rows. Arrow reads Spark's INT96 times as nanoseconds, in which the year 9999 wraps round to 1816.

    A column in which that happens is read in microseconds.
    """
    rows = fetch(parquet)
    if all(column.physical_type != "INT96" for column in parquet.schema):
        return rows
    with _opened(file, coerce_int96_timestamp_unit="us") as coarsely:
        coarse = fetch(coarsely)
    columns = [
        fine if fine.type == wide.type or fine.cast(wide.type, safe=False).equals(wide) else wide
        for fine, wide in zip(rows.columns, coarse.columns, strict=True)
    ]
    return pa.table(columns, rows.column_names)


def _partition(file: File) -> Iterator[tuple[str, str]]:
    """The columns that Hive's layout keeps in the names of folders: `region=North/part-0.parquet`."""
    for folder in itertools.takewhile(lambda folder: "=" in folder.name, file.path.parents):
        name, value = map(urllib.parse.unquote, folder.name.split("=", 1))
        yield name, "" if value == "__HIVE_DEFAULT_PARTITION__" else value


@contextlib.contextmanager
def _opened(file: File, **options: str) -> Iterator[pq.ParquetFile]:
    try:
        with file.seekable() as stream:
            yield pq.ParquetFile(stream, **options)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{file.name} is not a sound Parquet file ({error}). Export it again.") from None
