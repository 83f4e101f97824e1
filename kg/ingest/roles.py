"""Which column holds the case, the activity, the times, the originator and the lifecycle."""

import itertools
import re
from collections.abc import Collection, Iterable

from kg import arrays
from kg.errors import UndecidedError
from kg.ingest import clocks, times, zones
from kg.ingest.clocks import CLOCK
from kg.ingest.column_survey import ColumnSurvey
from kg.ingest.mapping import Mapping
from kg.ingest.options import WITHOUT, ReadOptions
from kg.ingest.usual_names import (
    DAYS,
    ENDS,
    ROW_NUMBERS,
    SORTING,
    USUAL_NAMES,
    VAGUE_ENDS,
    VAGUE_LIFECYCLES,
    Role,
)
from kg.log.lifecycle import Stage
from kg.options import suggestion
from kg.sources.header import Header
from kg.sources.raw import TRACE_PREFIX, plain

Roles = dict[str, tuple[str, ...]]  # the columns that together give each role that is filled

# Wider than what can be read: a time that is not understood must be asked about all the same.
_LIKE_A_TIME = "|".join(
    [
        r"(.*[^\d:])?\d\d?:[0-5]\d(\D.*)?",
        r"\d{4}[-/.] ?\d\d?[-/.] ?\d\d?([^\d.-].*|\.)?",
        r"\d\d?\.?[-/ ](de )?\pL{3,}\.?[-/ ](de )?(19|20)\d\d",  # 5 février 2024
        r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(\d\d)?",
        r"4\d{4}\.\d+",  # a spreadsheet's serial days
    ]
)


def header_of(options: ReadOptions, earlier: Mapping) -> Header:
    def names(role: Role) -> frozenset[str]:
        before = (name for columns in earlier.roles.get(role, ()) for name in columns)
        return frozenset(map(plain, _given(role, options) or [*before, *_names(role)]))

    return Header(names("case"), names("activity"))


def find_roles(survey: ColumnSurvey, options: ReadOptions, known: Collection[str], earlier: Mapping) -> Roles:
    """The roles in one file: as the options say, else its format, else an earlier build, else its names.

    A column that an option names must be `known` from some file of the log.
    """
    asked: Roles = {
        role: _asked_for(role, survey, options, known) for role in USUAL_NAMES if _given(role, options)
    }
    turned_off = {role: () for role, choices in earlier.roles.items() if choices == [[]]}
    before = _as_before(survey, earlier, asked)
    if survey.roles:  # OCEL's have no originator, for which a type of object may have stood
        before = {role: own for role, own in before.items() if role == "originator"} | survey.roles
    given = before | turned_off | asked
    roles: Roles = {}
    for role in USUAL_NAMES:
        # What was an attribute is no stand-in for a role that a log can do without.
        spoken_for = [] if role in ("case", "activity") else [*earlier.readings, *earlier.unlifted]
        taken = {name for names in [spoken_for, *given.values(), *roles.values()] for name in names}
        free = [name for name, samples in survey.samples.items() if samples and name not in taken]
        if roles.get("case") is None and role == "originator":  # several are objects, in a log without cases
            free = [name for name in free if name not in survey.lists]
        columns = given[role] if role in given else _by_name(role, free, roles, survey)
        if role.endswith("timestamp") and len(columns) == 1 and (role in asked or role not in given):
            columns = _with_clock(role, columns[0], free, survey, _given(role, options))
        if columns:
            roles[role] = columns
        elif role in ("case", "activity") and role not in given:
            raise _refusal(survey, f"no column with values has a usual name for the {role}", role)
        if role == "timestamp" and role not in given:
            _check_no_better_times(survey, columns, [name for name in free if name not in columns])
    if roles.get("case") == roles["activity"]:
        raise _refusal(survey, f"{roles['case'][0]!r} cannot be both the case and the activity", "case")
    return roles


def twins(survey: ColumnSurvey, roles: Roles, options: ReadOptions, earlier: Mapping) -> dict[str, Role]:
    """The columns that were passed over for a role only because their first values are the chosen one's."""
    return {
        column: role
        for role, ranks in USUAL_NAMES.items()
        if len(chosen := roles.get(role, ())) == 1
        and not (_given(role, options) or survey.roles or [*chosen] in earlier.roles.get(role, ()))
        for rank in ranks
        if _named(rank, chosen)
        for column in _named(rank, survey.samples)
        if column != chosen[0] and survey.samples[column] == survey.samples[chosen[0]]
    }


def sorting_column(survey: ColumnSurvey, free: Iterable[str]) -> str | None:
    return next((name for name in _named(SORTING, sorted(free)) if _holds(survey, name, r"-?\d")), None)


def row_numbers(survey: ColumnSurvey) -> set[str]:
    """The columns that only count a file's rows. pandas and R write one in front, without a heading."""

    def counts_up(samples: tuple[str, ...]) -> bool:
        numbers = [int(sample) for sample in samples if sample.isdecimal()]
        return len(numbers) == len(samples) and all(b == a + 1 for a, b in itertools.pairwise(numbers))

    named = _named(ROW_NUMBERS, survey.samples)
    return {"column 1", "Unnamed: 0", *(name for name in named if counts_up(survey.samples[name]))}


def spelling(name: str, columns: Iterable[str]) -> str | None:
    """The column that a user means by a name: the same, or else the only one that is spelt alike.

    >>> spelling("case_id", ["Case ID", "(case) Region"]), spelling("region", ["Case ID", "(case) Region"])
    ('Case ID', '(case) Region')
    """
    columns = list(columns)
    for form in (str, plain, lambda column: plain(without_case_prefix(column)), without_case_prefix):
        if len(alike := [column for column in columns if form(column) == form(name)]) == 1:
            return alike[0]
    return None


def usual(role: Role, columns: Iterable[str]) -> str | None:
    """The column whose name fits a role best, whatever it holds."""
    return next((column for rank in USUAL_NAMES[role] for column in _named(rank, columns)), None)


def without_case_prefix(column: str) -> str:
    """pm4py and Disco mark the attributes of cases."""
    return column.removeprefix(TRACE_PREFIX).removeprefix("(case) ") or column


def flag(role: Role) -> str:
    return "--" + role.replace("_", "-")


def _names(role: Role) -> list[str]:
    return " ".join(USUAL_NAMES[role]).split()


def _given(role: Role, options: ReadOptions) -> tuple[str, ...]:
    value: tuple[str, ...] | str | None = getattr(options, role)
    return (value,) if isinstance(value, str) else value or ()


def _as_before(survey: ColumnSurvey, earlier: Mapping, asked: Roles) -> dict[str, tuple[str, ...]]:
    """The roles whose columns in an earlier build are in this file too, and are not asked for otherwise."""
    free = survey.samples.keys() - {name for names in asked.values() for name in names}
    found: dict[str, tuple[str, ...]] = {}
    for role, choices in earlier.roles.items():
        for names in choices:
            if len(columns := tuple(filter(None, (spelling(name, free) for name in names)))) == len(names):
                found.setdefault(role, columns)
    return found


def _asked_for(
    role: Role, survey: ColumnSurvey, options: ReadOptions, known: Collection[str]
) -> tuple[str, ...]:
    names = _given(role, options)
    if names == (WITHOUT,) and role != "activity":
        return ()
    if role == "activity" and len(names) == 1 and names[0] not in survey.samples:
        names = survey.classifiers.get(spelling(names[0], survey.classifiers) or names[0], names)
    columns = []
    for name in names[:-1] if role.endswith("timestamp") and names[-1] == WITHOUT else names:
        if (column := spelling(name, survey.samples) or spelling(name, known)) is None:
            near = suggestion(name, [*survey.samples, *survey.classifiers])
            raise _refusal(survey, f"there is no column {name!r}", role, near)
        columns.append(column)
    return tuple(columns)


def _by_name(role: Role, free: list[str], roles: Roles, survey: ColumnSurvey) -> tuple[str, ...]:
    ranks = USUAL_NAMES[role]
    if role == "start_timestamp":
        if "timestamp" not in roles:
            return ()
        # Beside a plain "timestamp", a "start date" is as likely to be a contract's as the event's.
        if plain(roles["timestamp"][-1]) not in f"{ENDS} {VAGUE_ENDS}".split():
            ranks = ranks[:1]
    for rank in ranks:
        fitting = _named(rank, free)
        if any(_holds_clocks(survey, column) for column in fitting):  # then a date is no rival
            fitting = [column for column in fitting if not _named(DAYS, [column])] or fitting
        if len({survey.samples[column] for column in fitting}) > 1:
            raise _refusal(
                survey, f"{' and '.join(map(repr, fitting))} fit equally well", role, guess=fitting[0]
            )
        if fitting and role.endswith("timestamp") and _holds_clocks(survey, fitting[0], clocks.DIGITS):
            return _with_day(role, fitting[0], [*free, *roles.get("timestamp", ())], survey)
        if fitting:
            return (fitting[0],)
    if role == "lifecycle":
        for column in _named(VAGUE_LIFECYCLES, free):
            if _is_lifecycle(survey, column, roles["activity"][0]):
                return (column,)
    return ()


def _is_lifecycle(survey: ColumnSurvey, column: str, activity: str) -> bool:
    """Beside a word such as "Open", "Withdrawn" is a state of the case and not of a piece of work."""
    found = {stage for name, stage in survey.stages if name == column}
    has_undone = Stage.OTHER not in found and not found.isdisjoint({Stage.SKIPPED, Stage.ABORTED})
    own, activities = ([*map(plain, survey.samples.get(name, ()))] for name in (column, activity))
    return Stage.COMPLETE in found and (Stage.START in found or has_undone) and own != activities


def _named(names: str, columns: Iterable[str]) -> list[str]:
    return [column for column in columns if plain(column) in names.split()]


def _holds(survey: ColumnSurvey, column: str, pattern: str) -> bool:
    return any(re.match(pattern, sample) for sample in survey.samples[column])


def _holds_clocks(survey: ColumnSurvey, column: str, *others: str) -> bool:
    """Times of day, bare or on the day that programs give them, or else values like these."""
    samples = arrays.strings(survey.samples[column])
    on_no_day = arrays.matches(samples, f"{clocks.NO_DAY}.*").all() and _has_time_of_day(survey, column)
    return bool(on_no_day) or _holds(survey, column, "|".join([CLOCK, *others]))


def _has_time_of_day(survey: ColumnSurvey, column: str) -> bool:
    samples = arrays.strings(survey.samples[column])
    found = times.parse(samples, "dmy"), times.parse(samples, "mdy")
    return any((read.valid & (read.clock() % zones.DAY > 0)).any() for read in found)


def _holds_days(survey: ColumnSurvey, column: str) -> bool:
    samples = arrays.strings(survey.samples.get(column, ()))
    readable = times.parse(samples, "dmy").valid | times.parse(samples, "mdy").valid
    return bool(readable.any()) and not _has_time_of_day(survey, column)


def _looks_like_times(survey: ColumnSurvey, column: str) -> bool:
    samples = arrays.strings(survey.samples[column])
    readable = times.parse(samples, "dmy").valid | times.parse(samples, "mdy").valid
    is_count = arrays.matches(samples, r"\d{1,9}")
    return bool((readable & ~is_count | arrays.matches(samples, _LIKE_A_TIME)).mean() > 0.5)


def _with_day(role: Role, clock: str, columns: list[str], survey: ColumnSurvey) -> tuple[str, ...]:
    """A column of clock times, after the column of their days."""
    others = [column for column in columns if column != clock and not _has_time_of_day(survey, column)]
    if is_dated := _holds(survey, clock, clocks.NO_DAY):
        others = [
            one for one in others if _holds_days(survey, one) and not _holds(survey, one, clocks.NO_DAY)
        ]
    if len(day := [one for one in others if clocks.namesakes(one, [clock])] or _named(DAYS, others)) == 1:
        return (*day, clock)
    # With no day beside them six digits are a count, and a simulation may well take place on 1970-01-01.
    if not (_holds(survey, clock, CLOCK) or (is_dated and others and clocks.is_clock(clock))):
        return (clock,)
    advice = f" To join it to a column of days, give {flag(role)} twice, the days first."
    raise _refusal(survey, f"{clock!r} holds times of day without a date", role, advice)


def _with_clock(
    role: Role, day: str, free: list[str], survey: ColumnSurvey, asked: tuple[str, ...]
) -> tuple[str, ...]:
    """A column, and the times of day that go with it if it holds only days. Without them, order is lost."""
    if WITHOUT in asked or not _holds_days(survey, day):
        return (day,)
    if clock := _clock_of(day, free, survey):
        return (day, clock)
    doubtful = [name for name in clocks.namesakes(day, free) if _holds(survey, name, clocks.LOOSE)]
    if role == "timestamp":
        doubtful += [name for name in _of_events(free, survey) if _may_be_a_clock(survey, name)]
    for column in doubtful:
        days = f"{flag(role)} {day!r} {flag(role)}"
        raise UndecidedError(
            f"{survey.file}: {day!r} holds only days, and {column!r} seems to hold times of day. "
            f"To join them, pass {days} {column!r}; for the days alone, {days} {WITHOUT}.",
            role,
            (day, column),
        )
    return (day,)


def _may_be_a_clock(survey: ColumnSurvey, column: str) -> bool:
    """The more its name says, the less its values need to."""
    if _named(clocks.NAMES, [column]):
        return _holds_clocks(survey, column, clocks.LOOSE)
    if clocks.is_clock(column):
        is_dotted = arrays.matches(arrays.strings(survey.samples[column]), clocks.DOTTED).all()
        return bool(is_dotted) or _holds_clocks(survey, column, clocks.DIGITS)
    return _holds_clocks(survey, column) and not clocks.is_duration(column)


def _of_events(columns: list[str], survey: ColumnSurvey) -> list[str]:
    """A trace's attributes cannot order its events."""
    return [column for column in columns if not (survey.has_traces and column.startswith(TRACE_PREFIX))]


def _clock_of(day: str, free: list[str], survey: ColumnSurvey) -> str | None:
    """The column whose name and values say that it has this one's times of day."""
    return next(
        (one for one in clocks.namesakes(day, free) if _holds_clocks(survey, one, clocks.DIGITS)), None
    )


def _check_no_better_times(survey: ColumnSurvey, chosen: tuple[str, ...], free: list[str]) -> None:
    """Where times are missing or equal, file order decides. That is wrong if another column has them."""
    free = _of_events(free, survey)
    if not chosen:
        for column in free:
            if _looks_like_times(survey, column):
                problem = f"no column has a usual name for the time, but {column!r} seems to hold times"
                if clock := _clock_of(column, free, survey):
                    problem += f", with their times of day in {clock!r}"
                advice = f" Join them with --timestamp {column!r} --timestamp {clock!r}." if clock else ""
                raise _refusal(survey, problem, "timestamp", advice, (column, clock) if clock else column)
    elif len(chosen) == 1 and not (
        _holds(survey, chosen[0], f".*{CLOCK}") or _has_time_of_day(survey, chosen[0])
    ):
        for column in free:
            is_named = plain(column) in _names("timestamp")
            if _holds(survey, column, CLOCK) or (is_named and _has_time_of_day(survey, column)):
                problem = f"{chosen[0]!r} holds only days, and {column!r} has times of day"
                advice = " To join days and clock times, give --timestamp twice, the days first."
                guess = (*chosen, column) if _holds_clocks(survey, column) else column
                raise _refusal(survey, problem, "timestamp", advice, guess)


def _refusal(
    survey: ColumnSurvey, problem: str, role: Role, advice: str = "", guess: object = None
) -> UndecidedError:
    without = "" if role in ("case", "activity") else f", or {flag(role)} {WITHOUT}"
    remedy = f"Pass {flag(role)} with one of these{without}"
    return UndecidedError(f"{survey.file}: {problem}.{advice} {remedy}:\n{survey.listing()}", role, guess)
