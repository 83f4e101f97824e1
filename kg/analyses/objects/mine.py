"""What the objects of each type have in common. A type that has a life is mined as a log of cases is."""

from collections.abc import Iterator
from operator import itemgetter

import numpy as np

from kg import arrays
from kg.analyses.objects.attributes import attributes
from kg.analyses.objects.labelled import LabelledTypes
from kg.analyses.objects.life_cycle import LifeCycle
from kg.analyses.objects.tables import (
    OBJECT_TOTALS,
    RELATIONS,
    STAGES,
    STEPS,
    SUBJECTS,
    TYPES,
    Record,
    rows_of,
)
from kg.analyses.protocol import Method
from kg.analyses.study import Study
from kg.analyses.tables import Result
from kg.analyses.tally import Tally
from kg.log.objects import Objects
from kg.log.relations import shared_events


def mine(study: Study, options: Method) -> Result:
    log, objects, labelled = study.recorded, study.sample.objects, LabelledTypes(study, options)
    living = log.lives.living if objects else []
    stages, steps = labelled.life
    for name in living:
        life = LifeCycle.of(log.of_type(name), options)
        stages += [row | {"type": name} for row in life.stages]
        steps += [row | {"type": name} for row in life.steps]
    totals = {
        "objects": int((objects.type.codes >= 0).sum()) if objects else 0,
        "event_links": len(objects.of_events) if objects else 0,
        "object_links": len(objects.links) if objects else 0,
        "mined_types": None if log is study else len(log.lives.mined),
    }
    case_type = labelled.case_type
    types = [*(_types(objects, living) if objects else ()), *labelled.types()]
    return Result(
        [
            rows_of(OBJECT_TOTALS, [totals]),
            rows_of(TYPES, (row | {"is_case": row["type"] == case_type} for row in types)),
            rows_of(SUBJECTS, _subjects(log, {row["type"] for row in types})),
            *attributes(study, case_type),
            rows_of(RELATIONS, _relations(objects) if objects else ()),
            rows_of(STAGES, sorted(stages, key=itemgetter("type", "activity"))),
            rows_of(STEPS, sorted(steps, key=itemgetter("type", "source", "target"))),
        ]
    )


def _types(objects: Objects, living: list[str]) -> Iterator[Record]:
    for name in objects.types:
        size, events = int(objects.are_of(name).sum()), int(np.count_nonzero(objects.involved(name)))
        yield {"type": name, "objects": size, "events": events, "has_life": name in living}


def _subjects(log: Study, types: set[str]) -> Iterator[Record]:
    """The type that each label is about, and whether the events bear that out where objects have ids."""
    lacking = {}
    if objects := log.sample.objects:
        whole = log.lives.log
        for name in {subject.type for subject in log.subjects.of_activities}.intersection(objects.types):
            lacking[name] = np.unique(whole.activity.codes[objects.involved(name)[whole.sequence] == 0])
    for activity, subject in enumerate(log.subjects.of_activities):
        if subject.type in types:
            always = activity not in lacking.get(subject.type, ())
            yield {"activity": activity, "type": subject.type, "always": always}


def _relations(objects: Objects) -> Iterator[Record]:
    """Where the log states no link between objects, those that share events show how their types relate."""
    links = objects.links if len(objects.links) else shared_events(objects)
    types, sizes = objects.type.codes, np.bincount(objects.type.codes + 1)[1:]
    is_known = (types[links.source] >= 0) & (types[links.target] >= 0)
    dangling, links = set(links.qualifier.codes[~is_known].tolist()), links[is_known]
    keys = types[links.source], links.qualifier.codes, types[links.target]
    kinds = Tally.of(*keys)
    for source, relation, target, rows in zip(
        *kinds.keys, arrays.groups(kinds.find(*keys), len(kinds)), strict=True
    ):
        out, into = Tally.of(links.source[rows]).counts, Tally.of(links.target[rows]).counts
        name = links.qualifier.names[relation].as_py()
        yield {
            "source": objects.types[source],
            "relation": name,
            "target": objects.types[target],
            "links": len(rows),
            "min": int(out.min()) if len(out) == sizes[source] else 0,
            "max": int(out.max()),
            "inverse_min": int(into.min()) if len(into) == sizes[target] else 0,
            "inverse_max": int(into.max()),
        } | ({"property": name, "is_whole": relation not in dangling} if len(objects.links) else {})
