"""Which row of a sheet or a CSV file names the columns, when titles may stand above it."""

import dataclasses
import statistics
from collections.abc import Sequence

from kg.sources.raw import plain

ROWS = 100  # how far down the header is looked for


@dataclasses.dataclass(frozen=True)
class Header:
    """The plain names that the columns of cases and of activities may have."""

    case: frozenset[str]
    activity: frozenset[str]

    def named(self, rows: Sequence[Sequence[str]]) -> int | None:
        """The first row that names both."""
        cells = (set(map(plain, row)) for row in rows)
        return next(
            (at for at, names in enumerate(cells) if names & self.case and names & self.activity), None
        )

    def find(self, rows: Sequence[Sequence[str]]) -> int:
        """That row, or else the first that is as full as most rows are."""
        if (named := self.named(rows)) is not None:
            return named
        # The first column does not count: pandas and R write row numbers there, under no name.
        filled = [sum(bool(cell.strip()) for cell in row[1:]) for row in rows]
        usual = statistics.median_low([count for count in filled if count] or [0])
        return next((at for at, count in enumerate(filled) if count >= usual), 0)
