"""Reading files on a cluster: the stages of `kg.ingest.read` as tasks, with a shuffle by case midway.

The functions at the end run on workers. Each reads files, and writes one that depends on those alone.
"""

import math
import os
import socket
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.arrays import Column
from kg.errors import InputError
from kg.execution.dask import shuffle
from kg.execution.dask.parts import OnCluster
from kg.execution.dask.scratch import Shelf, writing
from kg.execution.dask.tasks import Cluster
from kg.files import File
from kg.ingest.account import Account
from kg.ingest.case_survey import Census
from kg.ingest.cases import Cases
from kg.ingest.column_survey import Outline
from kg.ingest.options import ReadOptions
from kg.ingest.read import run_stages
from kg.ingest.rows import Tally
from kg.log.eventlog import EventLog
from kg.sources import registry as source
from kg.sources.raw import Piece, Raw

T = TypeVar("T")


def read(
    found: Sequence[File], options: ReadOptions, cluster: Cluster, *, partitions: int | None
) -> tuple[OnCluster, Account]:
    return run_stages(_OnWorkers(found, options, cluster, partitions), found, options)


class _OnWorkers:
    """The `Site` of a cluster. What a stage leaves on a shelf is discarded once the next is through."""

    def __init__(
        self, found: Sequence[File], options: ReadOptions, cluster: Cluster, partitions: int | None
    ) -> None:
        self._cluster = cluster
        self._asked = partitions
        self._texts = Shelf[bytes](cluster.scratch, "text")
        self._raws = Shelf[Raw](cluster.scratch, "raw")
        self._dealt = Shelf[pa.Table](cluster.scratch, "events")
        self._cases = Shelf[Cases](cluster.scratch, "cases")
        self._files = range(len(found))
        self._parsed_bytes = 0
        self._filled: list[int] = []  # the partitions that hold a case

        stored = sum(file.path.stat().st_size for file in found)
        size = min(cluster.share, stored // partitions + 1) if partitions else cluster.share
        step = partial(_divide, options, size, self._texts)
        pieces, self._digests = zip(
            *cluster.map(step, list(enumerate(found)), "Dividing the files"), strict=True
        )
        self._pieces = [piece for of_file in pieces for piece in of_file]
        self._numbers = range(len(self._pieces))

    @property
    def _partitions(self) -> int:
        """Judged by the parsed rows, since a compressed file's size says little."""
        return self._asked or math.ceil(self._parsed_bytes / self._cluster.share)

    def digest(self) -> str:
        return source.joint_digest(self._digests)

    def parse(self) -> Iterator[Outline]:
        step = partial(_parse, self._raws)
        for outline, size in self._cluster.map(step, list(enumerate(self._pieces)), "Parsing the log"):
            self._parsed_bytes += size
            yield outline
        self._texts.discard(self._files)

    def survey(self, step: Callable[[Raw], T]) -> Iterator[T]:
        return self._cluster.map(partial(self._raws.apply, step), self._numbers, "Surveying the dates")

    def interpret(self, step: Callable[[Raw, int], tuple[pa.Table, Tally]]) -> Iterator[Tally]:
        task = partial(_interpret, step, self._raws, self._dealt, self._partitions)
        yield from self._cluster.map(task, self._numbers, "Regrouping the events by case")
        self._raws.discard(self._numbers)

    def arrange(
        self, step: Callable[[pa.Table], Cases], count: Callable[[Cases], Census]
    ) -> Iterator[Census]:
        task = partial(_arrange, step, count, list(map(self._dealt.path, self._numbers)), self._cases)
        for number, census in enumerate(
            self._cluster.map(task, range(self._partitions), "Sorting the cases")
        ):
            if census.counts["cases"]:
                self._filled.append(number)
            yield census
        self._dealt.discard(self._numbers)

    def assemble(self, step: Callable[[Cases], EventLog]) -> OnCluster:
        logs = Shelf[EventLog](self._cluster.scratch, "log")
        task = partial(_assemble, step, self._cases, logs)
        list(self._cluster.map(task, self._filled, "Typing the attributes"))
        self._cases.discard(range(self._partitions))
        return OnCluster(self._cluster, logs, self._filled)


def _divide(
    options: ReadOptions, size: int, texts: Shelf[bytes], numbered: tuple[int, File]
) -> tuple[list[tuple[File, Piece]], str]:
    number, file = numbered
    _check_shared(file)
    digest = source.digest([file])
    if file.gzipped and source.format_of(file) in ("delimited", "jsonl"):  # gzip cannot be entered midway
        with writing(texts.path(number)) as text:
            text.writelines(file.blocks())
        file = File(texts.path(number), file.name)
    return [(file, piece) for piece in source.pieces_of(file, options, size)], digest


def _parse(raws: Shelf[Raw], numbered: tuple[int, tuple[File, Piece]]) -> tuple[Outline, int]:
    number, (file, piece) = numbered
    _check_shared(file)
    raws.put(number, raw := piece())
    return Outline.of(raw), raw.lines.nbytes + sum(map(_plain_bytes, raw.columns.values()))


def _interpret(
    step: Callable[[Raw, int], tuple[pa.Table, Tally]],
    raws: Shelf[Raw],
    dealt: Shelf[pa.Table],
    partitions: int,
    number: int,
) -> Tally:
    events, tally = step(raws.get(number), number)
    shuffle.deal(events, partitions, dealt.path(number))
    return tally


def _arrange(
    step: Callable[[pa.Table], Cases],
    count: Callable[[Cases], Census],
    dealt: Sequence[Path],
    arranged: Shelf[Cases],
    number: int,
) -> Census:
    arranged.put(number, cases := step(shuffle.collect(dealt, number)))
    return count(cases)


def _assemble(
    step: Callable[[Cases], EventLog], arranged: Shelf[Cases], logs: Shelf[EventLog], number: int
) -> None:
    logs.put(number, step(arranged.get(number)))


def _plain_bytes(column: Column) -> int:
    """The room that a column takes with each value spelt out, as it is in the shuffle."""
    if not pa.types.is_dictionary(column.type):
        return int(column.nbytes)
    values = arrays.whole(column)
    lengths = pc.binary_length(values.dictionary).take(values.indices)
    return int(values.indices.nbytes + arrays.numpy(lengths).sum())


def _check_shared(file: File) -> None:
    if not os.access(file.path, os.R_OK):
        raise InputError(
            f"A worker on {socket.gethostname()} cannot read {file.path}. "
            "Put the log on storage that every worker has under the same path."
        )
