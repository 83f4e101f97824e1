import functools

import pytest

import kg
from tests import servers
from tests.remote.moving import ROW_LIMIT, empty
from tests.support import frame


@pytest.fixture(scope="session")
def running_virtuoso():
    with servers.virtuoso(max_rows=ROW_LIMIT) as server:
        yield server


@pytest.fixture
def virtuoso(running_virtuoso, monkeypatch):
    """Virtuoso with a low row limit and no data, and its credentials in the environment."""
    server = running_virtuoso
    for name, value in server.env.items():
        monkeypatch.setenv(name, value)
    yield server
    empty(server)


@pytest.fixture(scope="session")
def running_jena():
    with servers.jena() as server:
        yield server


@pytest.fixture
def jena(running_jena):
    yield running_jena
    empty(running_jena)


@pytest.fixture
def oxigraph():
    with servers.oxigraph() as server:
        yield server


@pytest.fixture(params=["oxigraph", "virtuoso", "jena"])
def store(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def orders(tmp_path_factory):
    """Builds a log of so many cases of three events. Tests that change a build work on a copy."""

    @functools.cache
    def build(cases=20, name="orders"):
        folder = tmp_path_factory.mktemp("orders") / "out"
        log = frame(*[["Open order", "Check order", "Send bill"]] * cases)
        kg.build(log.assign(resource=[f"clerk {row % 7}" for row in range(len(log))]), folder, name=name)
        return folder

    return build
