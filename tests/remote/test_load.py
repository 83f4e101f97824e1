import itertools
import time

import httpx
import pytest

import kg
from kg.remote.options import LoadOptions
from kg.remote.store import Addresses
from tests import servers
from tests.remote.moving import HOME, ask, assert_holds, cases, contents, edited, graph_of, in_parts, load
from tests.remote.relay import HANG_UP, relay
from tests.support import DATA, run

SMALL = 0.004  # MB, so that a small log takes several requests


def nth_upload(number, response):
    """Spoils that upload of events."""
    count = itertools.count(1)

    def answer(request):
        is_of_events = request.is_upload and request.graph.endswith("/events")
        return response(request) if is_of_events and next(count) == number else None

    return answer


def test_the_command_loads_a_build_and_reports_the_count(store, orders):
    result = run("load", orders(), store.graph_store)
    assert result.returncode == 0, result.stderr
    assert f"{len(graph_of(orders())):,} triples" in result.stdout
    assert_holds(store, orders())


def test_the_layers_share_no_triple_by_the_store_s_own_equality(oxigraph, example):
    graphs = load(example, oxigraph.graph_store).graphs
    [row] = oxigraph.select("SELECT (COUNT(*) AS ?n) { SELECT DISTINCT * { ?s ?p ?o } }", *graphs)
    assert int(row["n"]) == sum(graphs.values())


@pytest.mark.parametrize("log", ["awkward-labels.csv", "control-characters.csv", "utf8-bom.csv"])
def test_awkward_labels_arrive_as_they_are(store, tmp_path, log):
    graph = kg.build(DATA / "cases" / log, tmp_path, name="a log/é")
    load(tmp_path, store.graph_store)
    found = {row["activity"] for row in ask(store.query, "activities", "a log/é").records()}
    assert found == set(graph.query("activities")["activity"])


def test_requests_stay_within_their_size_and_blank_nodes_in_one(oxigraph, orders):
    with relay(oxigraph) as watched:
        load(orders(), f"{watched.root}/store", request_size=SMALL)
    uploads = [request for request in watched.requests if request.is_upload]
    [anonymous] = [request for request in uploads if b"_:" in request.body]
    assert anonymous.method == "PUT"
    assert max(len(request.body) for request in uploads if request is not anonymous) <= SMALL * 1e6
    assert_holds(oxigraph, orders())


def test_loading_the_same_build_again_writes_nothing(oxigraph, orders):
    load(orders(), oxigraph.graph_store)
    with relay(oxigraph) as watched:
        assert load(orders(), f"{watched.root}/store", replace=True).outcome == "unchanged"
    assert {request.url.path for request in watched.requests} == {"/query"}


def test_another_build_needs_replace_which_touches_no_other_graph(store, orders):
    store.put("urn:test:other", b"<urn:test:a> <urn:test:b> 1 .")
    load(orders(3, "bills"), store.graph_store)
    others = contents(store)
    load(orders(), store.graph_store)
    assert load(orders(), store.graph_store).outcome == "unchanged"
    with pytest.raises(kg.InputError, match="--replace"):
        load(orders(5), store.graph_store)
    assert cases(store, "orders") == 20

    loaded = load(orders(5), store.graph_store, replace=True)
    assert (loaded.outcome, cases(store, "orders"), cases(store, "bills")) == ("replaced", 5, 3)
    after = contents(store)
    assert after.pop(HOME.graph("description"))
    assert after == others | loaded.graphs
    assert sum(loaded.graphs.values()) == len(graph_of(orders(5)))


def test_graphs_that_were_changed_in_the_store_are_not_taken_for_the_build(oxigraph, orders):
    load(orders(), oxigraph.graph_store)
    oxigraph.put(HOME.graph("model"), b"<urn:test:a> <urn:test:b> 1 .")
    with pytest.raises(kg.InputError, match="changed there"):
        load(orders(), oxigraph.graph_store)
    load(orders(), oxigraph.graph_store, replace=True)
    assert_holds(oxigraph, orders())


def test_edited_files_load_with_their_blank_nodes_whole_and_their_repeats_merged(store, orders, tmp_path):
    chain = "".join(f"_:n{n} <urn:test:next> _:n{n + 1} .\n" for n in range(200))
    repeats = "event:c0.1 a kg:Event ; <urn:test:amount> 1.5, 1.50 ."
    folder = edited(orders(), tmp_path / "out", events=chain + repeats)
    load(folder, store.graph_store, request_size=SMALL)
    joined = "SELECT (COUNT(*) AS ?n) { ?a <urn:test:next> ?b . ?b <urn:test:next> ?c }"
    assert ask(store.query, joined).records() == [{"n": 199}]
    assert load(folder, store.graph_store).outcome == "unchanged"


def test_events_in_parts_go_into_one_graph(oxigraph, orders, tmp_path):
    load(in_parts(orders(), tmp_path / "out"), oxigraph.graph_store)
    assert_holds(oxigraph, orders())


@pytest.mark.parametrize(
    "failure",
    [
        lambda request: httpx.Response(503, headers={"Retry-After": "0"}),
        lambda request: httpx.Response(500, text="deadlock"),
        lambda request: request.forward() and HANG_UP,
        lambda request: time.sleep(1.5) or HANG_UP,
    ],
    ids=["busy", "deadlock", "lost answer", "stall"],
)
def test_a_request_that_fails_in_passing_is_repeated(oxigraph, orders, failure):
    with relay(oxigraph, nth_upload(2, failure)) as flaky:
        load(orders(), f"{flaky.root}/store", request_size=SMALL, timeout=1)
    assert_holds(oxigraph, orders())


def test_repeating_a_request_does_not_double_blank_nodes(oxigraph, orders):
    answers = iter([HANG_UP])
    with relay(oxigraph, lambda r: b"_:" in r.body and r.forward() and next(answers, None)) as flaky:
        load(orders(), f"{flaky.root}/store")
    assert next(answers, None) is None
    assert_holds(oxigraph, orders())


@pytest.mark.parametrize(
    ("status", "message"),
    [(507, "answered 507"), (204, "counts")],
    ids=["refused", "swallowed"],
)
@pytest.mark.parametrize("earlier", [False, True], ids=["first load", "replacement"])
def test_a_load_that_fails_halfway_leaves_the_store_as_it_was(oxigraph, orders, earlier, status, message):
    if earlier:
        load(orders(5), oxigraph.graph_store)
    before = contents(oxigraph)
    with (
        relay(oxigraph, nth_upload(3, lambda request: httpx.Response(status))) as failing,
        pytest.raises(kg.InputError, match=message),
    ):
        load(orders(), f"{failing.root}/store", replace=True, request_size=SMALL)
    assert contents(oxigraph) == before


def test_a_copy_too_large_for_one_of_virtuoso_s_transactions_is_made_row_by_row(orders, monkeypatch):
    with servers.virtuoso(transaction_bytes=200_000) as store:
        for name, value in store.env.items():
            monkeypatch.setenv(name, value)
        load(orders(5), store.graph_store, request_size=0.02)
        load(orders(1000), store.graph_store, request_size=0.02, replace=True)
        assert_holds(store, orders(1000))


def test_a_store_of_unknown_layout_needs_its_addresses(oxigraph, orders):
    def answer(request):
        request.url = request.url.copy_with(path="/store") if request.graph else request.url

    with relay(oxigraph, answer) as odd:
        with pytest.raises(kg.InputError, match="--query-url"):
            load(orders(), f"{odd.root}/graphs")
        load(orders(5), f"{odd.root}/graphs", query_url=oxigraph.query)
        with pytest.raises(kg.InputError, match="--update-url"):
            load(orders(), f"{odd.root}/graphs", query_url=oxigraph.query, replace=True)
        load(
            orders(), f"{odd.root}/graphs", query_url=oxigraph.query, update_url=oxigraph.update, replace=True
        )
    assert_holds(oxigraph, orders())


@pytest.mark.parametrize(
    ("path", "query", "update"),
    [
        ("/a%20b/data/", "/a%20b/query", "/a%20b/update"),
        ("/repositories/r/rdf-graphs/service", "/repositories/r", "/repositories/r/statements"),
        ("/sparql-graph-crud", "/sparql", "/sparql"),
        ("/?access-token=t", "/?access-token=t", "/?access-token=t"),
    ],
)
def test_the_other_addresses_are_derived(path, query, update):
    found = Addresses.of(f"http://127.0.0.1{path}", LoadOptions())
    assert (found.query.url.raw_path.decode(), found.update.url.raw_path.decode()) == (query, update)


def test_an_address_that_names_a_graph_is_refused(oxigraph, orders):
    with pytest.raises(kg.InputError, match="names the graphs itself"):
        load(orders(), oxigraph.graph_store + "?default")
