"""What was read, how, and what became of every row."""

import dataclasses
from collections.abc import Iterable, Iterator

import pyarrow as pa

from kg import arrays
from kg.log.pseudonyms import Pseudonyms
from kg.text import csv_lines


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

    def noting(self, *notes: str) -> "Account":
        return dataclasses.replace(self, notes=(*self.notes, *notes))

    def under(self, pseudonyms: Pseudonyms, *, headings: Iterable[str], labels: Iterable[str]) -> "Account":
        """Notes may quote these headings and labels. In a bad row, any text may be a name."""
        hide = pseudonyms.in_heading
        files = arrays.recoded(self.bad_rows["file"], lambda own: arrays.strings(map(hide, own.to_pylist())))
        return dataclasses.replace(
            self,
            files=tuple(map(hide, self.files)),
            columns={role: hide(column) for role, column in self.columns.items()},
            notes=(*pseudonyms.in_notes(self.notes, headings=headings, labels=labels), *pseudonyms.notes),
            people=pseudonyms.names,
            bad_rows=pa.table({"file": files, "line": self.bad_rows["line"]}),
        )

    def bad_rows_csv(self) -> Iterator[bytes]:
        rows = zip(*self.bad_rows.to_pydict().values(), strict=True)
        return map(str.encode, csv_lines([self.bad_rows.column_names, *rows]))
