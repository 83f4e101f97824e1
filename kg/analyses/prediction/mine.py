"""Precedents: a bounded, evenly drawn sample of cases, from which predictions are made."""

import dataclasses
from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kg.analyses.protocol import Method
from kg.analyses.study import Study
from kg.analyses.tables import ActivityCode, PersonCode, Result, Table, Value
from kg.arrays import Ints, codes, numpy
from kg.log.traces import NONE, Traces

MOST_EVENTS = 250_000
_PAUSES = (1, 60, 3600, 86_400, 7 * 86_400)  # seconds
_DRAW = ("lot", "case_id", "case_copy")

# A row per event, with its clues and whether it closes its case. No ids or times.
PRECEDENTS = Table(
    "precedent",
    about={
        "activity": ActivityCode(),
        "originator": PersonCode(),
        "announced": ActivityCode(),
        "pause": Value(),
        "closes": Value(),
    },
)


def mine(study: Study, options: Method) -> Result:
    lists = study.gather(_Drawn.of).cases.drop_columns(list(_DRAW))
    ends = np.cumsum(numpy(pc.list_value_length(lists["activity"])))
    closes = np.zeros(ends[-1], np.bool_)
    closes[ends - 1] = True
    events = {name: numpy(pc.list_flatten(lists[name]))[:MOST_EVENTS] for name in lists.column_names}
    return Result([PRECEDENTS.of(**events, closes=closes[:MOST_EVENTS])])


@dataclasses.dataclass(frozen=True)
class _Drawn:
    """A row per case. The cases with the lowest lots are kept, whichever partitions they come from."""

    cases: pa.Table

    @classmethod
    def of(cls, traces: Traces) -> Self:
        firsts = np.flatnonzero(traces.opens)
        offsets = codes(np.append(firsts, len(traces)))
        case = traces.case[firsts]
        ids, copies = traces.log.case_ids.take(case), traces.log.case_copies[case]
        lots = mixed(pd.util.hash_array(ids.to_numpy(zero_copy_only=False), categorize=False), copies)
        lists = {name: pa.ListArray.from_arrays(offsets, clue) for name, clue in clues(traces).items()}
        drawn = cls(pa.table({"lot": lots, "case_id": ids, "case_copy": copies, **lists}))
        return cls.merged([drawn]) if len(traces) > MOST_EVENTS else drawn

    @classmethod
    def merged(cls, parts: Sequence[Self]) -> Self:
        cases = pa.concat_tables([part.cases for part in parts])
        order = numpy(pc.sort_indices(cases, [(key, "ascending") for key in _DRAW]))
        lengths = numpy(pc.list_value_length(cases["activity"]))[order]
        return cls(cases.take(order[np.cumsum(lengths) - lengths < MOST_EVENTS]))


def clues(traces: Traces) -> dict[str, Ints]:
    """What each mined event can tell about the next one, as codes with NONE for none."""
    return {
        "activity": traces.activity,
        "originator": traces.originator,
        "announced": _announced(traces),
        "pause": _pauses(traces),
    }


def _announced(traces: Traces) -> Ints:
    """The activity of the case's latest earlier event that is not mined: what was scheduled or started."""
    log = traces.log
    latest = np.maximum.accumulate(np.where(log.mined, -1, np.arange(len(log))))[traces.rows]
    return np.where(latest >= log.offsets[traces.case], log.activity.codes[latest], NONE)


def _pauses(traces: Traces) -> Ints:
    """The time since the event before: 0 under a second, 1 under a minute, and so on."""
    if traces.end is None:
        return np.full(len(traces), NONE, np.int8)
    gap = (traces.end - np.roll(traces.end, 1)).view(np.uint64)
    pause = np.zeros(len(traces), np.int8)
    for seconds in _PAUSES:
        pause += gap >= seconds * 10**9
    pause[traces.opens] = NONE
    return pause


def mixed(hashes: Ints, values: Ints) -> Ints:
    """64-bit hashes that also depend on the values."""
    stirred = hashes * np.uint64(0x9E3779B97F4A7C15) + values.astype(np.uint64) + np.uint64(0x632BE59B)
    stirred = (stirred ^ stirred >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
    spread: Ints = stirred ^ stirred >> np.uint64(29)
    return spread
