import pytest

from tests.ingest.plain import load, refusal, values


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
        (["-3", " 123456789012345678901234567890 "], "integer", ["-3", "123456789012345678901234567890"]),
        (["1234567.891", "0.0000001234567891", "2.50", "3"], "decimal", None),
        (["1.5E+300", "2", "nan", "-inf"], "double", ["1.5E+300", "2", "NaN", "-INF"]),
        (["TRUE", "False"], "boolean", ["true", "false"]),
        (["1,234.5", "1,000,000"], "decimal", ["1234.5", "1000000"]),
        (
            ["2024-03-04", "9999-12-31 10:00+01:00"],
            "dateTime",
            ["2024-03-04T00:00:00", "9999-12-31T09:00:00Z"],
        ),
        (["04/03/2024", "13/03/2024"], "dateTime", ["2024-03-04T00:00:00", "2024-03-13T00:00:00"]),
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
        ["1", "NA"],
        ["100,200,300"],
        ["1,2"],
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
    assert column(["04/03/2024"], date_order="mdy", timezone="Asia/Tokyo")[1] == ["2024-04-02T15:00:00Z"]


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
