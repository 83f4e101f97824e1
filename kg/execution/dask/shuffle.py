"""Regrouping events by case: each piece writes one file, with a batch in it for every partition.

Dask's own shuffle is for pandas frames, and starts again from the beginning when a worker dies.
"""

import zlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa

from kg import arrays
from kg.execution.dask.sealing import reading, writing


def deal(events: pa.Table, by: str, partitions: int, path: Path, key: bytes | None) -> None:
    """Write a piece's events, each into the batch that its value of one column hashes to."""
    values = arrays.encoded(events[by])
    ids = values.dictionary.cast(pa.binary()).to_pylist()
    homes = np.fromiter(map(zlib.crc32, ids), np.int64, len(ids)) % partitions
    whole = pa.record_batch(list(map(arrays.whole, events.columns)), events.column_names)
    # Batches would share one dictionary, and every partition would have to read all of it.
    plain = pa.schema(
        field.with_type(pa.string()) if pa.types.is_dictionary(field.type) else field
        for field in whole.schema
    )
    packed = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with writing(path, key) as file, pa.ipc.new_file(file, plain, options=packed) as batches:
        for rows in arrays.groups(homes[arrays.numpy(values.indices)], partitions):
            batches.write_batch(whole.take(rows).cast(plain))


def collect(paths: Iterable[Path], partition: int, key: bytes | None) -> pa.Table:
    """A partition's events from every piece's file, with their text encoded as it was."""
    batches = []
    for path in paths:
        with reading(path, key) as file:
            batches.append(pa.ipc.open_file(file).get_batch(partition))
    events = pa.Table.from_batches(batches)
    columns = [
        arrays.encoded(column) if column.type == pa.string() else arrays.whole(column)
        for column in events.columns
    ]
    return pa.table(columns, events.column_names)
