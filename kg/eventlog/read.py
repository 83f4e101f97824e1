"""Reading a log: the chain of stages, run in one process.

Each stage works on one piece or one partition, and what it must know of the whole log comes from
evidence that adds up. So a cluster can run the same chain, and regroup the events by `case` midway:

    pieces    -> Raw    -> Outline    => Layout     which column is what
                 Raw    -> DateSurvey => the order of day and month
                 Raw    -> events, Tally            bad rows, zones
    partition -> Cases  -> Census     => Schema     names, datatypes, levels
                 Cases  -> EventLog
"""

import concurrent.futures
import functools
import operator
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from kg import progress
from kg.eventlog import arrays
from kg.eventlog.account import Account
from kg.eventlog.cases import arrange
from kg.eventlog.census import Census, Schema
from kg.eventlog.date_order import IN_WORDS, DateSurvey
from kg.eventlog.events import Tally, interpret
from kg.eventlog.file import File
from kg.eventlog.formats import table
from kg.eventlog.layout import Layout
from kg.eventlog.log import EventLog
from kg.eventlog.options import DateOrder, ReadOptions
from kg.eventlog.outline import Outline
from kg.eventlog.source import Source, default_name, digest, divide, files

__all__ = ["Source", "account_for", "default_name", "read"]

_total = functools.partial(functools.reduce, operator.add)


def read(source: Source, options: ReadOptions) -> tuple[EventLog, Account]:
    """The log at a path, a glob or several of those, or in a DataFrame or an Arrow table."""
    pieces, found = divide(source, options), files(source)
    with (
        progress.step("Reading the log", len(pieces) + 2) as advance,
        concurrent.futures.ThreadPoolExecutor(1) as background,
    ):
        raws = []
        hashing = background.submit(digest, found)
        for piece in pieces:
            raws.append(piece())
            advance(1)
        if not found:
            hashing = background.submit(table.digest, raws[0])

        layout = Layout.decide(map(Outline.of, raws), options)
        order = options.date_order or _total(DateSurvey.of(raw, layout) for raw in raws).decide()
        tables, tallies = zip(
            *(interpret(raws.pop(0), at, layout, order) for at in range(len(raws))), strict=True
        )
        tally = _total(tallies)
        tally.check(layout)
        advance(1)

        cases = arrange(pa.concat_tables(tables), layout, zoned=tally.zoned)
        del tables
        census = Census.of(cases, layout)
        schema = census.decide(layout, order, zoned=tally.zoned)
        log = schema.assemble(cases)
    pa.default_memory_pool().release_unused()
    return log, account_for(found, hashing.result(), layout, order, tally, census, schema)


def account_for(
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
        bad_rows=pa.table(
            {
                "file": arrays.strings([row.file for row in bad]),
                "line": arrays.arrow(np.array([row.line for row in bad], np.int64)),
                "reason": arrays.strings([row.reason for row in bad]),
                "row": arrays.strings([row.row for row in bad]),
            }
        ),
    )
