"""What a cluster can be named after: its members' role, and the work that marks it."""

import collections
import re

import numpy as np
import pyarrow as pa

from kg import arrays
from kg.analyses.clusters import ClusterOptions
from kg.analyses.study import Study
from kg.analyses.tables import Value
from kg.analyses.tally import Tally
from kg.arrays import Floats, Ints
from kg.errors import InputError
from kg.ingest.roles import spelling
from kg.log.eventlog import EventLog
from kg.log.pseudonyms import Pseudonyms
from kg.log.traces import NONE, Traces
from kg.options import suggestion
from kg.text import NOT_XML, printable

REAL_SHARE = 0.05  # of a cluster's events
LEAST_WEIGHT = 0.25  # of the weight of its most prominent activity
MOST_MEMBERS = 2 / 3

_HOLDER = r"(org|user|agent|job|resource|employee|staff|worker|originator|performer)[\W_]?"
ROLE_COLUMN = re.compile(rf"(?i)({_HOLDER})?(r[oô]le?|rolle)([\W_]?name)?|{_HOLDER}(position|function|title)")
PLACEHOLDER = re.compile(r"(?i)\W*|_*(undefined|unknown|missing|empty|invalid|none|null|n/?a)_*")
NO_ROLE = re.compile(rf"{PLACEHOLDER.pattern}|\w-[0-9a-f]{{8,}}")  # or a hash, under pseudonyms already


class RoleName(Value):
    """Withheld under pseudonyms: "Head of audit" is as good as a name."""

    def hidden(self, values: pa.Array, pseudonyms: Pseudonyms) -> pa.Array:
        return pa.nulls(len(values), values.type)


def prominence(work: Tally, affinity: Floats) -> Ints:
    """For events by cluster and activity: each activity's place, from 1, among those that mark its cluster.

    Affinity alone will not do, since scaling makes one event of a rare activity count as much as thousands
    of a common one. So the activity must also be a real share of the cluster's work. It weighs that share,
    times the cluster's share of the activity. All others get NONE.
    """
    cluster, activity = work.keys
    share = work.counts / np.bincount(cluster, work.counts)[cluster]
    is_real = share >= np.minimum(REAL_SHARE, _greatest(share, cluster) / 2)
    weight = share * work.counts / np.bincount(activity, work.counts)[activity] * (is_real & (affinity > 0))
    place = np.empty(len(work), np.int64)
    place[np.lexsort((-weight, cluster))] = arrays.places(cluster) + 1
    return np.where((weight > 0) & (weight >= LEAST_WEIGHT * _greatest(weight, cluster)), place, NONE)


def role_column(study: Study, options: ClusterOptions) -> str | None:
    columns = study.sample.event_attributes + study.sample.case_attributes
    if options.role is None:
        return next(
            (c.name for c in columns if c.datatype == "string" and ROLE_COLUMN.fullmatch(c.name)), None
        )
    names = [one.name for one in columns]
    if (name := spelling(options.role, names)) is None:
        raise InputError(
            f"--role {options.role!r} is no attribute of the log.{suggestion(options.role, names)}"
        )
    return name


def roles(study: Study, column: str | None, members: Ints, cluster: Ints) -> pa.Array:
    """For each cluster in order, the role that most of its members usually have, if there is one."""
    sizes = np.bincount(cluster)
    work = (
        study.gather(lambda traces: held(traces.log, traces, column, by=traces.originator)) if column else {}
    )
    usual = {who: role for _, who, role in sorted((events, *key) for key, events in work.items())}
    holders = collections.Counter(zip(cluster.tolist(), map(usual.get, members.tolist()), strict=True))
    found = {number: role for (number, role), n in holders.items() if n >= MOST_MEMBERS * sizes[number]}
    return arrays.strings([_as_name(found.get(number)) for number in range(1, len(sizes))])


def held(log: EventLog, traces: Traces, column: str, *, by: Ints) -> dict[tuple[int, str], int]:
    """The traces' events by a code and by role. `log` is theirs, or its published form."""
    columns = {one.name: (one.values, traces.case) for one in log.case_attributes}
    columns |= {one.name: (one.values, traces.rows) for one in log.event_attributes}
    values, rows = columns[column]
    if pa.types.is_list(values.type):
        return {}
    text = arrays.encoded(values)
    role = np.where(traces.distinct, arrays.numpy(text.indices, NONE)[rows], NONE)
    events = Tally.of(by[role != NONE], role[role != NONE])
    names = text.dictionary.take(events.keys[1]).to_pylist()
    found = collections.Counter[tuple[int, str]]()
    for code, name, times in zip(events.keys[0].tolist(), names, events.counts.tolist(), strict=True):
        found.update({} if NO_ROLE.fullmatch(name) else {(code, name): times})
    return found


def _as_name(role: str | None) -> str | None:
    return role and printable(" ".join(NOT_XML.sub(" ", role).split()))


def _greatest(values: Floats, cluster: Ints) -> Floats:
    """For each row, the greatest value of its cluster."""
    greatest = np.zeros(cluster.max(initial=0) + 1)
    np.maximum.at(greatest, cluster, values)
    return greatest[cluster]
