import pytest

from tests import servers


@pytest.fixture(scope="session")
def running_postgres():
    with servers.postgres() as server:
        yield server


@pytest.fixture
def postgres(running_postgres, monkeypatch):
    """PostgreSQL with no tables, and its credentials in the environment."""
    for name, value in running_postgres.env.items():
        monkeypatch.setenv(name, value)
    yield running_postgres
    running_postgres.run("DROP SCHEMA IF EXISTS public, sales CASCADE; CREATE SCHEMA public")
