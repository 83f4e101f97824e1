"""Finding a query, binding its parameters, and asking a folder."""

import collections
import datetime
import shutil

import numpy as np
import pyoxigraph as ox
import pytest
import rdflib
from hypothesis import example as also
from hypothesis import given
from hypothesis import strategies as st

import kg
from kg.errors import InputError
from kg.folder.folder import Folder
from kg.folder.manifest import INDEX
from kg.rdf.vocabulary import PREFIXES
from kg.sparql.answer import Answer
from kg.sparql.clauses import Clauses
from kg.sparql.index import Index
from kg.sparql.query import Query, prefixes_of
from tests.sparql import claims
from tests.support import LAYERS, store_of

ECHO = Query("SELECT ?x { VALUES ?x { UNDEF } }")


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return claims.build(tmp_path_factory.mktemp("claims"))


def ask(folder, text):
    return Index(Folder.open(folder)).ask(Query(text).bound({}))


def echoed(value):
    [row] = Answer.of(ox.Store().query(ECHO.bound({"x": value}).text)).records()
    return row["x"]


def test_a_file_is_read_whatever_its_byte_order_mark(tmp_path):
    (tmp_path / "mine.rq").write_text("ASK {}", "utf-8-sig")
    assert Query.find(tmp_path / "mine.rq") == Query.find(str(tmp_path / "mine.rq")) == Query("ASK {}")


def test_text_that_ends_like_a_file_name_is_text():
    assert Query.find("ASK {} # from mine.rq").text == "ASK {} # from mine.rq"


@pytest.mark.parametrize(
    ("given", "message"), [("variant", "Did you mean 'variants'"), ("absent.rq", "no query file absent.rq")]
)
def test_an_unknown_query_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        Query.find(given)


@pytest.mark.parametrize(
    ("given", "values", "message"),
    [
        ("four-eyes", {"first": "a"}, "needs a value for second. Pass --param second=VALUE"),
        ("timeline", {"case": None}, "needs a value for case"),
        ("timeline", {"id": "1"}, "no parameter 'id'. It takes case"),
        ("ASK { ?x ?y ?z }", {"x": "1"}, r"It takes none. To declare it, write VALUES \?x { UNDEF }"),
        (ECHO.text, {"x": ["a", "b"]}, "cannot be"),
        (ECHO.text, {"x": "\udcff"}, "cannot be"),
    ],
)
def test_a_missing_unknown_or_unfit_parameter_is_refused(given, values, message):
    with pytest.raises(InputError, match=message):
        Query.find(given).bound(values)


@given(st.text())
@also('" } SERVICE ?x {} VALUES ?y { "')
@also("\\u0022 } \\\\U00000022 \\")
def test_any_text_arrives_as_itself(text):
    assert echoed(text) == text


@pytest.mark.parametrize(
    "value", [7, np.int64(7), 0.5, True, datetime.date(2024, 3, 1), datetime.datetime(2024, 3, 1, 9)]
)
def test_python_values_keep_their_type(value):
    assert echoed(value) == value


@pytest.mark.parametrize("iri", [rdflib.URIRef("urn:x"), ox.NamedNode("urn:x")])
def test_an_iri_is_bound_as_an_iri(iri):
    assert "VALUES ?x { <urn:x> }" in ECHO.bound({"x": iri}).text


def test_a_slot_counts_only_outside_comments_and_strings():
    text = """SELECT * { # VALUES ?a { UNDEF } isn't one
        BIND('''it's VALUES ?b { UNDEF }''' AS ?s) ?s <urn:x#y> ?o values $c{undef} }"""
    assert Query(text).parameters == ["c"]


def test_a_users_query_can_declare_what_a_parameter_names(small):
    text = """PREFIX my: <https://w3id.org/log2kg#> SELECT (COUNT(*) AS ?n) {
        VALUES ?who { UNDEF }  # names an originator: { [] a my:Originator ; rdfs:label ?who }
        [] my:originator/rdfs:label ?who }"""
    assert kg.open(small).query(text, who="Cy")["n"].tolist() == [4]
    with pytest.raises(InputError, match=r"no originator 'Anne' \(parameter who\). Did you mean 'Ann'"):
        kg.open(small).query(text, who="Anne")
    with pytest.raises(InputError, match="It has none"):
        kg.open(small).query(text.replace("my:Originator", "my:Absent"), who="Ann")


def test_the_common_prefixes_are_declared_for_a_store_and_yield_to_the_users():
    query = Clauses("PREFIX kg: <urn:mine:> SELECT (kg:a AS ?a) (rdfs:label AS ?b) {}").declaring(PREFIXES)
    [row] = Answer.of(ox.Store().query(query.text)).records()
    assert row == {"a": "urn:mine:a", "b": str(rdflib.RDFS.label)}


def test_a_folder_declares_its_logs_prefixes(small):
    text = "SELECT ?n { case:1 kg:length ?n . activity:Open%20claim ^kg:activity event:1.1 }"
    assert ask(small, text).records() == [{"n": 5}]


@pytest.mark.parametrize(
    "text",
    [
        "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }",
        "SELECT DISTINCT ?class { ?s a ?class }",
        "SELECT ?s ?label { ?s rdfs:label ?label }",
        "SELECT ?s { ?s a owl:DatatypeProperty }",
        "SELECT ?a { ?a a kg:Activity FILTER EXISTS { ?e kg:activity ?a ; kg:leftOut true } }",
        "SELECT ?a { ?a a kg:Activity FILTER NOT EXISTS { ?e kg:activity ?a ; kg:position 1 } }",
        "SELECT ?a (EXISTS { ?e kg:activity ?a } AS ?used) { ?a a kg:Activity }",
        "SELECT ?a { ?a a kg:Activity FILTER EXISTS { FILTER EXISTS { [] kg:activity ?a } } }",
        "SELECT ?a { ?a a kg:Activity FILTER EXISTS { SELECT ?a { ?e kg:activity ?a } } }",
        "SELECT ?n { OPTIONAL { ?a kg:caseCount ?n FILTER EXISTS { ?e kg:next ?f } } }",
        "SELECT ?a { ?a a kg:Activity } GROUP BY ?a HAVING (EXISTS { ?e kg:activity ?a })",
        "SELECT (SUM(IF(EXISTS { ?e kg:activity ?a }, 1, 0)) AS ?n) { ?a a kg:Activity }",
        "SELECT ?a { ?a kg:inSet [] } ORDER BY EXISTS { [kg:activity ?a ; kg:position 1] } ?a LIMIT 1",
        "SELECT ?a { ?a a kg:Activity MINUS { ?e kg:activity ?a ; kg:position 1 } }",
        "SELECT ?n { ?run a kg:Run { SELECT (COUNT(*) AS ?n) { ?e a kg:Event } } }",
        "SELECT ?x { ?a a kg:Activity ; ^kg:activity/kg:case ?x }",
        "SELECT ?x { ?a a kg:Originator ; ^(kg:performer|kg:originator) ?x }",
        "SELECT ?x { ?x !owl:hasValue activity:Archive }",
        "SELECT (COUNT(*) AS ?n) { ?x rdfs:subClassOf* ?x }",
        "SELECT ?x { ?x a/rdfs:subClassOf* kg:Case }",
        "SELECT ?x { VALUES ?p { kg:caseId } ?c ?p ?x }",
        "SELECT ?x { ?c <https://w3id.org/log2kg#caseId> ?x }",
        "BASE <https://w3id.org/log2kg> SELECT ?x { ?c <#caseId> ?x }",
        "PREFIX rdfs: <https://w3id.org/log2kg#> SELECT ?x { ?c rdfs:caseId ?x }",
        "PREFIX a: <https://w3id.org/log2kg#> PREFIX b: <https://w3id.org/log2kg#> ASK { ?c a:caseId ?x }",
        "SELECT ?s { { GRAPH ?g { ?s a kg:Case } } UNION { ?s a kg:Handover } }",
        "SELECT (COUNT(*) AS ?n) FROM <urn:absent> { ?s a kg:Activity }",
        "DESCRIBE case:1",
        "DESCRIBE ?a { ?a a kg:Originator }",
        "CONSTRUCT WHERE { ?c kg:caseId ?id }",
        "ASK { ?e kg:leftOut true }",
    ],
)
def test_no_query_answers_from_part_of_the_graph(small, text):
    whole = store_of(*(small / layer for layer in LAYERS))
    expected = Answer.of(whole.query(text, prefixes=prefixes_of(Folder.open(small).manifest.home)))
    assert expected.rows
    assert collections.Counter(ask(small, text).rows) == collections.Counter(expected.rows)


def test_only_a_valid_query_over_events_makes_an_index(small, tmp_path):
    folder = shutil.copytree(small, tmp_path / "out", ignore=shutil.ignore_patterns(INDEX))
    assert ask(folder, "SELECT ?n { activity:Archive kg:eventCount ?n }").records() == [{"n": 1}]
    with pytest.raises(InputError, match="error at 2:"):
        ask(folder, "SELECT *\n{ ?e a kg:Event")
    assert not (folder / INDEX).exists()
    assert ask(folder, "ASK { ?e a kg:Event }").truth()
    assert (folder / INDEX).exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("SELECT (<urn:absent>(1) AS ?x) {}", "The query failed: .*urn:absent"),
        ("DELETE WHERE { ?s ?p ?o }", "not a valid SPARQL SELECT"),
        ("SELECT ?service { ?service }", "not a valid SPARQL SELECT"),
        ("ASK { ?s ?p '\udcff' }", "not a valid SPARQL SELECT"),
    ],
)
def test_a_faulty_query_is_explained(small, text, message):
    with pytest.raises(InputError, match=message):
        ask(small, text)


@pytest.mark.parametrize(
    "pattern",
    [
        "SERVICE <URL> { ?s ?p ?o }",
        "sErViCe<URL>{}",
        "SERVICE SILENT <URL> {}",
        "SERVICESILENT<URL>{}",
        "SERVICE # a comment\r<URL> {}",
        "SERVICE:x {}",
        "BIND(1 AS ?x).SERVICE <URL> {}",
        "OPTIONAL { ?s kg:size 1SERVICE <URL> {} }",
        "OPTIONAL { ?s kg:chosen trueSERVICE <URL> {} }",
        "OPTIONAL { ?s kg:chosen trueSERVICE:x {} }",
        "VALUES ?where { <URL> } SERVICE ?where {}",
        "FILTER EXISTS { SELECT * { SERVICE <URL> {} } }",
        "BIND('#' AS ?x) SERVICE <URL> {}",
        "BIND(kg:a\\' AS ?x) SERVICE <URL> {} BIND(kg:b\\' AS ?y)",
        "FILTER(1<2)SERVICE:x#>\n{}",
        "\\u0053ERVICE <URL> {}",
        "SER\\U00000056ICE <URL> {}",
    ],
)
def test_service_is_refused_however_it_is_written(small, pattern):
    with claims.listener() as (url, callers):
        prefixes = "".join(f"PREFIX {name}: <URL> " for name in ("", "trueSERAICE", "trueSERvICE"))
        text = f"{prefixes} ASK {{ {pattern} }}".replace("URL", url)
        with pytest.raises(InputError, match="SERVICE is not allowed"):
            ask(small, text)
    assert callers == []


def test_the_word_service_is_free_in_literals_iris_names_and_comments(small):
    text = """PREFIX service: <urn:service:>  # SERVICE <urn:x> {}
        SELECT ?service ?SERVICE { BIND("SERVICE <urn:x> {}" AS ?service)
        BIND(service:Service AS ?SERVICE) }"""
    assert ask(small, text).records() == [{"service": "SERVICE <urn:x> {}", "SERVICE": "urn:service:Service"}]
