"""What becomes of one piece of a log on the way from messages to rows: `Raw`, `Parted`, `Filled`, `Raw`."""

import collections
import dataclasses
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.arrays import Column, Ints
from kg.ingest.messages.decided import TextMapping
from kg.ingest.messages.layouts import MESSAGE, TIME
from kg.ingest.messages.outlines import outlines
from kg.ingest.messages.recipes import Cookbook
from kg.ingest.messages.samples import FirstLines, records
from kg.ingest.messages.shapes import Shaped
from kg.ingest.messages.threads import Place, Sketch
from kg.ingest.messages.years import Where, Yearless, respelt
from kg.ingest.roles import spelling, usual
from kg.sources.raw import SETTLED, Raw, spread
from kg.sources.text.stamps import CLOCK

DETAILS, OTHERS = "details", "other values"
_CLOCK = "clock"  # a time without a day orders nothing
_NO_IDS = (TIME, DETAILS, _CLOCK, "level", "logger", "program")

Cutter = Callable[[pa.Array], dict[str, pa.Array]]  # gives the fields of some lines, with their messages


class ShapeSurvey(NamedTuple):
    counts: collections.Counter[str]
    days: dict[Where, Ints]  # where times have no year
    headings: frozenset[str]


@dataclasses.dataclass(frozen=True)
class Parted:
    raw: Raw  # with the fields of the header in place of the messages
    shapes: Shaped
    is_blank: arrays.Mask  # a table's row may have no message
    yearless: Yearless | None


@dataclasses.dataclass(frozen=True)
class Filled:
    raw: Raw
    templates: pa.Array  # the number of each row's
    places: list[Place]
    rows: Ints  # of each value
    slots: Ints  # its number among the places
    values: pa.DictionaryArray


def cut(
    raw: Raw, *, firsts: Mapping[str, FirstLines], cutters: Mapping[str, Cutter]
) -> tuple[list[Parted | Raw], ShapeSurvey]:
    if not (first := firsts.get(raw.file)) or not len(raw) or first.column not in raw.columns:
        others = {name: column for name, column in raw.columns.items() if not raw.is_text}
        return [dataclasses.replace(raw, columns=others)], ShapeSurvey(collections.Counter(), {}, frozenset())
    lines, details = records(raw.columns[first.column])
    fields = cutters[raw.file](lines.fill_null("")) | {DETAILS: details}
    shapes = Shaped.of(fields.pop(MESSAGE))
    times = fields.pop(TIME if TIME in fields or "date" in fields else "time", None)
    columns: dict[str, Column] = {name: own for name, own in raw.columns.items() if name != first.column}
    yearless = None
    if times is not None and not usual("timestamp", first.headings):
        forms = outlines(times.drop_null()).dictionary
        if arrays.matches(forms, CLOCK).all() and len(forms):
            fields[_CLOCK] = times
        else:
            columns[TIME], yearless = respelt(times, forms), Yearless.of(times, forms)
    for name, field in fields.items():
        if field.null_count < len(field):
            columns[f"message {name}" if spelling(name, first.headings) else name] = arrays.encoded(field)
    piece = Parted(dataclasses.replace(raw, columns=columns), shapes, ~arrays.present(lines), yearless)
    days = {_where(raw): yearless.days} if yearless else {}
    return [piece], ShapeSurvey(collections.Counter(shapes.counts()), days, frozenset(columns))


def fill(
    piece: Parted | Raw, *, book: Cookbook, years: Mapping[Where, Ints], of_columns: bool
) -> tuple[list[Filled | Raw], dict[Place, Sketch]]:
    """With a sketch of each slot; and of each column in each template, if one of those may be the case."""
    if isinstance(piece, Raw):
        return [piece], {}
    raw, codes = piece.raw, arrays.numpy(piece.shapes.shapes.indices)
    if piece.yearless:
        times = piece.yearless.dated(raw.columns[TIME], years[_where(raw)])
        raw = dataclasses.replace(raw, columns=raw.columns | {TIME: times})
    recipes = [book.recipes[shape] for shape in piece.shapes.shapes.dictionary.to_pylist()]
    templates = np.array([one.template for one in recipes], np.int32)[codes]
    sizes = np.array([len(one.names) for one in recipes])
    picked = arrays.ranges((np.cumsum(sizes) - sizes)[codes], sizes[codes])
    rows = np.repeat(np.arange(len(codes), dtype=np.int32), sizes[codes])
    numbers: dict[Place, int] = {}
    named = [numbers.setdefault((one.template, name), len(numbers)) for one in recipes for name in one.names]
    slots = np.array(named, np.int32)[picked]
    bounds = np.array([at for one in recipes for at in one.bounds], np.int32).reshape(-1, 4)[picked]
    values = arrays.recoded(piece.shapes.texts(rows, bounds), lambda own: pc.utf8_trim(own, "\"'"))

    sketches = Sketch.of_slots([*numbers], slots, values, raw.lines[rows])
    for name, column in raw.columns.items() if of_columns else ():
        if name not in _NO_IDS and not pa.types.is_list(column.type):
            has = arrays.present(column)
            used, own = np.unique(templates[has], return_inverse=True)
            places = [(number, name) for number in used.tolist()]
            sketches |= Sketch.of_slots(places, own, arrays.encoded(column).filter(has), raw.lines[has])
    return [Filled(raw, arrays.masked(templates, ~piece.is_blank), [*numbers], rows, slots, values)], sketches


def finish(
    piece: Filled | Raw, *, decided: TextMapping, activity: str, texts: frozenset[str]
) -> tuple[list[Raw], None]:
    if isinstance(piece, Raw):
        return [piece], None
    raw, templates = piece.raw, decided.templates
    called = [templates[number].columns.get(name, name) for number, name in piece.places]
    numbers = {name: number for number, name in enumerate([*decided.columns, OTHERS])}
    keys = np.array([numbers.get(name, numbers[OTHERS]) for name in called], np.int32)[piece.slots]
    values = piece.values.dictionary_decode()
    if (are_others := keys == numbers[OTHERS]).any():
        names = arrays.strings(called).take(piece.slots[are_others])
        pairs = pc.binary_join_element_wise(names, values.filter(are_others), "=")
        values = pc.replace_with_mask(values, are_others, pairs)
    activities = arrays.encoded(arrays.strings(one.activity for one in templates)).take(piece.templates)
    columns = {activity: arrays.compacted(activities)} | raw.columns
    for name, column in spread(raw.file, [*numbers], keys, piece.rows, values, len(raw)).items():
        same = name.startswith("message ") and spelling(name.removeprefix("message "), raw.columns)
        columns[name] = _unless_equal(column, raw.columns[same]) if same else column
    datatypes = raw.datatypes | {name: SETTLED for name in decided.columns if name in texts}
    return [dataclasses.replace(raw, columns=columns, datatypes=datatypes)], None


def _unless_equal(values: Column, others: Column) -> Column:
    """A message often repeats what a column of its row says."""
    if pa.types.is_list(values.type) or pa.types.is_list(others.type):
        return values
    return arrays.only(values, ~arrays.numpy(pc.equal(values.cast(pa.string()), others.cast(pa.string()))))


def _where(raw: Raw) -> Where:
    return raw.file, int(raw.lines[0])
