"""Addresses that are not what they seem, and stores that do not do what they say."""

import httpx
import pytest

import kg
from tests import servers
from tests.remote.moving import HOME, assert_holds, contents, load
from tests.remote.relay import relay

THEIRS = b"".join(b"<urn:test:a> <urn:test:b> %d ." % number for number in range(500))


def everything(server):
    return server.select("SELECT * { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } } ORDER BY ?g ?s ?p ?o")


def like_rdf4j_s_statements(request):
    """Takes updates, and ignores ?graph=: a POST adds to the default graph, a PUT or DELETE clears all."""
    if request.update:
        request.url = request.url.copy_with(path="/update")
    else:
        request.url = request.url.copy_with(
            path="/store", query=None if request.method == "DELETE" else b"default"
        )
        if request.method == "PUT":
            servers.CLIENT.delete(request.url.copy_with(query=None))


@pytest.mark.parametrize("path", ["/repositories/r/statements", "/behind/a/gateway"])
@pytest.mark.parametrize("earlier", [False, True], ids=["first load", "replacement"])
def test_an_address_that_ignores_the_graph_s_name_leaves_the_store_as_it_was(oxigraph, orders, path, earlier):
    oxigraph.put(None, THEIRS)
    oxigraph.put("urn:test:theirs", THEIRS)
    if earlier:
        load(orders(5), oxigraph.graph_store)
    before = everything(oxigraph)
    advice = "Load into .*/repositories/r/rdf-graphs/service$" if "statements" in path else "does not appear"
    with relay(oxigraph, like_rdf4j_s_statements) as store, pytest.raises(kg.InputError, match=advice):
        load(orders(), store.root + path, query_url=oxigraph.query, replace=True)
    assert everything(oxigraph) == before
    assert {request.method for request in store.requests} <= {"POST"}


def test_what_an_earlier_load_left_does_not_pass_for_the_probe(oxigraph, orders):
    with (
        relay(oxigraph, lambda request: request.method == "DELETE" and httpx.Response(403)) as store,
        pytest.raises(kg.InputError, match="403"),
    ):
        load(orders(), f"{store.root}/store")
    before = everything(oxigraph)
    assert before
    with relay(oxigraph, like_rdf4j_s_statements) as store, pytest.raises(kg.InputError, match="not appear"):
        load(orders(), store.root, query_url=oxigraph.query)
    assert everything(oxigraph) == before


@pytest.mark.parametrize("address", ["query", "update"])
def test_an_address_of_another_store_changes_neither(oxigraph, orders, address):
    with servers.oxigraph() as other:
        for server in (oxigraph, other):
            load(orders(5), server.graph_store)
        before = everything(oxigraph), everything(other)
        with pytest.raises(kg.InputError, match=getattr(other, address)):
            load(orders(), oxigraph.graph_store, replace=True, **{f"{address}_url": getattr(other, address)})
        assert (everything(oxigraph), everything(other)) == before


def test_a_delete_that_does_nothing_is_an_error(oxigraph, orders):
    with (
        relay(oxigraph, lambda request: request.method == "DELETE" and httpx.Response(204)) as store,
        pytest.raises(kg.InputError, match="did not delete"),
    ):
        load(orders(), f"{store.root}/store")
    assert HOME.graph("events") not in contents(oxigraph)


@pytest.mark.parametrize("graph", [HOME.graph("events"), f"{HOME.iri}staging/events"], ids=["own", "staged"])
def test_triples_in_a_graph_that_oxigraph_no_longer_lists_do_not_join_the_build(orders, tmp_path, graph):
    def upload(request):
        store.put(graph, THEIRS)
        return httpx.Response(200, headers={"Content-Type": "text/turtle"})

    with servers.oxigraph("--location", tmp_path) as store, relay(store, upload) as meanwhile:
        load(orders(5), store.graph_store)
        store.put(graph, b"")
        # The LOAD holds the DROP's transaction open while an upload commits.
        servers.CLIENT.post(store.update, data={"update": f"DROP GRAPH <{graph}> ; LOAD <{meanwhile.root}>"})
        assert contents(store)[graph] == 500
        assert servers.CLIENT.delete(store.graph_store, params={"graph": graph}).status_code == 404
        load(orders(), store.graph_store, replace=True)
        assert_holds(store, orders())
