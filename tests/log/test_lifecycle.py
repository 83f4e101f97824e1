import pandas as pd
import pytest

from kg.log.traces import UNKNOWN, Traces
from tests.ingest.plain import load
from tests.support import frame

MINUTE = 60 * 10**9


def lived(states):
    """One activity, which passes through these states a minute apart."""
    times = pd.date_range("2024-01-01", periods=len(states), freq="min")
    return load(frame("A" * len(states), lifecycle=states, timestamp=times))[0]


def test_only_work_that_was_done_is_mined():
    left_out = "Started SCHEDULED reassign Suspended resume withdraw Withdrawn autoskip manualSkip Skipped"
    left_out += " ate_abort pi_abort Aborted abort_activity"
    states = [*left_out.split(), "Completed", "unknown", "Assigned"]
    assert lived(states).mined.tolist() == [False] * len(left_out.split()) + [True] * 3


@pytest.mark.parametrize(
    ("states", "minutes"),
    [
        ("Started Completed", [1]),
        ("start ate_abort start suspend resume complete", [3]),
        ("start pi_abort complete", [None]),
        ("start withdraw start complete", [1]),
        ("schedule schedule start withdraw complete", [2]),
        ("start start complete complete complete", [2, 2, None]),
    ],
)
def test_work_lasts_from_the_start_that_was_not_given_up(states, minutes):
    traces = Traces(lived(states.split()))
    spans = zip(traces.start.tolist(), traces.end.tolist(), strict=True)
    assert [None if start == UNKNOWN else (end - start) / MINUTE for start, end in spans] == minutes
