"""Excel workbooks."""

import collections
import decimal
import functools
import itertools
import re
import zipfile
import zlib
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook

from kg.errors import InputError
from kg.eventlog import arrays, limits
from kg.eventlog.file import BLOCK, File
from kg.eventlog.formats import header
from kg.eventlog.options import ReadOptions
from kg.eventlog.raw import ABOVE_HEADER, Piece, Raw, column_names

_CELLS = 100_000_000  # calamine holds a sheet's whole rectangle, at 32 bytes a cell


def divide(file: File, options: ReadOptions, size: int | None) -> list[Piece]:
    return [functools.partial(read, file, options)]


def read(file: File, options: ReadOptions) -> Raw:
    try:
        _check_size(file)
        with CalamineWorkbook.from_path(file.path) as book:
            sheet = _sheet(file, book, options)
            rows = book.get_sheet_by_name(sheet).to_python(skip_empty_area=False) or [[]]
            several = len(book.sheet_names) > 1
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise InputError(f"{file.name} is not a sound xlsx workbook ({error}). Save it again.") from None
    top = _top(rows)
    at = header.header(top, options)
    cells = zip(*rows[at + 1 :], strict=True) if rows[at + 1 :] else itertools.repeat(())
    return Raw(
        file=file.name,
        columns=dict(zip(column_names(top[at]), map(_column, cells), strict=False)),
        lines=np.arange(at + 2, len(rows) + 1),
        left_out=collections.Counter({ABOVE_HEADER: at}),
        notes=(f"Of the sheets in {file.name}, only {sheet!r} was read.",) * several,
    )


def _check_size(file: File) -> None:
    with zipfile.ZipFile(file.path) as archive:
        parts = archive.infolist()
        limits.check_inflation(file.name, file.path.stat().st_size, sum(part.file_size for part in parts))
        for part in parts:
            with archive.open(part) as stream:
                extent = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', stream.read(BLOCK))
            width = functools.reduce(lambda n, letter: 26 * n + letter - 64, extent[1], 0) if extent else 0
            if extent and width * int(extent[2]) > _CELLS:
                raise InputError(
                    f"{file.name} has a sheet that reaches to {(extent[1] + extent[2]).decode()}, over the "
                    f"limit of {_CELLS:,} cells. Delete the stray rows and columns, or save it as CSV."
                )


def _sheet(file: File, book: CalamineWorkbook, options: ReadOptions) -> str:
    """The sheet that was asked for, or the only one that looks like a log, or the first with content."""
    names = book.sheet_names
    if options.sheet in names or (options.sheet is None and len(names) == 1):
        return options.sheet or names[0]
    if options.sheet is None and names:
        tops = {name: _top(book.get_sheet_by_name(name).to_python(nrows=header.ROWS)) for name in names}
        logs = [name for name in names if header.named_header(tops[name], options) is not None]
        if len(logs) <= 1:
            return (logs or [name for name in names if tops[name]] or names)[0]
    problem = (
        "several sheets that could be the log" if options.sheet is None else f"no sheet {options.sheet!r}"
    )
    raise InputError(f"{file.name} has {problem}. Pass --sheet with one of {', '.join(map(repr, names))}.")


def _top(rows: Sequence[Sequence[object]]) -> list[list[str]]:
    return [list(map(_text, row)) for row in rows[: header.ROWS]]


def _column(cells: Sequence[object]) -> pa.StringArray:
    spelt = map(str, cells) if set(map(type, cells)).isdisjoint({float, bool}) else map(_text, cells)
    return arrays.strings(list(spelt))


@functools.lru_cache(maxsize=4096, typed=True)
def _text(cell: object) -> str:
    if isinstance(cell, float):  # Excel has no integers: the id 11 is stored as 11.0
        return f"{decimal.Decimal(repr(cell)):f}".removesuffix(".0")
    return str(cell).lower() if isinstance(cell, bool) else str(cell)
