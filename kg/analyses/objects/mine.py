"""What the objects of each type have in common. A type that has a life is mined as a log of cases is."""

from collections.abc import Iterator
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
        "relation": Value(KG.relation),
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
    rows: dict[Table, list[dict[str, Any]]] = {
        table: [] for table in (OBJECT_TOTALS, TYPES, TYPE_ATTRIBUTES, RELATIONS, STAGES, STEPS)
    }
    rows[OBJECT_TOTALS].append({"objects": 0, "event_links": 0, "object_links": 0, "mined_types": None})
    if objects:
        rows[OBJECT_TOTALS][0] = {
            "objects": int((objects.type.codes >= 0).sum()),
            "event_links": len(objects.of_events),
            "object_links": len(objects.links),
            "mined_types": None if log is study else len(log.lives.mined),
        }
        rows[TYPES] += (_about_type(objects, name, name in log.lives.living) for name in objects.types)
        rows[TYPE_ATTRIBUTES] += _attributes(objects)
        rows[RELATIONS] += _relations(objects)
        for name in log.lives.living:
            life = log.of_type(name).run([counts.ANALYSIS, dependency.ANALYSIS], options)
            events = life[ACTIVITIES]["mined_events"].to_pylist()
            rows[STAGES] += (
                {"type": name, **row, "objects": row["cases"], "events": events[row["activity"]]}
                for row in life[MINED_ACTIVITIES].to_pylist()
            )
            steps = life[FOLLOWS].append_column("passages", pa.array(life.gather(_passages).counts))
            rows[STEPS] += ({"type": name, **row} for row in steps.to_pylist())
    return Result([_rows(table, own) for table, own in rows.items()])


def _rows(table: Table, rows: list[dict[str, Any]]) -> Rows:
    columns = {name: [row[name] for row in rows] for name in table.columns}
    codes = (name for name, kind in table.columns.items() if isinstance(kind, ActivityCode))
    return table.of(**columns | {name: np.array(columns[name], np.int32) for name in codes})


def _about_type(objects: Objects, name: str, has_life: bool) -> dict[str, Any]:
    size, events = int(objects.are_of(name).sum()), int(np.count_nonzero(objects.involved(name)))
    return {"type": name, "objects": size, "events": events, "has_life": has_life}


def _attributes(objects: Objects) -> Iterator[dict[str, Any]]:
    for history in filter(lambda history: history.type, objects.histories):
        firsts = arrays.changes(history.objects)
        yield {
            "type": history.type,
            "attribute": history.attribute.name,
            "datatype": history.attribute.datatype,
            "objects": int(firsts.sum()),
            "changing": int((firsts & history.changes).sum()),
        }


def _relations(objects: Objects) -> Iterator[dict[str, Any]]:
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


def _passages(traces: Traces) -> Tally:
    """How often an object takes each step, so that five items which take it together count five times."""
    return Tally.of(traces.previous(traces.activity)[~traces.opens], traces.activity[~traces.opens])
