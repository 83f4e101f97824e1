import datetime
import zoneinfo

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg import arrays
from kg.ingest import time_forms, times, zones
from tests.ingest.plain import clock, load, names, refusal, traces, written

FORMS = {
    "2024/3/4 9:05": "2024-03-04T09:05:00",
    " 2024-03-04 09:05:07,250 ": "2024-03-04T09:05:07.25",
    "2024-03-04T09:05:07.123456789012Z": "2024-03-04T09:05:07.123456789Z",
    "2024-03-04 09:05:07 -0330": "2024-03-04T09:05:07-03:30",
    "2024-03-04T09:05+01:00[Europe/Paris]": "2024-03-04T09:05:00+01:00",
    "2024-03-04 09:05:07 UTC": "2024-03-04T09:05:07Z",
    "2024-03-04T24:00:00": "2024-03-05T00:00:00",
    "4.3.24 12:05 am": "2024-03-04T00:05:00",
    "04/03/1999 12:05\u202fPM": "1999-03-04T12:05:00",
    "04-MAR-24 09.05.07.000000 PM": "2024-03-04T21:05:07",
    "04/Mar/2024:09:05:07 +0100": "2024-03-04T09:05:07+01:00",
    "Mon, 4 Mar 2024 09:05:07 GMT": "2024-03-04T09:05:07Z",
    "Mon Mar 04 09:05:07 CET 2024": "2024-03-04T09:05:07+01:00",
    "September 4th, 2024 9 AM": "2024-09-04T09:00:00",
    "2024年3月4日 9:05": "2024-03-04T09:05:00",
    "2024년 3월 4일 9시 5분": "2024-03-04T09:05:00",
    "2024. 03. 04.": "2024-03-04T00:00:00",
    "2024-03-04/09:05:07": "2024-03-04T09:05:07",
    "04.03.2024 / 9:05": "2024-03-04T09:05:00",
    "04/03/2024 09h05": "2024-03-04T09:05:00",
    "04/03/2024 9 h 05 min 07 s": "2024-03-04T09:05:07",
    "04/03/2024 9h": "2024-03-04T09:00:00",
    "04/03/2024 1:05:00 p.\xa0m.": "2024-03-04T13:05:00",
    "\u200e04\u200e/\u200e03\u200e/\u200e2024": "2024-03-04T00:00:00",
    "Mon Mar  4 09:05:07 2024": "2024-03-04T09:05:07",
    "Mon Mar 04 2024 09:05:07 GMT+0000 (Всемирное координированное время)": "2024-03-04T09:05:07Z",
    "Mon Mar 04 2024 09:05:07 GMT-0000 (GMT+00:00)": "2024-03-04T09:05:07Z",
    "20240304 90507": "2024-03-04T09:05:07",
    "20240304 9:05": "2024-03-04T09:05:00",
    "20240304": "2024-03-04T00:00:00",
    "20240304090507": "2024-03-04T09:05:07",
    "9999-12-31": "9999-12-31T00:00:00",
}


@pytest.fixture
def timed(write):
    """One case whose events A, B, C... have these times."""
    return lambda *texts: write(
        "case;activity;timestamp\n" + "".join(f"c;{a};{t}\n" for a, t in zip("ABCDEF", texts, strict=False))
    )


def test_many_forms_are_read_side_by_side():
    found = times.parse(arrays.strings(list(FORMS)), "dmy")
    assert dict(zip(FORMS, found.lexical().to_pylist(), strict=True)) == FORMS
    assert found.valid.all()


@pytest.mark.parametrize(
    "text",
    [
        "2023-02-29",
        "31.04.2024",
        "2024-13-01",
        "2024-03-04 25:00",
        "2024-03-04 9:60",
        "4.3.24 13:00 PM",
        "2024-03-04 09:00 IST",
        "2024-03-04 09:00 (India Standard Time)",
        "09:00",
        "45355",
        "0",
        "9" * 19,
        "",
    ],
)
def test_what_is_no_certain_time_is_not_valid(text):
    assert not times.parse(arrays.strings([text]), "dmy").valid[0]


@given(
    st.lists(st.datetimes(datetime.datetime(1700, 1, 1), datetime.datetime(2200, 1, 1)), min_size=1),
    st.sampled_from(
        [
            ("%Y-%m-%dT%H:%M:%S.%f", None),
            ("%d.%m.%Y %H:%M:%S,%f", "dmy"),
            ("%m/%d/%Y %I:%M:%S.%f %p", "mdy"),
            ("%d %B %Y %H:%M:%S.%f", None),
        ]
    ),
)
def test_parsing_undoes_strftime(moments, form):
    found = times.parse(arrays.strings([moment.strftime(form[0]) for moment in moments]), form[1])
    assert found.instants().tolist() == np.array(moments, "datetime64[ns]").astype(np.int64).tolist()


@pytest.mark.parametrize("name", ["Europe/Paris", "America/Sao_Paulo", "Australia/Lord_Howe"])
@pytest.mark.parametrize("year", [2017, 2050])
def test_offsets_by_day_agree_with_zoneinfo_on_every_half_hour(name, year):
    moments = np.arange(f"{year}-01-01", f"{year + 1}-01-01", 1800, dtype="datetime64[s]")
    zone = zoneinfo.ZoneInfo(name)
    expected = [
        [zone.utcoffset(m.replace(fold=fold)).total_seconds() for m in moments.tolist()] for fold in (0, 1)
    ]
    assert [found.tolist() for found in zones.offsets(moments.astype(np.int64), name)] == expected


@pytest.mark.parametrize(("last", "first"), [("13/04/2024", "2024-03-05"), ("04/13/2024", "2024-05-03")])
def test_one_telling_date_decides_the_whole_column(timed, last, first):
    assert f"{first}T00:00:00" in clock(load(timed("05/03/2024", last))[0].time)


def test_the_given_order_settles_dates_that_fit_both(timed):
    path = timed("05/03/2024", "02/04/2024")
    assert traces(load(path, date_order="dmy")[0]) == {"c": ["A", "B"]}
    assert traces(load(path, date_order="mdy")[0]) == {"c": ["B", "A"]}


def test_dates_in_both_orders_are_refused_with_an_example_of_each(timed):
    path = timed("13/04/2024", "04/13/2024")
    assert all(words in refusal(path) for words in ("line 2", "line 3", "--date-order"))
    assert "line 3: '04/13/2024' is not a date" in refusal(path, date_order="dmy")


def test_a_short_year_in_front_is_not_taken_for_a_day(timed):
    path = timed("24-03-04", "24-03-15")
    assert "--date-order ymd" in refusal(path)
    assert clock(load(path, date_order="ymd")[0].time)[1] == "2024-03-15T00:00:00"


def test_starts_and_ends_share_one_order_and_the_end_sorts(write):
    log, _ = load(write("case,activity,start time,end time\nc,A,01/02/2024,14/02/2024\nc,B,NA,03/02/2024\n"))
    assert traces(log) == {"c": ["B", "A"]}
    assert clock(log.start) == [None, "2024-02-01T00:00:00"]


def test_small_numbers_need_their_unit(timed):
    path = timed("45355.378472222")
    assert "--time-unit" in refusal(path)
    assert clock(load(path, time_unit="excel")[0].time) == ["2024-03-04T09:05:00"]


def test_a_time_beyond_nanoseconds_is_a_bad_row(timed):
    assert "line 3: '2424-03-04' is outside the years" in refusal(timed("2024-03-04", "2424-03-04"))


def test_zoned_beside_unzoned_times_need_a_zone(timed):
    path = timed("2024-03-04T09:00Z", "2024-03-04T09:30")
    assert "--timezone" in refusal(path)
    assert clock(load(path, timezone="Europe/Paris")[0].time) == [
        "2024-03-04T08:30:00+00:00",
        "2024-03-04T09:00:00+00:00",
    ]
    assert "unknown" in refusal(path, timezone="Paris")


def test_a_skipped_time_is_a_bad_row(timed):
    assert "line 3: '2024-03-31 02:30' does not exist" in refusal(
        timed("2024-03-31 01:30", "2024-03-31 02:30"), timezone="Europe/Paris"
    )


@pytest.mark.parametrize(
    ("local", "utc"),
    [
        (["01:50", "02:50", "02:10", "02:55", "03:10"], ["23:50", "00:50", "01:10", "01:55", "02:10"]),
        (["03:10", "02:50", "02:10"], ["00:10", "00:50", "02:10"]),  # newest first: the order shows nothing
    ],
)
def test_file_order_tells_the_passes_of_a_repeated_hour_apart(timed, local, utc):
    log, account = load(timed(*(f"2024-10-27 {time}" for time in local)), timezone="Europe/Paris")
    assert [time[11:16] for time in clock(log.time)] == utc
    assert "clocks repeated" in account.notes[0]


@pytest.mark.parametrize("dates", [("24-12-31", "25-01-01"), ("24-03-15",), ("24/12/31", "25/01/01")])
def test_dates_that_may_well_be_year_first_are_refused(timed, dates):
    assert "--date-order ymd" in refusal(timed(*dates))


@pytest.mark.parametrize(
    "dates", [("15/03/24",), ("15.03.24",), ("15-3-24",), ("15-03-2024",), ("31/12/23", "15/03/24")]
)
def test_ordinary_day_first_dates_need_no_option(timed, dates):
    assert clock(load(timed(*dates))[0].time)[-1] == "2024-03-15T00:00:00"


def test_a_file_lends_its_date_order_only_to_those_that_are_spelt_like_it(write):
    def logs(time):
        texts = {"a.csv": "13/01/2024 10:00", "b.csv": time}
        return [write(f"case,activity,time\nc,A,{text}\n", name) for name, text in texts.items()]

    assert clock(load(logs("01/02/2024 10:00"))[0].time)[1] == "2024-02-01T10:00:00"
    for time in ("1/2/2024 10:00", "01/02/2024 10:00 AM", "01.02.2024 10:00"):
        assert "spelt differently. Pass --date-order dmy" in refusal(logs(time))


@pytest.mark.parametrize("digits", ["2024030409", "2403040905"])
def test_ten_digits_that_may_be_a_date_need_their_unit(timed, digits):
    assert "--time-unit" in refusal(timed(digits))
    assert load(timed(digits), time_unit="s")[0].time[0].as_py().timestamp() == int(digits)


def test_an_end_before_its_start_is_in_the_second_pass_of_a_repeated_hour(write):
    rows = "c,A,2024-10-27 02:50,2024-10-27 02:10\nc,B,2024-10-27 02:20,2024-10-27 02:30\n"
    log, _ = load(write(f"case,activity,start time,end time\n{rows}"), timezone="Europe/Paris")
    assert [time[11:16] for time in clock(log.start) + clock(log.time)] == [
        "00:50",
        "01:20",
        "01:10",
        "01:30",
    ]


def test_a_newest_first_log_shows_the_passes_of_a_repeated_hour_bottom_up(timed):
    path = timed(*(f"2024-10-27 {time}" for time in ("04:00", "03:10", "02:10", "02:50", "01:50")))
    assert traces(load(path, timezone="Europe/Paris")[0]) == {"c": list("EDCBA")}


def test_a_step_back_in_a_repeated_hour_is_not_trusted_in_a_log_without_order(write):
    rows = "1,A,2024-10-27 02:40\n1,B,2024-10-27 02:10\n" + "".join(
        f"2,A,2024-10-{day}\n" for day in (20, 22, 21)
    )
    assert "not oldest first" in refusal(write(f"case,activity,time\n{rows}"), timezone="Europe/Paris")


@pytest.mark.parametrize("clock", ["2024-03-04T09:05:07", "2024-03-04T09:05", "4 Mar 2024 09:05"])
def test_a_time_keeps_its_offset_however_that_is_spelt(timed, clock):
    log, _ = load(timed(*(clock + zone for zone in ("+14:00", "+0530", "+01", "Z", "-03", "-03:30"))))
    assert log.utc_offset.tolist() == [840, 330, 60, 0, -180, -210]
    assert {time[:16] for time in written(log)} == {"2024-03-04T09:05"}


def test_an_offset_that_xsd_lacks_is_lifted_in_utc(timed):
    assert written(load(timed("2024-03-04T20:00+15:00"))[0]) == ["2024-03-04T05:00:00Z"]


def test_the_given_zone_is_the_clock_of_times_that_name_none(timed):
    path = timed(
        "1709539200", "2024-07-01 00:00", "2024-08-01T00:00Z", "2024-10-27 02:50", "2024-10-27 02:10"
    )
    assert written(load(path, timezone="Europe/Paris")[0]) == [
        "2024-03-04T09:00:00+01:00",
        "2024-07-01T00:00:00+02:00",
        "2024-08-01T00:00:00Z",
        "2024-10-27T02:50:00+02:00",
        "2024-10-27T02:10:00+01:00",
    ]


@pytest.mark.parametrize(
    ("zone", "summer"),
    [("Europe/Rome", "02:00:00+02:00"), ("+05:30", "05:30:00+05:30"), ("Mars", "00:00:00Z")],
)
def test_a_tables_times_are_on_the_clock_of_its_zone(zone, summer):
    days = np.array(["2024-07-01", "2050-07-01"], "datetime64[ms]")
    table = pa.table(
        {"case": ["c"] * 2, "activity": ["A"] * 2, "time": pa.array(days, pa.timestamp("ms", zone))}
    )
    assert written(load(table)[0]) == [f"2024-07-01T{summer}", f"2050-07-01T{summer}"]


def test_a_refused_time_shows_forms_that_are_read(timed):
    message = refusal(timed("2024-03-14", "the day after"))
    for example in time_forms.EXAMPLES:
        assert example in message
        assert written(load(timed(example))[0])[0].startswith("2024-03-14T")


@pytest.mark.parametrize(
    "text", ["1900-01-01 00:00:00.000", "30.12.1899 09:05", "1969-12-31 19:00", "1753-01-01", "2099-12-31"]
)
def test_a_placeholder_is_a_bad_row(timed, text):
    path = timed("2024-03-14", text)
    assert f"line 3: {text!r} is a placeholder" in refusal(path)
    assert traces(load(path, skip_bad_rows=True)[0]) == {"c": ["A"]}


@pytest.mark.parametrize("last", ["1970-01-01 09:00", "1970-06-01", "1975-01-01"])
def test_a_log_may_begin_on_a_day_that_is_often_a_placeholder(timed, last):
    assert len(load(timed("1970-01-01 00:00", last))[0]) == 2


@pytest.mark.parametrize("nothing", ["", "NULL", "0000-00-00 00:00:00", "1900-01-01", "9999-12-31"])
def test_an_activity_that_has_not_ended_is_a_start_event(write, nothing):
    rows = f"c,A,{nothing},2024-03-14 09:00\nc,B,2024-03-14 10:00,{nothing}\n"
    log, account = load(write(f"case,activity,start time,end time\n{rows}"), timezone="+01:00")
    assert written(log) == ["2024-03-14T09:00:00+01:00", "2024-03-14T10:00:00+01:00"]
    assert (clock(log.start)[0], names(log.lifecycle)) == (None, [None, "start"])
    assert log.mined.tolist() == [True, False]
    assert "started and not ended" in account.notes[0]


@pytest.mark.parametrize("row", ["2024-03-14,,complete", ",,start", "2024-03-14,soon,"])
def test_any_other_row_without_an_end_is_bad(write, row):
    header = "case,activity,start time,end time,lifecycle"
    assert "line 3" in refusal(write(f"{header}\nc,A,2024-03-13,2024-03-13,complete\nc,B,{row}\n"))
