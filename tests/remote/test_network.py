"""Proxies and certificates. Every proxy and store is a server of the test's own, on loopback."""

import contextlib
import os
import select
import shutil
import socket
import socketserver
import ssl
import subprocess
import threading
import traceback

import httpx
import pytest

import kg
from kg.remote.connection import Address
from tests.remote.moving import ask, load
from tests.remote.relay import relay
from tests.servers import free_ports
from tests.support import require

ELSEWHERE = "store.test"


@pytest.fixture(autouse=True)
def network(monkeypatch):
    """No proxy but the test's, and any name is loopback without being looked up."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy") or "SSL_CERT" in name]:
        monkeypatch.delenv(name)
    resolve = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest, **more: resolve("127.0.0.1", *rest, **more))
    monkeypatch.setenv("KG_STORE_TOKEN", "t0ken")


def at(host, url):
    return url.replace("127.0.0.1", host)


@contextlib.contextmanager
def socks_proxy(server, greeting=b"\5\0"):
    """A SOCKS5 proxy that takes any host for this server. Yields its URL and the requests to connect."""
    requests = []

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            client = self.request
            client.recv(300)
            client.sendall(greeting)
            requests.append(client.recv(300))
            address = ("127.0.0.1", httpx.URL(server.query).port)
            with contextlib.suppress(ConnectionError), socket.create_connection(address) as store:
                client.sendall(b"\5\0\0\1" + bytes(6))
                other = {client: store, store: client}
                while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as listening:
        listening.daemon_threads = True
        threading.Thread(target=listening.serve_forever, args=[0.01]).start()
        try:
            yield f"socks5://127.0.0.1:{listening.server_address[1]}", requests
        finally:
            listening.shutdown()


def assert_loads_and_answers(root, orders):
    load(orders(), f"{root}/store")
    assert ask(f"{root}/query", "summary").records()[0]["cases"] == 20


@pytest.mark.parametrize(("variable", "host"), [("HTTP_PROXY", "127.0.0.1"), ("all_proxy", "localhost")])
def test_no_request_to_this_machine_goes_to_a_proxy(oxigraph, orders, monkeypatch, variable, host):
    with relay(oxigraph) as proxy:
        monkeypatch.setenv(variable, proxy.root)
        load(orders(5), at(host, oxigraph.graph_store))
        load(orders(), at(host, oxigraph.graph_store), replace=True)
        assert len(kg.query(at(host, oxigraph.query), "activities")) == 3
        assert kg.build(at(host, oxigraph.query)).query("summary")["cases"][0] == 20
    assert proxy.requests == []


@pytest.mark.parametrize(
    "host", ["LOCALHOST.", "a.localhost", "127.8.9.1", "127.1", "0.0.0.0", "[::1]", "[::]", "[::ffff:7f00:1]"]
)
def test_this_machine_has_many_spellings(host):
    assert Address.of(f"http://{host}:7878/query").is_local


@pytest.mark.parametrize(
    "host", ["localhost.test", "mylocalhost", "127.0.0.1.test", "192.0.2.1", "bücher.test"]
)
def test_other_hosts_are_not_this_machine(host):
    assert not Address.of(f"http://{host}/query").is_local


def test_each_address_of_a_load_takes_its_own_route(oxigraph, orders, monkeypatch):
    with relay(oxigraph) as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.root)
        load(orders(), at(ELSEWHERE, oxigraph.graph_store), query_url=oxigraph.query)
    assert {request.url.path for request in proxy.requests} == {"/store"}


def test_a_socks_proxy_carries_requests_to_other_hosts_only(oxigraph, orders, monkeypatch):
    root = oxigraph.query.removesuffix("/query")
    with socks_proxy(oxigraph) as (url, requests):
        monkeypatch.setenv("ALL_PROXY", url)
        assert_loads_and_answers(at(ELSEWHERE, root), orders)
        assert_loads_and_answers(root, orders)
    assert {ELSEWHERE.encode() in request for request in requests} == {True}


def test_a_proxy_that_does_not_speak_socks_is_a_clear_error(oxigraph, monkeypatch):
    with socks_proxy(oxigraph, greeting=b"HTTP/1.1 400 Bad Request\r\n\r\n") as (url, _):
        monkeypatch.setenv("ALL_PROXY", url)
        with pytest.raises(kg.InputError, match="the proxy"):
            ask(at(ELSEWHERE, oxigraph.query), "ASK {}")


def test_no_proxy_exempts_a_host(oxigraph, orders, monkeypatch):
    with relay(oxigraph) as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.root)
        monkeypatch.setenv("NO_PROXY", ELSEWHERE)
        assert_loads_and_answers(at(ELSEWHERE, oxigraph.query.removesuffix("/query")), orders)
    assert proxy.requests == []


@pytest.mark.parametrize("proxy", ["http://{}", "socks5://{}", "socks4://{}", "socks://{}", "http://{}x"])
def test_a_proxy_that_cannot_be_used_is_named_and_spares_this_machine(oxigraph, monkeypatch, proxy):
    monkeypatch.setenv("ALL_PROXY", proxy.format(f"ann:hunter2@127.0.0.1:{free_ports(1)[0]}"))
    assert ask(oxigraph.query, "ASK {}").truth()
    with pytest.raises(kg.InputError, match="NO_PROXY") as caught:
        ask(at(ELSEWHERE, oxigraph.query), "ASK {}")
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


def test_a_private_authority_is_trusted_once_it_is_named(oxigraph, orders, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "authority.pem"
    making = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    command = [require(shutil.which("openssl"), "OpenSSL"), *making.split()]
    subprocess.run([*command, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with relay(oxigraph, tls=tls) as store:
        with pytest.raises(kg.InputError, match=r"private authority.*SSL_CERT_FILE"):
            load(orders(), f"{store.root}/store")
        for wrong in (key, tmp_path / "absent.pem"):
            monkeypatch.setenv("SSL_CERT_FILE", str(wrong))
            with pytest.raises(kg.InputError, match="SSL_CERT_FILE must name"):
                load(orders(), f"{store.root}/store")
        assert store.requests == []
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert_loads_and_answers(store.root, orders)
