import pytest

from tests.ingest.plain import load, refusal, traces

LOG = """case,activity,timestamp,resource,region,lifecycle
early,Open,2024-01-31 23:00,ann,North,complete
early,Close,2024-02-02 09:00,ann,North,complete
within,Open,2024-02-01 00:00,bob,South,complete
within,Close,2024-02-29 23:59,ann,South,complete
running,Import,2024-02-10 09:00,cy,,complete
running,Close,2024-03-01 00:00,cy,,START
"""


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"since": "2024-02-01"}, ["running", "within"]),
        ({"until": "2024-02-29"}, ["early", "within"]),
        ({"until": "2024-02-29 12:00"}, ["early"]),
        ({"since": "2024-02-01", "until": "2024-02-29", "timezone": "Asia/Tokyo"}, ["within"]),
        ({"since": "0001-01-01", "until": "9999-12-31", "timezone": "UTC"}, ["early", "running", "within"]),
        ({"where": "resource=bob"}, ["within"]),
        ({"where": ("region=North", "Region = South")}, ["early", "within"]),
        ({"where": ("region=North", "resource=ann"), "attributes": "none"}, ["early"]),
        ({"where": "region="}, ["running"]),
        ({"starts_with": "Import"}, ["running"]),
        ({"ends_with": "Close"}, ["early", "within"]),
    ],
)
def test_filters_keep_whole_cases(write, options, kept):
    log, _ = load(write(LOG), **options)
    assert {case: len(events) for case, events in traces(log).items()} == dict.fromkeys(kept, 2)


def test_names_of_dropped_cases_are_gone_and_their_rows_counted(write):
    log, account = load(write(LOG), ends_with="Close")
    assert log.activity.names.to_pylist() == ["Close", "Open"]
    assert log.originator.names.to_pylist() == ["ann", "bob"]
    assert account.left_out == {"rows of cases outside --ends-with": 2}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"since": "2030-01-01"}, "No case passes"),
        ({"since": "spring"}, "not a date"),
        ({"since": "2024-02-01T00:00Z"}, "--timezone"),
        ({"until": "2024-02-01", "timestamp": "none"}, "need times"),
        ({"ends_with": ("Close", "Imprt")}, "Did you mean 'Import'?"),
        ({"where": "regoin=North"}, "Did you mean 'region'?"),
        ({"where": "North"}, "NAME=VALUE"),
    ],
)
def test_a_filter_that_cannot_be_meant_is_refused(write, options, words):
    assert words in refusal(write(LOG), **options)


def test_a_log_of_starts_alone_is_mined_whole(write):
    assert load(write("case,activity,lifecycle\nc,A,start\nc,B,Schedule\n"))[0].mined.all()


def test_labels_are_trimmed_and_otherwise_exact(write):
    log, account = load(write("case,activity\n007, Open \n7,open\n 7,Open\n"))
    assert traces(log) == {"007": ["Open"], "7": ["open", "Open"]}
    assert "'Open', 'open'" in account.notes[0]


@pytest.mark.parametrize(
    "condition", ["region!=North", "amount>=1000", "amount <= 5", "amount==5", "amount>5"]
)
def test_a_comparison_other_than_equality_is_refused(write, condition):
    assert "NAME=VALUE" in refusal(write("case,activity,region,amount\nc,A,North,1000\n"), where=condition)


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"since": "2024-07-01"}, ["east", "west"]),
        ({"since": "2024-07-01T00:00Z"}, ["west"]),
        ({"until": "2024-07-01"}, ["before", "east", "west"]),
        ({"until": "2024-07-01", "timezone": "UTC"}, ["before", "east"]),
    ],
)
def test_a_bound_without_a_zone_is_on_each_times_own_clock(write, options, kept):
    rows = "before,A,2024-06-30T00:00+02\neast,A,2024-07-01T00:00+02\nwest,A,2024-07-01T23:00-05\n"
    assert list(traces(load(write(f"case,activity,time\n{rows}"), **options)[0])) == kept


def test_a_sorting_column_orders_equal_times_by_its_numbers(write):
    rows = "c,E,2024-03-05,1\nc,D,2024-03-04,\nc,C,2024-03-04,10\nc,A,2024-03-04,-1\nc,B,2024-03-04,9.5\n"
    for attributes in ((), "none"):
        log, _ = load(write(f"case,activity,time,_SORTING\n{rows}"), attributes=attributes)
        assert traces(log) == {"c": list("ABCDE")}
