"""Where a build keeps its log: in this process, or on a Dask cluster."""

import contextlib
import importlib.util
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from kg.errors import InputError
from kg.execution.sites import InMemory, Partitions
from kg.files import File
from kg.ingest import memory
from kg.ingest.account import Account
from kg.jobs.options import BuildOptions
from kg.jobs.reading import rdf_in, read_log
from kg.sources.registry import Source, files

if TYPE_CHECKING:
    from distributed import Client

_INSTALL = "pip install 'dask[distributed]', or log2kg's dask extra"
_USE_WORKERS = f"Pass --workers 2, or more, to build it in partitions. That needs Dask: {_INSTALL}"


@contextlib.contextmanager
def in_process(source: Source, options: BuildOptions) -> Iterator[tuple[Partitions, Account]]:
    if memory.cannot_fit(_log_files(source, options), room := memory.available()):
        raise InputError(
            f"The log cannot fit in this process's {room / 1e9:.1f} GB of memory. {_USE_WORKERS}"
        )
    try:
        events, account = read_log(source, options)
        yield InMemory(events), account
    except MemoryError:
        raise InputError(f"The build ran out of memory. {_USE_WORKERS}") from None


@contextlib.contextmanager
def on_cluster(
    source: Source, options: BuildOptions, client: "Client | None", scratch: Path
) -> Iterator[tuple[Partitions, Account]]:
    if not importlib.util.find_spec("distributed"):
        raise InputError(f"--workers and --scheduler need Dask. Install it with: {_INSTALL}")
    from kg.execution.dask.connect import connect
    from kg.execution.dask.parts import OnCluster
    from kg.ingest.on_dask import read

    found = _log_files(source, options)
    with connect(options, client, scratch) as cluster:
        if found:
            yield read(found, options, cluster, partitions=options.partitions)
        else:
            events, account = read_log(source, options)
            yield OnCluster.of(events, cluster, partitions=options.partitions), account


def _log_files(source: Source, options: BuildOptions) -> list[File]:
    """None for a DataFrame or for RDF, which only this process can read."""
    return [] if rdf_in(source, options) else files(source)
