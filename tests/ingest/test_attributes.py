import json

import pandas as pd
import pytest

import kg
from tests.ingest.plain import load, refusal, step, values, xes
from tests.ingest.test_read import in_partitions
from tests.public import public
from tests.support import frame, rows, run


@pytest.fixture
def column(write):
    """The datatype and the values that a column of one case is given, and the notes."""

    def column(texts, separator=",", **options):
        rows = [["case", "activity", "x"], *(["c", "A", f'"{text}"'] for text in [*texts, ""])]
        log, account = load(write("\n".join(map(separator.join, rows))), timestamp="none", **options)
        datatype, found = values(log.event_attributes)["x"]
        assert found[-1] is None
        return datatype, found[:-1], " ".join(account.notes)

    return column


@pytest.mark.parametrize(
    ("texts", "datatype", "lexical"),
    [
        (["-3", " 4000000000000000001 "], "integer", ["-3", "4000000000000000001"]),
        (["-3", "9223372036854775808"], "decimal", None),
        (["-3", "123456789012345678901234567890"], "double", None),
        (["0.123456789012345678", "5.50000000000000000000"], "decimal", None),
        (["0.1234567890123456789", "7"], "double", None),
        (["0,1234567890123456789", "1.000,5"], "double", ["0.1234567890123456789", "1000.5"]),
        (["45,50-", "1.300,25", "8-"], "decimal", ["-45.50", "1300.25", "-8"]),
        (
            ["45.50-", "(1,300.25)", "\u22128", "+2", "-.5"],
            "decimal",
            ["-45.50", "-1300.25", "-8", "2", "-0.5"],
        ),
        (["1'234.50", "12,34,567.5"], "decimal", ["1234.50", "1234567.5"]),
        (["1 250", "1'000'000", "7"], "integer", ["1250", "1000000", "7"]),
        (["(2500)", "40"], "integer", ["-2500", "40"]),
        (["1,000,000", "1,250"], "integer", ["1000000", "1250"]),
        (["12,5", "3,05"], "decimal", ["12.5", "3.05"]),
        (["120,5", "3,75"], "decimal", ["120.5", "3.75"]),
        (["1,5E-05", "2"], "double", ["1.5E-05", "2"]),
        (["1234567.891", "0.0000001234567891", "2.50", "3"], "decimal", None),
        (["1.5E+300", "2", "nan", "-inf"], "double", ["1.5E+300", "2", "NaN", "-INF"]),
        (["TRUE", "False"], "boolean", ["true", "false"]),
        (["1,234.5", "1,000,000"], "decimal", ["1234.5", "1000000"]),
        (
            ["2024-03-04", "9999-12-31 10:00+01:00"],
            "dateTime",
            ["2024-03-04T00:00:00", "9999-12-31T10:00:00+01:00"],
        ),
        (["04/03/2024", "13/03/2024"], "dateTime", ["2024-03-04T00:00:00", "2024-03-13T00:00:00"]),
        (
            ["2024-07-01T00:00:00+02:00", "2024-12-01T23:30:00.5-11:30", "2024-01-01T00:00:00Z"],
            "dateTime",
            None,
        ),
        (["Mon Jul 01 00:00:00 CEST 2024"], "dateTime", ["2024-07-01T00:00:00+02:00"]),
        (["20240304", "1709542800"], "integer", None),
    ],
)
def test_a_column_takes_the_datatype_that_fits_all_its_values(column, texts, datatype, lexical):
    assert column(texts)[:2] == (datatype, lexical or texts)


@pytest.mark.parametrize(
    "texts",
    [
        ["007", "7"],
        ["+4930123"],
        ["12E3"],
        ["1.", "2."],
        ["(1)", "(2)"],
        ["612 345 678"],
        ["89490200001234567890", "89490200001234567891"],
        ["1,5", "2.5"],
        ["1", "NA"],
        ["100,200,300"],
        ["1,2"],
        ["3,4", "10,20"],
        ["1,234"],
        ["1.2.10", "14.2.10"],
        ["١٢"],
        [" padded "],
        ["2024-02-30"],
        ["04/03/2024"],
    ],
)
def test_what_could_be_misread_stays_text(column, texts):
    assert column(texts)[:2] == ("string", texts)


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["12,5", "1.234,50", "1\xa0000", "7"], ("decimal", ["12.5", "1234.50", "1000", "7"])),
        (["9.6", "1.234"], ("decimal", ["9.6", "1.234"])),
        (["1.234", "12"], ("string", ["1.234", "12"])),
        (["192.168.100.200"], ("string", ["192.168.100.200"])),
    ],
)
def test_between_semicolons_a_comma_may_be_decimal(column, texts, expected):
    assert column(texts, ";")[:2] == expected


def test_the_summary_says_why_a_column_stayed_text(column):
    assert "beside numbers it holds 'n/a'" in column(["1", "n/a"])[2]
    assert "--date-order" in column(["04/03/2024"])[2]


def test_dates_follow_the_logs_order_and_zone(column):
    assert column(["04/03/2024"], date_order="mdy", timezone="Asia/Tokyo")[1] == ["2024-04-03T00:00:00+09:00"]


LEVELS = "case,activity,region,cost,age,(case) kind,case:odd\nc1,A,N,1,30,,x\nc1,B,N,2,,k,y\nc2,A,S,3,40,,z\n"


def test_a_column_that_is_constant_within_every_case_goes_on_the_case(write):
    log, _ = load(write(LEVELS))
    assert values(log.case_attributes) == {"kind": ("string", ["k", None]), "region": ("string", ["N", "S"])}
    assert list(values(log.event_attributes)) == ["age", "case:odd", "cost"]


@pytest.mark.parametrize(
    ("asked", "lifted"), [("none", []), (("COST", "kind"), ["cost", "kind"]), ("age,cost", ["age", "cost"])]
)
def test_only_the_chosen_attributes_are_lifted_and_the_rest_are_named(write, asked, lifted):
    log, account = load(write(LEVELS), attributes=asked)
    assert list(values(log.event_attributes + log.case_attributes)) == lifted
    assert "'region'" in account.notes[0]


def test_an_unknown_attribute_is_refused(write):
    assert "Did you mean 'cost'?" in refusal(write(LEVELS), attributes="costs")


def test_one_files_decimal_comma_does_not_change_anothers_numbers(write):
    paths = [write("case;activity;x\nc;A;2,5\n"), write("case,activity,x\nc,B,3.125\n", "other.csv")]
    log, account = load(paths)
    assert values(log.event_attributes) == {"x": ("string", ["2,5", "3.125"])}
    assert "'x' stays text" in account.notes[0]


def test_spaces_between_thousands_show_a_decimal_comma_in_any_file(column):
    assert column(["1 234,5", "2,25"])[:2] == ("decimal", ["1234.5", "2.25"])


@pytest.mark.parametrize(
    ("separator", "beside", "text", "expected"),
    [
        *((mark, "1.312,50", "1.250", ("integer", "1250")) for mark in ",;\t|"),
        *((mark, "3,75", "1.250", ("integer", "1250")) for mark in ";\t|"),
        (",", "0,75", "1.250", ("integer", "1250")),
        (",", "10,20", "1.250", ("string", "1.250")),
        (",", "10,2", "1.250", ("decimal", "1.250")),
        ("\t", "10,2", "1.250", ("string", "1.250")),
        ("\t", "3,5", "1.250.000", ("integer", "1250000")),
        (",", "1.312,50", "1,250", ("decimal", "1.250")),
        (",", "1,312.50", "1,250", ("integer", "1250")),
        (";", "3.75", "1.250", ("decimal", "1.250")),
        (",", "1,2,3", "1.250", ("decimal", "1.250")),
        (",", "3.75", "101,102", ("string", "101,102")),
        (";", "3,75", "192.168.100.200", ("string", "192.168.100.200")),
    ],
)
def test_the_other_columns_show_what_a_mark_means(write, separator, beside, text, expected):
    log, _ = load(write(f'case#activity#x#y\nc#A#"{text}"#"{beside}"\n'.replace("#", separator)))
    datatype, [value] = values(log.event_attributes)["x"]
    assert (datatype, value) == expected


@pytest.mark.parametrize("options", [{"attributes": "x"}, {"where": "case=c"}])
def test_columns_and_cases_that_are_left_out_show_it_too(write, options):
    log, _ = load(write("case\tactivity\tx\ty\nc\tA\t1.250\t7\nd\tA\t\t1.312,50\n"), **options)
    assert values(log.event_attributes)["x"][1][0] == "1250"


def test_where_the_other_columns_disagree_a_mark_is_not_guessed(write):
    log, account = load(write("case\tactivity\tx\ty\tz\nc\tA\t1.250\t3,75\t3.75\n"))
    assert values(log.event_attributes)["x"] == ("string", ["1.250"])
    assert "'x' stays text" in account.notes[0] and "--type" in account.notes[0]


@pytest.mark.parametrize("format", ["frame", "xlsx", "jsonl", "xes"])
def test_strings_of_numbers_are_numbers_and_typed_numbers_keep_their_point(write, tmp_path, format):
    row = {"amount": "20000", "id": "007", "price": "1.312,50", "count": "1.250", "weight": 1.125}
    given = pd.DataFrame([{"case": "c", "activity": "A", **row}])
    if format == "xlsx":
        given.to_excel(given := tmp_path / "log.xlsx", index=False)
    elif format == "jsonl":
        given = write(json.dumps({"case": "c", "activity": "A", **row}), "log.jsonl")
    elif format == "xes":
        tags = (f'<{"float" if k == "weight" else "string"} key="{k}" value="{v}"/>' for k, v in row.items())
        given = write(xes([step("A") + "".join(tags)]), "log.xes")
    assert values(load(given)[0].event_attributes) == {
        "amount": ("integer", ["20000"]),
        "count": ("integer", ["1250"]),
        "id": ("string", ["007"]),
        "price": ("decimal", ["1312.50"]),
        "weight": ("decimal", ["1.125"]),
    }


def test_the_requested_amounts_of_bpi_2012_are_numbers():
    datatype, amounts = values(load(public("logs/bpic2012.xes.gz"))[0].case_attributes)["AMOUNT_REQ"]
    assert (datatype, sum(int(amount) > 10_000 for amount in amounts)) == ("integer", 5448)


def test_sum_and_filter_see_every_number():
    columns = {"tiny": ["0.00012345678901234567", "7"], "big": [str(2**63), "7"], "huge": ["9" * 30, "7"]}
    columns |= {"each fits": [str(5 * 10**18), str(6 * 10**18)], "amount": [str(25 * 10**18), str(10**18)]}
    graph = kg.build(frame("AB", **columns), timestamp="none")
    query = """SELECT ?name (SUM(?x) AS ?sum)
        { ?p kg:columnName ?name . [] ?p ?x FILTER(?x > 0) } GROUP BY ?name"""
    sums = {name: sum(map(float, texts)) for name, texts in columns.items()}
    assert dict(rows(graph.query(query))) == pytest.approx(sums, rel=1e-12)


@pytest.mark.parametrize(
    ("name", "count", "datatype"),
    [
        ("x", 9, "integer"),
        ("x", 10, "decimal"),
        ("paid amount", 200, "double"),
        ("x", 200, "integer"),
        ("order_id", 10, "integer"),
        ("valueId", 200, "integer"),
    ],
)
def test_a_datatype_has_room_for_the_sum_of_all_partitions_unless_they_hold_ids(write, name, count, datatype):
    lines = "".join(f"{row % 3},A,{10**18 + row // 3 % 2}\n" for row in range(count))
    parts, _ = in_partitions(write(f"case,activity,{name}\n{lines}"), 1000, 3, timestamp="none")
    assert {values(part.event_attributes)[name][0] for part in parts} == {datatype}


@pytest.mark.parametrize(
    ("texts", "datatype", "lexical"),
    [
        (["1011", "2.50"], "string", ["1011", "2.50"]),
        (["007", "+8", "9.0", "n/a", "NaN"], "integer", ["7", "8", "9", None, None]),
        (["1.250", "12.000"], "integer", ["1250", "12000"]),
        (["1,250", "NULL", "#DIV/0!"], "integer", ["1250", None, None]),
        (["1,250", "2"], "decimal", ["1.250", "2"]),
        (["1,2"], "decimal", ["1.2"]),
        (["1", "12E3", "nan", "-"], "double", ["1", "12E3", "NaN", None]),
        (["NA"], "integer", [None]),
        (["Y", "no", "1", "0", "NA"], "boolean", ["true", "false", "true", "false", None]),
        (["20240304", "-"], "dateTime", ["2024-03-04T00:00:00", None]),
    ],
)
def test_a_datatype_can_be_asked_for(column, texts, datatype, lexical):
    assert column(texts, type=f"X={datatype}")[:2] == (datatype, lexical)


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ("cost", "COLUMN=DATATYPE"),
        ("cost=money", "string, integer"),
        ("costs=decimal", "Did you mean 'cost'?"),
        ("activity=integer", "not an attribute"),
        ("cost=integer", "not all its values are whole"),
        ("region=decimal", "it holds 'North'"),
        ("region=boolean", "true or false"),
        ("due=dateTime", "--date-order"),
    ],
)
def test_a_datatype_that_cannot_be_given_is_refused(write, asked, words):
    log = write("case,activity,cost,region,due\nc,A,1.5,North,01/02/2024\n")
    assert words in refusal(log, type=asked, timestamp="none")


def test_the_command_takes_datatypes_and_mining_again_keeps_them(write, tmp_path):
    log = write(
        '{"case": 1, "activity": "A", "zip": 1011, "n": ["NA", "05"], "due": "2024-03-04"}', "a.jsonl"
    )
    flags = ["--type", "zip=string", "--type", "n=integer", "--type", "due=string", "--timestamp", "none"]
    result = run("build", log, "-o", tmp_path / "out", *flags)
    assert result.returncode == 0, result.stderr
    for source in (tmp_path / "out", tmp_path / "out" / "events.ttl"):
        assert values(load(source)[0].event_attributes) == {
            "due": ("string", ["2024-03-04"]),
            "n": ("integer", [["5"]] if source.is_dir() else ["5"]),
            "zip": ("string", ["1011"]),
        }
