"""Columns of RDF terms. Every IRI is minted, and every literal spelt, here."""

import collections
import dataclasses
import functools
import hashlib
import re
import string
import unicodedata
import zoneinfo
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kg import arrays
from kg.rdf.vocabulary import XSD, Namespace

TEXT = pa.large_string()
ANYWHERE = Namespace("", "")  # the namespace of whole IRIs, and of blank nodes written as _:name

_FARTHEST_ZONE = 14 * 60  # minutes from UTC, in xsd:dateTime


@dataclasses.dataclass(frozen=True, eq=False)
class Terms:
    """IRIs of one namespace, or literals of one datatype (or "@language"). A row may have none.

    Row i has the local name or lexical form `texts[rows[i]]`, and none if that index is -1.
    Without `rows` it has `texts[i]`, and none if that is null.
    """

    kind: Namespace | str
    texts: pa.Array
    rows: NDArray[Any] | None = None

    def __len__(self) -> int:
        return len(self.texts if self.rows is None else self.rows)

    def __getitem__(self, rows: slice) -> Self:
        if self.rows is None:
            return dataclasses.replace(self, texts=self.texts[rows])
        return dataclasses.replace(self, rows=self.rows[rows])

    @property
    def count(self) -> int:
        """How many rows have a term."""
        return (
            len(self) - self.texts.null_count if self.rows is None else int(np.count_nonzero(self.rows >= 0))
        )

    def at(self, rows: Any) -> Self:
        """The terms at these indices, where -1 or null stands for none. Shares the texts."""
        if isinstance(rows, pa.Array | pa.ChunkedArray):
            rows = rows.fill_null(-1).to_numpy()
        rows = np.asarray(rows, dtype=np.int64)
        if self.rows is None and not self.texts.null_count:
            return dataclasses.replace(self, rows=rows)
        return dataclasses.replace(self, rows=np.append(self.indices(), -1)[rows])

    def indices(self) -> NDArray[Any]:
        """Each row's index into `texts`, or -1."""
        if self.rows is not None:
            return self.rows
        return np.where(arrays.present(self.texts), np.arange(len(self)), -1)

    def spread(self, per_text: pa.Array | None = None) -> pa.Array:
        """A value for each text (by default, the text), as a value or null for each row."""
        values = self.texts if per_text is None else per_text
        return values if self.rows is None else values.take(arrays.masked(self.rows, self.rows >= 0))


def iris(namespace: Namespace, *parts: Any) -> Terms:
    """Mint an IRI per row from names, numbers or other minted IRIs. Different parts give different IRIs.

    >>> iris(Namespace("x", "urn:x:"), ["Pay 50%", "-a.b"], np.array([1, 2])).texts.to_pylist()
    ['Pay%2050%25.1', '%2Da%2Eb.2']
    """
    names = [*map(_local_names, parts)]
    return Terms(namespace, names[0] if len(names) == 1 else concatenate(names, separator="."))


def property_names(columns: Sequence[str]) -> dict[str, str]:
    """A name for each column that is easy to type in SPARQL and is an XML name, as RDF/XML demands.

    >>> property_names(["Service Type", "Service_Type", "org:group", "2nd coût"])
    {'Service Type': 'Service_Type_ce3e00b3', 'Service_Type': 'Service_Type', 'org:group': 'org_group', \
'2nd coût': '_2nd_cout'}
    """
    plain = {}
    for column in columns:
        unaccented = "".join(c for c in unicodedata.normalize("NFKD", column) if not unicodedata.combining(c))
        is_plain = column.isascii() and column.isidentifier()
        name = column if is_plain else "_".join(re.findall("[A-Za-z0-9]+", unaccented))
        plain[column] = name if name.isidentifier() else "_" + name
    uses = collections.Counter(plain.values())
    return {
        column: name
        if name == column or (uses[name] == 1 and name != "_")
        else f"{name.rstrip('_')}_{hashlib.sha256(column.encode()).hexdigest()[:8]}"
        for column, name in plain.items()
    }


def absolute(values: Iterable[str | None]) -> Terms:
    """IRIs that are complete already."""
    return Terms(ANYWHERE, pa.array(values, TEXT))


def lexical(values: Any, datatype: str = XSD.string) -> Terms:
    """Literals whose spelling is given."""
    values = _array(values)
    if pa.types.is_dictionary(values.type):
        return lexical(values.dictionary, datatype).at(values.indices)
    return Terms(datatype, values.cast(TEXT))


def literals(values: Any, *, places: int = 12) -> Terms:
    """Literals in the datatype that suits the values; floats are decimals of at most so many places.

    >>> literals([-4 / 7, 2.0, 1e-7, None]).texts.to_pylist()
    ['-0.571428571429', '2.0', '0.0000001', None]
    """
    values = _array(values)
    if pa.types.is_floating(values.type):
        return Terms(XSD.decimal, _decimals(values, places))
    if pa.types.is_timestamp(values.type):
        return date_times(values)
    if pa.types.is_integer(values.type):
        return lexical(values, XSD.integer)
    return lexical(values, XSD.boolean if pa.types.is_boolean(values.type) else XSD.string)


def date_times(times: pa.TimestampArray, utc_offset: arrays.Ints | None = None) -> Terms:
    """Times on the clock that is so many minutes east of UTC; by default, on that of the column's zone.

    >>> date_times(pa.array([0, 0], pa.timestamp("s", "UTC")), np.array([0, -210])).texts.to_pylist()
    ['1970-01-01T00:00:00Z', '1969-12-31T20:30:00-03:30']
    """
    zone, clock = [], times.view(pa.timestamp(times.type.unit))
    if times.type.tz:
        minutes, suffixes = spelt_zones(utc_offsets(times) if utc_offset is None else utc_offset)
        zone, clock = [suffixes], pc.add(clock, minutes.astype("m8[m]").astype(f"m8[{times.type.unit}]"))
    spelt = clock.cast(TEXT)  # 2024-03-04 09:05:07.120000000
    if times.type.unit != "s":
        spelt = pc.ascii_rtrim(pc.ascii_rtrim(spelt, "0"), ".")
    spelt = pc.binary_replace_slice(spelt, 10, 11, "T")
    return Terms(XSD.dateTime, concatenate([spelt, *zone]) if zone else spelt)


def utc_offsets(times: pa.TimestampArray) -> NDArray[np.int16]:
    """How many minutes the column's zone is east of UTC at each time; 0 in the far past and future.

    pandas finds them, since Arrow knows no rules beyond a zone's listed changes.
    """
    if times.type.tz == "UTC":
        return np.zeros(len(times), np.int16)
    per_second = np.timedelta64(1, "s") // np.timedelta64(1, times.type.unit)
    seconds = arrays.numpy(times.view(pa.int64())) // per_second
    near = np.abs(seconds) < 9 * 10**9  # the end of 9999 would fall into the year 10000 further east
    # Given only a name, pandas 2 would take pytz's zone, which has no summer time after 2037.
    zone = times.type.tz if times.type.tz[0] in "+-" else zoneinfo.ZoneInfo(times.type.tz)
    zoned = pa.array(seconds * near, pa.timestamp("s", "UTC")).to_pandas().dt.tz_convert(zone)
    clock = zoned.dt.tz_localize(None).to_numpy("M8[s]").astype(np.int64)
    minutes: NDArray[np.int16] = ((clock - seconds) // 60 * near).astype(np.int16)
    return minutes


def spelt_zones(utc_offset: arrays.Ints) -> tuple[arrays.Ints, pa.Array]:
    """The offsets that xsd:dateTime can state, with UTC in place of any other, and how it spells them."""
    minutes = np.where(np.abs(utc_offset) > _FARTHEST_ZONE, 0, utc_offset)
    return minutes, _zone_suffixes().take(minutes + _FARTHEST_ZONE)


def seconds(nanoseconds: NDArray[np.uint64]) -> Terms:
    """Exact decimals.

    >>> seconds(np.array([60_000_000_000, 1_500_000_000], np.uint64)).texts.to_pylist()
    ['60', '1.5']
    """
    whole, fraction = np.divmod(nanoseconds, 10**9)
    texts = pa.array(whole).cast(TEXT)
    if fraction.any():
        digits = pc.ascii_lpad(pa.array(fraction).cast(TEXT), 9, "0")
        texts = concatenate([texts, pc.ascii_rtrim(concatenate([".", digits]), ".0")])
    return Terms(XSD.decimal, texts)


def escaped(texts: pa.Array) -> pa.Array:
    """Texts as they stand between double quotes in Turtle and N-Triples."""
    return _LITERAL_ESCAPES.apply(texts)


def concatenate(
    pieces: Iterable[str | pa.Array], *, separator: str = "", nulls: str = "emit_null"
) -> pa.Array:
    """Join constants and columns of text, row by row."""
    columns = [pa.scalar(piece, TEXT) if isinstance(piece, str) else piece for piece in (*pieces, separator)]
    return pc.binary_join_element_wise(*columns, null_handling=nulls)


def _array(values: Any) -> pa.Array:
    return arrays.whole(values) if isinstance(values, pa.Array | pa.ChunkedArray) else pa.array(values)


class _Escapes:
    """Replaces single bytes throughout a column."""

    def __init__(self, replacements: dict[int, str]) -> None:
        self._replacements = replacements
        self._harmless = bytes(set(range(256)) - replacements.keys())

    @functools.cached_property
    def _table(self) -> pa.Array:
        spelt = {byte: text.encode() for byte, text in self._replacements.items()}
        return pa.array([spelt.get(byte, bytes([byte])) for byte in range(256)], pa.large_binary())

    def apply(self, texts: pa.Array) -> pa.Array:
        if not len(texts) or not (data := arrays.content(texts).to_pybytes()).translate(None, self._harmless):
            return texts
        pieces = self._table.take(np.frombuffer(data, np.uint8))
        ends = arrays.offsets(pieces)[arrays.offsets(texts) - arrays.offsets(texts)[0]]
        replaced = pa.Array.from_buffers(TEXT, len(texts), [None, pa.py_buffer(ends), pieces.buffers()[2]])
        return pc.if_else(texts.is_valid(), replaced, None) if texts.null_count else replaced


# The full stop is encoded too: it separates the parts of a local name.
_UNRESERVED = set((string.ascii_letters + string.digits + "_-").encode())
_IRI_ESCAPES = _Escapes({byte: f"%{byte:02X}" for byte in range(256) if byte not in _UNRESERVED})
_LITERAL_ESCAPES = _Escapes(
    {byte: f"\\u{byte:04X}" for byte in (*range(32), 127)}
    | {ord(plain): "\\" + sign for plain, sign in zip('"\\\n\r\t', '"\\nrt', strict=True)}
)


def _local_names(part: Any) -> pa.Array:
    if isinstance(part, Terms) and isinstance(part.kind, Namespace):
        return part.spread()
    values = part.spread() if isinstance(part, Terms) else _array(part)
    if pa.types.is_integer(values.type):
        return values.cast(TEXT)
    names = _IRI_ESCAPES.apply(values.cast(TEXT))
    if pc.any(pc.starts_with(names, "-")).as_py():  # a prefixed name cannot start so
        names = pc.replace_substring_regex(names, "^-", "%2D")
    return names


def _decimals(values: pa.Array, places: int) -> pa.Array:
    # Arrow's own casts switch to exponents, which xsd:decimal lacks.
    numbers = values.fill_null(0).to_numpy()
    fraction, units = np.modf(np.abs(numbers))
    carry, digits = np.divmod(np.rint(fraction * 10**places).astype(np.int64), 10**places)
    units = units.astype(np.int64) + carry
    sign = pa.array(["", "-"], TEXT).take(((numbers < 0) & (units + digits > 0)).astype(np.int8))
    tail = pc.ascii_rtrim(pc.ascii_lpad(pa.array(digits).cast(TEXT), places, "0"), "0")
    head = arrays.masked(units, arrays.present(values)).cast(TEXT)
    return concatenate([sign, head, ".", pc.ascii_rpad(tail, 1, "0")])


@functools.cache
def _zone_suffixes() -> pa.Array:
    spans = [f"{minutes // 60:02}:{minutes % 60:02}" for minutes in range(1, _FARTHEST_ZONE + 1)]
    return pa.array([*("-" + span for span in spans[::-1]), "Z", *("+" + span for span in spans)], TEXT)
