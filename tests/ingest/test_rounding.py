import pandas as pd
import pytest

import kg
from tests.ingest.plain import load, refusal, traces


def log_of(ids, header="case;activity"):
    return "\n".join([header, *(f"{one};A" for one in ids)])


@pytest.mark.parametrize(
    "ids",
    [
        ["4.71002E+11", "17"],
        ["4,71002E+11"],
        ["1E+15"],
        ["4.71002e+11"],
        ["1.2345678901234568e+16"],
        ["471002345678901000"],
        ["4710023456789010", "4710023456789020", "4710023456789030"],
    ],
)
def test_rounded_ids_are_refused_unless_they_are_said_to_be_right(write, ids):
    path = write(log_of(ids))
    assert f"log.csv: the case {ids[0]!r} is a number that was rounded" in refusal(path)
    assert "--type case=string" in refusal(path)
    assert set(traces(load(path, type="case=string")[0])) == set(ids)


@pytest.mark.parametrize(
    "ids",
    [
        ["1e+05", "1.2e+07"],
        ["4.71002345678E+11"],
        ["12E345", "4E11"],
        ["4710023456789010"],
        ["471002345678901000", "471002345678901001"],
        ["1709542800251000000", "1709542800252000000"],
    ],
)
def test_ids_that_have_all_their_digits_are_read(write, ids):
    assert set(traces(load(write(log_of(ids)))[0])) == set(ids)


def test_a_build_that_took_such_ids_is_mined_again(write, tmp_path):
    kg.lift(write(log_of(["4.71002E+11"])), tmp_path / "events.ttl", type="case=string")
    assert traces(load(tmp_path / "events.ttl")[0]) == {"4.71002E+11": ["A"]}


def test_floats_too_great_to_tell_ids_apart_are_refused():
    log = pd.DataFrame({"case": [471002000000000001, 471002000000000002], "activity": "A"})
    assert len(load(log)[0].case_ids) == 2
    assert "was rounded" in refusal(log.astype({"case": float}))


def test_rounded_originators_are_refused(write):
    assert "the originator '4.9151E+12'" in refusal(write(log_of(["4.9151E+12;c"], "user;case;activity")))
