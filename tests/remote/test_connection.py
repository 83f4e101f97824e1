import base64
import time
import traceback

import httpx
import pytest

import kg
from tests.remote.moving import ask, contents, load
from tests.remote.relay import relay
from tests.servers import free_ports
from tests.support import run

SECRET = "s3cret-Wörd"
TOKEN = "t0ken.value"
BASIC = "Basic " + base64.b64encode(f"ann:{SECRET}".encode()).decode()
CREDENTIALS = {
    BASIC: {"KG_STORE_USER": "ann", "KG_STORE_PASSWORD": SECRET},
    f"Bearer {TOKEN}": {"KG_STORE_TOKEN": TOKEN},
}


@pytest.fixture(params=CREDENTIALS, ids=["Basic", "Bearer"])
def authorization(request, monkeypatch):
    for name, value in CREDENTIALS[request.param].items():
        monkeypatch.setenv(name, value)
    return request.param


def guarded(authorization, answer=lambda request: None):
    refusal = httpx.Response(401, headers={"WWW-Authenticate": 'Basic realm="store"'})
    return lambda request: (
        answer(request) if request.headers.get("authorization") == authorization else refusal
    )


def redirect(to):
    return httpx.Response(307, headers={"Location": to})


def failure(job, *arguments, **keywords):
    """All that Python would print of the job's error."""
    with pytest.raises(kg.InputError) as caught:
        job(*arguments, **keywords)
    return "".join(traceback.format_exception(caught.value))


def test_credentials_from_the_environment_open_a_store(oxigraph, orders, authorization):
    with relay(oxigraph, guarded(authorization)) as store:
        load(orders(), f"{store.root}/store")
        assert ask(f"{store.root}/query", "summary").records()[0]["cases"] == 20


def test_digest_opens_virtuoso_and_a_wrong_password_names_the_variables(virtuoso, orders, monkeypatch):
    load(orders(), virtuoso.graph_store)
    assert ask(virtuoso.update, "ASK { ?case a kg:Case }").truth()
    monkeypatch.setenv("KG_STORE_PASSWORD", SECRET)
    message = failure(load, orders(), virtuoso.graph_store)
    assert "Check $KG_STORE_USER" in message
    assert SECRET not in message


def test_a_password_is_never_shown_to_a_store_that_asks_for_digest(oxigraph, monkeypatch):
    monkeypatch.setenv("KG_STORE_USER", "ann")
    monkeypatch.setenv("KG_STORE_PASSWORD", SECRET)
    challenge = {"WWW-Authenticate": 'Digest realm="store", nonce="1", qop="auth"'}
    with relay(oxigraph, lambda request: httpx.Response(401, headers=challenge)) as store:
        failure(ask, f"{store.root}/query", "summary")
    schemes = {request.headers.get("authorization", "none").split()[0] for request in store.requests}
    assert schemes == {"none", "Digest"}


def test_nothing_follows_a_redirect_to_another_origin(oxigraph, orders, authorization):
    with (
        relay(oxigraph) as elsewhere,
        relay(oxigraph, guarded(authorization, lambda r: redirect(elsewhere.root + r.url.path))) as store,
    ):
        assert "redirects" in failure(load, orders(), f"{store.root}/store")
        assert "redirects" in failure(ask, f"{store.root}/query", "summary")
    assert elsewhere.requests == []


def test_a_redirect_within_the_origin_is_followed_and_keeps_the_graph_s_name(oxigraph, orders, authorization):
    def answer(request):
        return redirect(request.url.path.removeprefix("/old")) if "/old/" in request.url.path else None

    oxigraph.put("urn:test:other", b"<urn:test:a> <urn:test:b> 1 .")
    with relay(oxigraph, guarded(authorization, answer)) as store:
        loaded = load(orders(), f"{store.root}/old/store")
    assert contents(oxigraph).items() > {"urn:test:other": 1, **loaded.graphs}.items()


def test_credentials_do_not_go_to_a_query_address_of_another_origin(oxigraph, orders, authorization):
    with relay(oxigraph) as elsewhere, relay(oxigraph, guarded(authorization)) as store:
        load(orders(), f"{store.root}/store", query_url=f"{elsewhere.root}/query")
    assert {request.headers.get("authorization") for request in elsewhere.requests} == {None}


def test_an_error_page_that_repeats_the_request_gives_no_secret_away(oxigraph, orders, authorization):
    def answer(request):
        return httpx.Response(400, text=f"Bad request {request.url} with {request.headers['authorization']}")

    key = "k3y/in-url"
    with relay(oxigraph, guarded(authorization, answer)) as store:
        message = failure(load, orders(), f"{store.root}/store?key={key}")
    assert "Bad request" in message
    assert authorization.split()[1] not in message
    assert "k3y" not in message


@pytest.mark.parametrize("command", ["load", "query", "build"])
@pytest.mark.parametrize("form", ["ann:hunter2@{host}/store", "{host}/store?key=hunter2"])
def test_a_secret_typed_into_the_url_is_not_printed(orders, tmp_path, command, form):
    url = "http://" + form.format(host=f"127.0.0.1:{free_ports(1)[0]}")
    arguments = {"load": [orders(), url], "query": [url, "summary"], "build": [url, "-o", tmp_path]}
    result = run(command, *arguments[command])
    assert result.returncode == 2
    assert ("KG_STORE_PASSWORD" if "@" in form else "cannot be reached") in result.stderr
    assert "hunter2" not in result.stdout + result.stderr


def test_a_url_in_the_folder_s_place_is_not_printed(orders):
    result = run("load", f"http://ann:hunter2@127.0.0.1:{free_ports(1)[0]}/store", orders())
    assert (result.returncode, "hunter2" in result.stderr) == (2, False)


def test_a_token_that_http_cannot_carry_is_refused_unprinted(oxigraph, monkeypatch):
    monkeypatch.setenv("KG_STORE_TOKEN", f"{TOKEN}\nmore")
    assert TOKEN not in failure(ask, oxigraph.query, "summary")


def test_a_store_that_does_not_answer_in_time_is_an_error(oxigraph):
    with relay(oxigraph, lambda request: time.sleep(0.5)) as slow:
        assert "--timeout" in failure(ask, f"{slow.root}/query", "summary", timeout=0.1)
    assert len(slow.requests) == 1
