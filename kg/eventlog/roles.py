"""Which column holds the case, the activity, the times, the originator and the lifecycle."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from typing import Literal

from kg.errors import InputError
from kg.eventlog import arrays, times
from kg.eventlog.options import NONE, ReadOptions
from kg.eventlog.outline import Outline
from kg.eventlog.raw import TRACE_PREFIX
from kg.options import suggestion

Role = Literal["case", "activity", "timestamp", "start_timestamp", "originator", "lifecycle"]
Roles = dict[Role, tuple[str, ...]]  # the columns that together give each role that is filled

_ENDS = "completetimestamp completetime completiontime endtimestamp endtime timeend eventtimeend"
_VAGUE_ENDS = "enddate enddatetime completedate complete completed completedat endedat finishedat finish end"
_STARTS = "starttimestamp starttime timestart timestampstart eventtimestart"
_VAGUE_STARTS = "startdate startdatetime start started startedat begin"
# Each role's names without case, spaces or punctuation. An earlier line beats a later one.
_NAMES: dict[Role, tuple[str, ...]] = {
    "case": (
        "caseconceptname",
        "caseid casekey caseidentifier",
        "case casenumber caseno casenr casename",
        "traceid trace processinstanceid processinstance",
    ),
    "activity": (
        "conceptname",
        "activity activityname activityen activitylabel eventconceptname",
        "activityid activityde activitykey",
        "event eventname task taskname action workflowmodelelement",
    ),
    "timestamp": (
        "timetimestamp",
        f"timestamp eventtime eventtimestamp eventtimetimestamp {_ENDS}",
        f"datetime time ts activitytime {_VAGUE_ENDS}",
        "date eventdate activitydate",
        _STARTS,
        _VAGUE_STARTS,
    ),
    "start_timestamp": (_STARTS, _VAGUE_STARTS),
    "originator": (
        "orgresource",
        "resource originator eventorgresource",
        "resourceid resourcename",
        "user username performer performedby executedby employee actor",
        "userid employeeid agent operator worker",
        "orggroup",
    ),
    "lifecycle": (
        "lifecycletransition",
        "lifecycle lifecycleid eventlifecycletransition",
    ),
}
_VAGUE_LIFECYCLES = "eventtype transition status registrationtype"


def is_header(row: Sequence[str], options: ReadOptions) -> bool:
    """Whether a row names both a case and an activity column."""
    cells = set(map(_plain, row))
    roles: tuple[Role, ...] = ("case", "activity")
    wanted = (map(_plain, _given(role, options)) if _given(role, options) else _names(role) for role in roles)
    return not any(map(cells.isdisjoint, wanted))


def find_roles(outline: Outline, options: ReadOptions, known: Collection[str]) -> Roles:
    """The roles in one file. A column that an option names must be `known` from some file of the log."""
    if any(name.startswith("ocel:") for name in outline.samples) and not options.case:
        raise InputError(
            f"{outline.file} is an object-centric log (OCEL), which is not supported. "
            "Flatten it on one object type, and name that type's column with --case."
        )
    given = {role: _asked_for(role, outline, options, known) for role in _NAMES if _given(role, options)}
    roles: Roles = {}
    for role in _NAMES:
        taken = {name for names in [*given.values(), *roles.values()] for name in names}
        free = [name for name, samples in outline.samples.items() if samples and name not in taken]
        if columns := given[role] if role in given else _by_name(role, free, roles, outline):
            roles[role] = columns
        elif role in ("case", "activity"):
            raise _refusal(outline, f"no column with values has a usual name for the {role}", role)
        elif role == "timestamp" and role not in given and not outline.is_xes:
            _check_untimed(outline, free)
    if roles["case"] == roles["activity"]:
        raise _refusal(outline, f"{roles['case'][0]!r} cannot be both the case and the activity", "case")
    return roles


def spelling(name: str, columns: Iterable[str]) -> str | None:
    """The column that a user means by a name: the same, or else the only one that is spelt alike.

    >>> spelling("case_id", ["Case ID", "(case) Region"]), spelling("region", ["Case ID", "(case) Region"])
    ('Case ID', '(case) Region')
    """
    columns = list(columns)
    for form in (str, _plain, lambda column: _plain(without_case_prefix(column))):
        if len(alike := [column for column in columns if form(column) == form(name)]) == 1:
            return alike[0]
    return None


def without_case_prefix(column: str) -> str:
    """pm4py and Disco mark the attributes of cases."""
    return column.removeprefix(TRACE_PREFIX).removeprefix("(case) ") or column


def flag(role: Role) -> str:
    return "--" + role.replace("_", "-")


def _plain(name: str) -> str:
    name = re.sub(r" \(\d+\)$", "", name)  # a repeated header fits as well as the first
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold())) or name


def _names(role: Role) -> list[str]:
    return " ".join(_NAMES[role]).split()


def _given(role: Role, options: ReadOptions) -> tuple[str, ...]:
    value: tuple[str, ...] | str | None = getattr(options, role)
    return (value,) if isinstance(value, str) else value or ()


def _asked_for(role: Role, outline: Outline, options: ReadOptions, known: Collection[str]) -> tuple[str, ...]:
    names = _given(role, options)
    if names == (NONE,) and role not in ("case", "activity"):
        return ()
    if role == "activity" and len(names) == 1 and names[0] not in outline.samples:
        names = outline.classifiers.get(spelling(names[0], outline.classifiers) or names[0], names)
    columns = []
    for name in names:
        if (column := spelling(name, outline.samples) or spelling(name, known)) is None:
            near = suggestion(name, [*outline.samples, *outline.classifiers])
            raise _refusal(outline, f"there is no column {name!r}", role, near)
        columns.append(column)
    return tuple(columns)


def _by_name(role: Role, free: list[str], roles: Roles, outline: Outline) -> tuple[str, ...]:
    def named(names: str) -> list[str]:
        return [column for column in free if _plain(column) in names.split()]

    ranks = _NAMES[role]
    if role == "start_timestamp":
        if "timestamp" not in roles:
            return ()
        # Beside a plain "timestamp", a "start date" is as likely to be a contract's as the event's.
        if _plain(roles["timestamp"][-1]) not in f"{_ENDS} {_VAGUE_ENDS}".split():
            ranks = ranks[:1]
    for rank in ranks:
        if len(fitting := named(rank)) > 1:
            raise _refusal(outline, f"{' and '.join(map(repr, fitting))} fit equally well", role)
        if fitting and role.endswith("timestamp") and _holds_clock_times(outline.samples[fitting[0]]):
            day = named(_plain(fitting[0]).replace("time", "date")) or named("date")
            return tuple(dict.fromkeys([*day[:1], *fitting]))
        if fitting:
            return tuple(fitting)
    if role == "lifecycle":
        for column in named(_VAGUE_LIFECYCLES):
            if {"start", "complete"} <= {sample.lower() for sample in outline.samples[column]}:
                return (column,)
    return ()


def _holds_clock_times(samples: Sequence[str]) -> bool:
    return any(re.match(r"\d\d?:\d\d", sample) for sample in samples)


def _check_untimed(outline: Outline, free: list[str]) -> None:
    """File order is right for a log without times, and wrong for one whose times go by another name."""
    for column in free:
        samples = arrays.strings(outline.samples[column])
        dated = times.parse(samples, "dmy").valid | times.parse(samples, "mdy").valid
        if (dated & ~arrays.matches(samples, r"\d{1,9}")).mean() > 0.5:
            problem = f"no column has a usual name for the time, but {column!r} seems to hold times"
            raise _refusal(outline, problem, "timestamp")


def _refusal(outline: Outline, problem: str, role: Role, near: str = "") -> InputError:
    without = "" if role in ("case", "activity") else f", or {flag(role)} {NONE}"
    return InputError(
        f"{outline.file}: {problem}.{near} Pass {flag(role)} with one of these{without}:\n{outline.listing()}"
    )
