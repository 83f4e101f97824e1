"""Predicting the next activity of running cases from what followed in the precedents that resemble them.

Each chain below narrows the precedents one feature at a time. Every step's counts refine the estimate
of the step before, as far as they are numerous enough to be believed (Witten-Bell smoothing).
The chains' estimates are then averaged geometrically.
"""

import dataclasses
from collections.abc import Iterator
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse

from kg import arrays
from kg.analyses.prediction.mine import clues, mixed
from kg.arrays import Floats, Ints, numpy, places, ratio, rounded, run_starts
from kg.errors import InputError
from kg.log.eventlog import Coded, EventLog
from kg.log.traces import NONE, Traces

# "-1" is the last activity and "-2" the one before; "done" is the set of activities so far.
CHAINS = (
    ("-1", "-2", "cluster", "-3", "-4", "-5", "-6"),
    ("-1", "done", "-2", "cluster", "pause", "-3"),
    ("-1", "originator", "-2", "pause", "-3"),
    ("-1", "-2", "announced", "-3", "pause"),
)
DOUBT = 4  # for each distinct outcome that a step saw, the estimate before it weighs as so many precedents
_UNSEEN = -2  # a name that the build did not have
_CELLS = 1 << 20  # probabilities held at a time


def predict(precedents: pa.Table, memberships: pa.Table, running: EventLog, *, top: int) -> pa.Table:
    """The likeliest next mined activities: case, rank, activity (null for the case's end), probability.

    The two tables are those of a build, as it stores them.
    """
    if top < 1:
        raise InputError(f"--top must be at least 1, not {top}.")
    activities = activities_of(precedents)
    originators = arrays.whole(memberships["originator"])
    names = {"activity": activities, "announced": activities, "originator": originators}
    cluster_of = np.append(numpy(memberships["cluster"], NONE), [NONE, NONE])  # for _UNSEEN and NONE
    end = len(activities)
    past, outcomes = _past(precedents, names, cluster_of, end)
    present = _present(running, names, cluster_of)
    possible, outcome, frequency = np.unique(outcomes, return_inverse=True, return_counts=True)
    chains = [list(_Step.along(chain, past, outcome, present)) for chain in CHAINS]

    cases, parts = np.arange(len(running.case_ids)), []
    for chunk in np.array_split(cases, len(cases) * len(possible) // _CELLS + 1):
        probabilities = rounded(_combined(chains, frequency / len(outcome), chunk))
        best = np.argsort(-probabilities, axis=1, stable=True)[:, :top]
        case, activity = np.repeat(chunk, best.shape[1]), possible[best].ravel()
        guesses = {
            "case": running.case_ids.take(case),
            "rank": places(case) + 1,
            "activity": activities.take(arrays.masked(activity, activity != end)),
            "probability": np.take_along_axis(probabilities, best, axis=1).ravel(),
        }
        parts.append(pa.table(guesses))
    return pa.concat_tables(parts)


def activities_of(precedents: pa.Table) -> pa.StringArray:
    named = [*precedents["activity"].chunks, *precedents["announced"].chunks]
    return arrays.distinct(pa.chunked_array(named)).sort()


@dataclasses.dataclass(frozen=True)
class _Step:
    """One step of a chain: what followed in the precedents that agree with a running case so far."""

    context: Ints  # for each running case, its row of `followed`
    followed: scipy.sparse.csr_array  # a count per outcome

    @classmethod
    def along(
        cls, chain: tuple[str, ...], past: dict[str, Ints], outcome: Ints, present: dict[str, Ints]
    ) -> Iterator[Self]:
        rows, width = np.arange(len(outcome)), outcome.max() + 1
        then: Ints = np.zeros(len(rows), np.uint64)
        now: Ints = np.zeros(len(present["-1"]), np.uint64)
        for feature in chain:
            then, now = mixed(then, past[feature][rows]), mixed(now, present[feature])
            contexts, context = np.unique(now, return_inverse=True)
            match = np.searchsorted(contexts[:-1], then)
            agrees = contexts[match] == then
            rows, then = rows[agrees], then[agrees]
            cells = np.ones(len(rows)), (match[agrees], outcome[rows])
            yield cls(context, scipy.sparse.csr_array(cells, shape=(len(contexts), width)))

    def refine(self, estimate: Floats, cases: Ints) -> Floats:
        counts = self.followed[self.context[cases]].toarray()
        doubt = DOUBT * np.maximum(np.count_nonzero(counts, axis=1, keepdims=True), 1)
        refined: Floats = (counts + doubt * estimate) / (counts.sum(axis=1, keepdims=True) + doubt)
        return refined


def _combined(chains: list[list[_Step]], prior: Floats, cases: Ints) -> Floats:
    product = np.ones((len(cases), len(prior)))
    for chain in chains:
        estimate = prior
        for evidence in chain:
            estimate = evidence.refine(estimate, cases)
        product *= estimate
    mean = product ** (1 / len(chains))
    return ratio(mean, mean.sum(axis=1, keepdims=True))


def _past(
    precedents: pa.Table, names: dict[str, pa.Array], cluster_of: Ints, end: int
) -> tuple[dict[str, Ints], Ints]:
    """The features of every prefix of the precedents, and what followed it."""
    events: dict[str, Ints] = {clue: Coded.of(precedents[clue], known).codes for clue, known in names.items()}
    events["pause"], closes = numpy(precedents["pause"]), numpy(precedents["closes"])
    case = np.cumsum(closes) - closes
    features = _features(events, np.bincount(case), cluster_of)
    following = np.roll(features["-1"], -1)
    # A last precedent that was cut short says nothing about what followed it.
    known = slice(None if closes[-1] else -1)
    outcomes = np.where(following == NONE, end, following)
    return {name: column[known] for name, column in features.items()}, outcomes[known]


def _present(running: EventLog, names: dict[str, pa.Array], cluster_of: Ints) -> dict[str, Ints]:
    """The features of each running case, in the build's codes."""
    traces = Traces(running)
    events = clues(traces)
    for clue, known in names.items():
        own = running.originator if clue == "originator" else running.activity
        events[clue] = np.append(numpy(pc.index_in(own.names, known), _UNSEEN), NONE)[events[clue]]
    lengths = np.bincount(traces.case, minlength=len(running.case_ids))
    whole = np.cumsum(lengths + 1) - 1
    return {name: column[whole] for name, column in _features(events, lengths, cluster_of).items()}


def _features(events: dict[str, Ints], lengths: Ints, cluster_of: Ints) -> dict[str, Ints]:
    """Describe every prefix of cases of the given lengths, the empty prefixes included."""
    features = {name: np.insert(clue, np.cumsum(lengths) - lengths, NONE) for name, clue in events.items()}
    case = np.repeat(np.arange(len(lengths)), lengths + 1)
    length, activity = places(case), features.pop("activity")
    for back in range(6):
        features[f"-{back + 1}"] = np.where(length > back, np.roll(activity, back), NONE)
    features["cluster"] = cluster_of[features["originator"]]

    # A set's hash is the sum of its members' hashes, each added where the case first has it.
    order = np.lexsort((activity, case))
    firsts = order[run_starts(case[order], activity[order])]
    hashes = np.zeros(len(case), np.uint64)
    hashes[firsts] = mixed(hashes[firsts], activity[firsts])
    sums = np.cumsum(hashes)
    features["done"] = sums - sums[np.arange(len(case)) - length]
    return features
