import json

import httpx
import pytest

import kg
from kg.folder.folder import Folder
from kg.rdf.vocabulary import Home
from kg.sparql.clauses import Clauses
from kg.sparql.index import Index
from kg.sparql.query import Query
from tests.remote.moving import ROW_LIMIT, ask, load
from tests.remote.relay import relay
from tests.support import LAYERS, run
from tests.web.serve.running import serving

EVENTS = "{ ?e kg:case/kg:caseId ?case ; kg:position ?position ; kg:activity/rdfs:label ?activity }"


def local(folder, query):
    return Index(Folder.open(folder)).ask(Query.find(query).bound({})).records()


def put_in_default_graph(server, *folders):
    server.put(None, b"".join((folder / layer).read_bytes() for folder in folders for layer in LAYERS))


def cutting(limit, spoil=lambda rows: rows):
    """Makes a store cut its tables without a sign."""

    def answer(request):
        result = request.forward().json()
        rows = result["results"]["bindings"][:limit]
        result["results"]["bindings"] = spoil(rows) if b"OFFSET" in request.body else rows
        return httpx.Response(200, json=result)

    return answer


def test_the_only_log_is_asked_and_no_other_graph(store, orders):
    load(orders(), store.graph_store)
    store.put("urn:test:other", b"<urn:test:a> a <https://w3id.org/log2kg#Case> .")
    for query in ("summary", "activities", "SELECT (COUNT(*) AS ?n) { ?case a kg:Case }"):
        assert ask(store.query, query).records() == local(orders(), query)


def test_one_of_several_logs_must_be_named(store, orders):
    load(orders(), store.graph_store)
    load(orders(3, "bills"), store.graph_store)
    with pytest.raises(kg.InputError, match="--name: 'bills', 'orders'"):
        ask(store.query, "summary")
    with pytest.raises(kg.InputError, match="Did you mean 'bills'"):
        ask(store.query, "summary", "bill")
    result = run("query", store.query, "summary", "--name", "bills", "--format", "csv")
    assert result.stdout.splitlines()[1] == "9,3,3,7"


def test_logs_of_one_name_under_two_bases_go_by_their_iris(oxigraph, orders, tmp_path):
    load(orders(), oxigraph.graph_store)
    kg.build(orders(5), tmp_path, base="urn:test:")
    load(tmp_path, oxigraph.graph_store)
    with pytest.raises(kg.InputError, match="'urn:test:orders/'"):
        ask(oxigraph.query, "summary", "orders")
    assert ask(oxigraph.query, "summary", "urn:test:orders/").records()[0]["cases"] == 5


def test_a_name_that_the_store_lacks_is_not_answered_from_another_log(oxigraph, orders):
    with pytest.raises(kg.InputError, match="holds no log"):
        ask(oxigraph.query, "summary")
    load(orders(), oxigraph.graph_store)
    with pytest.raises(kg.InputError, match="has no log 'bills'"):
        ask(oxigraph.query, "summary", "bills")


def test_a_log_in_the_default_graph_is_asked_if_it_is_alone(oxigraph, orders):
    put_in_default_graph(oxigraph, orders())
    assert ask(oxigraph.query, "summary", "orders").records() == local(orders(), "summary")
    put_in_default_graph(oxigraph, orders(), orders(3, "bills"))
    with pytest.raises(kg.InputError, match="cannot keep them apart"):
        ask(oxigraph.query, "summary", "orders")


def test_kg_serve_is_asked_like_any_store(orders):
    with serving(orders(100)) as (_, address):
        for query in ("summary", f"SELECT * {EVENTS} ORDER BY ?case ?position"):
            assert ask(f"{address}sparql", query).records() == local(orders(100), query)


def test_a_query_may_choose_its_own_graphs(store, orders):
    load(orders(), store.graph_store)
    store.put("urn:test:other", b"<urn:test:a> <urn:test:b> 1 .")
    assert ask(store.query, "SELECT ?o FROM <urn:test:other> { ?s ?p ?o }").records() == [{"o": 1}]
    found = ask(store.query, "SELECT DISTINCT ?g { GRAPH ?g { case:c0 ?p ?o } }")
    assert found.records() == [{"g": Home.of("orders").graph("events")}]


def test_every_form_of_query_is_answered(store, orders):
    load(orders(), store.graph_store)
    assert ask(store.query, "# add or select\nASK { ?case a kg:Case }").truth()
    assert not ask(store.query, "ASK { ?case kg:length 99 }").truth()
    assert len(list(ask(store.query, "CONSTRUCT WHERE { ?case a kg:Case }").triples())) == 20
    assert ask(store.query, "DESCRIBE case:c0").form == "graph"
    restrictions = "SELECT ?r { ?r a owl:Restriction }"
    assert len(ask(store.query, restrictions).records()) == len(local(orders(), restrictions)) > 0


def test_an_update_is_never_sent(oxigraph):
    with relay(oxigraph) as store, pytest.raises(kg.InputError, match="must be a SELECT"):
        ask(f"{store.root}/query", "DELETE WHERE { { SELECT * { ?s ?p ?o } } }")
    assert not any(b"DELETE" in request.body for request in store.requests)


@pytest.mark.parametrize(
    "query",
    [
        f"SELECT ?case ?position {EVENTS} ORDER BY DESC(?position) ?case # the end",
        f"SELECT ?activity {EVENTS} ORDER BY DESC(?activity)",
        f"SELECT * {EVENTS} ORDER BY ?case ?position LIMIT 400 OFFSET 7",
        f"SELECT * {EVENTS} ORDER BY ?case ?position LIMIT {ROW_LIMIT}",
        f"SELECT ?case (COUNT(*) AS ?n) {EVENTS} GROUP BY ?case ORDER BY ?case",
        f"SELECT DISTINCT ?case FROM <{Home.of('orders').graph('events')}> WHERE {EVENTS} ORDER BY ?case",
    ],
    ids=["ordered", "equal rows", "slice", "at the limit", "grouped", "own dataset"],
)
def test_a_table_past_virtuoso_s_row_limit_is_fetched_whole_and_in_order(virtuoso, orders, query):
    load(orders(200), virtuoso.graph_store)
    expected = local(orders(200), query.replace(f"FROM <{Home.of('orders').graph('events')}>", ""))
    assert len(expected) >= ROW_LIMIT
    assert ask(virtuoso.query, query).records() == expected


@pytest.mark.parametrize("query", ["CONSTRUCT WHERE { ?e a kg:Event }", "DESCRIBE ?e { ?e a kg:Event }"])
def test_a_graph_that_virtuoso_cuts_without_a_sign_is_an_error(virtuoso, orders, query):
    load(orders(200), virtuoso.graph_store)
    with pytest.raises(kg.InputError, match="cut the answer"):
        ask(virtuoso.query, query)


def test_a_table_that_a_store_cuts_without_a_sign_is_fetched_whole(oxigraph, orders):
    load(orders(100), oxigraph.graph_store)
    query = f"SELECT * {EVENTS} VALUES ?position {{ 1 3 }}"
    with relay(oxigraph, cutting(120)) as store:
        found = ask(f"{store.root}/query", query).records()
    assert sorted(map(json.dumps, found)) == sorted(map(json.dumps, local(orders(100), query)))


def test_pages_that_do_not_join_are_an_error(oxigraph, orders):
    load(orders(100), oxigraph.graph_store)
    with (
        relay(oxigraph, cutting(120, lambda rows: rows[::-1])) as store,
        pytest.raises(kg.InputError, match="do not join"),
    ):
        ask(f"{store.root}/query", f"SELECT * {EVENTS}")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (
            lambda body: httpx.Response(200, content=body, headers={"X-SQL-State": "S1TAT"}),
            "part of the answer",
        ),
        (lambda body: httpx.Response(200, content=body[:-20]), "whole SPARQL result"),
        (lambda body: httpx.Response(200, html="<html>Sign in</html>"), "whole SPARQL result"),
    ],
    ids=["time limit", "cut off", "web page"],
)
def test_a_partial_answer_is_an_error(oxigraph, orders, spoil, message):
    load(orders(), oxigraph.graph_store)
    with (
        relay(
            oxigraph, lambda request: b"caseId" in request.body and spoil(request.forward().content)
        ) as store,
        pytest.raises(kg.InputError, match=message),
    ):
        ask(f"{store.root}/query", f"SELECT * {EVENTS}")


@pytest.mark.parametrize(
    "text",
    [
        'SELECT * { ?a ?b """ } LIMIT 1 " """ FILTER (?a < 3 && ?b > 2) } '
        "ORDER BY (EXISTS { ?a ?b ?c }) LIMIT 5",
        "PREFIX limit: <urn:test:#> SELECT ?from { { SELECT * { ?from limit:a\\#b 1 } LIMIT 1 } } limit#1\n5",
    ],
)
def test_only_the_outermost_keywords_count(text):
    query = Clauses(text)
    assert (query.form, query.limit, query.has("FROM")) == ("SELECT", 5, False)
