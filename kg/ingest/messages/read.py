"""Turning messages into rows: a chain of stages within that of `ingest/read.py`, and of the same kind.

Raw             FirstLines       which column has the messages, and how their headers are laid out
Raw -> Parted      ShapeSurvey   the templates and their names, and the years
Parted -> Filled   Sketch        the case, and which values are one column
Filled -> Raw
"""

import collections
import dataclasses
import datetime
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from kg import arrays
from kg.execution.sites import Parts
from kg.execution.totals import total
from kg.ingest.mapping import Mapping
from kg.ingest.messages import layouts, pieces
from kg.ingest.messages.decided import TextMapping
from kg.ingest.messages.layouts import MESSAGE, TIME, Layout
from kg.ingest.messages.pieces import DETAILS, OTHERS, Cutter
from kg.ingest.messages.recipes import Cookbook, check_repetition
from kg.ingest.messages.samples import FirstLines, are_messages, layouts_of
from kg.ingest.messages.shapes import Shaped
from kg.ingest.messages.templates import LineTemplate
from kg.ingest.messages.threads import Place, Sketch, Thread, clear_case, is_vague, threads
from kg.ingest.messages.years import years
from kg.ingest.options import WITHOUT, ReadOptions
from kg.ingest.roles import spelling, usual
from kg.options import suggestion
from kg.sources.protocol import Source
from kg.sources.raw import Raw
from kg.sources.text.stamps import begin_with, users_pattern
from kg.text import counted

ACTIVITY = "activity"
NO_CASE, DROPPED = "lines that name no case", "lines whose template the curation drops"

_CELLS = 30_000_000  # a column costs four bytes in every row, however few have a value
_FEWEST_COLUMNS, _MOST_COLUMNS = 12, 100
_LISTED = 6
_THREADS = 1.2  # activities to an id: with fewer, nothing shows that nameless values are these ids

Edit = Callable[
    [list[LineTemplate]], tuple[list[LineTemplate], list[str]]
]  # gives the templates anew, with notes


@dataclasses.dataclass(frozen=True, kw_only=True)
class Messages:
    """What was found in a log's messages."""

    decided: TextMapping
    options: ReadOptions  # with the columns that are now known to have roles
    activity: str  # the column that has the templates' names
    lines: list[int]  # how many each template has
    candidates: list[Thread]  # for the case, the best first
    doubt: str | None  # why the case cannot be told
    notes: list[str]

    def events(self, raw: Raw) -> Raw:
        """Without the lines that are no events. That is no fault: programs write much besides."""
        if self.activity not in raw.columns:
            return raw
        dropped = [one.activity for one in self.decided.templates if one.is_dropped]
        is_dropped = np.isin(arrays.encoded(raw.columns[self.activity]).dictionary.to_pylist(), dropped)
        is_dropped = np.append(is_dropped, False)[arrays.numpy(raw.columns[self.activity].indices, -1)]
        kept, case = ~is_dropped, self.options.case
        if case and case != WITHOUT and (raw.is_text or self.decided.case):
            kept &= arrays.present(raw.columns[case]) if case in raw.columns else False
        if kept.all():
            return raw
        left_out = {DROPPED: int(is_dropped.sum()), NO_CASE: int((~kept & ~is_dropped).sum())}
        columns = {name: column.filter(kept) for name, column in raw.columns.items()}
        columns[self.activity] = arrays.compacted(columns[self.activity])
        return dataclasses.replace(
            raw, columns=columns, lines=raw.lines[kept], left_out=raw.left_out + collections.Counter(left_out)
        )


def read_messages(
    raws: Parts[Raw],
    firsts: dict[str, FirstLines],
    sources: Sequence[Source],
    options: ReadOptions,
    earlier: Mapping,
    edit: Edit | None = None,
) -> tuple[Parts[Raw], Messages | None]:
    """Every line as a row, with its template's name, if the log has messages. Other rows stay as they are."""
    of_tables = [one for one in firsts.values() if not one.is_text]
    if of_tables and not are_messages(of_tables, options, earlier):
        firsts, of_tables = {file: one for file, one in firsts.items() if one.is_text}, []
    if not any(one.lines for one in firsts.values()):
        return raws, None
    before, column = earlier.text or TextMapping(), of_tables[0].column if of_tables else None
    patterns = [options.pattern, *(own.get("pattern") for own in earlier.formats.values())]
    cutters, found = _cutters(firsts, next(filter(None, patterns), None), before)
    cut, surveys = raws.replace(partial(pieces.cut, firsts=firsts, cutters=cutters), "Reading the headers")
    counts, days, headings = total(surveys)

    activity = column or (MESSAGE if options.activity == (MESSAGE,) else ACTIVITY)
    reserved = [*headings, activity, ACTIVITY, TIME, DETAILS, OTHERS, "line"]
    book = Cookbook.of(counts, before, before.spelling(earlier.pseudonym_key), reserved)
    dated = years(days, options.year, _last_saved(sources)) if days else {}
    asked = options.case or before.case or next(iter(earlier.roles.get("case", [[]])[0]), None)
    own_case = (asked and spelling(asked, headings)) or (not options.case and usual("case", sorted(headings)))
    step = partial(pieces.fill, book=book, years=dated, of_columns=not own_case)
    filled, of_slots = cut.replace(step, "Taking out the values")

    sketches = _renamed(total(of_slots), book.templates)
    named = asked and spelling(asked, dict.fromkeys(name for _, name in sketches))
    ranked = threads(sketches, counts.total(), named, headings)
    case, doubt = (None, None) if own_case else _case(ranked, asked, options, earlier)
    templates = _with_columns(book.templates, len(before.templates), ranked, case)
    templates, on_edits = edit(templates) if edit else (templates, [])
    wanted = [case.name if case else "", *_columns_named(options)]
    decided = TextMapping(
        column=column,
        layouts=[[*one] for one in dict.fromkeys(map(tuple, [*before.layouts, *found]))],
        templates=templates,
        is_english=book.is_english,
        case=case.name if case else None,
        columns=_columns(_renamed(sketches, templates), headings, counts.total(), [*before.columns, *wanted]),
    )
    rows, _ = filled.replace(partial(pieces.finish, decided=decided, activity=activity), "Naming the lines")

    lines = np.bincount([book.recipes[one].template for one in counts], [*counts.values()], len(templates))
    roles = _roles(options, earlier, [*headings], decided)
    roles["case"] = own_case or decided.case or options.case
    if not options.activity and len(firsts) >= len(sources):
        roles["activity"] = (activity,)
    notes = [*_notes(decided, before, case if not asked else None), *on_edits]
    if dated and not options.year:
        year = min(int(own.min()) for own in dated.values())
        notes.append(
            f"The times have no year. By the file's date the log begins in {year}; if not, pass --year."
        )
    return rows, Messages(
        decided=decided,
        options=dataclasses.replace(options, **roles),
        activity=activity,
        lines=lines.astype(int).tolist(),
        candidates=[one for one in ranked if one.ids > 1][:_LISTED],
        doubt=doubt and f"{next(iter(firsts))}: {doubt}",
        notes=notes,
    )


def _cutters(
    firsts: dict[str, FirstLines], pattern: str | None, before: TextMapping
) -> tuple[dict[str, Cutter], list[Layout]]:
    """What cuts the header off each file's lines, and the layouts that this takes."""
    pattern = pattern and users_pattern(pattern)
    cutters: dict[str, Cutter] = {
        file: partial(layouts.cut_by, pattern=pattern)
        for file, one in firsts.items()
        if pattern and begin_with(arrays.strings(one.lines), pattern).any()
    }
    found = layouts_of(((file, one) for file, one in firsts.items() if file not in cutters), before.layouts)
    cutters |= {file: partial(layouts.cut, layout=layout) for file, layout in found.items()}
    file = max(firsts, key=lambda file: len(firsts[file].lines))
    if ACTIVITY not in (fields := cutters[file](arrays.strings(firsts[file].lines))):
        check_repetition(file, Shaped.of(fields[MESSAGE]).shapes.to_pylist())
    return cutters, [*found.values()]


def _last_saved(sources: Sequence[Source]) -> datetime.date:
    """A day later, since the log may be from another zone."""
    times = [file.path.stat().st_mtime for source in sources for file in source.files]
    return (datetime.date.fromtimestamp(max(times)) if times else datetime.date.today()) + datetime.timedelta(
        1
    )


def _renamed(sketches: dict[Place, Sketch], templates: Sequence[LineTemplate]) -> dict[Place, Sketch]:
    found: dict[Place, list[Sketch]] = collections.defaultdict(list)
    for (number, name), sketch in sketches.items():
        found[number, templates[number].columns.get(name, name)].append(sketch)
    return {place: own[0] if len(own) == 1 else Sketch.merged(own) for place, own in found.items()}


def _case(
    ranked: list[Thread], asked: str | None, options: ReadOptions, earlier: Mapping
) -> tuple[Thread | None, str | None]:
    """The thread that is the case, or else what is in doubt. A log of objects needs none."""
    if (
        options.case == WITHOUT
        or (not asked and earlier.roles)
        or spelling(asked or "", options.object_types())
    ):
        return None, None
    by_name = {one.name: one for one in ranked}
    if case := by_name.get(spelling(asked, by_name) or "") if asked else None:
        return case, None
    if not options.case and ((case := clear_case(ranked)) or options.object_types()):
        return case, None
    listed = "".join(f"\n  {one}" for one in [one for one in ranked if one.ids > 1][:_LISTED])
    problem = (
        f"the messages have no value called {options.case!r}.{suggestion(options.case, by_name)}"
        if options.case
        else "no value clearly threads the lines into cases."
    )
    remedy = "--pattern with a group (?P<case>...)"
    return (
        None,
        f"{problem} Pass {f'--case with one of these, or {remedy}:{listed}' if listed else remedy + '.'}",
    )


def _with_columns(
    templates: list[LineTemplate], known: int, ranked: list[Thread], case: Thread | None
) -> list[LineTemplate]:
    """The case is one column whatever a template calls it. Other ids are so where a template does not say."""
    renames: dict[int, dict[str, str]] = collections.defaultdict(dict)
    for thread in (one for one in ranked if one is case or one.steps >= _THREADS):
        for number, name in thread.places:
            if name != thread.name and (thread is case or (is_vague(name) and number >= known)):
                renames[number][name] = thread.name
    return [
        dataclasses.replace(one, columns={old: new.get(own, own) for old, own in one.columns.items()} | new)
        for number, one in enumerate(templates)
        for new in [renames[number]]
    ]


def _columns_named(options: ReadOptions) -> Iterator[str]:
    yield from (options.originator or "", options.lifecycle or "", *options.activity, *options.datatypes())
    yield from (name for names in options.object_types().values() for name in names)
    yield from (name.strip() for names in options.attributes for name in names.split(","))
    yield from (condition.partition("=")[0] for condition in options.where)


def _columns(
    sketches: dict[Place, Sketch], headings: Collection[str], rows: int, wanted: list[str]
) -> list[str]:
    """The values that get a column: the wanted ones, and the most frequent as far as there is room."""
    uses = collections.Counter[str]()
    for (_, name), sketch in sketches.items():
        uses[name] += 0 if name in headings else sketch.lines
    names = sorted(+uses, key=lambda name: (-uses[name], name))
    room = min(max(_CELLS // rows, _FEWEST_COLUMNS), _MOST_COLUMNS)
    kept = {*names[:room], *(spelling(name, names) for name in wanted if name)}
    return [name for name in names if name in kept]


def _roles(
    options: ReadOptions, earlier: Mapping, headings: list[str], decided: TextMapping
) -> dict[str, Any]:
    """A message's `time=12` is not the event's time, and of several keys for who did it, the most used is."""
    roles: dict[str, Any] = {}
    if not options.timestamp and (TIME in headings or not (decided.column or usual("timestamp", headings))):
        roles["timestamp"] = (TIME if TIME in headings else WITHOUT,)
    if not (options.originator or earlier.roles or usual("originator", headings)):
        others = [name for name in decided.columns if name != decided.case]
        roles["originator"] = usual("originator", others)
    return roles


def _notes(decided: TextMapping, before: TextMapping, case: Thread | None) -> Iterator[str]:
    if not before.templates:
        yield f"The messages have {counted(len(decided.templates), 'template')}; kg inspect lists them."
    if case:
        yield (
            f"The case is {case.name!r}, which {case.coverage:.0%} of the lines have. "
            "If it is another value, pass --case."
        )
