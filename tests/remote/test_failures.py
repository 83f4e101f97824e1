"""However a load ends, no query gets part of a build, no build is lost, and the next load puts all right."""

import itertools
import signal
import subprocess
import sys
import threading
import time

import httpx
import pytest

import kg
from tests.remote.moving import HOME, assert_holds, cases, contents, empty, load
from tests.remote.relay import HANG_UP, relay

MARK = HOME.graph("unfinished")
EITHER_LOAD = pytest.mark.parametrize("earlier", [False, True], ids=["first load", "replacement"])


def is_of_events(request):
    return request.is_upload and request.graph.endswith("/events")


def is_the_swap(request):
    return "staging/events" in request.update


def first(matches, answer):
    """Answers the first request that matches, and lets the others through."""
    count = itertools.count()
    return lambda request: answer(request) if matches(request) and next(count) == 0 else None


def interrupt():
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
    time.sleep(0.2)  # in which a client that did not wait would clear up


def under(kind, graphs):
    start = HOME.namespace(kind).iri
    return {graph.removeprefix(start): size for graph, size in graphs.items() if graph.startswith(start)}


@EITHER_LOAD
def test_a_store_may_go_away_after_any_write(oxigraph, orders, earlier):
    def dying(request):
        if len(states) == last:
            return HANG_UP
        response = request.forward()
        if request.is_write and (now := contents(oxigraph)) != (states or [old])[-1]:
            states.append(now)
        return response

    load(orders(2), oxigraph.graph_store)
    new = under("graph", contents(oxigraph))
    for last in itertools.count(1):  # noqa: B007
        empty(oxigraph)
        if earlier:
            load(orders(1), oxigraph.graph_store)
        old, states = contents(oxigraph), []
        with relay(oxigraph, dying) as store:
            try:
                load(orders(2), f"{store.root}/store", replace=earlier, retries=0)
                break
            except kg.InputError:
                left = contents(oxigraph)
        if MARK in left:
            assert under("previous", left) == under("graph", old)
            with pytest.raises(kg.InputError, match="run kg load again"):
                cases(oxigraph)
        else:
            assert under("graph", left) in (under("graph", old), new)
        load(orders(2), oxigraph.graph_store, replace=earlier)
        assert_holds(oxigraph, orders(2))
    assert last > 8


def losing_triples(request):
    text = request.update.replace("WHERE {", "WHERE { FILTER (!isNumeric(?o))")
    request.body = str(httpx.QueryParams(update=text)).encode()


def stopping_halfway(request):
    request.body = str(httpx.QueryParams(update=request.update.rpartition(" ;\n")[0])).encode()
    return request.forward() and httpx.Response(500)


@pytest.mark.parametrize("spoil", [losing_triples, stopping_halfway])
@pytest.mark.parametrize("source", ["graph/events> { ?s", "staging/events"], ids=["aside", "into place"])
def test_a_copy_that_goes_wrong_leaves_the_earlier_build_in_place(oxigraph, orders, source, spoil):
    load(orders(5), oxigraph.graph_store)
    before = contents(oxigraph)
    with (
        relay(oxigraph, first(lambda request: source in request.update, spoil)) as store,
        pytest.raises(kg.InputError, match=r"was to copy|answered 500"),
    ):
        load(orders(), f"{store.root}/store", replace=True)
    assert (contents(oxigraph), cases(oxigraph)) == (before, 5)


def test_the_earlier_build_outlasts_two_replacements_that_fail(oxigraph, orders):
    load(orders(5), oxigraph.graph_store)
    before = contents(oxigraph)
    with (
        relay(oxigraph, lambda request: is_the_swap(request) and request.forward() and HANG_UP) as store,
        pytest.raises(kg.InputError, match=f"kept in the graphs under <{HOME.iri}previous/>"),
    ):
        load(orders(), f"{store.root}/store", replace=True)
    assert sum(map(is_the_swap, store.requests)) == 1
    with pytest.raises(kg.InputError, match=r"replacement broke off\. Pass --replace"):
        load(orders(), oxigraph.graph_store)
    with (
        relay(oxigraph, first(is_the_swap, losing_triples)) as store,
        pytest.raises(kg.InputError, match="was to copy"),
    ):
        load(orders(), f"{store.root}/store", replace=True)
    assert (contents(oxigraph), cases(oxigraph)) == (before, 5)


@pytest.mark.parametrize(
    ("earlier", "moment"),
    [
        (False, lambda request: request.graph.endswith("probe")),
        (False, is_of_events),
        (True, is_of_events),
        (True, lambda request: "previous/events" in request.update),
        (True, is_the_swap),
    ],
    ids=["probe", "upload", "staging", "copy aside", "copy into place"],
)
def test_ctrl_c_waits_for_the_write_in_flight_and_then_undoes_it(oxigraph, orders, earlier, moment):
    if earlier:
        load(orders(5), oxigraph.graph_store)
    before, committed = contents(oxigraph), threading.Event()

    def slowly(request):
        interrupt()
        response = request.forward()
        committed.set()
        return response

    with relay(oxigraph, first(moment, slowly)) as store:
        with pytest.raises(KeyboardInterrupt, match=r"^$"):
            load(orders(), f"{store.root}/store", replace=earlier)
        assert committed.wait(30)
    assert contents(oxigraph) == before
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@pytest.mark.parametrize("end", ["second Ctrl-C", "lost connection", "gateway"])
def test_an_upload_that_commits_after_the_load_has_ended_finds_the_mark(oxigraph, orders, end):
    def unanswered(request):
        if end == "second Ctrl-C":
            interrupt()
            interrupt()
        return httpx.Response(504) if end == "gateway" else HANG_UP

    with (
        relay(oxigraph, first(is_of_events, unanswered)) as store,
        pytest.raises(KeyboardInterrupt if "Ctrl-C" in end else kg.InputError, match="marked as unfinished"),
    ):
        load(orders(), f"{store.root}/store", retries=0)
    next(filter(is_of_events, store.requests)).forward().raise_for_status()
    with pytest.raises(kg.InputError, match="run kg load again"):
        cases(oxigraph)
    load(orders(5), oxigraph.graph_store)
    assert_holds(oxigraph, orders(5))


@pytest.mark.parametrize(
    ("signals", "message", "graphs"),
    [([signal.SIGTERM], "nothing was changed", set()), ([signal.SIGINT] * 2, "marked as unfinished", {MARK})],
    ids=["once", "twice"],
)
def test_the_interrupted_command_says_what_it_leaves(oxigraph, orders, signals, message, graphs):
    def interrupting(request):
        for number in signals:
            process.send_signal(number)
            time.sleep(0.5)
        return httpx.Response(204)

    with relay(oxigraph, first(is_of_events, interrupting)) as store:
        command = [sys.executable, "-m", "kg", "load", orders(), f"{store.root}/store"]
        process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        assert message in process.communicate()[1]
    assert (process.returncode, contents(oxigraph).keys()) == (130, graphs)


def test_an_upload_that_was_repeated_may_still_commit_late(oxigraph, orders):
    with relay(oxigraph, first(is_of_events, lambda request: httpx.Response(504))) as store:
        load(orders(), f"{store.root}/store")
    next(filter(is_of_events, store.requests)).forward().raise_for_status()
    assert_holds(oxigraph, orders())


def test_a_put_is_not_repeated_after_a_time_out(oxigraph, orders):
    with (
        relay(
            oxigraph, first(lambda request: request.method == "PUT", lambda _: httpx.Response(504))
        ) as store,
        pytest.raises(kg.InputError, match="marked as unfinished"),
    ):
        load(orders(), f"{store.root}/store")
    assert MARK in contents(oxigraph)
