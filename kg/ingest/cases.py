"""Events put in order within whole cases, and the cases that the filters keep."""

import collections
import dataclasses

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.arrays import Column, Ints, Mask
from kg.errors import InputError
from kg.ingest import times, zones
from kg.ingest.columns import Columns
from kg.ingest.options import FilterOptions, ReadOptions
from kg.ingest.rows import ATTRIBUTE, CONDITION, FILE, SORTING_KEY, TIMED
from kg.log.lifecycle import Stage, mined, stages

NO_CASES_TO_FILTER = "Filters keep whole cases, and this log has none. Leave them out."

_MINUTE = 60 * times.SECOND


@dataclasses.dataclass(frozen=True, kw_only=True)
class Cases:
    """Whole cases in the order of their ids, each with its events in order."""

    ids: pa.StringArray
    copies: Ints
    offsets: Ints
    events: pa.Table
    left_out: collections.Counter[str]  # the events of the cases that a filter dropped
    dropped: int  # those cases
    activities: pa.StringArray  # theirs too
    row_order: collections.Counter[str]  # with --timezone: what `_after_clock_changes` saw

    def representatives(self, column: pa.Array) -> Ints:
        """For each case, the last row that has a value, or else its first row."""
        firsts = self.offsets[:-1]
        if not len(firsts) or not column.null_count:
            return firsts
        filled = np.where(arrays.present(column), np.arange(len(column)), 0)
        return np.maximum(np.maximum.reduceat(filled, firsts), firsts)

    def progress(self) -> int:
        """The signs that the lifecycle is that of pieces of work, and not the state that a case has reached.

        An activity both starts and ends, or work ends and another stage follows in that case.
        """
        stage = stages(arrays.encoded(self.events["lifecycle"]))
        case = np.repeat(np.arange(len(self.ids)), np.diff(self.offsets))
        work = case << 32 | arrays.numpy(arrays.encoded(self.events["activity"]).indices)
        ends = np.isin(stage, [Stage.COMPLETE, Stage.SKIPPED, Stage.ABORTED])
        goes_on = ends[:-1] & (arrays.changes(stage) & ~arrays.changes(case))[1:]
        return int(np.isin(work[ends], work[stage == Stage.START]).sum() + goes_on.sum())


def arrange(events: pa.Table, columns: Columns, *, zoned: bool) -> Cases:
    """Sort and filter a table from `interpret` that holds every event of its cases."""
    case = arrays.encoded(events["case"])
    ranks = arrays.numpy(pc.rank(case.dictionary, tiebreaker="first")).astype(np.int64)
    keys = [ranks[arrays.numpy(case.indices)]]
    if "trace" in events.column_names:
        keys.append(arrays.numpy(events["trace"]))
    order = _sorted([*keys, arrays.numpy(events["order"])])
    is_first, is_new_id = arrays.changes(*(key[order] for key in keys)), arrays.changes(keys[0][order])
    row_order: collections.Counter[str] = collections.Counter()
    if columns.has("timestamp"):
        if columns.options.timezone:
            events, row_order = _after_clock_changes(events, order, is_first)
        if SORTING_KEY in events.column_names:
            order = _within_cases(order, is_first, arrays.numpy(events[SORTING_KEY]))
        order = _within_cases(order, is_first, arrays.numpy(events["timestamp"]))

    starts = np.flatnonzero(is_first)
    numbers = np.arange(len(starts))
    copies = numbers - np.maximum.accumulate(np.where(is_new_id[starts], numbers, 0))
    ids = case.take(order[starts]).dictionary_decode()
    spent = {"case", "order", "trace", FILE, SORTING_KEY, *(ATTRIBUTE + name for name in columns.unlifted)}
    events = (
        events.drop_columns(list(spent.intersection(events.column_names))).unify_dictionaries().take(order)
    )

    sizes = np.diff(starts, append=len(order))
    kept = np.ones(len(starts), np.bool_)
    left_out: collections.Counter[str] = collections.Counter()
    for flag, passes in _filters(events, starts, columns, zoned=zoned).items():
        left_out[f"rows of cases outside {flag}"] = int(sizes[kept & ~passes].sum())
        kept &= passes
    return Cases(
        ids=ids.filter(kept),
        copies=copies[kept],
        offsets=np.append(0, np.cumsum(sizes[kept])),
        events=events if kept.all() else events.filter(np.repeat(kept, sizes)),
        left_out=+left_out,
        dropped=int((~kept).sum()),
        activities=arrays.distinct(events["activity"]),
        row_order=row_order,
    )


def _sorted(keys: list[Ints]) -> Ints:
    """The order by the first key, a rank, and then by the others."""
    rank, *others = keys
    if all((np.diff(key) >= 0).all() for key in others):
        # With the row's number in its low bits, a plain sort is stable, and much the fastest.
        return np.sort(rank << 32 | np.arange(len(rank))) & 0xFFFF_FFFF
    return np.lexsort(keys[::-1])


def _steps_back(time: Ints, is_first: Mask) -> Mask:
    back = ~is_first
    back[1:] &= time[1:] < time[:-1]
    return back


def _within_cases(order: Ints, is_first: Mask, key: Ints) -> Ints:
    """Sort each case's rows by a key. Most logs have it so already; equal keys keep their order."""
    key = key[order]
    if not _steps_back(key, is_first).any():
        return order
    by_key = np.argsort(key, kind="stable")
    return order[by_key[_sorted([np.cumsum(is_first, dtype=np.int64)[by_key]])]]


def _after_clock_changes(
    events: pa.Table, order: Ints, is_first: Mask
) -> tuple[pa.Table, collections.Counter[str]]:
    """Move times to the second pass of a repeated hour where the rows show that they belong there.

    That is an end before its start, and all from where a case steps back within the hour, provided that
    it is then in order throughout. The counts of cases tell whether the order of rows deserves that trust.
    """
    end, fold = (arrays.numpy(events[name]).astype(np.int64) for name in ("timestamp", "timestamp fold"))
    fold *= times.SECOND
    has_start = "start_timestamp" in events.column_names
    start = arrays.numpy(pc.coalesce(events["start_timestamp"], events["timestamp"])) if has_start else end
    inverted = ((end < start) & (start <= end + fold))[order]
    time, fold = end[order], fold[order]

    repeated = fold > 0
    opens_hour = is_first | ~repeated
    opens_hour[1:] |= ~repeated[:-1] | (np.abs(np.diff(time)) > zones.DAY * times.SECOND)
    steps = np.cumsum(_steps_back(time, opens_hour) | inverted)
    second_pass = steps > np.maximum.accumulate(np.where(opens_hour, steps - inverted, 0))
    case = np.cumsum(is_first)
    disordered = np.isin(case, case[_steps_back(time + second_pass * fold, is_first)])
    second_pass = second_pass & ~disordered | inverted
    steps_forward = opens_hour & _steps_back(-time, is_first)  # where no repeated hour leaves a doubt
    row_order = collections.Counter(
        ascending=len(np.unique(case[~disordered & steps_forward])),
        disordered=int((disordered & is_first).sum()),
        moved=len(np.unique(case[second_pass & ~inverted])),
    )

    moved = np.empty_like(fold)
    moved[order] = second_pass * fold
    moves = {"timestamp": moved}
    if has_start:
        follows = (arrays.numpy(events["start_timestamp fold"]) > 0) & (start <= end)
        moves["start_timestamp"] = moved * follows
    changed = {}
    for role, later in moves.items():
        changed[role] = pc.add(events[role], later)
        changed[f"{role} offset"] = pc.subtract(events[f"{role} offset"], (later // _MINUTE).astype(np.int16))
    return pa.table({name: changed.get(name, events[name]) for name in events.column_names}), row_order


def _filters(events: pa.Table, starts: Ints, columns: Columns, *, zoned: bool) -> dict[str, Mask]:
    """For each filter in use, the cases that pass it."""
    options, passes = columns.options, {}
    if not len(starts):
        return {}
    if not columns.has("case") and any(getattr(options, one.name) for one in FilterOptions.declared()):
        raise InputError(NO_CASES_TO_FILTER)
    if options.since or options.until:
        if not columns.has("timestamp"):
            raise InputError("--since and --until need times, and the log has none. Pass --timestamp.")
        if options.since:
            bound, is_instant = _bound("--since", options.since, options, zoned)
            both = (_clock(events, role, in_utc=is_instant) for role in TIMED if columns.has(role))
            passes["--since"] = np.minimum.reduceat(arrays.numpy(pc.min_element_wise(*both)), starts) >= bound
        if options.until:
            bound, is_instant = _bound("--until", options.until, options, zoned)
            ends = arrays.numpy(_clock(events, "timestamp", in_utc=is_instant))
            passes["--until"] = np.maximum.reduceat(ends, starts) <= bound
    if columns.conditions:
        held = [arrays.numpy(events[CONDITION + name]) for name in columns.conditions]
        passes["--where"] = np.all([np.logical_or.reduceat(rows, starts) for rows in held], axis=0)
    if options.starts_with or options.ends_with:
        # A case starts and ends as the model shows it: with its mined events, if it has any.
        counts = mined(arrays.encoded(events["lifecycle"]))
        counts |= np.repeat(~np.logical_or.reduceat(counts, starts), np.diff(starts, append=len(events)))
        rows = np.flatnonzero(counts)
        firsts = np.searchsorted(rows, starts)
        edges = {
            "--starts-with": (options.starts_with, rows[firsts]),
            "--ends-with": (options.ends_with, rows[np.append(firsts[1:], len(rows)) - 1]),
        }
        for flag, (wanted, at) in edges.items():
            if wanted:
                found = events["activity"].take(at).cast(pa.string())
                passes[flag] = arrays.numpy(pc.is_in(found, arrays.strings(wanted)))
    return passes


def _clock(events: pa.Table, role: str, *, in_utc: bool) -> Column:
    """A role's times in UTC, or else as they were written."""
    return events[role] if in_utc else pc.add(events[role], pc.multiply(events[f"{role} offset"], _MINUTE))


def _bound(flag: str, text: str, options: ReadOptions, zoned: bool) -> tuple[int, bool]:
    """The first or last moment of a period, and whether it is in UTC. A day alone includes the whole day."""
    found = times.parse(arrays.strings([text]), options.date_order)
    if not found.valid[0]:
        raise InputError(f"{flag} {text!r} is not a date. Write it as 2024-03-05 or 2024-03-05T09:00.")
    if found.zoned[0] and not zoned:
        raise InputError(f"{flag} {text!r} has a zone and the log's times have none. Pass --timezone.")
    whole_day = flag == "--until" and ":" not in text and not found.seconds[0] % zones.DAY
    seconds = found.seconds + whole_day * zones.DAY
    if options.timezone and not found.zoned[0]:
        seconds -= zones.offsets(seconds.clip(-(10**10), 10**10), options.timezone)[0]
    moment = int(seconds[0]) * times.SECOND + int(found.nanoseconds[0]) - int(whole_day)
    return moment, bool(options.timezone or found.zoned[0])
