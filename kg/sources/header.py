"""Which row of a sheet or a CSV file names the columns, when titles may stand above it."""

import statistics
from collections.abc import Sequence

from kg.ingest import roles
from kg.ingest.options import ReadOptions

ROWS = 100  # how far down the header is looked for


def named_header(rows: Sequence[Sequence[str]], options: ReadOptions) -> int | None:
    """The first row that names both a case and an activity column."""
    return next((at for at, row in enumerate(rows) if roles.is_header(row, options)), None)


def header(rows: Sequence[Sequence[str]], options: ReadOptions) -> int:
    """That row, or else the first that is as full as most rows are."""
    if (named := named_header(rows, options)) is not None:
        return named
    # The first column does not count: pandas and R write row numbers there, under no name.
    filled = [sum(bool(cell.strip()) for cell in row[1:]) for row in rows]
    usual = statistics.median_low([count for count in filled if count] or [0])
    return next((at for at, count in enumerate(filled) if count >= usual), 0)
