"""A further log in the published form of a build's own, so that the two can be compared."""

import dataclasses

import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.errors import InputError
from kg.execution.sites import Parts
from kg.execution.totals import total
from kg.log.eventlog import Attribute, EventLog
from kg.log.hashes import fingerprint
from kg.log.mentions import PSEUDONYM, Mentions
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
    log: EventLog, mentions: Mentions, policy: Policy | None, *, of_key: str, known: pa.Array
) -> EventLog:
    """Its case ids stay, so that the user can find the cases. Columns that the build lacks are left out.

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

    if not is_right and policy.labels and not len(names):
        raise InputError(f"{fault} Some of its activities' labels have them too. {_SET_KEY}.")
    policy = dataclasses.replace(policy, columns=policy.columns | {CASE_IDS: "asked"})
    pseudonyms = Pseudonyms(key, mentions, names, policy)
    log = _with(log, [one for one in _attributes(log) if pseudonyms.name_of(one.name) in policy.columns])
    # Text that the user asked for may name someone of the build who does nothing in this log.
    kept = [
        one for one in _attributes(log) if policy.columns[pseudonyms.name_of(one.name)] in ("asked", "people")
    ]
    texts = [arrays.distinct(one.values) for one in kept if one.datatype == "string"]
    absent = [
        name for own in texts for name in own.filter(pc.is_in(pseudonyms_of(own, key), known)).to_pylist()
    ]
    mentions = dataclasses.replace(mentions, names=[*mentions.names, *absent])
    published = dataclasses.replace(pseudonyms, mentions=mentions).in_log(log)
    for before, after in zip(_attributes(log), _attributes(published), strict=True):
        if not is_right and not arrays.distinct(after.values).sort().equals(
            arrays.distinct(before.values).sort()
        ):
            raise InputError(f"{fault} Its column {after.name!r} has them too. {_SET_KEY}.")
    return published


def policy_of_published(log: Parts[EventLog]) -> Policy:
    """As much of its policy as a log shows that is under pseudonyms already, as one from `kg lift` is."""

    def beginnings(part: EventLog) -> dict[str, set[str]]:
        found = ((one.name, arrays.distinct(one.values)) for one in _attributes(part))
        return {
            name: set(
                pc.if_else(arrays.matches(own, PSEUDONYM), pc.utf8_slice_codeunits(own, 0, 1), "")
                .unique()
                .to_pylist()
            )
            for name, own in found
        }

    treatments: dict[str, Treatment] = {"p": "people", "x": "opaque", " x": "plain"}
    seen = total(log.map(beginnings, "Looking for pseudonyms"))
    return Policy(
        {name: treatments.get(" ".join(sorted(own)), "asked") for name, own in seen.items()}, {}, {}
    )


def _among(names: pa.Array, known: pa.Array) -> bool:
    return bool(pc.any(pc.is_in(names, known)).as_py())


def _attributes(log: EventLog) -> tuple[Attribute, ...]:
    return log.event_attributes + log.case_attributes


def _with(log: EventLog, attributes: list[Attribute]) -> EventLog:
    names = {one.name for one in attributes}
    return dataclasses.replace(
        log,
        event_attributes=tuple(one for one in log.event_attributes if one.name in names),
        case_attributes=tuple(one for one in log.case_attributes if one.name in names),
    )
