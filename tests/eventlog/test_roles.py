import pytest

from tests.eventlog.plain import clock, load, refusal, traces

VALUES = {
    "case": "c1",
    "activity": "A",
    "timestamp": "2024-03-05",
    "start_timestamp": "2024-03-04",
    "originator": "r",
    "lifecycle": "complete",
}
EXPORTS = {
    "pm4py": "case:concept:name,concept:name,time:timestamp,start_timestamp,"
    "org:resource,lifecycle:transition",
    "Disco": "Case ID,Activity,Complete Timestamp,Start Timestamp,Resource,",
    "ProM": "case,event,completeTime,startTime,org:group,",
    "bupaR": "case_id,activity_id,timestamp,,resource_id,lifecycle_id",
    "Celonis": "_CASE_KEY,ACTIVITY_EN,EVENTTIME,,USER_NAME,",
    "the paper": "Case id,Activity,Timestamp,,Originator,",
    "shouted": "CASE-ID,ACTIVITY NAME,END DATE,START DATE,PERFORMED BY,",
}


@pytest.mark.parametrize("tool", EXPORTS)
def test_columns_are_found_under_each_tools_names(write, tool):
    columns = {role: name for role, name in zip(VALUES, EXPORTS[tool].split(","), strict=True) if name}
    path = write(",".join(columns.values()) + "\n" + ",".join(VALUES[role] for role in columns))
    assert load(path)[1].columns == columns


def test_the_resource_beats_the_group_unless_it_is_empty(write):
    header = "case,activity,org:group,org:resource\n"
    assert load(write(header + "c,A,g,r"))[1].columns["originator"] == "org:resource"
    assert load(write(header + "c,A,g,"))[1].columns["originator"] == "org:group"


def test_a_missing_role_lists_the_columns_with_samples(write):
    message = refusal(write("Orders\n\nticket,activity\nT-1,Open\nT-2,Open\n"))
    assert "--case" in message and "'ticket': 'T-1', 'T-2'" in message


@pytest.mark.parametrize("header", ["Case ID,case_id,activity", "case,case,activity"])
def test_columns_that_fit_equally_need_a_choice(write, header):
    path = write(f"{header}\na,b,A\n")
    assert "fit equally well. Pass --case" in refusal(path)
    assert traces(load(path, case=header.split(",")[0])[0]) == {"a": ["A"]}


def test_a_misspelt_column_is_answered_with_the_nearest(write):
    assert "Did you mean 'status'?" in refusal(write("case,status\nc,A\n"), activity="statsu")


def test_times_under_an_unknown_name_are_not_passed_over(write):
    path = write("case,activity,Zeitpunkt\nc,B,14.03.2024\nc,A,13.03.2024\n")
    assert "--timestamp" in refusal(path)
    assert traces(load(path, timestamp="zeitpunkt")[0]) == {"c": ["A", "B"]}
    assert traces(load(path, timestamp="none")[0]) == {"c": ["B", "A"]}


def test_a_date_column_and_a_clock_column_are_joined(write):
    log, account = load(write("case,activity,Date,Time\nc,A,2024-03-04,9:05\n"))
    assert clock(log.time) == ["2024-03-04T09:05:00"]
    assert account.columns["timestamp"] == "Date + Time"


def test_a_start_date_beside_a_plain_timestamp_is_an_attribute(write):
    assert load(write("case,activity,timestamp,start date\nc,A,2024-03-04,2001-01-01\n"))[0].start is None


@pytest.mark.parametrize(
    ("states", "mined"), [(("start", "complete"), [False, True]), (("start", "paid"), [True, True])]
)
def test_a_status_is_a_lifecycle_only_if_it_holds_one(write, states, mined):
    assert load(write("case,activity,status\nc,A,{}\nc,A,{}\n".format(*states)))[0].mined.tolist() == mined


def test_one_column_cannot_be_case_and_activity(write):
    assert "cannot be both" in refusal(write("a,b\n1,2\n"), case="a", activity="a")
