"""Excel workbooks."""

import collections
import datetime
import decimal
import functools
import itertools
import re
import zipfile
import zlib
from collections.abc import Sequence
from typing import Any, BinaryIO

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook

from kg import arrays, limits
from kg.errors import InputError, UndecidedError
from kg.files import File
from kg.sources import header, top
from kg.sources.in_file import InFile
from kg.sources.protocol import Match, Piece, Request
from kg.sources.raw import ABOVE_HEADER, EXACT_FLOATS, ROUNDED, UNTYPED, Raw, column_names, plain

_CELLS = 100_000_000  # calamine holds a sheet's whole rectangle, at 32 bytes a cell
_Range = tuple[tuple[int, int], tuple[int, int]]  # its first and last cell, by row and column


class Workbook(InFile):
    format = "xlsx"
    suffixes = (".xlsx", ".xlsm")
    signature = rb"PK\x03\x04"
    cut = top.of_workbook

    @classmethod
    def match(cls, given: object) -> Match:
        """Any zip archive has the signature."""
        return super().match(given) if isinstance(given, File) and given.suffix in cls.suffixes else Match.NO

    def pieces(self, request: Request) -> list[Piece]:
        return [functools.partial(read, self.file, request)]


def read(file: File, request: Request) -> Raw:
    try:
        with file.seekable() as stream:
            errors, has_merged = _inspect(file, stream)
            stream.seek(0)
            with CalamineWorkbook.from_filelike(stream) as book:
                sheet, several = _sheet(file, book, request), len(book.sheet_names) > 1
                loaded = book.get_sheet_by_name(sheet, load_merged_cells=has_merged)
        rows: list[list[Any]] = loaded.to_python(skip_empty_area=False) or [[]]
        merged = loaded.merged_cell_ranges if has_merged else []
        del loaded
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
        raise InputError(f"{file.name} is not a sound xlsx workbook ({error}). Save it again.") from None
    heads = _top(rows)
    at = request.header.find(heads)
    if merged:
        _unmerge(file, rows, merged, at, request.header)
    cells = zip(*rows[at + 1 :], strict=True) if rows[at + 1 :] else itertools.repeat(())
    columns, datatypes, faults = {}, {}, {}
    for name, values in zip(column_names(heads[at]), cells, strict=False):
        types = set(map(type, values))
        columns[name] = arrays.strings(list(map(str if types.isdisjoint({float, bool}) else _text, values)))
        numbers = np.array([cell for cell in values if isinstance(cell, float)] if float in types else [])
        if (np.abs(numbers) >= EXACT_FLOATS).any():
            datatypes[name] = ROUNDED
        elif not (numbers % 1).any():  # so any point or comma is in a cell of text
            datatypes[name] = UNTYPED
        if text := _unconverted_date(values):
            faults[name] = (
                f"{file.name}: the column {name!r} mixes text such as {text!r} with date cells that all fall "
                "on days 1 to 12. Excel does that when it opens dates in another order than its own, and "
                "swaps their day and month. Read the file that the workbook was made from, or import it "
                "again with that column as text."
            )
    notes = {
        f"Of the sheets in {file.name}, only {sheet!r} was read.": several,
        f"Cells with an error such as #N/A count as empty: {file.name} has {errors:,}.": errors,
    }
    return Raw(
        file=file.name,
        columns=columns,
        lines=np.arange(at + 2, len(rows) + 1),
        left_out=collections.Counter({ABOVE_HEADER: at}),
        notes=tuple(note for note, applies in notes.items() if applies),
        datatypes=datatypes,
        faults=faults,
    )


def _unmerge(file: File, rows: list[list[Any]], merged: list[_Range], at: int, known: header.Header) -> None:
    """Give a merged cell's value, which only its first cell holds, to the rows and columns that it spans.

    Cells are also merged for their looks. That fills no empty row and no unnamed column, and a heading
    across the table becomes no case or activity.
    """
    names = [plain(_text(cell).strip()) for cell in rows[at]]
    takes_from_left = [bool(name) and name not in known.case | known.activity for name in names]
    is_filled = [row.count("") < len(row) for row in rows]
    unspent = len(rows) * len(names)
    for (first, left), (bottom, right) in merged:
        down, across = range(first, min(bottom + 1, len(rows))), range(left, min(right + 1, len(names)))
        if (unspent := unspent - len(down) * len(across)) < 0:
            raise InputError(f"{file.name} has merged cells that overlap. Save it again.")
        if first >= at and down and across:
            columns = [column for column in across if column == left or takes_from_left[column]]
            for row, column in itertools.product(filter(is_filled.__getitem__, down), columns):
                rows[row][column] = rows[first][left]


def _inspect(file: File, stream: BinaryIO) -> tuple[int, bool]:
    """Refuse what would exhaust memory, count the error cells, and tell whether any cells are merged.

    calamine reads an error as empty, and parses a sheet a second time for its merged cells.
    """
    errors, has_merged = 0, False
    with zipfile.ZipFile(stream) as archive:
        parts = archive.infolist()
        limits.check_inflation(file.name, file.path.stat().st_size, sum(part.file_size for part in parts))
        for sheet in (archive.read(part) for part in parts if "worksheets/" in part.filename):
            errors += len(re.findall(rb' t="e"(?: [^<>]*)?>', sheet))
            has_merged |= b"mergeCell " in sheet
            wide = re.findall(rb' r="([A-Z]{2,3})\d+"[^<>/]*>', sheet)  # filled cells beyond column Z
            width = max(map(_column_number, set(wide)), default=26)
            height = max(map(int, re.findall(rb'row r="(\d{1,9})"[^<>/]*>', sheet)), default=0)
            if width * height > _CELLS:
                raise InputError(
                    f"{file.name} has a sheet of {height:,} rows by {width:,} columns, over the limit of "
                    f"{_CELLS:,} cells. Delete the stray ones, or save it as CSV."
                )
    return errors, has_merged


def _column_number(letters: bytes) -> int:
    return functools.reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)


def _sheet(file: File, book: CalamineWorkbook, request: Request) -> str:
    """The sheet that was asked for, or the only one that looks like a log, or the only one with content."""
    names, asked = book.sheet_names, request.options.sheet
    if (sheet := asked or request.earlier.get("sheet", "")) in names:
        return sheet
    if asked is None and len(names) == 1:
        return names[0]
    fitting = []
    if asked is None and names:
        tops = {name: _top(_first_rows(book, name)) for name in names}
        logs = [name for name in names if request.header.named(tops[name]) is not None]
        if len(fitting := logs or [name for name in names if tops[name]] or names[:1]) == 1:
            return fitting[0]
    problem = "several sheets that could be the log" if asked is None else f"no sheet {asked!r}"
    remedy = f"Pass --sheet with one of {', '.join(map(repr, names))}."
    raise UndecidedError(f"{file.name} has {problem}. {remedy}", "sheet", next(iter(fitting), None))


def _first_rows(book: CalamineWorkbook, name: str) -> Sequence[Sequence[object]]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    return sheet.to_python(skip_empty_area=False, nrows=header.ROWS)


def _top(rows: Sequence[Sequence[object]]) -> list[list[str]]:
    return [list(map(_text, row)) for row in rows[: header.ROWS]]


def _unconverted_date(cells: Sequence[object]) -> str | None:
    """A date left as text, in a column whose date cells could all have their day and month swapped."""
    dates = [cell for cell in cells if isinstance(cell, datetime.date)]
    if any(date.day > 12 for date in dates) or all(date.day == date.month for date in dates):
        return None
    texts = (cell for cell in cells if isinstance(cell, str))
    return next((text for text in texts if re.match(r"\s*\d\d?[-/.]\d\d?[-/.]\d\d", text)), None)


@functools.lru_cache(maxsize=4096, typed=True)
def _text(cell: object) -> str:
    if isinstance(cell, float):  # Excel has no integers: the id 11 is stored as 11.0
        return f"{decimal.Decimal(repr(cell)):f}".removesuffix(".0")
    return str(cell).lower() if isinstance(cell, bool) else str(cell)
