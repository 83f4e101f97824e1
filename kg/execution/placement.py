"""Where a build runs: in this process, or on a Dask cluster."""

import contextlib
import importlib.util
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from kg.errors import InputError
from kg.execution.options import ExecutionOptions
from kg.execution.sites import InProcess, Site

if TYPE_CHECKING:
    from distributed import Client

_INSTALL = "pip install 'dask[distributed]' cryptography, or log2kg's dask extra"


@contextlib.contextmanager
def placed(
    options: ExecutionOptions, client: "Client | None", scratch: Path, *, sealed: bool
) -> Iterator[Site]:
    """If it is `sealed`, nothing of the log can be read in what a killed build leaves in `scratch`."""
    if not options.wants_dask(has_client=client is not None):
        try:
            yield InProcess()
        except MemoryError:
            raise InputError(
                "The build ran out of memory. Pass --workers 2, or more, to build it in partitions. "
                f"That needs Dask: {_INSTALL}"
            ) from None
    elif not all(map(importlib.util.find_spec, ["distributed", *["cryptography"] * sealed])):
        raise InputError(f"--workers and --scheduler need Dask. Install it with: {_INSTALL}")
    else:
        from kg.execution.dask.connect import connect
        from kg.execution.dask.parts import OnDask

        with connect(options, client, scratch, sealed=sealed) as workers:
            yield OnDask(workers, options.partitions)
