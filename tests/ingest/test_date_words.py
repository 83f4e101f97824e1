import datetime
import subprocess
import sys

import pytest
from babel.dates import format_datetime

from kg import arrays
from kg.ingest import times
from tests.ingest.plain import CASES, load, refusal, written
from tests.ingest.test_read import in_partitions

MOMENTS = [datetime.datetime(2024, month, 13 + month, 2 * month - 1, 5) for month in range(1, 13)]


def log_of(texts):
    return "case;activity;time\n" + "".join(f"c;A;{text}\n" for text in texts)


@pytest.mark.parametrize(
    "locale",
    [
        "cs",
        "da",
        "de",
        "de_AT",
        "el",
        "es",
        "es_MX",
        "fi",
        "fr",
        "hr",
        "hu",
        "it",
        "nl",
        "pl",
        "pt",
        "ru",
        "sv",
        "tr",
        "uk",
    ],
)
@pytest.mark.parametrize("form", ["d/MMM/yy HH:mm", "EEEE, d MMMM y h:mm a", "EEE dd-LLL-y HH:mm"])
def test_every_month_is_read_in_its_language(write, locale, form):
    texts = [format_datetime(moment, form, locale=locale) for moment in MOMENTS]
    assert written(load(write(log_of(texts)))[0]) == [moment.isoformat() for moment in MOMENTS]


@pytest.mark.parametrize(
    "text",
    [
        "Donnerstag, 14. März 2024 um 13:05 Uhr",
        "14. Mrz 24 13:05",
        "14 MÄRZ 2024 13:05",
        "jeudi 14 mars 2024 à 13h05",
        "14 de marzo de 2024 a las 1:05 p. m.",
        "quinta-feira, 14 de março de 2024 às 13:05",
        "14 марта 2024 г., 13:05",
        "2024. márc. 14. 13:05",
        "14/3/2024 1:05:00 μ.μ.",
        "2024/3/14 下午1:05",
        "2024年3月14日(木) 午後1時05分",
        "2024. 3. 14. 오후 1:05:00",
    ],
)
def test_a_date_is_read_as_its_country_writes_it(text):
    assert times.parse(arrays.strings([text]), "dmy").lexical().to_pylist() == ["2024-03-14T13:05:00"]


@pytest.mark.parametrize("text", ["14 Foo 2024", "14/03/2024 1:05 xm", "14/03/2024 1:05 marzo", "14 de 2024"])
def test_a_word_that_is_not_understood_is_not_passed_over(text):
    assert not times.parse(arrays.strings([text]), "dmy").valid[0]


@pytest.mark.parametrize(("other", "month"), [("gru", "11"), ("pro", "11"), ("stu", "10")])
def test_the_whole_log_says_which_month_a_shared_name_is(write, other, month):
    texts = ["14 lis 2023", f"14 {other} 2024", *["15 led 2025"] * (other == "pro")]
    [log], _ = in_partitions(write(log_of(texts)), 1, 1)
    assert written(log)[0] == f"2023-{month}-14T00:00:00"


def test_a_shared_name_alone_is_refused(write):
    assert "'14 lis 2023' is not a date" in refusal(write(log_of(["14 lis 2023"])))


def test_an_english_log_does_not_load_other_languages():
    code = "import sys; from tests.ingest.plain import load; load(sys.argv[1]); exit('babel' in sys.modules)"
    subprocess.run([sys.executable, "-c", code, CASES / "browser-dates.csv"], check=True)


@pytest.mark.parametrize("text", ["14.3.2024 klo 9.05", "14.03.2024 kl. 09.05.00", "14.03.2024 9.05 Uhr"])
def test_a_clock_with_points_may_stand_beside_a_word(write, text):
    assert written(load(write(log_of([text])))[0]) == ["2024-03-14T09:05:00"]
