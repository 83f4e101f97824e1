"""An `EventLog` as plain Python values, and small logs to read."""

import collections
import itertools
from pathlib import Path

import pytest

from kg.errors import InputError
from kg.ingest.options import ReadOptions
from kg.ingest.read import read_whole
from kg.rdf.terms import date_times

CASES = Path(__file__).parents[1] / "data" / "cases"


def load(source, **options):
    """Read a log, and check that every row is accounted for."""
    log, account = read_whole(source, ReadOptions(**options))
    assert account.rows == len(log) + sum(account.left_out.values())
    return log, account


def keywords(flags):
    given = collections.defaultdict(list)
    for flag, value in zip(flags[::2], flags[1::2], strict=True):
        given[flag[2:].replace("-", "_")].append(value)
    return {name: values if values[1:] else values[0] for name, values in given.items()}


def names(coded):
    known = [*coded.names.to_pylist(), None]
    return [known[code] for code in coded.codes]


def traces(log):
    """Each case's activities, by its id."""
    activities = names(log.activity)
    spans = itertools.pairwise(log.offsets)
    return {case: activities[a:b] for case, (a, b) in zip(log.case_ids.to_pylist(), spans, strict=True)}


def clock(times):
    return None if times is None else [time and time.isoformat() for time in times.to_pylist()]


def written(log):
    """The times as they are lifted."""
    return date_times(log.time, log.utc_offset).texts.to_pylist()


def values(attributes):
    return {attribute.name: (attribute.datatype, attribute.values.to_pylist()) for attribute in attributes}


def summary(log):
    return {
        "events": len(log),
        "cases": len(log.case_ids),
        "activities": len(log.activity.names),
        "originators": len(log.originator.names),
    }


def directly_follows(log):
    mined = itertools.compress(zip(log.case.tolist(), names(log.activity), strict=True), log.mined)
    return collections.Counter((a, b) for (one, a), (other, b) in itertools.pairwise(mined) if one == other)


def everything(log):
    return {
        "cases": list(zip(log.case_ids.to_pylist(), log.case_copies.tolist(), strict=True)),
        "offsets": log.offsets.tolist(),
        "names": [names(coded) for coded in (log.activity, log.originator, log.lifecycle)],
        "mined": log.mined.tolist(),
        "times": [clock(log.time), clock(log.start)],
        "zones": [None if east is None else east.tolist() for east in (log.utc_offset, log.start_utc_offset)],
        "attributes": [values(log.event_attributes), values(log.case_attributes)],
    }


def refusal(source, **options):
    with pytest.raises(InputError) as error:
        load(source, **options)
    return str(error.value)


def xes(*traces, head=""):
    """An XES document. A trace is XML, or a list of its events' XML."""
    body = (t if isinstance(t, str) else "".join(f"\n<event>{event}</event>" for event in t) for t in traces)
    return f"<log>{head}" + "".join(f"\n<trace>{trace}</trace>" for trace in body) + "</log>"


def step(name):
    return f'<string key="concept:name" value="{name}"/>'
