"""Reading a log: the chain of stages, and the site that runs it in one process.

Each stage works on one piece or one partition, and what it must know of the whole log comes from
evidence that adds up. So a cluster runs the same chain, and regroups the events by `case` midway:

    pieces    -> Raw    -> Outline    => Layout     which column is what
                 Raw    -> DateSurvey => the order of day and month
                 Raw    -> events, Tally            bad rows, zones
    partition -> Cases  -> Census     => Schema     names, datatypes, levels
                 Cases  -> EventLog
"""

import concurrent.futures
import operator
from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce
from typing import Protocol, TypeVar

import numpy as np
import pyarrow as pa

from kg import arrays, progress
from kg.files import File
from kg.ingest.account import Account
from kg.ingest.case_survey import Census, Schema
from kg.ingest.cases import Cases, arrange
from kg.ingest.column_survey import Outline
from kg.ingest.columns import Layout
from kg.ingest.date_order import IN_WORDS, DateSurvey
from kg.ingest.options import DateOrder, ReadOptions
from kg.ingest.rows import Tally, interpret
from kg.log.eventlog import EventLog
from kg.sources import table
from kg.sources.raw import Piece, Raw
from kg.sources.registry import Source, default_name, digest, divide, files

__all__ = ["Source", "default_name", "read", "read_pieces", "run_stages"]

_total = partial(reduce, operator.add)

T = TypeVar("T")
Log = TypeVar("Log", covariant=True)


class Site(Protocol[Log]):
    """Where a log's rows stay between the stages, and where those run. Steps must be picklable."""

    def parse(self) -> Iterable[Outline]:
        """Read the pieces. Here and below, their results come in file order."""

    def survey(self, step: Callable[[Raw], T]) -> Iterable[T]:
        """Look at each piece's rows."""

    def interpret(self, step: Callable[[Raw, int], tuple[pa.Table, Tally]]) -> Iterable[Tally]:
        """Replace each piece's rows with its events."""

    def arrange(
        self, step: Callable[[pa.Table], Cases], count: Callable[[Cases], Census]
    ) -> Iterable[Census]:
        """Regroup the events into partitions of whole cases, then sort and count each."""

    def assemble(self, step: Callable[[Cases], EventLog]) -> Log:
        """Finish each partition."""

    def digest(self) -> str:
        """The SHA-256 of the source."""


def read(source: Source, options: ReadOptions) -> tuple[EventLog, Account]:
    """The log at a path, a glob or several of those, or in a DataFrame or an Arrow table."""
    return read_pieces(divide(source, options), files(source), options)


def read_pieces(
    pieces: Sequence[Piece], found: Sequence[File], options: ReadOptions
) -> tuple[EventLog, Account]:
    """The log in the pieces of these files, or in one piece that comes from no file."""
    with (
        progress.step("Reading the log", len(pieces) + 2) as advance,
        concurrent.futures.ThreadPoolExecutor(1) as background,
    ):
        result = run_stages(_InProcess(pieces, found, background, advance), found, options)
    pa.default_memory_pool().release_unused()
    return result


def run_stages(site: Site[Log], found: Sequence[File], options: ReadOptions) -> tuple[Log, Account]:
    """Every decision that needs the whole log is made here, once."""
    layout = Layout.decide(site.parse(), options)
    order = options.date_order or _total(site.survey(partial(DateSurvey.of, layout=layout))).decide()
    tally = _total(site.interpret(partial(interpret, layout=layout, order=order)))
    tally.check(layout)
    census = _total(
        site.arrange(partial(arrange, layout=layout, zoned=tally.zoned), partial(Census.of, layout=layout))
    )
    schema = census.decide(layout, order, zoned=tally.zoned)
    log = site.assemble(schema.assemble)
    return log, _account(found, site.digest(), layout, order, tally, census, schema)


class _InProcess:
    """The whole log as one partition in memory. Each stage lets go of what the one before it made."""

    def __init__(
        self,
        pieces: Sequence[Piece],
        found: Sequence[File],
        background: concurrent.futures.Executor,
        advance: progress.Advance,
    ) -> None:
        self._pieces = pieces
        self._background = background
        self._advance = advance
        self._in_files = bool(found)
        self._hashing = background.submit(digest, found)
        self._raws: list[Raw] = []
        self._tables: list[pa.Table] = []
        self._cases: list[Cases] = []

    def parse(self) -> Iterable[Outline]:
        for piece in self._pieces:
            self._raws.append(piece())
            self._advance(1)
        if not self._in_files:
            self._hashing = self._background.submit(table.digest, self._raws[0])
        return self.survey(Outline.of)

    def survey(self, step: Callable[[Raw], T]) -> Iterable[T]:
        return map(step, self._raws)

    def interpret(self, step: Callable[[Raw, int], tuple[pa.Table, Tally]]) -> Iterable[Tally]:
        for number in range(len(self._raws)):
            events, tally = step(self._raws.pop(0), number)
            self._tables.append(events)
            yield tally
        self._advance(1)

    def arrange(
        self, step: Callable[[pa.Table], Cases], count: Callable[[Cases], Census]
    ) -> Iterable[Census]:
        self._cases.append(step(pa.concat_tables(self._tables)))
        self._tables.clear()
        return map(count, self._cases)

    def assemble(self, step: Callable[[Cases], EventLog]) -> EventLog:
        return step(self._cases.pop())

    def digest(self) -> str:
        return self._hashing.result()


def _account(
    found: Sequence[File],
    sha256: str,
    layout: Layout,
    order: DateOrder | None,
    tally: Tally,
    census: Census,
    schema: Schema,
) -> Account:
    """The account of a whole log, from what its stages found and decided."""
    notes = [*tally.notes, *layout.notes, *schema.notes]
    if order:
        notes.append(f"Dates were read {IN_WORDS[order]}.")
    if not layout.has("timestamp"):
        notes.append("The log has no times, so events keep the order of its rows.")
    left_out = {**dict(sorted((tally.left_out + census.left_out).items())), "bad rows": tally.bad_count}
    bad = tally.bad_rows
    return Account(
        files=tuple(file.name.rpartition("/")[2] for file in found),
        digest=sha256,
        columns=layout.columns(),
        rows=tally.rows,
        left_out={reason: count for reason, count in left_out.items() if count},
        notes=tuple(notes),
        people=tally.people.sort(),
        bad_rows=pa.table(
            {
                "file": arrays.strings([row.file for row in bad]),
                "line": arrays.arrow(np.array([row.line for row in bad], np.int64)),
                "reason": arrays.strings([row.reason for row in bad]),
                "row": arrays.strings([row.row for row in bad]),
            }
        ),
    )
