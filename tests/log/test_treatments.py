import numpy as np
import pyarrow as pa
import pytest

from kg.execution.totals import total
from kg.ingest.options import ReadOptions
from kg.ingest.read import read_whole
from kg.log.treatments import Signs, are_plain
from tests.support import frame

SMALL, NAMES = list(range(1, 21)), ["Ann", "Bob", "Cyd"]
SPARSE, LONG = [112, 537, 561], [560871, 560872, 560873]


def treatment(heading, values, people, *, is_asked=False, in_step=False):
    """The same for the whole log and for its parts."""
    order = np.arange(60) if in_step else np.random.default_rng(0).permutation(60)
    columns = {
        "originator": np.resize(people, 60).astype(str)[order],
        heading: np.resize(np.array(values, object), 60),
    }
    log, account = read_whole(frame(*["AB"] * 30, **columns).astype(str), ReadOptions(timestamp=("none",)))
    signs = (total(Signs.of_log(part, account.people) for part in log.split(size)) for size in (None, 8))
    [found] = {one[heading].treatment(heading, account.people, is_asked=is_asked) for one in signs}
    return found


@pytest.mark.parametrize(
    ("heading", "values", "people"),
    [
        ("col7", [3, 1, 2, 2, 5], SMALL),
        ("col7", [*range(3, 40), 100_001], SMALL),
        ("col7", [1000, 2000, 5000], [5000, 1000, 2000]),
        ("col7", [112, 35.5, 537], SPARSE),
        ("amount", SPARSE, SPARSE),
        ("Gesamtbetrag", [48213, 77102], LONG),
        ("approver limit", [3, 1, 2], SMALL),
        ("cost_per_user", [3, 1, 2], SMALL),
        ("number of users", [3, 1, 2], SMALL),
        ("user", [0.53, 1.25], SMALL),
        ("is_manager", ["true", "false"], NAMES),
        ("due by", ["2024-01-02", "2024-01-03"], NAMES),
        ("dismissal", ["NIL", "#", "G", "5"], SMALL),
        ("col7", ["12 kg", "3 kg", "ask Zed"], NAMES),
        ("col7", [48213, 77102, 30554], NAMES),
        ("col7", [4821, 7712], [1001, 1002]),
        ("col7", [*range(10, 101, 10)], [10, 20, 30, 40, 50, 100]),
        ("col7", [*range(100, 160)], [*range(101, 121)]),
        ("col7", ["1,5", "2,5", "12,5"], SMALL),
        ("col7", ["109,104", "250,375", "318,125"], [104, 109]),
        ("overdue_by", [3, 12, 28], NAMES),
        ("overdue_by", [3, 12, 28], SMALL),
    ],
)
def test_quantities_times_and_codes_stay(heading, values, people):
    assert treatment(heading, values, people) == "plain"


@pytest.mark.parametrize(
    ("heading", "values", "people"),
    [
        ("approver", [3, 1, 2], SMALL),
        ("approvedBy", [-1, 990001], NAMES),
        ("Sachbearbeiter-Nr", [31, 32], NAMES),
        ("cost centre manager", [3, 1, 2], SMALL),
        ("sent by", [3, 1, 2], SMALL),
        ("sent by", ["Zed", "Zoe"], NAMES),
        ("loan officer", [48213, 77102], NAMES),
        ("approver", ["109,104", "104,300", "104"], [104, 109]),
        ("col7", [*range(101, 121)], [*range(101, 121)]),
        ("col7", [1010, 1020, 1030], [1010, 1020, 1030]),
        ("col7", [537, 112, 112, 561], SPARSE),
        ("col7", [560871, *range(990001, 990020)], LONG),
        ("col7", ["Bob", "Zed", "Ann", "Zoe"], NAMES),
    ],
)
def test_people_are_known_by_the_heading_or_by_the_originators_among_them(heading, values, people):
    assert treatment(heading, values, people) == "people"


@pytest.mark.parametrize(
    ("heading", "values", "people"),
    [
        ("col7", ["AM", "BK"], NAMES),
        ("col7", ["B", "C", "A", "A"], ["A", "B"]),
        ("col7", ["李", "王"], NAMES),
        ("cc", ["109,104", "104,104"], [104, 109]),
        ("approvers", ["3,12", "7,11"], SMALL),
        ("col7", ["560871,990001", "560872,990002"], LONG),
        ("col7", ["fine", "see 17", "17"], SMALL),
        ("customer id", [1, 2, 3], NAMES),
        ("DOB", ["1971-03-04", "1980-01-02"], NAMES),
    ],
)
def test_other_text_and_ids_are_hashed_unless_they_are_asked_for(heading, values, people):
    assert [treatment(heading, values, people, is_asked=one) for one in (False, True)] == ["opaque", "asked"]


@pytest.mark.parametrize(
    ("heading", "values", "people", "expected"),
    [
        ("col7", SMALL, SMALL, "people"),
        ("extension", [2201, 2202, 2203], NAMES, "opaque"),
        ("desk", [*range(31, 51)] * 2 + [99, *range(32, 51)], SMALL, "opaque"),  # one person has moved
        ("hire_date", ["2010-03-10", "2011-03-11", "2012-03-12"], NAMES, "opaque"),
        ("wage", [2201, 2202, 2203], NAMES, "plain"),
        ("floor", [1, 2], SMALL, "plain"),
        ("col7", [*range(201, 231)], [f"User {n}" for n in range(60)], "plain"),
        ("col7", [*range(201, 261)], [f"User {n}" for n in range(60)], "plain"),  # nobody comes twice
    ],
)
def test_what_goes_one_to_one_with_the_originator_is_hidden(heading, values, people, expected):
    assert treatment(heading, values, people, in_step=True) == expected


def test_durations_can_name_nobody():
    assert are_plain(
        pa.array(["00:26:00", "126:05", "2 days 03:00:00.5", "1h 30m", "3 hours", "PT26M"])
    ).all()


def test_what_is_kept_of_a_column_does_not_grow_with_the_log():
    log, _ = read_whole(frame(*["AB"] * 15_000, n=range(30_000), originator="Ann"), ReadOptions())
    signs = total(Signs.of_log(part, pa.array(NAMES)) for part in log.split(8000))["n"]
    assert (len(signs.numbers), len(signs.pairs)) == (10_000, 2)
