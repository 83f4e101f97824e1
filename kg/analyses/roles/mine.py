"""Roles come from a column, else from the actors in labels. Failing both, the rules take the clusters."""

import collections

import numpy as np
import pyarrow as pa

from kg import arrays
from kg.analyses.clusters import ClusterOptions
from kg.analyses.clusters.names import NO_ROLE, held, role_column
from kg.analyses.counts.mine import ACTIVITIES
from kg.analyses.study import Study
from kg.analyses.tables import ActivityCode, AttributeName, Result, Table, Value
from kg.rdf.vocabulary import KG

MOST_ROLES = 200
LEAST_NAMING = 0.2  # of the activities must name an actor

_Work = dict[tuple[str, int], int]  # events by role and activity

ROLE_SOURCE = Table(
    "role-source", about={"source": Value(KG.roleSource), "column": AttributeName(KG.roleProperty)}
)
ROLES = Table("role", KG.Role, key={"role": Value(KG.roleName)}, about={"events": Value(KG.eventCount)})
DUTIES = Table(
    "duty",
    KG.Duty,
    key={"role": Value(KG.ofRole, node=ROLES.name), "activity": ActivityCode(KG.dutyActivity)},
    about={"count": Value(KG.dutyCount)},
)


def mine(study: Study, options: ClusterOptions) -> Result:
    column, notes = role_column(study, options), []
    work = _in_column(study, column) if column else {}
    if len({role for role, _ in work}) > MOST_ROLES:
        work, notes = {}, [f"The column of roles has more than {MOST_ROLES} values, so it gives no roles."]
    of_events = bool(work) and any(one.name == column for one in study.sample.event_attributes)
    source = "column" if work else "labels" if (work := _in_labels(study)) else "clusters"
    duties, events = sorted(work), collections.Counter[str]()
    for role, activity in duties:
        events[role] += work[role, activity]
    published = study.published_name(column) if column and of_events else None
    return Result(
        [
            ROLE_SOURCE.of(source=[source], column=arrays.strings([published])),
            ROLES.of(role=arrays.strings(events), events=pa.array(events.values(), pa.int64())),
            DUTIES.of(
                role=arrays.strings(role for role, _ in duties),
                activity=np.array([activity for _, activity in duties], np.int32),
                count=np.array([work[duty] for duty in duties], np.int64),
            ),
        ],
        notes,
    )


def _in_column(study: Study, column: str) -> _Work:
    """Pseudonyms leave no role, unless `--attributes` keeps the column."""
    published, name = study.published, study.published_name(column)
    found = study.gather(lambda traces: held(published(traces.log), traces, name, by=traces.activity))
    return {(role, activity): events for (activity, role), events in found.items()}


def _in_labels(study: Study) -> _Work:
    events, spellings = study[ACTIVITIES]["mined_events"].to_pylist(), dict[str, str]()
    work = {
        (spellings.setdefault(subject.actor.casefold(), subject.actor), activity): events[activity]
        for activity, subject in enumerate(study.subjects.of_activities)
        if events[activity] and not NO_ROLE.fullmatch(subject.actor)
    }
    is_telling = len(work) >= LEAST_NAMING * np.count_nonzero(events) and 1 < len(spellings) <= MOST_ROLES
    return work if is_telling else {}
