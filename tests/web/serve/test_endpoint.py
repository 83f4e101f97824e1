"""The SPARQL 1.1 Protocol endpoint: what it answers, what it refuses, and what it stops."""

import concurrent.futures
import shutil
import socket
import sys
from pathlib import Path

import httpx
import pytest
from SPARQLWrapper import JSON, SPARQLWrapper

import kg
from kg.sparql.query import Query
from kg.web.serve.app import LARGEST_REQUEST
from tests.sparql.claims import listener
from tests.support import frame, run
from tests.web.serve.running import serving

COUNT = "SELECT (COUNT(*) AS ?n) { ?event a kg:Event }"
CASES = "CONSTRUCT WHERE { ?case kg:length 2 }"
PRODUCT = "{ ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l . ?m ?n ?o }"
RUNAWAY = f"SELECT (COUNT(*) AS ?count) {PRODUCT}"
CSV = {"Accept": "text/csv"}


def get(address, query, headers=CSV, **fields):
    return httpx.get(f"{address}sparql", params={"query": query, **fields}, headers=headers, timeout=60)


def post(address, content, media_type):
    return httpx.post(
        f"{address}sparql", content=content, headers=CSV | {"Content-Type": media_type}, timeout=60
    )


def test_a_query_comes_by_get_by_form_or_as_the_body(address):
    answers = [
        get(address, COUNT),
        httpx.post(f"{address}sparql", data={"query": COUNT}, headers=CSV),
        post(address, COUNT, "application/sparql-query; charset=UTF-8"),
    ]
    assert [answer.text for answer in answers] == ["n\r\n5\r\n"] * 3


def test_a_stock_client_can_use_it(address):
    client = SPARQLWrapper(f"{address}sparql", returnFormat=JSON)
    client.setQuery(COUNT)
    assert client.queryAndConvert()["results"]["bindings"][0]["n"]["value"] == "5"


@pytest.mark.parametrize(
    ("query", "accept", "media_type", "content"),
    [
        (COUNT, "", "application/sparql-results+json", '"value":"5"'),
        (COUNT, "*/*", "application/sparql-results+json", '"value":"5"'),
        (COUNT, "application/json", "application/sparql-results+json", '"value":"5"'),
        (COUNT, "text/csv;q=0.5, application/sparql-results+xml", "application/sparql-results+xml", ">5<"),
        (COUNT, "text/tab-separated-values; charset=utf-8", "text/tab-separated-values", "?n\n5\n"),
        (COUNT, "text/*, text/csv;q=0", "text/tab-separated-values", "?n\n5\n"),
        ("ASK {}", "text/turtle, */*;q=0.1", "application/sparql-results+json", '"boolean":true'),
        (CASES, "*/*", "text/turtle", "kg:length 2"),
        (CASES, "application/n-triples", "application/n-triples", '#length> "2"'),
        (CASES, "application/ld+json", "application/ld+json", '"@id"'),
        ("DESCRIBE case:c1", "application/rdf+xml", "application/rdf+xml", "<kg:length"),
    ],
)
def test_the_format_is_negotiated(address, query, accept, media_type, content):
    response = get(address, query, {"Accept": accept})
    assert response.headers["Content-Type"].partition(";")[0] == media_type
    assert content in response.text


def test_the_protocols_dataset_is_used(address):
    assert get(address, COUNT, **{"default-graph-uri": "urn:absent"}).text == "n\r\n0\r\n"
    assert get(address, COUNT, **{"named-graph-uri": "no IRI"}).status_code == 400


def test_a_parameter_is_bound_as_a_value(address):
    assert get(address, "SELECT ?x { VALUES ?x { UNDEF } }", **{"$x": "a } #"}).text == "x\r\na } #\r\n"


def test_a_parameter_that_names_nothing_is_refused(address):
    response = get(address, Query.named("timeline").text, **{"$case": "C1"})
    assert (response.status_code, "Did you mean 'c1'?" in response.text) == (400, True)


@pytest.mark.parametrize(
    ("content", "media_type", "status", "message"),
    [
        ("SELECT {", "application/sparql-query", 400, "not a valid"),
        (b"ASK {} #\xff", "application/sparql-query", 400, "UTF-8"),
        ("DROP ALL", "application/sparql-query", 400, "not a valid"),
        ("query=ASK{}&query=ASK{}", "application/x-www-form-urlencoded", 400, "exactly one"),
        ("", "application/x-www-form-urlencoded", 400, "exactly one"),
        ("DROP ALL", "application/sparql-update", 403, "read-only"),
        ("update=DROP+ALL", "application/x-www-form-urlencoded", 403, "read-only"),
        (CASES, "application/sparql-query", 406, "text/turtle"),
        ("ASK {}", "text/plain", 415, "application/sparql-query"),
        ("ASK {" + "{" * 100_000, "application/sparql-query", 503, "nests too deeply"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_is_explained_and_changes_nothing(address, content, media_type, status, message):
    response = post(address, content, media_type)
    assert (response.status_code, response.headers["Content-Type"]) == (status, "text/plain; charset=utf-8")
    assert message in response.text
    assert get(address, COUNT).text == "n\r\n5\r\n"


def test_a_large_request_is_refused_before_it_is_read(address):
    url = httpx.URL(address)
    with socket.create_connection((url.host, url.port)) as client:
        headers = f"Host: {url.host}\r\nContent-Length: {LARGEST_REQUEST + 1}"
        client.sendall(f"POST /sparql HTTP/1.1\r\n{headers}\r\n\r\n".encode())
        assert client.makefile().readline().split()[1] == "413"


def test_no_query_reaches_another_address_or_reads_a_file(address, folder):
    with listener() as (url, callers):
        assert get(address, f"ASK {{ SERVICE <{url}> {{}} }}").status_code == 400
        for source in (url, (folder / "events.ttl").as_uri()):
            assert get(address, f"LOAD <{source}>").status_code == 400
            assert get(address, f"ASK FROM <{source}> {{ ?s ?p ?o }}").text == "false\n"
            assert get(address, "ASK { ?s ?p ?o }", **{"default-graph-uri": source}).text == "false\n"
    assert callers == []


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1"}, 200),
        ({"Host": "rebound.example"}, 400),
        ({"Host": "localhost.rebound.example"}, 400),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_other_sites_get_no_answer(address, headers, status):
    response = get(address, COUNT, headers)
    assert response.status_code == status
    assert "Access-Control-Allow-Origin" not in response.headers


def test_eight_clients_at_once_each_get_their_own_answers(address):
    def client(number):
        return get(address, f"SELECT (COUNT(*) + {number} AS ?n) {{ ?event a kg:Event }}").text

    with concurrent.futures.ThreadPoolExecutor(8) as clients:
        assert list(clients.map(client, range(48))) == [f"n\r\n{number + 5}\r\n" for number in range(48)]


def holders_of_the_index(server):
    """The server's child processes that have the index open."""
    children = [pid for task in Path(f"/proc/{server.pid}/task").iterdir() for pid in _children(task)]
    return [
        pid
        for pid in children
        if any(".index" in str(fd.resolve()) for fd in Path(f"/proc/{pid}/fd").iterdir())
    ]


def _children(task):
    return (task / "children").read_text().split()


@pytest.mark.skipif(sys.platform != "linux", reason="it looks for the workers in /proc")
def test_a_runaway_query_is_ended_while_others_go_on(folder):
    with (
        serving(folder, "--timeout", "2") as (server, address),
        concurrent.futures.ThreadPoolExecutor() as pool,
    ):
        runaways = [pool.submit(get, address, query) for query in (RUNAWAY, f"SELECT * {PRODUCT}")]
        assert get(address, COUNT).text == "n\r\n5\r\n"
        assert not any(runaway.done() for runaway in runaways)
        for runaway in runaways:
            assert (runaway.result().status_code, "after 2 s" in runaway.result().text) == (503, True)
        assert len(holders_of_the_index(server)) <= 1
        assert get(address, COUNT).text == "n\r\n5\r\n"
        [worker] = holders_of_the_index(server)
    assert server.returncode == 0
    assert not Path(f"/proc/{worker}").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_a_query_that_hoards_memory_is_ended(folder):
    with serving(folder, "--memory", "256") as (_, address):
        response = get(address, f"SELECT * {PRODUCT} ORDER BY ?a")
        assert (response.status_code, "256 MB" in response.text) == (503, True)
        assert get(address, COUNT).text == "n\r\n5\r\n"


def test_a_port_in_use_is_a_message(folder, address):
    result = run("serve", folder, "--port", httpx.URL(address).port)
    assert result.returncode == 2
    assert "Pass another --port" in result.stderr


def test_every_answer_after_a_rebuild_is_of_the_new_build(folder, tmp_path):
    folder = shutil.copytree(folder, tmp_path / "out")
    with serving(folder) as (_, address), concurrent.futures.ThreadPoolExecutor(3) as clients:
        assert get(address, COUNT).text == "n\r\n5\r\n"
        kg.build(frame("abcdefg"), folder, name="renamed")
        answers = clients.map(lambda _: get(address, "SELECT ?n { case:c0 kg:length ?n }").text, range(6))
        assert list(answers) == ["n\r\n7\r\n"] * 6
        assert "<h1>renamed</h1>" in httpx.get(address).text
        shutil.rmtree(folder / ".index")
        assert get(address, COUNT).text == "n\r\n7\r\n"


def test_a_folder_that_takes_no_index_is_served_from_a_temporary_one(folder, tmp_path, monkeypatch):
    folder = shutil.copytree(folder, tmp_path / "out", ignore=shutil.ignore_patterns(".index"))
    (folder / ".index").symlink_to("absent")  # root could write to a folder that is merely read-only
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    with serving(folder) as (_, address):
        assert get(address, COUNT).text == "n\r\n5\r\n"
        assert list(temporary.iterdir())
    assert not list(temporary.iterdir())
