"""One datatype for each further column: that of the only sound reading of all its values."""

import dataclasses
import re
from collections.abc import Iterator
from typing import Self, cast

import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.errors import InputError
from kg.execution.totals import total
from kg.ingest import numbers, times
from kg.ingest.event_times import NO_VALUE
from kg.ingest.numbers import COMMA, POINT, Spelling
from kg.ingest.options import DateOrder
from kg.log.eventlog import Datatype
from kg.sources.raw import SETTLED, TEXTS, VARCHAR

_NUMERIC = ("integer", "decimal", "double")
_NAN = "NaN|nan"
_GAP = rf"{NO_VALUE}|#(N/A|DIV/0!|VALUE!|REF!|NUM!|NAME\?|NULL!)"  # or a spreadsheet's error
_ORDERS: dict[str, DateOrder | None] = {"date": None, "dmy": "dmy", "mdy": "mdy", "ymd": "ymd"}
_NOT_DATES = r"[\d.]*\d{5}[\d.]*|\d+|\d\d?\.\d\d?\.\d\d|\d{8}[-_ ]\d+"  # counts, versions and serial numbers
_TRUTHS = {"boolean": "(?i)true|false", "yes or no": "(?i)true|false|yes|no|[tfyn10]"}
_NOTATIONS = {POINT: "1,234.5", COMMA: "1.234,5"}
_ASKED = "asked"
# Only its name tells whether a column of great whole numbers is one that someone would add up.
_ID = r"((?<![a-z])(?i:{0})|(?<=[a-z])(?=[A-Z])(?i:{0}))s?\W*$".format(
    "id|key|no|nr|number|code|ref|hash|ean|gtin|imei|card|account|phone"
)
_QUANTITY = r"(?i)amount|amt|value|price|cost|total|sum|balance|quantity|qty|fee|volume|bytes|betrag|\bwei\b"
_WANTED = {
    "integer": "whole numbers",
    "decimal": "numbers in one notation, without an exponent",
    "double": "numbers in one notation",
    "boolean": "true or false, yes or no, 1 or 0",
    "dateTime": "dates or times",
}


@dataclasses.dataclass(frozen=True)
class Evidence:
    """What some values of a column say about its datatype. Evidence adds up.

    A *gap* is a word for no value, such as NA. Only `--type` takes it for one.
    """

    fitting: frozenset[str]  # the readings of truths and dates that fit every value but the gaps
    spellings: tuple[Spelling, ...]  # one, if there are numbers and gaps alone
    has_number: bool
    has_nan: bool
    may_be_counts: bool  # some of the dates could be other things
    gap: str | None  # the least
    other: str | None  # the least value that is neither a number nor a gap

    @classmethod
    def of(cls, values: pa.StringArray) -> Self:
        values = pc.utf8_trim_whitespace(values)
        gaps = values.filter(is_gap := arrays.matches(values, _GAP))
        values, is_nan = values.filter(~is_gap), arrays.matches(gaps, _NAN)
        is_number = arrays.matches(values, numbers.NUMBER)
        fitting = frozenset(_fitting(values))
        return cls(
            fitting=fitting,
            spellings=(Spelling.of(values),) if len(values) and is_number.all() else (),
            has_number=bool(is_number.any()),
            has_nan=bool(is_nan.any()),
            may_be_counts=bool(fitting & _ORDERS.keys() and arrays.matches(values, _NOT_DATES).any()),
            gap=pc.min(gaps.filter(~is_nan)).as_py(),
            other=pc.min(values.filter(~is_number)).as_py(),
        )

    @classmethod
    def merged(cls, parts: list[Self]) -> Self:
        other = min(filter(None, (part.other for part in parts)), default=None)
        spellings = [spelling for part in parts for spelling in part.spellings]
        fitting = frozenset.intersection(*(part.fitting for part in parts))
        return cls(
            fitting=fitting,
            spellings=(total(spellings),) if spellings and other is None else (),
            has_number=any(part.has_number for part in parts),
            has_nan=any(part.has_nan for part in parts),
            may_be_counts=bool(fitting & _ORDERS.keys()) and any(part.may_be_counts for part in parts),
            gap=min(filter(None, (part.gap for part in parts)), default=None),
            other=other,
        )


def _fitting(values: pa.StringArray) -> Iterator[str]:
    tries = (values[:1], values)  # the first value rules out most readings at no cost
    yield from (name for name, truth in _TRUTHS.items() if all(arrays.matches(v, truth).all() for v in tries))

    def fits(order: DateOrder | None) -> bool:
        return all(times.parse(some, order).valid.all() for some in tries)

    if not len(values) or re.search(r"\d", values[0].as_py()):
        yield from _ORDERS if fits(None) else (name for name, o in _ORDERS.items() if o and fits(o))


@dataclasses.dataclass(frozen=True)
class Reading:
    """How a column's text becomes lexical forms of its datatype.

    Its name is "text", "boolean", an order of dates or a numeric datatype. Then comes the notation of
    numbers that have marks, and then "asked" if `--type` chose it: "decimal 1.234,5 asked".
    """

    name: str = "text"
    doubt: str | None = None  # why a column that could be typed is not

    @property
    def kind(self) -> str:
        return self.name.split()[0]

    @property
    def datatype(self) -> Datatype:
        kind = "dateTime" if self.kind in _ORDERS else "string" if self.kind == "text" else self.kind
        return cast("Datatype", kind)

    @property
    def marks(self) -> set[str]:
        """The decimal mark, unless its numbers were whole and showed none."""
        named = {mark for mark, notation in _NOTATIONS.items() if notation in self.name}
        return named or ({POINT} if self.kind in ("decimal", "double") else set())

    @property
    def was_asked(self) -> bool:
        return self.name.endswith(_ASKED)

    def lexical(self, values: pa.StringArray, timezone: str | None) -> pa.StringArray:
        """Null for a gap."""
        if self.kind == "text":
            return values
        values = pc.utf8_trim_whitespace(values)
        if self.kind in _ORDERS:
            found = times.parse(values, _ORDERS[self.kind])
            forms = (found.in_zone(timezone)[0] if timezone else found).lexical()
        elif self.kind == "boolean":
            forms = pa.array(arrays.matches(values, "(?i)[ty1].*")).cast(pa.string())
        else:
            forms = numbers.lexical(values, COMMA if COMMA in self.marks else POINT)
        if self.kind == "double":
            values = forms = pc.replace_substring(forms, "nan", "NaN")
        if not self.was_asked:
            return forms
        if self.kind == "integer":
            forms = pc.replace_substring_regex(forms, r"\.0+$", "")
        is_nan = arrays.matches(values, _NAN) & (self.kind == "double")
        return arrays.only(forms, is_nan | ~arrays.matches(values, _GAP))


@dataclasses.dataclass(frozen=True, kw_only=True)
class Dossier:
    """All that bears on the reading of one column."""

    name: str
    count: int  # of its values
    evidence: Evidence
    declared: str | None  # what its format says of it
    earlier: Reading | None  # an earlier build's
    separators: frozenset[str | None]  # of the files that have it
    order: DateOrder | None

    @property
    def shown(self) -> set[str]:
        """The decimal mark that this column proves to be in use, if any."""
        shown = (spelling.shown(self.separators) for spelling in self.evidence.spellings)
        return set() if self._is_typed else set().union(*shown)

    def reading(self, around: set[str]) -> Reading:
        """`around` has the decimal marks that the columns of the same files show."""
        evidence, earlier = self.evidence, self.earlier or Reading("")
        if earlier.was_asked and (again := self._as(earlier.datatype, around)):
            return again
        awaited_order = self.order in evidence.fitting and "date" not in evidence.fitting
        if earlier.name == "text" or (self.declared == SETTLED and not awaited_order):
            return Reading()
        if not (evidence.gap or evidence.has_nan):
            if "boolean" in evidence.fitting and self.declared not in ("string", VARCHAR):
                return Reading("boolean")
            if not evidence.may_be_counts and evidence.fitting & _ORDERS.keys():
                doubt = "its dates fit several orders, so pass --date-order to have them typed"
                return self._date() or Reading(doubt=doubt)
        if self.declared == SETTLED or (evidence.other and self.declared in ("string", VARCHAR)):
            return Reading()
        if not evidence.has_number:
            return Reading("double" if self._is_typed and not (evidence.gap or evidence.other) else "text")
        if evidence.other:
            return Reading(doubt=f"beside numbers it holds {evidence.other!r:.40}")
        if evidence.gap:
            return Reading(doubt=f"beside numbers it holds {evidence.gap!r}, which --type takes for no value")
        reading = self._number(*evidence.spellings, around=around)
        if self.declared == VARCHAR and reading.kind != "text" and not self.earlier:
            return Reading(
                doubt="so it is in the database, though it holds only numbers; pass --type for those"
            )
        return reading

    def overruled(self, datatype: str, around: set[str]) -> Reading:
        """The reading that `--type` asks for."""
        if reading := self._as(datatype, around):
            return reading
        evidence = self.evidence
        if datatype == "dateTime" and evidence.fitting & _ORDERS.keys():
            problem = "its dates fit several orders. Pass --date-order too"
        elif datatype in _NUMERIC and evidence.other:
            problem = f"it holds {evidence.other!r:.40}. Correct that, or leave the column as text"
        else:
            problem = f"not all its values are {_WANTED[datatype]}. Choose another datatype"
        raise InputError(f"--type cannot make the column {self.name!r} {datatype}: {problem}.")

    def _as(self, datatype: str, around: set[str]) -> Reading | None:
        evidence = self.evidence
        if datatype == "string":
            return Reading()
        if datatype == "dateTime":
            found = self._date()
        elif datatype == "boolean":
            found = Reading(datatype) if "yes or no" in evidence.fitting else None
        elif not evidence.spellings:
            found = None if evidence.other else Reading(datatype)
        else:
            [spelling] = evidence.spellings
            size = datatype if datatype == "double" else f"any {datatype}"
            # If nothing else tells, the mark in 1.250 sets off an integer's thousands or else decimals.
            own = COMMA if ("comma" in spelling.some) != (datatype == "integer") else POINT
            marks = [self._mark(spelling, around), own if "open" in spelling.some else None, POINT, COMMA]
            mark = next((mark for mark in marks if mark and (mark, size) in spelling.sizes), None)
            found = _in_notation(datatype, mark, spelling) if mark else None
        return found and Reading(f"{found.name} {_ASKED}")

    @property
    def _is_typed(self) -> bool:
        """Whether its numbers were numbers in their file, and so have a decimal point here."""
        return self.separators == {None} and self.declared not in TEXTS

    def _date(self) -> Reading | None:
        orders = sorted(self.evidence.fitting & _ORDERS.keys())
        likely = [self.earlier and self.earlier.kind, "date", self.order, *orders * (len(orders) == 1)]
        return next((Reading(order) for order in likely if order in orders), None)

    def _number(self, spelling: Spelling, *, around: set[str]) -> Reading:
        if not spelling.marks or (spelling.are_codes and self.declared not in _NUMERIC):
            return Reading()
        is_named_id = bool(re.search(_ID, self.name))
        may_be_ids = is_named_id or not re.search(_QUANTITY, self.name)
        are_long_ids = may_be_ids and "long" in spelling.every  # as doubles, two of them could become one
        if are_long_ids and (POINT, "integer") not in spelling.sizes and not self._is_typed:
            return Reading(doubt="its whole numbers are all long, as ids are, and some need over 64 bits")
        mark = self._mark(spelling, around) or self._usual_mark(spelling, around)
        if mark is None or (mark == POINT and spelling.may_be_lists):
            return Reading(
                doubt="nothing shows what the marks in its numbers mean. Pass --type with integer if they "
                "set off thousands, or with decimal"
            )
        # A store spells the decimal 2.0 as 2, and next month's amounts may all happen to be whole.
        known = [self.declared, self.earlier and self.earlier.kind, "double" * self.evidence.has_nan]
        least = max((_NUMERIC.index(kind) for kind in known if kind in _NUMERIC), default=0)
        fitting = [kind for kind in _NUMERIC[least:] if (mark, kind) in spelling.sizes]
        roomy = next(kind for kind in fitting if spelling.can_be_summed(mark, kind, self.count))
        are_ids = is_named_id or (are_long_ids and roomy == "double")
        return _in_notation(fitting[0] if are_ids else roomy, mark, spelling)

    def _mark(self, spelling: Spelling, around: set[str]) -> str | None:
        """The decimal mark that the column, its neighbours or the earlier build shows."""
        if self._is_typed:
            return POINT if POINT in spelling.marks else None
        if ";" in self.separators and len(self.separators) > 1 and "open" in spelling.some:
            return None  # its files may differ
        before = self.earlier.marks if self.earlier else set()
        for marks in (self.shown, around & before, around | before):
            if len(possible := marks & spelling.marks) == 1:
                return possible.pop()
        return None

    def _usual_mark(self, spelling: Spelling, around: set[str]) -> str | None:
        """1.250 is a fraction unless something speaks for a decimal comma, as semicolons do."""
        if "comma" in spelling.some or POINT not in spelling.marks:
            return None
        return None if "point" in spelling.some and (around or ";" in self.separators) else POINT


def _in_notation(datatype: str, mark: str, spelling: Spelling) -> Reading:
    is_plain = mark == POINT and "comma" not in spelling.some
    return Reading(datatype if is_plain else f"{datatype} {_NOTATIONS[mark]}")
