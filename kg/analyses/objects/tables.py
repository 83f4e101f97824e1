"""What is known of the types of object, as tables."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa

from kg.analyses.tables import ActivityCode, AttributeName, Qualifier, Rows, Seconds, Table, Value
from kg.rdf.vocabulary import KG

Record = dict[str, Any]

_TYPE, _ATTRIBUTE = "type", "column-use"

OBJECT_TOTALS = Table(
    "object-totals",
    about={
        "objects": Value(KG.objectCount),
        "event_links": Value(KG.eventLinkCount),
        "object_links": Value(KG.objectLinkCount),
        "mined_types": Value(KG.minedTypes),  # null in a log that has cases
    },
)
# Those that labels alone show have no objects. The rules say which of them are worth a place in the model.
TYPES = Table(
    _TYPE,
    key={"type": Value(node=_TYPE)},
    about={
        "objects": Value(KG.objectCount),
        "events": Value(KG.involvingEventCount),
        "has_life": Value(KG.hasLife),
        "is_case": Value(KG.isCaseType),
        "cases": Value(KG.involvingCaseCount),
        "most_per_case": Value(KG.mostPerCase),
    },
)
SUBJECTS = Table(
    "subject",
    key={"activity": ActivityCode()},
    about={"type": Value(KG.isAbout, node=_TYPE), "always": Value(KG.alwaysConcerns)},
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
ATTRIBUTES = Table(
    _ATTRIBUTE,
    KG.Attribute,
    key={"attribute": Value(KG.attribute)},
    about={
        "property": AttributeName(KG.attributeProperty),
        "datatype": Value(KG.datatype),  # null if types differ in it
        "values": Value(KG.valueCount),
    },
)
_OF_ATTRIBUTE = {"attribute": Value(node=_ATTRIBUTE)}
HOLDERS = Table("attribute-holder", key=_OF_ATTRIBUTE, about={"holder": Value(KG.heldBy)})
LISTS = Table("attribute-list", key=_OF_ATTRIBUTE, about={"value": Value(KG.listedValue)})
SETTERS = Table(
    "attribute-setter",
    KG.AttributeSetter,
    key={"attribute": Value(KG.setAttribute, node=_ATTRIBUTE), "activity": ActivityCode(KG.setBy)},
    about={"events": Value(KG.settingEventCount)},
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
        "property": Qualifier(KG.linkProperty),  # null where the objects only share events
        "is_whole": Value(KG.isWhole),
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
        "together": ActivityCode(KG.sharesInstantWith),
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

_TEXTS = (
    "type",
    "source",
    "target",
    "relation",
    "attribute",
    "property",
    "datatype",
    "holder",
    "value",
    "rule",
)
_KINDS = {
    **dict.fromkeys(_TEXTS, pa.string()),
    **dict.fromkeys(("has_life", "is_case", "always", "is_whole"), pa.bool_()),
    **dict.fromkeys(("dependency", "median_wait"), pa.float64()),
}


def rows_of(table: Table, found: Iterable[Record]) -> Rows:
    """A record may lack a column, and may have more."""
    records = list(found)

    def column(name: str, kind: Value) -> Any:
        if isinstance(kind, ActivityCode):
            return np.array([record.get(name, -1) for record in records], np.int32)
        return pa.array([record.get(name) for record in records], _KINDS.get(name, pa.int64()))

    return table.of(**{name: column(name, kind) for name, kind in table.columns.items()})
