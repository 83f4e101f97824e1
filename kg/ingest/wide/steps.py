"""Which columns of a wide table are steps, what each is called, and which column says who did it."""

import collections
import dataclasses
import re
from collections.abc import Collection, Iterator, Sequence

from kg import arrays
from kg.errors import InputError
from kg.ingest import clocks, times
from kg.ingest.event_times import NO_TIME
from kg.ingest.mapping import Mapping, Step
from kg.ingest.options import WITHOUT, ReadOptions
from kg.ingest.roles import spelling, usual
from kg.ingest.usual_names import USUAL_NAMES
from kg.options import suggestion
from kg.sources.raw import Raw, plain

Samples = dict[str, tuple[str, ...]]  # a few values of each column

_GAP = r"(?:[\W_]+|(?<=[a-z\d])(?=[A-Z]))"  # between two words
_WHEN = (
    rf"(?i:(?:date[\W_]?)?time[\W_]?(?:stamp)?|date|datum|dttm|at|on|ts|dt|am|le)(?:{_GAP}(?i:utc|local))?\)?"
)
_MARK = re.compile(
    rf"{_GAP}{_WHEN}$|(?<=...)(?i:datum)$|^(?i:datetime|timestamp|date|time|dt|ts|fecha){_GAP}(?:(?i:of|de){_GAP})?"
)
_WHO = "(by|von|par|por|user|resource|originator|performer|clerk|employee|agent|person|who)(user)?(id|name)?"
# Times that are planned, or are somebody's own; and the one that every change of a row overwrites.
_NO_STEP = re.compile(
    r"(.* )?(due|deadline|birth|birthday|birthdate|dob|born|expiry|expires|expiration|target|eta)"
    r"|(.* )?(planned|expected)"
    r"|(.* )?(planned|expected|estimated|scheduled|promised) .+|valid (from|to|until)|.+ by|(.* )?version"
    r"|(last ?)?(updated|modified)|last (update|change|changed)"
)
_DATED = r"(.*\D)?\d+[-/.年] ?\d\d?[-/.月] ?\d.*|.*\pL{3}.*\d{4}.*\d:\d\d.*"  # even if it cannot be read


def steps_in(samples: Samples, options: ReadOptions, earlier: Mapping) -> list[Step]:
    """Those that the options name; or else those of an earlier build, and any in the columns that are new."""
    of_dates = [*dated(samples, options)]
    if options.timestamp:
        days, before = [_column("--timestamp", name, samples) for name in options.timestamp], []
    else:
        before = [found for step in earlier.steps if (found := _again(step, samples))]
        known = {*map(plain, earlier.headings), plain(options.case or "")}
        days = [name for name in of_dates if plain(name) not in known and is_step(name)]
    of_days = {day: _clocks_of(day, samples) for day in days}
    days = [day for day in of_days if not any(day in own for own in of_days.values())]
    uses = collections.Counter([*(step.activity for step in before), *map(activity_of, days)])
    free = [name for name in samples if name not in of_days and name not in of_dates]
    new = [
        Step(
            activity=activity_of(day) if uses[activity_of(day)] == 1 else day,
            time=[day, *of_days[day]],
            originator=_who(activity_of(day), free),
        )
        for day in days
    ]
    if options.originator == WITHOUT:
        return [dataclasses.replace(step, originator=None) for step in before + new]
    anyone = options.originator and _column("--originator", options.originator, samples)
    return [dataclasses.replace(step, originator=step.originator or anyone) for step in before + new]


def advice(samples: Samples) -> str | None:
    """For a table that seems to be wide. A start and an end are one event's."""
    of_events = " ".join(USUAL_NAMES["timestamp"]).split()
    days = [name for name in dated(samples, ReadOptions()) if is_step(name)]
    if len(days) < 2 or all(plain(name) in of_events for name in days):
        return None
    listed = ", ".join(map(repr, days[:3])) + " and others" * (len(days) > 3)
    return f"If each row is a case, with the times of its steps in {listed}, pass --wide."


def repeats_cases(raw: Raw, options: ReadOptions) -> bool:
    """Whether many rows share their case with another, as those of events do."""
    name = spelling(options.case, raw.columns) if options.case else usual("case", raw.columns)
    return name is not None and len(arrays.distinct(raw.columns[name])) < 0.75 * len(raw)


def activity_of(heading: str) -> str:
    """
    >>> [*map(activity_of, ["approved_at", "Order Date", "date_of_payment", "SendQuoteAt", "check_in"])]
    ['approved', 'Order', 'payment', 'SendQuote', 'check in']
    """
    return " ".join(_MARK.sub("", heading, count=1).replace("_", " ").split()) or heading


def is_step(heading: str) -> bool:
    """
    >>> [*map(is_step, ["damage_estimated_at", "estimated_delivery_date", "DueDate", "updated_at"])]
    [True, False, False, False]
    """
    return not _NO_STEP.fullmatch(re.sub(_GAP, " ", activity_of(heading)).lower())


def dated(samples: Samples, options: ReadOptions) -> Iterator[str]:
    """The columns of dates. Digits alone may be a telephone number, so they need a heading of times."""
    for name, values in samples.items():
        text = arrays.strings(values)
        if not len(text := text.filter(~arrays.matches(text, NO_TIME))):
            continue
        fits = times.parse(text, "dmy", options.time_unit).valid | times.parse(text, "mdy").valid
        if not _MARK.search(name):
            is_dated = (fits & ~arrays.matches(text, r"\d+\.?\d*")).mean() > 0.5
        else:  # a stray word must be reported, and not make the step an attribute
            is_dated = (fits | arrays.matches(text, rf"{_DATED}|[34]\d{{4}}(\.\d+)?")).mean() >= 0.25
        if is_dated and not arrays.matches(text, f"{clocks.NO_DAY}.*").all():
            yield name


def _clocks_of(day: str, samples: Samples) -> list[str]:
    """The column that has this one's times of day, if there is one."""
    like_a_clock = f"({clocks.NO_DAY})?({clocks.CLOCK}.*|\\d{{1,6}})"
    return [
        name
        for name in clocks.namesakes(day, samples)
        if samples[name] and arrays.matches(arrays.strings(samples[name]), like_a_clock).all()
    ][:1]


def _who(activity: str, columns: Sequence[str]) -> str | None:
    """
    >>> _who("approved", ["paid_by", "ApprovedByID"]), _who("created", ["creator"])
    ('ApprovedByID', 'creator')
    """
    stem = re.escape(plain(activity))
    forms = [stem + _WHO, _WHO + stem, *[f"{stem[:-2]}[eo]r(id|name)?"] * stem.endswith("ed")]
    return next((name for form in forms for name in columns if re.fullmatch(form, plain(name))), None)


def _again(step: Step, columns: Collection[str]) -> Step | None:
    if not (day := spelling(step.time[0], columns)):
        return None
    clock = filter(None, (spelling(name, columns) for name in step.time[1:]))
    who = step.originator and spelling(step.originator, columns)
    return Step(activity=step.activity, time=[day, *clock], originator=who or _who(step.activity, [*columns]))


def _column(flag: str, name: str, columns: Collection[str]) -> str:
    if column := spelling(name, columns):
        return column
    raise InputError(f"{flag} names {name!r}, which is not a column of the table.{suggestion(name, columns)}")
