import itertools

import pytest

from tests.ingest.plain import clock, load, refusal, traces, written
from tests.ingest.test_read import in_partitions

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
    ("states", "mined"),
    [
        (("start", "complete"), [False, True]),
        (("Started", "Completed"), [False, True]),
        (("start", "paid"), [True, True]),
    ],
)
def test_a_status_is_a_lifecycle_only_if_it_holds_one(write, states, mined):
    assert load(write("case,activity,status\nc,A,{}\nc,A,{}\n".format(*states)))[0].mined.tolist() == mined


def test_one_column_cannot_be_case_and_activity(write):
    assert "cannot be both" in refusal(write("a,b\n1,2\n"), case="a", activity="a")


def test_a_lifecycle_is_found_however_late_its_first_completion(write):
    path = write("case,activity,status\n" + "c,A,start\n" * 1500 + "c,A,complete\n")
    assert load(path)[0].mined.sum() == 1


@pytest.mark.parametrize(
    "time", ["2024-06-05 10:00:00 BST", "20240605", "5 février 2024", "11:00:00", "45355.5", "2024. 03. 04."]
)
def test_what_looks_like_a_time_is_asked_about_even_if_it_cannot_be_read(write, time):
    assert "'x' seems to hold times" in refusal(write(f"case,activity,x\nc,A,{time}\n"))


@pytest.mark.parametrize("value", ["12345678", "10.0.0.1:8080", "2024-17", "1500.50"])
def test_other_numbers_are_not_taken_for_times(write, value):
    assert load(write(f"case,activity,x\nc,A,{value}\n"))[0].time is None


@pytest.mark.parametrize(
    ("header", "row", "cause"),
    [
        ("Date,End Date", "2024-01-02 11:00,2025-12-31", "fit equally well"),
        ("Date,When", "2024-01-02,11:00", "'When' seems to hold times of day"),
        ("Date,Hour", "2024-01-02,11", "'Hour' seems to hold times of day"),
        ("Date,Zeit", "2024-01-02,15.30", "'Zeit' seems to hold times of day"),
        ("Date,Uhrzeit", "2024-01-02,905", "'Uhrzeit' seems to hold times of day"),
        ("Date,Buchungszeit", "2024-01-02,09.05", "'Buchungszeit' seems to hold times of day"),
        ("Date,When", "2024-01-02,1899-12-30 11:00", "'When' seems to hold times of day"),
        ("timestamp,Uhrzeit", "2024-01-02T00:00:00+01:00,15:30", "'Uhrzeit' seems to hold times of day"),
        ("Tag,Time", "2024-01-02,1900-01-01 11:00", "give --timestamp twice"),
        ("Date,CPUTM", "20240102,90500", "'CPUTM' seems to hold times of day"),
        ("UDATE,UTIME", "20240102,90500", "--timestamp 'UDATE' --timestamp 'UTIME'"),
        ("Start Timestamp,End Date", "2024-01-02 11:00,2024-01-02", "'End Date' holds only days"),
        ("Tag,Time", "2024-01-02,11:00", "give --timestamp twice"),
    ],
)
def test_a_coarser_time_is_not_chosen_over_a_finer_one(write, header, row, cause):
    assert cause in refusal(write(f"case,activity,{header}\nc,A,{row}\n"))


@pytest.mark.parametrize(
    ("header", "row", "start"),
    [
        ("Activity Date,Time", "2024-03-04,09:05", None),
        ("Date,Time", "20240304,090500", None),
        ("Date,Time", "20240304,90500", None),
        ("Date,Time", "2024-03-04 00:00:00,9h05", None),
        ("Date,Hour", "2024-03-04,09:05", None),
        ("Date,Time", "2024-03-04,1900-01-01 09:05:00.000", None),
        ("Date,Time", "2024-03-04,30.12.1899 09:05", None),
        ("Date,Time", "4 Mar 2024 12:00:00 AM,12/30/1899 9:05:00 AM", None),
        ("Date,Start,End", "2024-03-04,1970-01-01T08:00,1970-01-01T09:05", ["2024-03-04T08:00:00"]),
        ("Date,Start Time,End Time", "2024-03-04,8:00,9:05", ["2024-03-04T08:00:00"]),
        ("Date,Start,End", "2024-03-04,8:00,9:05", ["2024-03-04T08:00:00"]),
        (
            "Start Date,Start Time,End Date,End Time",
            "2024-03-03,23:00,2024-03-04,9:05",
            ["2024-03-03T23:00:00"],
        ),
    ],
)
def test_each_clock_column_finds_its_days(write, header, row, start):
    log, _ = load(write(f"case,activity,{header}\nc,A,{row}\n"))
    assert (clock(log.start), clock(log.time)) == (start, ["2024-03-04T09:05:00"])


def test_a_row_that_runs_past_its_only_date_is_bad(write):
    path = write("case,activity,Date,Start Time,End Time\nc,A,2024-03-04,23:00,01:00\n")
    assert "line 2: it runs past midnight" in refusal(path)


@pytest.mark.parametrize(
    "header", ["UDATE,UTIME", "ERDAT,ERZET", "CPUDT,CPUTM", "Datum,Uhrzeit", "Fecha,Hora"]
)
def test_a_day_column_that_is_asked_for_brings_its_clock(write, header):
    path = write(f"case,activity,{header},Until\nc,A,15.03.2024,09:05:00,17:00\n")
    assert clock(load(path, timestamp=header.split(",")[0])[0].time) == ["2024-03-15T09:05:00"]


def test_a_clock_of_another_name_must_be_joined_or_turned_down(write):
    path = write("case,activity,Tag,Duration,Wann\nc,A,15.03.2024,00:10,09:05\n")
    assert "--timestamp 'Tag' --timestamp 'Wann'" in refusal(path, timestamp="Tag")
    assert clock(load(path, timestamp=["Tag", "none"])[0].time) == ["2024-03-15T00:00:00"]


@pytest.mark.parametrize(
    ("digits", "clocks"),
    [
        ([0, 905, 90500], ["00:00:00", "00:09:05", "09:05:00"]),
        ([5, 905, 1345], ["00:05:00", "09:05:00", "13:45:00"]),
        ([9, 13], ["09:00:00", "13:00:00"]),
    ],
)
def test_a_clock_of_digits_is_as_long_as_the_longest_in_its_file(write, digits, clocks):
    path = write("case,activity,D,T\n" + "".join(f"c,A,20240315,{number}\n" for number in digits))
    [in_pieces], _ = in_partitions(path, 1, 1, timestamp=["D", "T"])
    for log in (load(path, timestamp=["D", "T"])[0], in_pieces):
        assert [time[11:] for time in clock(log.time)] == clocks


def test_two_columns_that_fit_equally_need_no_choice_while_they_say_the_same(write):
    rows = "".join(f"c,A,2024-04-01,2024-03-{day},2024-03-{day}\n" for day in range(10, 30))
    text = f"case,activity,end time,startTime,start_timestamp\n{rows}"
    assert load(write(text))[1].columns["start_timestamp"] == "startTime"
    path = write(text + "c,A,2024-04-01,2024-03-30,2024-03-31\n")
    assert "differ on line 22. Pass --start-timestamp" in refusal(path)
    assert clock(load(path, start_timestamp="start_timestamp")[0].start)[-1] == "2024-03-31T00:00:00"


def test_a_status_that_no_case_changes_is_the_cases_own(write):
    log, account = load(write("case,activity,status\n1,A,complete\n1,B,complete\n2,A,start\n2,B,start\n"))
    assert log.mined.all() and "lifecycle" not in account.columns
    assert [attribute.name for attribute in log.case_attributes] == ["status"]


@pytest.mark.parametrize(
    ("row", "time"),
    [
        ("3/14/2024 0:00:00,12/30/1899 15:30:00", "2024-03-14T15:30:00"),
        ("3/14/2024 0:00:00,12/30/1899", "2024-03-14T00:00:00"),
        ("2024-03-14T00:00:00+01:00,15:30", "2024-03-14T15:30:00+01:00"),
        ("2024-03-14,15.30", "2024-03-14T15:30:00"),
    ],
)
def test_a_day_is_joined_without_its_midnight_and_a_clock_without_its_day(write, row, time):
    assert written(load(write(f"case,activity,D,T\nc,A,{row}\n"), timestamp=["D", "T"])[0]) == [time]


def test_a_simulation_on_the_first_day_of_1970_keeps_its_own_days(write):
    rows = "".join(f"c,A,1970-01-01,1970-01-01 09:0{minute}\n" for minute in range(9))
    log, _ = load(write(f"case,activity,Date,Time\n{rows}c,A,1970-01-02,1970-01-02 08:00\n"))
    assert clock(log.time)[-1] == "1970-01-02T08:00:00"


@pytest.mark.parametrize(
    ("rows", "mined"),
    [
        ("A,Completed B,Skipped C,Aborted D,Completed E,Failed", "ADE"),
        ("A,Started B,Started A,Finished B,Finished", "AB"),
        ("A,Done B,Started", "A"),
        pytest.param("A,Started B,Started C,Completed", "ABC", id="the state that the case has reached"),
        pytest.param("A,Open B,Completed C,Withdrawn", "ABC", id="beside other states of a case"),
        pytest.param("started,Started done,Done aborted,Aborted", "starteddoneaborted", id="the activity"),
    ],
)
@pytest.mark.parametrize("name", ["Status", "State"])
def test_a_status_keeps_work_out_of_mining_only_if_it_is_that_of_the_work(write, name, rows, mined):
    log, _ = load(write(f"case,activity,{name}\n" + "".join(f"c,{row}\n" for row in rows.split())))
    assert "".join(itertools.compress(traces(log)["c"], log.mined)) == mined
