"""Turning messages into rows: a chain of stages within that of `ingest/read.py`, and of the same kind.

As there, a stage works on one piece, and what it must know of the whole log comes from surveys that add up.

    Raw                FirstLines    which column has the messages, and how their headers are laid out
    Raw -> Parted      ShapeSurvey   the templates and their names, and the years
    Parted -> Filled   Sketch        the case, and which values are one column
    Filled -> Raw
"""

import collections
import dataclasses
import datetime
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow.compute as pc

from kg import arrays
from kg.execution.sites import Parts
from kg.execution.totals import total
from kg.ingest.mapping import Mapping
from kg.ingest.messages import layouts, pieces
from kg.ingest.messages.choices import choose_case, columns_of, renamed, texts_among, with_columns
from kg.ingest.messages.decided import TextMapping
from kg.ingest.messages.edits import TemplateEdits
from kg.ingest.messages.layouts import MESSAGE, TIME, Layout
from kg.ingest.messages.pieces import DETAILS, OTHERS, Cutter
from kg.ingest.messages.recipes import Cookbook, check_repetition
from kg.ingest.messages.samples import FirstLines, layouts_of, with_messages
from kg.ingest.messages.shapes import Shaped
from kg.ingest.messages.threads import Thread, candidates, threads
from kg.ingest.messages.years import years
from kg.ingest.options import WITHOUT, ReadOptions
from kg.ingest.roles import spelling, usual
from kg.ingest.usual_names import USUAL_NAMES
from kg.sources.protocol import Source
from kg.sources.raw import Raw
from kg.sources.text.stamps import begin_with, users_pattern
from kg.text import counted

ACTIVITY = "activity"
NO_CASE, DROPPED = "lines that name no case", "lines whose template the curation drops"
_ONE_TEMPLATE = "All lines have one template. If a value says what happened, name it with --activity."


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
        dropped = arrays.strings(one.activity for one in self.decided.templates if one.is_dropped)
        is_dropped = arrays.numpy(pc.is_in(raw.columns[self.activity], dropped))
        kept, case = ~is_dropped, self.options.case
        if case and case != WITHOUT and (self.decided.case or (raw.is_text and not self.options.object)):
            kept &= arrays.present(raw.columns[case]) if case in raw.columns else False
        if kept.all():
            return raw
        left_out = {DROPPED: int(is_dropped.sum()), NO_CASE: int((~kept & ~is_dropped).sum())}
        columns = {name: column.filter(kept) for name, column in raw.columns.items()}
        return dataclasses.replace(
            raw, columns=columns, lines=raw.lines[kept], left_out=raw.left_out + collections.Counter(left_out)
        )


def read_messages(
    raws: Parts[Raw],
    firsts: dict[str, FirstLines],
    sources: Sequence[Source],
    options: ReadOptions,
    earlier: Mapping,
    edits: TemplateEdits,
) -> tuple[Parts[Raw], Messages | None]:
    """Every line as a row, with its template's name, if the log has messages. Other rows stay as they are."""
    if not (firsts := with_messages(firsts, options, earlier)):
        return raws, None
    before = earlier.text or TextMapping()
    column = next((one.column for one in firsts.values() if not one.is_text), None)
    activity = column or (MESSAGE if options.activity == (MESSAGE,) else ACTIVITY)

    cutters, found = _cutters(firsts, options, earlier)
    cut = partial(pieces.cut, firsts=firsts, cutters=cutters)
    parted, surveys = raws.replace(cut, "Reading the headers", are_small=not column)
    counts, days, seen = total(surveys)

    headings = sorted(seen)
    book = Cookbook.of(counts, before, before.spelling(earlier.pseudonym_key), _reserved(activity, headings))
    dated = years(days, options.year, _last_saved(sources)) if days else {}
    asked = options.case or before.case or next(iter(earlier.roles.get("case", [[]])[0]), None)
    own_case = (asked and spelling(asked, headings)) or (not options.case and usual("case", headings))
    fill = partial(pieces.fill, book=book, years=dated, of_columns=not own_case)
    filled, of_slots = parted.replace(fill, "Taking out the values", are_small=not column)

    sketches = renamed(total(of_slots), book.templates)
    ranked = threads(sketches, counts.total(), asked, headings)
    case, doubt = (None, None) if own_case else choose_case(ranked, asked, options, earlier)
    templates = with_columns(book.templates, len(before.templates), ranked, case)
    templates, on_edits = edits.applied(templates, is_english=book.is_english)
    sketches, wanted = renamed(sketches, templates), [*before.columns, case.name if case else ""]
    decided = TextMapping(
        column=column,
        layouts=[[*one] for one in dict.fromkeys(map(tuple, [*before.layouts, *found]))],
        templates=templates,
        is_english=book.is_english,
        case=case.name if case else None,
        columns=columns_of(sketches, headings, counts.total(), wanted, options),
    )
    finish = partial(pieces.finish, decided=decided, activity=activity, texts=texts_among(sketches))
    rows, _ = filled.replace(finish, "Naming the lines", are_small=not column)

    roles = _roles(options, earlier, headings, decided)
    roles["case"] = own_case or decided.case or options.case
    is_open = not earlier.text and len(firsts) >= len(sources)  # no other file has activities of its own
    roles["activity"] = options.activity or ((activity,) if is_open else ())
    lines = np.bincount([book.recipes[one].template for one in counts], [*counts.values()], len(templates))
    first_year = None if options.year else min((int(own.min()) for own in dated.values()), default=None)
    is_monotonous = len(templates) == 1 and ACTIVITY not in headings and roles["activity"] == (activity,)
    on_activities = [_ONE_TEMPLATE] * is_monotonous
    return rows, Messages(
        decided=decided,
        options=dataclasses.replace(options, **roles),
        activity=activity,
        lines=lines.astype(int).tolist(),
        candidates=[] if own_case else candidates(ranked),
        doubt=doubt and "\n".join([f"{next(iter(firsts))}: {doubt}", *on_activities]),
        notes=[*on_activities, *_notes(decided, case, first_year, is_guess=not asked), *on_edits],
    )


def _cutters(
    firsts: dict[str, FirstLines], options: ReadOptions, earlier: Mapping
) -> tuple[dict[str, Cutter], list[Layout]]:
    """What cuts the header off each file's lines, and the layouts that this takes."""
    given = filter(None, [options.pattern, *(own.get("pattern") for own in earlier.formats.values())])
    pattern = next(map(users_pattern, given), None)
    cutters: dict[str, Cutter] = {
        file: partial(layouts.cut_by, pattern=pattern)
        for file, one in firsts.items()
        if pattern and (options.pattern or begin_with(arrays.strings(one.lines), pattern).any())
    }
    others = ((file, one) for file, one in firsts.items() if file not in cutters)
    found = layouts_of(others, earlier.text.layouts if earlier.text else ())
    cutters |= {file: partial(layouts.cut, layout=layout) for file, layout in found.items()}
    file = max(firsts, key=lambda file: len(firsts[file].lines))
    if ACTIVITY not in (fields := cutters[file](arrays.strings(firsts[file].lines))):
        has_times = TIME in fields or bool(firsts[file].headings)
        check_repetition(file, Shaped.of(fields[MESSAGE]).shapes.to_pylist(), has_times=has_times)
    return cutters, [*found.values()]


def _reserved(activity: str, headings: list[str]) -> list[str]:
    """The names that no value may have. A message's `endTime` must not pass for a table's time."""
    is_contested = TIME not in headings and usual("timestamp", headings)
    of_times = " ".join(USUAL_NAMES["timestamp"]).split() if is_contested else []
    return [*headings, *of_times, activity, ACTIVITY, TIME, DETAILS, OTHERS]


def _last_saved(sources: Sequence[Source]) -> datetime.date:
    """A day later, since the log may be from another zone."""
    times = [file.path.stat().st_mtime for source in sources for file in source.files]
    day = datetime.date.fromtimestamp(max(times)) if times else datetime.date.today()
    return day + datetime.timedelta(1)


def _roles(
    options: ReadOptions, earlier: Mapping, headings: Collection[str], decided: TextMapping
) -> dict[str, Any]:
    """A message's `time=12` is not the event's time. Of several keys for who did it, the most used is."""
    roles: dict[str, Any] = {}
    is_known = TIME in headings or not (decided.column or usual("timestamp", headings))
    if is_known and not (options.timestamp or earlier.text):
        roles["timestamp"] = (TIME if TIME in headings else WITHOUT,)
    if not options.start_timestamp and usual("start_timestamp", decided.columns):
        roles["start_timestamp"] = (WITHOUT,)
    if not (options.originator or earlier.roles or usual("originator", headings)):
        roles["originator"] = usual("originator", [name for name in decided.columns if name != decided.case])
    return roles


def _notes(decided: TextMapping, case: Thread | None, year: int | None, *, is_guess: bool) -> Iterator[str]:
    yield f"The messages have {counted(len(decided.templates), 'template')}, which kg inspect lists."
    if case and is_guess:
        yield f"The case is {case.name!r}, in {case.coverage:.0%} of the lines. If not, pass --case."
    having = {number for number, _ in case.places} if case else range(len(decided.templates))
    if idle := [
        one.activity for at, one in enumerate(decided.templates) if not (at in having or one.is_dropped)
    ]:
        more = f" and {len(idle) - 3:,} more" if len(idle) > 3 else ""
        yield f"These never name a case, and so are no activities: {', '.join(map(repr, idle[:3]))}{more}."
    if year:
        yield f"The times have no year. By the file's date the log begins in {year}; if not, pass --year."
