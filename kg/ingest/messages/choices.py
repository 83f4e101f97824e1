"""Which of the values in a log's messages is the case, and which become columns."""

import collections
import dataclasses
import re
from collections.abc import Collection, Iterator, Sequence

from kg.ingest.mapping import Mapping
from kg.ingest.messages.templates import LineTemplate
from kg.ingest.messages.threads import Place, Sketch, Thread, candidates, is_vague
from kg.ingest.options import WITHOUT, ReadOptions
from kg.ingest.roles import spelling, usual
from kg.log.treatments import IP_ADDRESS
from kg.options import suggestion

_LEAST, _LEAD = 0.1, 1.3  # the score that a case needs, and how many times that of the next best
_WIDER = 0.9  # a rival that is in a smaller share of the same lines is none
_THREADS = 1.2  # activities to an id: with fewer, nothing shows that nameless values are these ids
_CELLS = 30_000_000  # a column costs four bytes in every row, however few have a value
_FEWEST_COLUMNS, _MOST_COLUMNS = 12, 100


def choose_case(
    ranked: list[Thread], asked: str | None, options: ReadOptions, earlier: Mapping
) -> tuple[Thread | None, str | None]:
    """The thread that is the case, or else what is in doubt. A log of objects needs none."""
    types = options.object_types()
    if options.case == WITHOUT or (earlier.roles and not asked):
        return None, None
    by_name = {one.name: one for one in ranked}
    case = by_name.get(spelling(asked or "", by_name) or "") or (None if options.case else _clear(ranked))
    if case or (types and (not options.case or spelling(options.case, types))):
        return case, None
    problem = "no value clearly threads the lines into cases."
    if options.case:
        problem = f"the messages have no value called {options.case!r}.{suggestion(options.case, by_name)}"
    remedy = "--pattern with a group (?P<case>...)"
    if listed := "".join(f"\n  {one}" for one in candidates(ranked)):
        return None, f"{problem} Pass --case with one of these, or {remedy}:{listed}"
    return None, f"{problem} Pass {remedy}."


def with_columns(
    templates: list[LineTemplate], known: int, ranked: list[Thread], case: Thread | None
) -> list[LineTemplate]:
    """The case is one column whatever a template calls it. Other ids are so where a template does not say."""
    renames: list[dict[str, str]] = [{} for _ in templates]
    for thread in (one for one in ranked if one is case or (one.is_distinctive and one.steps >= _THREADS)):
        for number, name in thread.places:
            if name != thread.name and (thread is case or (is_vague(name) and number >= known)):
                renames[number][name] = thread.name
    return [
        dataclasses.replace(one, columns={old: new.get(own, own) for old, own in one.columns.items()} | new)
        for one, new in zip(templates, renames, strict=True)
    ]


def renamed(sketches: dict[Place, Sketch], templates: Sequence[LineTemplate]) -> dict[Place, Sketch]:
    """By the columns that the templates put them in."""
    found: dict[Place, list[Sketch]] = collections.defaultdict(list)
    for (number, name), sketch in sketches.items():
        found[number, templates[number].columns.get(name, name)].append(sketch)
    return {place: own[0] if len(own) == 1 else Sketch.merged(own) for place, own in found.items()}


def columns_of(
    sketches: dict[Place, Sketch],
    headings: Collection[str],
    rows: int,
    wanted: list[str],
    options: ReadOptions,
) -> list[str]:
    """The values that get a column: those that are wanted, and the most frequent as far as there is room."""
    uses = collections.Counter[str]()
    for (_, name), sketch in sketches.items():
        uses[name] += 0 if name in headings else sketch.lines
    names = sorted(+uses, key=lambda name: (-uses[name], name))
    room = min(max(_CELLS // rows, _FEWEST_COLUMNS), _MOST_COLUMNS)
    named = (spelling(name, names) for name in (*wanted, *_named(options)) if name)
    kept = {*names[:room], usual("originator", names), *named}
    return [name for name in names if name in kept]


def texts_among(sketches: dict[Place, Sketch]) -> frozenset[str]:
    """The columns that are no numbers, whatever some values look like: addresses, and mixed nameless ones."""
    samples: dict[str, list[str]] = collections.defaultdict(list)
    for (_, name), sketch in sketches.items():
        samples[name] += sketch.samples
    return frozenset(
        name
        for name, own in samples.items()
        if any(
            re.fullmatch(IP_ADDRESS, one) or (is_vague(name) and re.match(r"[^\W\d]|/", one)) for one in own
        )
    )


def _clear(ranked: Sequence[Thread]) -> Thread | None:
    """Of those that thread about as well, the one that is in more lines, as an order is beside its parcels.

    Two that have as many ids in as many lines are one thing by two names.
    """
    if not ranked:
        return None
    common = {one.name: one for one in ranked if one.coverage >= 0.5 * ranked[0].coverage}
    if name := usual("case", common):
        return common[name]
    close = [one for one in ranked if _LEAD * one.score >= ranked[0].score]
    widest = max(close, key=lambda one: one.coverage)
    rivals = (one for one in close if (one.ids, one.coverage) != (widest.ids, widest.coverage))
    is_clear = all(one.coverage < _WIDER * widest.coverage for one in rivals)
    return widest if is_clear and widest.score >= _LEAST else None


def _named(options: ReadOptions) -> Iterator[str]:
    yield from (options.originator or "", options.lifecycle or "", *options.datatypes())
    yield from (*options.activity, *options.timestamp, *options.start_timestamp)
    yield from (name for names in options.object_types().values() for name in names)
    yield from (name.strip() for names in options.attributes for name in names.split(","))
    yield from (condition.partition("=")[0] for condition in options.where)
