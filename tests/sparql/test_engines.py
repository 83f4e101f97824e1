"""Every packaged query and every rule gives the same answer on Oxigraph, rdflib, Virtuoso and Jena."""

import collections
import datetime

import pyoxigraph as ox
import pytest
import rdflib

import kg
from kg.resources import RULES
from kg.sparql.answer import Answer
from kg.sparql.query import Query
from tests import servers
from tests.sparql import claims
from tests.support import LAYERS, ROOT, store_of

QUERIES = {query.name: query for query in Query.packaged()}
WITH_PARAMETERS = [name for name, query in QUERIES.items() if query.parameters]


class Engines:
    """The engines, each holding the same files."""

    def __init__(self, files, stores, graph):
        self.store = store_of(*files)
        self.graph = rdflib.Graph()
        for file in files:
            self.graph.parse(file)
        for server in stores.values():
            server.put(graph, self.store.dump(format=ox.RdfFormat.N_TRIPLES, from_graph=ox.DefaultGraph()))
        self._stores, self._dataset = stores, {"default-graph-uri": graph}

    def oxigraph(self, text):
        return Answer.of(self.store.query(text))

    def rdflib(self, text):
        result = self.graph.query(text)
        if result.type == "CONSTRUCT":
            return _triples(result.serialize(format="nt"))
        return _solutions(result.serialize(format="json"))

    def virtuoso(self, text):
        return self._ask("virtuoso", text)

    def jena(self, text):
        return self._ask("jena", text)

    def _ask(self, store, text):
        constructs = "CONSTRUCT" in text
        accept = "text/turtle" if constructs else "application/sparql-results+json"
        form = {"query": text, **self._dataset}
        response = servers.CLIENT.post(self._stores[store].query, data=form, headers={"Accept": accept})
        assert response.is_success, response.text
        return _triples(response.content) if constructs else _solutions(response.content)


def _triples(turtle):
    return Answer.of(set(ox.parse(turtle, ox.RdfFormat.TURTLE)))


def _solutions(json):
    return Answer.of(ox.parse_query_results(json, ox.QueryResultsFormat.JSON))


def by_value(answer):
    """Stores rewrite numbers and times, and name blank nodes as they like."""

    def plain(term, value):
        if isinstance(term, ox.BlankNode):
            return "_"
        if isinstance(value, float):
            return round(value, 9)
        return value.astimezone(datetime.UTC) if isinstance(value, datetime.datetime) else value

    records = answer.records()
    return [tuple(map(plain, row, record.values())) for row, record in zip(answer.rows, records, strict=True)]


@pytest.fixture(scope="module")
def stores():
    with servers.virtuoso(max_rows=1_000_000) as virtuoso, servers.jena() as jena:
        yield {"virtuoso": virtuoso, "jena": jena}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return claims.build(tmp_path_factory.mktemp("claims"))


@pytest.fixture(scope="module")
def whole(small, stores):
    return Engines([small / layer for layer in LAYERS], stores, "urn:test:claims")


@pytest.fixture(scope="module")
def changing(box, stores, tmp_path_factory):
    box.save(folder := tmp_path_factory.mktemp("changing"))
    return Engines([folder / layer for layer in LAYERS], stores, "urn:test:box")


@pytest.fixture(scope="module")
def curated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("curated") / "out"
    kg.build(ROOT / "examples" / "insurance.csv", folder, curation=ROOT / "examples" / "curation.ttl")
    return folder


@pytest.fixture(scope="module", params=["small", "table1", "curated"])
def models(request, stores):
    folder = request.getfixturevalue(request.param)
    return Engines([folder / "model.ttl", folder / "ontology.ttl"], stores, f"urn:test:{request.param}")


@pytest.mark.parametrize("engine", [Engines.rdflib, Engines.virtuoso, Engines.jena])
class TestSameAnswerAsOxigraph:
    @pytest.mark.parametrize("name", QUERIES)
    def test_packaged_query(self, whole, engine, name):
        text = claims.with_values(QUERIES[name]).text
        expected, answer = whole.oxigraph(text), engine(whole, text)
        assert answer.variables == expected.variables
        assert by_value(answer) == by_value(expected)

    @pytest.mark.parametrize("name", WITH_PARAMETERS)
    def test_file_with_its_parameters_unbound(self, whole, engine, name):
        expected = collections.Counter(by_value(whole.oxigraph(QUERIES[name].text)))
        assert expected.keys() > set(by_value(whole.oxigraph(claims.with_values(QUERIES[name]).text)))
        assert collections.Counter(by_value(engine(whole, QUERIES[name].text))) == expected

    @pytest.mark.parametrize("time", ["2023-12-31", "2024-01-01T05:00", "2024-01-01T05:30:00+01:00"])
    def test_state_of_an_object_that_changes(self, changing, engine, time):
        text = QUERIES["object-state"].bound({"object": "box-1", "time": time}).text
        assert by_value(engine(changing, text)) == by_value(changing.oxigraph(text)) != []

    def test_value_with_quotes_and_backslashes(self, whole, engine):
        text = QUERIES["timeline"].bound({"case": claims.AWKWARD_CASE}).text
        assert [row["case"] for row in engine(whole, text).records()] == [claims.AWKWARD_CASE] * 2

    @pytest.mark.parametrize("rule", sorted(RULES.glob("*.rq")), ids=lambda path: path.stem)
    def test_rule(self, models, engine, rule):
        text = rule.read_text("utf-8")
        expected = collections.Counter(by_value(models.oxigraph(text)))
        assert collections.Counter(by_value(engine(models, text))) == expected
