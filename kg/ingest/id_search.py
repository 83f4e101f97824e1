"""Which columns of an ordinary table hold the ids of objects.

A heading and a few values make a column a *candidate*. It gives a type if its ids have a life of their own,
or determine other columns. Once a log has shown such a type, a clear heading is enough for further ones.
"""

import dataclasses
import itertools
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.arrays import Ints
from kg.ingest.id_cells import Ids
from kg.ingest.id_columns import IdColumns, one_to_one
from kg.ingest.id_headings import Heading
from kg.log.lives import MILESTONE
from kg.log.relations import distinct_pairs
from kg.log.traces import instants

_LIFE = "each id goes through steps of its own"

_PEEK = 100  # the distinct values that show what a column's are like
_SAMPLE = 20_000  # about so many rows are weighed, with all that their ids have
_CHANCE = 1e-6  # many pairs of columns are tried
_NOISE = 0.02  # of the conflicts that chance would give, so many may be slips
_FEW, _SOME, _MANY = 3, 10, 20  # ids: the less a heading says, the more it takes
_ONE_TO_ONE, _MOST = 0.95, 0.85
_MOST_COLUMNS = 100  # that are tried as ids, and that each is tried against

_DATE = r"(19|20)\d\d(0[1-9]|1[0-2])([0-3]\d)?(\d{4}|\d{6})?|1[2-9]\d{8}(\d\d\d)*"  # or a count since 1970
_HASH = r"(?i)[\da-f]{8}(-?[\da-f]{4}){2,}[\da-f-]*"


@dataclasses.dataclass(frozen=True)
class Find:
    type: str
    columns: list[str]
    reason: str  # a clause
    twins: list[str]  # the columns that say the same in other words


@dataclasses.dataclass(frozen=True)
class _Candidate:
    name: str
    heading: Heading
    ids: Ids  # a sample
    look_issued: bool

    @property
    def is_named(self) -> bool:
        return self.heading.says_id or self.heading.names_a_thing


def search(table: IdColumns, case_type: str | None) -> list[Find]:
    names = [*table.attributes, *table.of_originator[:1]]
    fitting = itertools.islice(filter(None, (_candidate(table, name) for name in names)), _MOST_COLUMNS)
    candidates = [one for one in fitting if one.heading.type != case_type and _is_new(table, one)]
    reasons = {one.name: _evidence(table, one) for one in candidates}
    if not any(reasons.values()):
        return []
    finds: list[Find] = []
    # Of columns that are the same id twice, the one whose heading says most is kept.
    for one in sorted(candidates, key=_rank, reverse=True):
        if not (reason := reasons[one.name] or _hint(one)) or table.rounded(one.name):
            continue
        if twin := next((find for find in finds if _has_twin(table, find, one)), None):
            twin.twins.append(one.name)
        elif same := next((find for find in finds if _is_of_type(table, find, one)), None):
            same.columns.append(one.name)
        else:
            finds.append(Find(one.heading.type, [one.name], reason, []))
    return sorted(finds, key=lambda find: (not reasons[find.columns[0]], find.type))


def _candidate(table: IdColumns, name: str) -> _Candidate | None:
    """Most columns are ruled out here, at a cost that does not grow with the log."""
    heading, attribute = Heading.of(name), table.attributes.get(name)
    are_people = heading.names_people or not attribute
    if attribute and (heading.names_no_object or attribute.datatype in ("boolean", "dateTime")):
        return None
    if are_people and (table.of_case or not heading.words):
        return None
    text = arrays.encoded(arrays.leaves(written := table.written(name)))
    is_marked = heading.says_id or heading.says_number or heading.names_a_thing
    if len(text.dictionary) < (_FEW if is_marked or not table.of_case else _SOME):
        return None
    peek = Ids.of(text.dictionary[:_PEEK].drop_null())
    if not len(peek) or arrays.matches(peek.names, rf"-?\d*[.,]\d+|(?s:.{{100,}})|{_DATE}").mean() > 0.5:
        return None
    look_issued = _look_issued(peek.names, len(text.dictionary))
    may_list = pa.types.is_list(written.type) or peek.has_lists
    if heading.may_count and not may_list and arrays.matches(peek.names, r"\d{1,3}").all():
        return None
    if not (is_marked or look_issued or (not table.of_case and (may_list or are_people))):
        return None
    ids = table.ids(name) if may_list or are_people else _sample(table, name)
    if are_people and not ids.has_lists:  # one person to an event is an originator
        return None
    return _Candidate(name, heading, ids, look_issued) if len(ids.names) >= _FEW else None


def _look_issued(ids: pa.StringArray, count: int) -> bool:
    """Like o-1001 and o-1002, or hashes, or numbers that are long and of one length or leave few gaps."""
    if not arrays.matches(ids, r"\d{1,18}").all():
        shapes = pc.value_counts(pc.replace_substring_regex(ids, r"\d+", "0")).to_pylist()
        usual = max(shapes, key=lambda shape: shape["counts"])
        is_serial = usual["counts"] >= 0.9 * len(ids) and "0" in usual["values"]
        is_serial &= bool(arrays.matches(ids, r"(\pL.*\d|\d.*[-/_\pL].*\d)\pL?|#\d+").mean() >= 0.9)
        return bool(is_serial or arrays.matches(ids, _HASH).all())
    numbers, widths = arrays.numpy(ids.cast(pa.int64())), arrays.lengths(ids)
    is_long = widths.min() == widths.max() >= 6
    is_no_scale = count > 2 * _PEEK or (np.diff(numbers) > 0).sum() > 0.7 * len(numbers)
    is_dense = is_no_scale and np.ptp(numbers) <= 2 * count
    return bool((is_long or is_dense) and (numbers % 10 == 0).mean() < 0.5)


def _sample(table: IdColumns, name: str) -> Ids:
    cells = table.cells(name)
    if (filled := len(cells) - cells.null_count) <= _SAMPLE:
        return table.ids(name)
    codes = arrays.numpy(cells.indices, len(cells.dictionary))
    rows = np.flatnonzero(codes < min(max(len(cells.dictionary) * _SAMPLE // filled, _MANY), codes.max() + 1))
    rows = rows[codes[rows] < len(cells.dictionary)][: 2 * _SAMPLE]
    ids = Ids.of(cells.take(rows))
    return dataclasses.replace(ids, rows=rows[ids.rows])


def _is_new(table: IdColumns, one: _Candidate) -> bool:
    """It is not the case, the event, the activity or the originator by another name."""
    log, ids = table.log, one.ids
    if table.of_case:
        cases = ids.rows if table.is_of_cases(one.name) else log.case[ids.rows]
        if one_to_one(ids.codes, cases) >= _ONE_TO_ONE and _is_like_the_case(table, one.name):
            return False
        if _share_ids(ids.names[:_PEEK], log.case_ids):
            return False
    if table.is_of_cases(one.name) or one.name in table.of_originator:
        return True
    values = table.attributes[one.name].values
    if values.null_count < len(values) / 10 and _activities(ids, log.activity.codes).mean() < 1.05:
        return ids.has_lists
    doers = log.originator.codes[ids.rows]
    return len(ids) == len(ids.names) or one_to_one(ids.codes, doers) < _ONE_TO_ONE


def _is_like_the_case(table: IdColumns, name: str) -> bool:
    """A sample of ids cannot show that a case has several."""
    values = table.attributes[name].values
    if table.is_of_cases(name):
        return bool(len(arrays.distinct(values)) >= 0.99 * (len(arrays.leaves(values)) - values.null_count))
    ids = table.ids(name)
    return one_to_one(ids.codes, table.log.case[ids.rows]) >= _ONE_TO_ONE


def _evidence(table: IdColumns, one: _Candidate) -> str | None:
    count, heading = len(one.ids.names), one.heading
    if heading.names_people or one.name in table.of_originator:
        return None
    if not (one.is_named or one.look_issued or heading.says_number or one.ids.has_lists):
        return None
    has_enough = count >= (_FEW if one.is_named else _SOME)
    if has_enough and not table.is_of_cases(one.name) and _has_life(table, one.ids):
        return _LIFE
    if count < (2 * _FEW if heading.says_id else _MANY) or not (one.is_named or _are_long(one)):
        return None
    if not (determined := [*_determined(table, one)]):
        return None
    others = f" and {len(determined) - 2:,} more" if len(determined) > 2 else ""
    return f"each id determines {(', ' if others else ' and ').join(map(repr, determined[:2]))}{others}"


def _are_long(one: _Candidate) -> bool:
    """Unlike the codes M13 and Group 4, or the small numbers of a scale."""
    digits = r".*\d{3}.*" if one.heading.says_number else r".*\D.*\d{3}.*|\d{6,}"
    return one.look_issued and bool(arrays.matches(one.ids.names, f"{digits}|{_HASH}").mean() > 0.5)


def _has_life(table: IdColumns, ids: Ids) -> bool:
    """Most ids have several activities, and pass one of them just once. Values that fall at random do not.

    Rows that agree in activity and time are one step, as where a table has a row for each item of an order.
    """
    log, count = table.log, len(ids.names)
    if (_activities(ids, log.activity.codes) > 1).mean() < 0.5:
        return False
    size = len(log.activity.names)
    steps = ids.codes.astype(np.int64) * size + log.activity.codes[ids.rows]
    moments = ids.rows if log.time is None else instants(log.time)[ids.rows]
    order = np.lexsort((moments, steps))
    steps, times = np.unique(steps[order][arrays.changes(steps[order], moments[order])], return_counts=True)
    having, once = (np.bincount(some % size, minlength=size) for some in (steps, steps[times == 1]))
    least = count if count < _SOME else count * (0.5 + 1 / np.sqrt(count))
    return bool(((once >= MILESTONE * having) & (once >= least)).any())


def _activities(ids: Ids, activities: Ints) -> Ints:
    """How many different ones each id has."""
    return np.bincount(distinct_pairs(ids.codes, activities[ids.rows])[0])


def _determined(table: IdColumns, one: _Candidate) -> Iterator[str]:
    """Any code has a description, so a column that is one to one counts only beside a clear heading."""
    ids = table.by_id(one.ids)
    for other in table.beside(one.name)[:_MOST_COLUMNS]:
        found = table.dependence(ids, other)
        if found and found.is_beyond(_CHANCE) and found.conflicts <= _NOISE * found.expected:
            is_restated = Heading.of(other).begins_with(one.heading)
            if not found.is_mutual or one.heading.names_a_thing or (one.heading.says_id and not is_restated):
                yield other


def _hint(one: _Candidate) -> str | None:
    """What is enough in a log that is about several objects anyway."""
    ids, heading = one.ids, one.heading
    if ids.has_lists and (one.is_named or one.look_issued or len(ids) >= _FEW * len(ids.names)):
        return "the cells list several ids"
    if arrays.matches(ids.names, r"\d+").all():
        may_be_amounts = not (one.look_issued or heading.says_id or heading.says_number)
        may_be_places = np.bincount(ids.codes).max() > len(ids) / 5  # most orders have an item 1
        if may_be_amounts or may_be_places:
            return None
    has_enough = len(ids.names) >= _SOME or (heading.names_a_thing and (heading.says_id or one.look_issued))
    return "the heading says so" if one.is_named and has_enough else None


def _rank(one: _Candidate) -> tuple[int, ...]:
    heading = one.heading
    return heading.says_id, heading.names_a_thing, -len(heading.words), one.look_issued, len(one.ids.names)


def _has_twin(table: IdColumns, find: Find, one: _Candidate) -> bool:
    return any(_are_twins(table, column, one.name) for column in find.columns)


def _are_twins(table: IdColumns, one: str, other: str) -> bool:
    """They are filled in the same rows, one to one. Headings that share a word excuse more exceptions."""
    if table.is_of_cases(one) != table.is_of_cases(other):
        return False
    least = 0.99 if set(Heading.of(one).words).isdisjoint(Heading.of(other).words) else _MOST
    ones, others = table.ids(one), table.ids(other)
    sizes = sorted([len(ones.names), len(others.names)])
    if sizes[0] < _MOST * sizes[1]:
        return False
    if np.array_equal(ones.rows, others.rows):
        return one_to_one(ones.codes, others.codes) >= least
    ones, others = ones[ones.are_alone], others[others.are_alone]
    both, here, there = np.intersect1d(ones.rows, others.rows, assume_unique=True, return_indices=True)
    is_beside = len(both) >= _MOST * max(len(ones), len(others))
    return is_beside and one_to_one(ones.codes[here], others.codes[there]) >= least


def _is_of_type(table: IdColumns, find: Find, one: _Candidate) -> bool:
    return find.type == one.heading.type or _share_ids(one.ids.names, table.ids(find.columns[0]).names)


def _share_ids(ids: pa.StringArray, known: pa.StringArray) -> bool:
    """Bare numbers meet by chance."""
    if arrays.matches(ids, r"\d+").all():
        return False
    return bool(2 * len(known.filter(pc.is_in(known, ids)).unique()) > len(ids))
