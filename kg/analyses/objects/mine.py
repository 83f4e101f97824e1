"""What the objects of each type have in common. A type that has a life is mined as a log of cases is."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from kg import arrays
from kg.analyses import counts, dependency
from kg.analyses.counts.mine import ACTIVITIES, MINED_ACTIVITIES
from kg.analyses.dependency.mine import FOLLOWS
from kg.analyses.protocol import Method
from kg.analyses.study import Study
from kg.analyses.tables import ActivityCode, Result, Rows, Seconds, Table, Value
from kg.analyses.tally import Tally
from kg.log.objects import Objects
from kg.log.relations import shared_events
from kg.log.traces import Traces
from kg.rdf.vocabulary import KG

_TYPE = "type"
_Row = dict[str, Any]

OBJECT_TOTALS = Table(
    "object-totals",
    about={
        "objects": Value(KG.objectCount),
        "event_links": Value(KG.eventLinkCount),
        "object_links": Value(KG.objectLinkCount),
        "mined_types": Value(KG.minedTypes),  # null in a log that has cases
    },
)
TYPES = Table(
    _TYPE,
    key={"type": Value(node=_TYPE)},
    about={
        "objects": Value(KG.objectCount),
        "events": Value(KG.involvingEventCount),
        "has_life": Value(KG.hasLife),
    },
)
TYPE_ATTRIBUTES = Table(
    "type-attribute",
    KG.TypeAttribute,
    key={"type": Value(KG.ofType, node=_TYPE), "attribute": Value(KG.attribute)},
    about={
        "datatype": Value(KG.datatype),
        "objects": Value(KG.objectCount),
        "changing": Value(KG.changingCount),
    },
)
RELATIONS = Table(
    "type-relation",
    KG.TypeRelation,
    key={
        "source": Value(KG.fromType, node=_TYPE),
        "relation": Value(KG.relationName),
        "target": Value(KG.toType, node=_TYPE),
    },
    about={
        "links": Value(KG.linkCount),
        "min": Value(KG.fewestTargets),
        "max": Value(KG.mostTargets),
        "inverse_min": Value(KG.fewestSources),
        "inverse_max": Value(KG.mostSources),
    },
)
STAGES = Table(
    "life-stage",
    KG.LifeStage,
    key={"type": Value(KG.ofType, node=_TYPE), "activity": ActivityCode(KG.stageActivity)},
    about={
        "objects": Value(KG.objectCount),
        "events": Value(KG.stageEventCount),
        "starts": Value(KG.openingCount),
        "ends": Value(KG.closingCount),
    },
)
STEPS = Table(
    "life-step",
    KG.LifeStep,
    key={
        "type": Value(KG.ofType, node=_TYPE),
        "source": ActivityCode(KG.stepFrom),
        "target": ActivityCode(KG.stepTo),
    },
    about={
        "count": Value(KG.pairCount),
        "passages": Value(KG.passageCount),
        "dependency": Value(KG.lifeDependency),
        "rule": Value(KG.lifeDependencyRule),
        "median_wait": Seconds(KG.lifeMedianWait),
    },
)


def mine(study: Study, options: Method) -> Result:
    log, objects = study.recorded, study.sample.objects
    living = log.lives.living if objects else []
    lives = {name: log.of_type(name).run([counts.ANALYSIS, dependency.ANALYSIS], options) for name in living}
    totals = {
        "objects": int((objects.type.codes >= 0).sum()) if objects else 0,
        "event_links": len(objects.of_events) if objects else 0,
        "object_links": len(objects.links) if objects else 0,
        "mined_types": None if log is study else len(log.lives.mined),
    }
    return Result(
        [
            _rows(OBJECT_TOTALS, [totals]),
            _rows(TYPES, _types(objects, living) if objects else ()),
            _rows(TYPE_ATTRIBUTES, _attributes(objects) if objects else ()),
            _rows(RELATIONS, _relations(objects) if objects else ()),
            _rows(STAGES, (row | {"type": name} for name, life in lives.items() for row in _stages(life))),
            _rows(STEPS, (row | {"type": name} for name, life in lives.items() for row in _steps(life))),
        ]
    )


def _rows(table: Table, found: Iterable[_Row]) -> Rows:
    rows = list(found)
    columns = {name: [row[name] for row in rows] for name in table.columns}
    codes = (name for name, kind in table.columns.items() if isinstance(kind, ActivityCode))
    return table.of(**columns | {name: np.array(columns[name], np.int32) for name in codes})


def _types(objects: Objects, living: list[str]) -> Iterator[_Row]:
    for name in objects.types:
        size, events = int(objects.are_of(name).sum()), int(np.count_nonzero(objects.involved(name)))
        yield {"type": name, "objects": size, "events": events, "has_life": name in living}


def _attributes(objects: Objects) -> Iterator[_Row]:
    for history in filter(lambda history: history.type, objects.histories):
        firsts = arrays.changes(history.objects)
        yield {
            "type": history.type,
            "attribute": history.attribute.name,
            "datatype": history.attribute.datatype,
            "objects": int(firsts.sum()),
            "changing": int((firsts & history.changes).sum()),
        }


def _relations(objects: Objects) -> Iterator[_Row]:
    """Where the log states no link between objects, those that share events show how their types relate."""
    links = objects.links if len(objects.links) else shared_events(objects)
    types, sizes = objects.type.codes, np.bincount(objects.type.codes + 1)[1:]
    links = links[(types[links.source] >= 0) & (types[links.target] >= 0)]
    keys = types[links.source], links.qualifier.codes, types[links.target]
    kinds = Tally.of(*keys)
    for source, relation, target, rows in zip(
        *kinds.keys, arrays.groups(kinds.find(*keys), len(kinds)), strict=True
    ):
        out, into = Tally.of(links.source[rows]).counts, Tally.of(links.target[rows]).counts
        yield {
            "source": objects.types[source],
            "relation": links.qualifier.names[relation].as_py(),
            "target": objects.types[target],
            "links": len(rows),
            "min": int(out.min()) if len(out) == sizes[source] else 0,
            "max": int(out.max()),
            "inverse_min": int(into.min()) if len(into) == sizes[target] else 0,
            "inverse_max": int(into.max()),
        }


def _stages(life: Study) -> Iterator[_Row]:
    events = life[ACTIVITIES]["mined_events"].to_pylist()
    for row in life[MINED_ACTIVITIES].to_pylist():
        yield row | {"objects": row["cases"], "events": events[row["activity"]]}


def _steps(life: Study) -> Iterator[_Row]:
    yield from life[FOLLOWS].append_column("passages", pa.array(life.gather(_passages).counts)).to_pylist()


def _passages(traces: Traces) -> Tally:
    """How often an object takes each step, so that five items which take it together count five times."""
    return Tally.of(traces.previous(traces.activity)[~traces.opens], traces.activity[~traces.opens])
