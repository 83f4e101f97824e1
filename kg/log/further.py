"""A further log in the published form of a build's own, so that the two can be compared."""

import dataclasses
from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.errors import InputError
from kg.execution.sites import Parts
from kg.execution.totals import total
from kg.log.eventlog import Attribute, EventLog
from kg.log.hashes import fingerprint
from kg.log.mentions import PSEUDONYM, Mentions
from kg.log.object_pseudonyms import IdColumn, ids_by_type
from kg.log.pseudonyms import (
    KEY_VARIABLE,
    Policy,
    Pseudonyms,
    are_pseudonyms,
    key_from_environment,
    pseudonyms_of,
)
from kg.log.treatments import CASE_IDS, Treatment

_SET_KEY = f"Set {KEY_VARIABLE} to the key that it was built with"


def as_in_build(
    log: EventLog,
    mentions: Mentions,
    policy: Policy | None,
    *,
    of_key: str,
    known: pa.Array,
    id_columns: Mapping[str, IdColumn],
) -> EventLog:
    """The ids of its cases and objects stay, so that the user can find them. Columns that the build lacks go.

    `of_key` is the fingerprint of the build's key. Where that cannot decide, one of the originators must be
    among the build's `known` ones. A build that has no policy replaced only its originators, for all we know.
    """
    key, names = key_from_environment() or b"", log.originator.names
    are_hidden = are_pseudonyms(names)
    is_right = bool(key) and (not of_key or fingerprint(key) == of_key)
    fault = f"{KEY_VARIABLE} does not give the build's pseudonyms." if key else "The build has pseudonyms."
    if not is_right and not are_hidden:
        raise InputError(f"{fault} {_SET_KEY}, or pass --originator none.")
    if len(names) and (are_hidden or not of_key) and not _among(pseudonyms_of(names, key), known):
        raise InputError(
            f"Either all these people are new, or their key is not the build's. {_SET_KEY}, "
            "or pass --originator none."
        )
    if not policy:
        published = Pseudonyms(key, mentions, names, Policy({}, {}, {})).in_log(_with(log, []))
        return dataclasses.replace(log, originator=published.originator)

    if not is_right and (policy.labels or (policy.headings and log.objects)) and not len(names):
        raise InputError(f"{fault} Some of its labels have them too. {_SET_KEY}.")
    by_type = ids_by_type(log.objects) if log.objects else {}
    of_people = [name for name, treatment in policy.types.items() if treatment == "people"]
    policy = dataclasses.replace(policy, columns=policy.columns | {CASE_IDS: "asked"}, types={})
    pseudonyms = Pseudonyms(key, mentions, names, policy, id_columns=id_columns)
    log = _with(log, [one for one in _attributes(log) if pseudonyms.name_of(one.name) in policy.columns])
    # Text that the user asked for may name someone of the build who does nothing in this log.
    kept = [
        one for one in _attributes(log) if policy.columns[pseudonyms.name_of(one.name)] in ("asked", "people")
    ]
    texts = [arrays.distinct(one.values) for one in kept if one.datatype == "string"]
    absent = [
        name for own in texts for name in own.filter(pc.is_in(pseudonyms_of(own, key), known)).to_pylist()
    ]
    absent += [
        one
        for name, ids in by_type.items()
        if pseudonyms.name_of(name) in of_people
        for one in ids.to_pylist()
    ]
    mentions = dataclasses.replace(mentions, names=[*mentions.names, *absent])
    published = dataclasses.replace(pseudonyms, mentions=mentions, objects=log.objects).in_log(log)
    for before, after in () if is_right else zip(_attributes(log), _attributes(published), strict=True):
        if not arrays.distinct(after.values).sort().equals(arrays.distinct(before.values).sort()):
            raise InputError(f"{fault} Its column {after.name!r} has them too. {_SET_KEY}.")
    return published


def policy_of_published(log: Parts[EventLog]) -> Policy:
    """As much of its policy as a log shows that is under pseudonyms already, as one from `kg lift` is."""

    def beginnings(part: EventLog) -> dict[str, set[str]]:
        def of_values(values: pa.Array) -> set[str]:
            own = arrays.distinct(values)
            letters = pc.if_else(arrays.matches(own, PSEUDONYM), pc.utf8_slice_codeunits(own, 0, 1), "")
            return set(letters.unique().to_pylist())

        return total([{}, *({one.name: of_values(one.values)} for one in _attributes(part))])

    treatments: dict[str, Treatment] = {"p": "people", "x": "opaque", " x": "plain"}
    seen = total(log.map(beginnings, "Looking for pseudonyms"))
    return Policy(
        {name: treatments.get(" ".join(sorted(own)), "asked") for name, own in seen.items()}, {}, {}
    )


def _among(names: pa.Array, known: pa.Array) -> bool:
    return bool(pc.any(pc.is_in(names, known)).as_py())


def _attributes(log: EventLog) -> tuple[Attribute, ...]:
    of_objects = tuple(one.attribute for one in log.objects.histories) if log.objects else ()
    return log.event_attributes + log.case_attributes + of_objects


def _with(log: EventLog, attributes: list[Attribute]) -> EventLog:
    names, objects = {one.name for one in attributes}, log.objects
    if objects:
        histories = tuple(one for one in objects.histories if one.attribute.name in names)
        objects = dataclasses.replace(objects, histories=histories)
    return dataclasses.replace(
        log,
        objects=objects,
        event_attributes=tuple(one for one in log.event_attributes if one.name in names),
        case_attributes=tuple(one for one in log.case_attributes if one.name in names),
    )
