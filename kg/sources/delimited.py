"""CSV and its relatives."""

import collections
import csv
import dataclasses
import functools
import io
import itertools
import mmap
import re
import statistics
import unicodedata
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from kg import arrays, limits
from kg.arrays import Column, Ints
from kg.errors import InputError
from kg.files import LINE_END, File, Span, count_lines, line_end
from kg.sources import header
from kg.sources.in_file import InFile
from kg.sources.protocol import Match, Piece, Request
from kg.sources.raw import ABOVE_HEADER, EMPTY_ROWS, BadRow, Raw, column_names

_SEPARATORS = ",;\t|"
_SAMPLE = 131_000  # characters: fewer than the csv module allows in one field
_ROW_BYTES = 4 * limits.FIELD_BYTES  # Arrow's block, which must hold a row
_BROKEN_QUOTE = "a quoted field is not closed where it should be (write a quote inside one as two)"
_STRAY_QUOTE = 'a stray quote seems to swallow the rows below (write the value 5" as "5""")'


@dataclasses.dataclass(frozen=True)
class Dialect:
    separator: str
    names: list[str]
    header_lines: range  # from 0
    spaced: bool  # a space follows each separator

    @functools.cached_property
    def quoted_field(self) -> re.Pattern[bytes]:
        return re.compile(rb'"(?:[^"]++|"")*+"(?= *+(?![^%b\r\n]))' % self.mark)

    @functools.cached_property
    def well_quoted(self) -> re.Pattern[bytes]:
        """Text up to the first quote that opens a field and does not close it. Other quotes are text."""
        inside = rb'(?<=[^%b\r\n])"' % self.mark
        return re.compile(rb'(?:[^"]++|%b|%b)*+' % (inside, self.quoted_field.pattern))

    @property
    def mark(self) -> bytes:
        return rb"\x%02x" % ord(self.separator)

    def is_well_quoted(self, data: pa.Buffer) -> bool:
        """A check by RE2, which is much faster than `well_quoted` but cannot say where it fails."""
        ends = self.mark.decode() + r"\r\n"
        field = rf'(?:"(?:[^"]|"")*" *|[^"{ends}][^{ends}]*|)'
        offsets = pa.py_buffer(np.array([0, data.size], np.int64))
        text = pa.Array.from_buffers(pa.large_binary(), 1, [None, offsets, data])
        return bool(arrays.matches(text, f"{field}(?:[{ends}]{field})*")[0])

    def record_end(self, data: mmap.mmap, start: int, at: int) -> int:
        """The first line end from `at` on that is outside quotes, given a record that begins at `start`."""
        stop = line_end(data, at)
        while (start := self.first_open_quote(data, start, stop)) < stop:
            field = self.quoted_field.match(data, start)
            start = field.end() if field else line_end(data, start)
            stop = max(stop, line_end(data, start) if field else start)
        return stop

    def first_open_quote(self, data: bytes | mmap.mmap, start: int, stop: int) -> int:
        quote = data.find(b'"', start, stop)
        found = self.well_quoted.match(data, quote, stop) if quote >= 0 else None
        return found.end() if found else stop


class Delimited(InFile):
    format = "CSV"
    suffixes = (".csv", ".tsv", ".tab", ".txt")

    @classmethod
    def match(cls, given: object) -> Match:
        return super().match(given) or (Match.LAST_RESORT if isinstance(given, File) else Match.NO)

    def pieces(self, request: Request) -> list[Piece]:
        file = self.unpacked(request)
        encoding = request.encoding(file)
        dialect = _dialect(file.head.decode(encoding, "replace").removeprefix("\ufeff")[:_SAMPLE], request)
        limits.check_columns(file.name, len(dialect.names))
        # The search for cuts does not know a quote behind a space for an opening one.
        spans = file.spans(encoding, None if dialect.spaced else request.size, dialect.record_end)
        return [functools.partial(read, span, dialect) for span in spans]


def read(span: Span, dialect: Dialect) -> Raw:
    name, data, start = span.file.name, span.utf8(), 0
    first, left_out = span.line, collections.Counter[str]()
    while first <= dialect.header_lines.stop and start < len(data):
        left_out[ABOVE_HEADER] += first <= dialect.header_lines.start
        start, first = line_end(data, start), first + 1
    if dialect.spaced:
        data = data[:start] + re.sub(rb'("[^"]*")|(%b) +' % dialect.mark, rb"\1\2", data[start:])
    if (width := len(dialect.names)) > 8:  # narrower tables cannot grow much, and counting takes time
        limits.check_emptiness(name, width * count_lines(data) - len(data))  # a blank line fills a whole row
    quoted = data.find(b'"', start) >= 0
    broken: dict[int, str] = {}
    if quoted and not dialect.is_well_quoted(pa.py_buffer(data)[start:]):
        data, broken = _without_broken_quotes(data, start, first, dialect)
    try:
        table, ragged = _parse(pa.py_buffer(data)[start:], dialect)
    except pa.ArrowInvalid:
        raise _giant_row(span, data, dialect) from None
    breaks = list(map(_line_breaks, table.columns)) if quoted else []
    lines, ragged_lines = _lines(table, ragged, first, breaks)

    swallowing = dict(_swallowing_rows(table, breaks, dialect.separator))
    bad_rows = [BadRow(name, int(lines[row]), _STRAY_QUOTE, text) for row, text in swallowing.items()]
    if swallowing:
        sound = np.delete(np.arange(len(table)), list(swallowing))
        table, lines = table.take(sound), lines[sound]
    for line, row in zip(ragged_lines.tolist(), ragged, strict=True):
        if original := broken.get(line + count_lines(row.text.encode())):
            bad_rows.append(BadRow(name, line, _BROKEN_QUOTE, original))
        elif row.text.replace(dialect.separator, "").strip():
            advice = " (quote a value that holds the separator)" * (row.actual_columns > row.expected_columns)
            reason = f"the header has {row.expected_columns} fields and this row {row.actual_columns}{advice}"
            bad_rows.append(BadRow(name, line, reason, row.text))
        else:
            left_out[EMPTY_ROWS] += 1
    return Raw(
        file=name,
        columns=dict(zip(dialect.names, table.columns, strict=True)),
        lines=lines,
        bad_rows=tuple(bad_rows),
        left_out=left_out,
        notes=span.notes,
        separator=dialect.separator,
    )


def _dialect(sample: str, request: Request) -> Dialect:
    """The separator under which a row names the columns, or else that which splits most rows alike."""
    told = re.match(r"sep=([ -~\t])\s*?[\r\n]", sample)  # Excel's hint
    candidates = request.earlier.get("separator", "") + _SEPARATORS
    separators = request.options.separator or (told[1] if told else candidates)
    tables = {separator: _rows(sample, separator) for separator in separators}

    def merit(separator: str) -> tuple[bool, int, int]:
        rows = tables[separator][0]
        widths = [len(row) for row in rows if len(row) > 1] or [0]
        usual = statistics.mode(widths)
        return request.header.named(rows) is not None, widths.count(usual) * bool(usual), usual

    separator = max(separators, key=merit)
    rows, ends = tables[separator]
    at = request.header.find(rows)
    lines = range(ends[at], ends[at + 1])
    text = "".join(itertools.islice(io.StringIO(sample, newline=""), lines.start, lines.stop))
    spaced = text.count(separator) == text.count(separator + " ") > 0
    return Dialect(separator, column_names(_fitted(rows[at], rows[at + 1 :])), lines, spaced)


def _rows(sample: str, separator: str) -> tuple[list[list[str]], list[int]]:
    """The first rows, and the lines between which each lies."""
    reader = csv.reader(io.StringIO(sample or "\n", newline=""), delimiter=separator, skipinitialspace=True)
    rows, ends = [], [0]
    for row in itertools.islice(reader, header.ROWS):
        rows.append(row)
        ends.append(reader.line_num)
    return rows, ends


def _fitted(names: list[str], rows: list[list[str]]) -> list[str]:
    """The header at the rows' width, where only one of the two ends in a spare separator."""
    width = statistics.mode([len(row) for row in rows if row] or [len(names)])
    shared = min(width, len(names))
    spare = (row[shared:] for row in [names, *rows] if len(row) == max(width, len(names)))
    fitted = names if any(map(any, spare)) else [*names, *[""] * width][:width]
    return fitted or [""]


def _without_broken_quotes(
    data: bytes, start: int, line: int, dialect: Dialect
) -> tuple[bytes, dict[int, str]]:
    """Arrow would let an open quote swallow the rows below it, so turn its row into one that is too wide.

    Also returns those lines as they were.
    """
    kept, broken, done = [], {}, 0
    while (quote := dialect.first_open_quote(data, start, len(data))) < len(data):
        line += count_lines(data[start:quote])
        begin = max(data.rfind(b"\n", done, quote), data.rfind(b"\r", done, quote)) + 1
        end = found.start() if (found := LINE_END.search(data, quote)) else len(data)
        broken[line] = data[begin:end].decode()
        kept += [data[done:quote], dialect.separator.encode() * len(dialect.names)]
        start = done = end
    return b"".join([*kept, data[done:]]) if kept else data, broken


def _parse(data: pa.Buffer, dialect: Dialect) -> tuple[pa.Table, list[pa.csv.InvalidRow]]:
    ragged = []

    def set_aside(row: pa.csv.InvalidRow) -> str:
        ragged.append(row)
        return "skip"

    if not data.size:
        return pa.table({name: arrays.strings([]) for name in dialect.names}), []
    table = pa.csv.read_csv(
        data,
        # Only on one thread does Arrow know the number of an invalid row.
        pa.csv.ReadOptions(column_names=dialect.names, use_threads=False, block_size=_ROW_BYTES),
        pa.csv.ParseOptions(
            delimiter=dialect.separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pa.csv.ConvertOptions(
            column_types=dict.fromkeys(dialect.names, pa.string()),
            null_values=["", r"\N"],  # as PostgreSQL, MySQL and Hive export a null
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )
    return table, ragged


def _lines(
    table: pa.Table, ragged: list[pa.csv.InvalidRow], first: int, inside: list[Ints | int]
) -> tuple[Ints, Ints]:
    """The line on which each parsed row, and each ragged one, begins, given the breaks in each column."""
    parsed = np.ones(len(table) + len(ragged), np.bool_)
    parsed[[row.number - 1 for row in ragged]] = False
    lines = np.arange(first, first + len(parsed))
    if inside:
        breaks = np.zeros(len(parsed), np.int64)
        breaks[parsed] = sum(inside)
        breaks[~parsed] = [count_lines(row.text.encode()) for row in ragged]
        lines += np.cumsum(breaks) - breaks
    return lines[parsed] if ragged else lines, lines[~parsed]


def _line_breaks(column: Column) -> Ints | int:
    contents = (arrays.content(chunk).to_pybytes() for chunk in column.chunks)
    if any(b"\n" in content or b"\r" in content for content in contents):
        return arrays.numpy(pc.count_substring_regex(column, LINE_END.pattern.decode()))
    return 0


def _swallowing_rows(table: pa.Table, breaks: list[Ints | int], separator: str) -> Iterator[tuple[int, str]]:
    """The number and text of each row whose first and last lines, but for two quotes, are like rows."""
    width = table.num_columns
    for at in (at for at, counts in enumerate(breaks) if np.any(counts)):
        marks = arrays.numpy(pc.count_substring(table.column(at), separator))
        rows = np.flatnonzero((breaks[at] > 0) & (marks >= width - 1))
        records = zip(*(column.to_pylist() for column in table.take(rows).columns), strict=True)
        for row, record in zip(rows.tolist(), records, strict=True):
            cells = [cell or "" for cell in record]
            top, *_, bottom = re.split(r"[\r\n]", cells[at])
            first, last = cells[:at] + top.split(separator), bottom.split(separator) + cells[at + 1 :]
            if len(first) == len(last) == width:
                alike = sum(_kind(first[n]) == _kind(last[n]) for n in range(width) if n != at)
                if 2 * alike >= width:
                    cells[at] = '"' + cells[at].replace('"', '""') + '"'
                    yield row, separator.join(cells)


def _kind(cell: str) -> str:
    """Enough to tell a column's values from the prose between an address's commas."""
    return cell and unicodedata.category(cell[0])[0]


def _giant_row(span: Span, data: bytes, dialect: Dialect) -> InputError:
    stretches = re.finditer(rb'%b|[^"\r\n]++' % dialect.quoted_field.pattern, data)
    longest = max(stretches, key=lambda found: found.end() - found.start())
    return limits.field_too_long(span.file.name, span.line + count_lines(data[: longest.start()]))
