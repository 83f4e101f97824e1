"""Answers as Python values and as bytes."""

import datetime
import io
import itertools

import pandas as pd
import pyoxigraph as ox
import pytest
import rdflib

from kg.errors import InputError
from kg.rdf.vocabulary import PREFIXES
from kg.sparql import formats
from kg.sparql.answer import Answer

TERMS = r"""SELECT ?x ?y { VALUES (?x ?y) {
    ("tab\t, \"quote\"\r\n<&> 審査" 1) ("chat"@fr UNDEF) (UNDEF -0.5) (<urn:x> true)
    ("" "2024-03-01"^^xsd:date)
} }"""
GRAPH = 'CONSTRUCT { <urn:s> rdfs:label "é\\n" ; kg:size 2 } {}'


def answer_to(text):
    return Answer.of(ox.Store().query(text, prefixes=PREFIXES))


def written(answer, format):
    formats.write(answer, format, output := io.BytesIO())
    return output.getvalue().decode()


def test_a_select_is_a_frame_with_fitting_types():
    table = answer_to("""SELECT ?text ?whole ?gappy ?part ?flag ?time ?wait ?none {
        VALUES (?text ?whole ?gappy ?part ?flag ?time ?wait) {
          ("007" 1 9007199254740993 1.0 true "2024-03-01T09:00:00Z"^^xsd:dateTime
            "PT1M30S"^^xsd:dayTimeDuration)
          ("NA" 2 UNDEF UNDEF UNDEF UNDEF UNDEF) } }""").to_python()
    assert [dtype.kind for dtype in table.dtypes] == ["O", "i", "i", "f", "b", "M", "m", "O"]
    time = pd.Timestamp("2024-03-01T09:00:00Z")
    assert list(table.iloc[0]) == ["007", 1, 2**53 + 1, 1.0, True, time, datetime.timedelta(seconds=90), None]
    assert list(table.iloc[1].isna()) == [False, False, *[True] * 6]


def test_an_empty_answer_keeps_its_columns():
    table = answer_to("SELECT ?a ?b { FILTER(false) }").to_python()
    assert (list(table.columns), len(table)) == (["a", "b"], 0)


def test_a_literal_that_python_cannot_read_stays_text():
    answer = answer_to('SELECT ?x { VALUES ?x { "many"^^xsd:integer "12024-01-01T00:00:00"^^xsd:dateTime } }')
    assert answer.records() == [{"x": "many"}, {"x": "12024-01-01T00:00:00"}]


def test_a_duration_of_no_fixed_length_stays_text():
    assert answer_to('SELECT ("P1Y"^^xsd:dayTimeDuration AS ?x) {}').records() == [{"x": "P1Y"}]


def test_an_ask_is_a_bool():
    assert answer_to("ASK {}").to_python() is True
    assert answer_to("ASK { ?s ?p ?o }").to_python() is False


def test_a_construct_is_an_rdflib_graph():
    assert set(answer_to(GRAPH).to_python().objects()) == {rdflib.Literal("é\n"), rdflib.Literal(2)}


@pytest.mark.parametrize("format", ["json", "xml", "tsv"])
@pytest.mark.parametrize(
    "text",
    [TERMS, "ASK {}", "SELECT ?x {}", "SELECT ?x { FILTER(false) }", "SELECT (<<( kg:a kg:b 1 )>> AS ?x) {}"],
)
def test_result_formats_lose_nothing(format, text):
    answer = answer_to(text)
    assert (
        Answer.of(ox.parse_query_results(written(answer, format), formats.RESULT_FORMATS[format])) == answer
    )


@pytest.mark.parametrize("format", formats.GRAPH_FORMATS)
def test_rdf_formats_lose_nothing(format):
    answer = answer_to(GRAPH)
    parsed = Answer.of(ox.parse(written(answer, format), formats.GRAPH_FORMATS[format]))
    assert set(parsed.rows) == set(answer.rows)


def test_csv_gives_a_spreadsheet_no_formula():
    answer = answer_to('SELECT ?x ?y { VALUES (?x ?y) { ("=1+1" -0.5) ("a,b" UNDEF) } }')
    assert written(answer, "csv") == 'x,y\r\n\'=1+1,-0.5\r\n"a,b",\r\n'


def test_a_table_aligns_its_cells_and_cannot_steer_a_terminal():
    answer = answer_to(r'SELECT ?name ?n { VALUES (?name ?n) { ("審査" 5) ("\u001b[1m" 120) (UNDEF 7) } }')
    assert written(answer, None).splitlines() == [
        "name       n",
        "-------  ---",
        "審査       5",
        "\\x1b[1m  120",
        "           7",
    ]


def test_a_table_cuts_no_row_and_no_cell():
    cells = [*map(str, range(3000)), "long " * 100 + "end"]
    table = written(Answer(["x"], [(ox.Literal(cell),) for cell in cells]), "table")
    assert table.splitlines()[2:] == cells


@pytest.mark.parametrize("format", ["table", *formats.RESULT_FORMATS, *formats.GRAPH_FORMATS])
def test_writing_begins_before_the_rows_end(format):
    class Full(io.RawIOBase):
        def write(self, data):
            raise BrokenPipeError

    node = ox.NamedNode("urn:x:y")
    rows = ((node, node, ox.Literal(number)) for number in range(100_000))
    form = "graph" if format in formats.GRAPH_FORMATS else "solutions"
    with pytest.raises(BrokenPipeError):
        formats.write(Answer(["s", "p", "o"], rows, form), format, Full())
    assert list(itertools.islice(rows, 1))


@pytest.mark.parametrize(
    ("text", "format", "message"),
    [
        ("ASK {}", "turtle", "Only CONSTRUCT and DESCRIBE"),
        (r'SELECT ("\u0001" AS ?x) {}', "xml", "XML cannot hold"),
        (r'CONSTRUCT { kg:a kg:b "\u0001" } {}', "rdfxml", "XML cannot hold"),
    ],
)
def test_a_format_that_cannot_hold_the_answer_is_refused(text, format, message):
    with pytest.raises(InputError, match=message):
        written(answer_to(text), format)
