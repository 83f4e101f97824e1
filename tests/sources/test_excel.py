import datetime

import openpyxl
import pytest

from tests.ingest.plain import clock, load, names, refusal, traces, values

LOG = [["case", "activity"], ["c1", "A"]]


@pytest.fixture
def workbook(tmp_path):
    def workbook(merged=(), **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
            for cells in merged:
                sheet.merge_cells(cells)
        book.save(tmp_path / "log.xlsx")
        return tmp_path / "log.xlsx"

    return workbook


def test_cells_keep_their_meaning_below_a_title(workbook):
    rows = [
        ["Orders"],
        [],
        [None, "Case ID", "Activity", "Timestamp", "Resource", "code", "amount", "ok"],
        [None, 1, "B", datetime.datetime(2024, 3, 4, 9, 0, 1), 11, "007", 0.0000001, True],
        [],
        [None, "1", "A", datetime.date(2024, 3, 4), 11.0, 8, "#N/A", False],
    ]
    log, account = load(workbook(Log=rows))
    assert traces(log) == {"1": ["A", "B"]}
    assert clock(log.time) == ["2024-03-04T00:00:00", "2024-03-04T09:00:01"]
    assert names(log.originator) == ["11", "11"]
    assert values(log.event_attributes) == {
        "amount": ("decimal", [None, "0.0000001"]),
        "code": ("string", ["8", "007"]),
        "ok": ("boolean", ["false", "true"]),
    }
    assert "error such as #N/A" in account.notes[0]


def test_a_bad_row_is_named_by_its_number_in_the_sheet(workbook):
    assert "line 4: it has no activity" in refusal(workbook(Log=[[], *LOG, ["c2"]]))


def test_the_only_sheet_that_looks_like_a_log_is_read(workbook):
    log, account = load(workbook(About=[["Read me"]], Blank=[], Events=LOG))
    assert traces(log) == {"c1": ["A"]}
    assert "only 'Events' was read" in account.notes[0]


def test_several_sheets_that_look_like_logs_need_a_choice(workbook):
    path = workbook(May=LOG, June=[*LOG, ["c1", "B"]])
    assert "--sheet" in refusal(path) and "'June'" in refusal(path, sheet="July")
    assert traces(load(path, sheet="June")[0]) == {"c1": ["A", "B"]}


@pytest.mark.parametrize("rows", [[], LOG[:1]])
def test_a_sheet_without_rows_is_refused(workbook, rows):
    assert "no events" in refusal(workbook(Log=rows))


def test_a_damaged_workbook_is_refused(workbook, write):
    assert "not a sound xlsx" in refusal(write(workbook(Log=LOG).read_bytes()[:900], "cut.xlsx"))


def test_a_cover_sheet_is_not_taken_for_a_log_with_unusual_headers(workbook):
    assert "--sheet" in refusal(workbook(Info=[["Exported by x"]], Data=[["Ticket", "Step"], [1, "A"]]))


def test_a_repeated_header_is_no_event(workbook):
    log, account = load(workbook(Log=[*LOG, *LOG]))
    assert traces(log) == {"c1": ["A", "A"]}
    assert account.left_out == {"repeated headers": 1}


def test_half_converted_dates_are_refused_where_they_are_used(workbook):
    def with_date_cell(day):
        rows = [[1, "A", datetime.datetime(2024, 11, day)], [1, "B", "13/03/2024"]]
        return workbook(Log=[["case", "activity", "time"], *rows])

    assert "swaps their day and month" in refusal(with_date_cell(3))
    assert traces(load(with_date_cell(3), timestamp="none", attributes="none")[0]) == {"1": ["A", "B"]}
    assert traces(load(with_date_cell(23))[0]) == {"1": ["B", "A"]}


def test_a_merged_cell_gives_its_value_to_all_that_it_spans(workbook):
    rows = [
        ["Orders"],
        ["case", "activity", "resource", None, "planned", "actual"],
        ["c1", "A", "Ann", None, 5],
        [None, "B", None, None, 1, 2],
        [],
        ["c2", "A", None, None, 3],
    ]
    log, _ = load(workbook(["A1:F1", "A3:A5", "C3:D4", "E3:F3", "B4:B5", "A6:A900"], Log=rows))
    assert traces(log) == {"c1": ["A", "B"], "c2": ["A"]}
    assert names(log.originator) == ["Ann", "Ann", None]
    assert values(log.event_attributes) == {
        "actual": ("integer", ["5", "2", None]),
        "planned": ("integer", ["5", "1", "3"]),
    }


def test_a_heading_across_the_table_is_no_event(workbook):
    assert "line 3: it has no activity" in refusal(workbook(["A3:B3"], Log=[*LOG, ["March"]]))


def test_ids_too_long_for_a_number_cell_are_refused_and_as_text_are_read(workbook):
    def with_ids(kind):
        return workbook(Log=[LOG[0], *([kind(471002000000000000 + n), "A"] for n in (1, 2))])

    assert "'471002000000000000' is a number that was rounded" in refusal(with_ids(int))
    assert len(load(with_ids(str))[0].case_ids) == 2


def test_numbers_left_as_text_beside_whole_number_cells_are_read_by_their_notation(workbook):
    rows = [[*LOG[0], "count", "cost"], [1, "A", "1.250", "1.312,50"], [1, "B", 800, 7]]
    assert values(load(workbook(Log=rows))[0].event_attributes) == {
        "cost": ("decimal", ["1312.50", "7"]),
        "count": ("integer", ["1250", "800"]),
    }
