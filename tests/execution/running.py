"""A real Dask scheduler and real workers, as processes on loopback, and what builds on them should equal."""

import contextlib
import subprocess
import sys

from kg.folder.folder import Folder
from kg.jobs.build import build as build_folder
from kg.jobs.options import BuildOptions
from tests.support import ROOT, triples

EXAMPLE = ROOT / "examples" / "insurance.csv"
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@contextlib.contextmanager
def dask(*arguments):
    command = [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def worker(client, folder):
    """One more worker, with no nanny to restart it. Gives its process and its address."""
    before = set(client.nthreads())
    flags = ("--no-nanny", "--nthreads", 1, "--memory-limit", 0, "--local-directory", folder)
    with dask("worker", client.scheduler.address, *flags) as process:
        client.wait_for_workers(len(before) + 1, timeout=120)
        [address] = set(client.nthreads()) - before
        yield process, address


def build(source, output, client=None, **options):
    return build_folder(source, output, BuildOptions(**options), client=client)


def assert_same_graph(parted, whole):
    """The same event triples, each of them once, and the same bytes in every other file."""
    parted, whole = Folder.open(parted), Folder.open(whole)
    by_file = [triples(path) for path in parted.layer("events")]
    assert len(by_file) > 1
    assert set().union(*by_file) == triples(*whole.layer("events"))
    assert sum(map(len, by_file)) == len(set().union(*by_file))
    assert _lines(parted) == _lines(whole)
    assert _others(parted) == _others(whole)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def _lines(folder):
    texts = (path.read_bytes() for path in folder.layer("events"))
    return sum(not line.startswith(b"@prefix") for text in texts for line in text.splitlines())


def _others(folder):
    return {
        name: digest
        for name, digest in folder.manifest.files.items()
        if not name.startswith(("events", "log/"))
    }
