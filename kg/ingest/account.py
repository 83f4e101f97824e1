"""What was read, how, and what became of every row."""

import dataclasses

import pyarrow as pa


@dataclasses.dataclass(frozen=True, kw_only=True)
class Account:
    """`rows` is the number of events plus the sum of `left_out`."""

    files: tuple[str, ...]  # base names; none for a table in memory
    digest: str  # SHA-256 of the content
    columns: dict[str, str]  # role -> the column that was used
    rows: int
    left_out: dict[str, int]  # rows, by a reason that reads on from their number: "3 empty rows"
    notes: tuple[str, ...]  # whole sentences
    people: pa.StringArray = dataclasses.field(repr=False)  # the originators of all rows, left out or not
    bad_rows: pa.Table  # file, line, reason, row; empty unless bad rows were skipped
