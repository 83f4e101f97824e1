import pytest
from distributed import Client

from tests.execution.running import EXAMPLE, build, dask, worker
from tests.servers import free_ports


@pytest.fixture(scope="session")
def client(tmp_path_factory):
    """A client of a scheduler that has one worker."""
    [port] = free_ports(1)
    with (
        dask("scheduler", "--port", port),
        Client(f"tcp://127.0.0.1:{port}", timeout=120, set_as_default=False) as client,
        worker(client, tmp_path_factory.mktemp("worker")),
    ):
        yield client


@pytest.fixture(scope="session")
def parted(client, tmp_path_factory):
    """The example log, built in three parts. Tests that change it work on a copy."""
    return build(EXAMPLE, tmp_path_factory.mktemp("parted") / "out", client, partitions=3).path
