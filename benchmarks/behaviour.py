"""How well the clusters complete, flag and predict behaviour, beside baselines that do without them.

python -m benchmarks.behaviour examples/insurance.csv more.xes.gz [--only predicting]
"""

import argparse
import collections
import dataclasses
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sklearn.metrics import adjusted_rand_score

from kg.analyses.clusters.mine import AFFINITIES, CLUSTERS, MEMBERSHIPS, PROFILES, SILHOUETTES, cluster_of
from kg.analyses.prediction.mine import PRECEDENTS
from kg.analyses.prediction.predict import predict
from kg.analyses.registry import ANALYSES
from kg.analyses.study import Study
from kg.analyses.suggestions.mine import SUGGESTIONS
from kg.analyses.tables import Rows
from kg.analyses.tally import Tally
from kg.analyses.unusual.mine import UNUSUAL, Norms, steps_by_cluster
from kg.arrays import places
from kg.execution.sites import SLICE, InMemory
from kg.ingest.options import ReadOptions
from kg.ingest.read import read_whole
from kg.jobs.options import BuildOptions
from kg.log.eventlog import Coded, EventLog
from kg.log.lifting import Lifting
from kg.log.traces import NONE, Traces, instants
from kg.rdf.vocabulary import Home

SEEDS = range(5)
HIDDEN = 0.2  # of the (originator, activity) pairs
REASSIGNED = 0.01  # of the events
TRAINING = 0.8  # of the cases


def completing(log: EventLog, seed: int) -> dict[str, float]:
    """Hide who did some (originator, activity) pairs; give the share found among the top three."""
    originator, activity = log.originator.codes, log.activity.codes
    known = log.mined & (originator != NONE)
    pairs = Tally.of(originator[known], activity[known])
    random = np.random.default_rng(seed)
    shuffled = np.lexsort((random.random(len(pairs)), pairs.keys[0]))
    spare = shuffled[places(pairs.keys[0]) > 0]  # everyone keeps an activity
    hidden = pairs[np.sort(random.permutation(spare)[: round(HIDDEN * len(pairs))])]
    model = _mined(_staffed(log, np.where(hidden.find(originator, activity) >= 0, NONE, originator)))

    done = _rows(model[PROFILES], "originator", "activity")
    performers = collections.Counter(activity for _, activity in sorted(done))
    popular = {
        (person, activity)
        for person in set(hidden.keys[0].tolist())
        for activity in [a for a, _ in performers.most_common() if (person, a) not in done][:3]
    }
    wanted = set(zip(*(key.tolist() for key in hidden.keys), strict=True))
    suggested = _rows(model[SUGGESTIONS], "originator", "activity")
    return {"clusters": _recall(suggested, wanted), "popularity": _recall(popular, wanted)}


def flagging(log: EventLog, seed: int) -> dict[str, float]:
    """Give n events to someone of another cluster; give the share of them among the n most unusual."""
    before = _mined(log)
    role = cluster_of(before)
    originator = log.originator.codes.copy()
    random = np.random.default_rng(seed)
    eligible = np.flatnonzero(log.mined & (originator != NONE) & (role.max() > 1))
    moved = random.permutation(eligible)[: round(REASSIGNED * len(eligible))]
    for event in moved:
        originator[event] = random.choice(np.flatnonzero((role != role[originator[event]]) & (role != NONE)))
    log = _staffed(log, originator)
    traces = Traces(log)
    people = np.arange(len(log.originator.names))

    def flagged(groups: np.ndarray) -> pa.Table:
        groups = np.append(groups, NONE)
        return Norms.of(steps_by_cluster(groups, traces), groups).flag(traces).events

    rankings = {
        "clusters": pa.Table.from_struct_array(_mined(log)[UNUSUAL]["event"]),
        "one group": flagged(people * 0),
        "each alone": flagged(people),
    }
    ids = log.case_ids.take(log.case[moved]).to_pylist()
    wanted = set(
        zip(ids, log.case_copies[log.case[moved]].tolist(), log.position[moved].tolist(), strict=True)
    )
    found = {
        name: _recall(_rows(ranking.slice(0, len(moved)), "case_id", "case_copy", "position"), wanted)
        for name, ranking in rankings.items()
    }
    # Where roles overlap, a reassigned event may be work that its new cluster does anyway.
    usual = _rows(before[AFFINITIES], "cluster", "activity")
    foreign = [
        pair not in usual for pair in zip(role[originator[moved]], log.activity.codes[moved], strict=True)
    ]
    return found | {"new to the cluster": np.mean(foreign) if foreign else np.nan}


def predicting(log: EventLog) -> dict[str, float]:
    """Train on the cases that began first; give the accuracy over every prefix of the others."""
    began = log.offsets[:-1] if log.time is None else instants(log.time)[log.offsets[:-1]]
    earlier, later = np.split(np.argsort(began, stable=True), [int(TRAINING * len(began))])
    training, test = (_prefixes(log, cases, np.diff(log.offsets)[cases]) for cases in (earlier, later))
    model, traces = _mined(training), Traces(test)
    running = _prefixes(test, traces.case, test.position[traces.rows])
    truth = _next_activities(traces)

    lifting = Lifting(Home.of("log"), log)
    precedents, members = (Rows(table, model[table]).named(lifting) for table in (PRECEDENTS, MEMBERSHIPS))

    def accuracy(clusters: pa.Array) -> float:
        guess = predict(precedents, members.set_column(1, "cluster", clusters), running, top=1)
        codes = pc.index_in(guess["activity"], log.activity.names).fill_null(NONE)
        return float(np.mean(codes.to_numpy() == truth))

    return {
        "clusters": accuracy(members["cluster"]),
        "no clusters": accuracy(pa.nulls(len(members), pa.int32())),
        "last three": float(np.mean(_by_last_three(Traces(training), traces) == truth)),
    }


def views(log: EventLog) -> dict[str, float]:
    """Each view's k and silhouette, and its adjusted Rand index against the clusters by activities."""
    figures, usual = {}, _clusters(_mined(log))
    for view in ("activities", "handovers", "both"):
        model = _mined(log, cluster_by=view)
        chosen = model[SILHOUETTES].filter(model[SILHOUETTES]["chosen"])["silhouette"].to_pylist()
        figures |= {f"{view}: k": len(model[CLUSTERS]), f"{view}: silhouette": max(chosen, default=np.nan)}
        if view != "activities":
            figures[f"{view}: agreement"] = adjusted_rand_score(usual, _clusters(model))
    return figures


def _by_last_three(training: Traces, test: Traces) -> np.ndarray:
    """The commonest outcome after the last three activities, or after fewer if seen under five times."""

    def contexts(traces: Traces) -> list[list[tuple[int, ...]]]:
        before = traces.previous(traces.activity)
        lasts = zip(traces.activity.tolist(), before.tolist(), traces.previous(before).tolist(), strict=True)
        return [[last[:length] for length in (3, 2, 1, 0)] for last in lasts]

    seen = collections.defaultdict(collections.Counter)
    for suffixes, outcome in zip(contexts(training), _next_activities(training).tolist(), strict=True):
        for suffix in suffixes:
            seen[suffix][outcome] += 1
    best = {suffix: counts.most_common(1)[0][0] for suffix, counts in seen.items() if counts.total() >= 5}
    return np.array([next((best[s] for s in suffixes if s in best), NONE) for suffixes in contexts(test)])


def _next_activities(traces: Traces) -> np.ndarray:
    return np.where(traces.closes, NONE, np.roll(traces.activity, -1))


def _prefixes(log: EventLog, cases: np.ndarray, lengths: np.ndarray) -> EventLog:
    """A log of the first so many events of each of the cases, which may repeat."""
    rows = np.repeat(log.offsets[cases], lengths) + places(np.repeat(np.arange(len(cases)), lengths))
    return EventLog(
        case_ids=log.case_ids.take(cases),
        case_copies=log.case_copies[cases],
        offsets=np.append(0, np.cumsum(lengths)),
        activity=Coded(log.activity.codes[rows], log.activity.names),
        originator=Coded(log.originator.codes[rows], log.originator.names),
        lifecycle=Coded(log.lifecycle.codes[rows], log.lifecycle.names),
        mined=log.mined[rows],
        time=None if log.time is None else log.time.take(rows),
        start=None if log.start is None else log.start.take(rows),
    )


def _staffed(log: EventLog, originators: np.ndarray) -> EventLog:
    return dataclasses.replace(log, originator=Coded(originators, log.originator.names))


def _mined(log: EventLog, **options: str) -> Study:
    return Study(InMemory(log.split(SLICE))).run(ANALYSES, BuildOptions(**options))


def _clusters(model: Study) -> np.ndarray:
    return cluster_of(model)[:-1]


def _rows(table: pa.Table, *columns: str) -> set[tuple]:
    return set(zip(*(table[column].to_pylist() for column in columns), strict=True))


def _recall(found: set[tuple], wanted: set[tuple]) -> float:
    return len(found & wanted) / len(wanted) if wanted else np.nan


def _averaged(trials: list[dict[str, float]]) -> dict[str, float]:
    return {name: float(np.mean([trial[name] for trial in trials])) for name in trials[0]}


EVALUATIONS = {
    "completing": lambda log: _averaged([completing(log, seed) for seed in SEEDS]),
    "flagging": lambda log: _averaged([flagging(log, seed) for seed in SEEDS]),
    "predicting": predicting,
    "views": views,
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Evaluate the uses of clusters; prints Markdown tables.")
    parser.add_argument("logs", nargs="+", type=Path)
    parser.add_argument("--only", choices=EVALUATIONS)
    arguments = parser.parse_args()
    logs = {path.name: read_whole(path, ReadOptions())[0] for path in arguments.logs}
    for title in [arguments.only] if arguments.only else EVALUATIONS:
        results = {name: EVALUATIONS[title](log) for name, log in logs.items()}
        columns = [title, *next(iter(results.values()))]
        print("|", " | ".join(columns), "|\n" + "|---" * len(columns) + "|")
        for name, figures in results.items():
            cells = (
                f"{figure:.3f}" if isinstance(figure, float) else str(figure) for figure in figures.values()
            )
            print("|", " | ".join([name, *cells]), "|")
        print(flush=True)


if __name__ == "__main__":
    main()
