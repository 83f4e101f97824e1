"""The options that say where a build runs. They change nothing in its graph."""

import dataclasses

from kg.errors import InputError
from kg.options import OptionGroup, option


@dataclasses.dataclass(frozen=True, kw_only=True)
class ExecutionOptions(OptionGroup):
    workers: int | None = option(
        None, "Build a log larger than memory, on so many local Dask workers.", metavar="N", least=1
    )
    memory_limit: str | None = option(
        None,
        "Each local worker's memory, such as 2GB; by default they share 3/4 of the machine's.",
        metavar="SIZE",
    )
    scheduler: str | None = option(
        None, "Build on the Dask cluster whose scheduler has this address.", metavar="ADDRESS"
    )
    partitions: int | None = option(
        None,
        "Into how many sets of cases workers divide the log; by default its size decides.",
        metavar="N",
        least=1,
        most=100_000,
    )

    def wants_dask(self, *, has_client: bool) -> bool:
        """Whether the build is to run on Dask. Options that would have no effect are refused."""
        ways = {"--workers": self.workers, "--scheduler": self.scheduler, "a client": has_client}
        chosen = [way for way, value in ways.items() if value]
        if len(chosen) > 1:
            raise InputError(f"A build runs on one cluster, so pass {' or '.join(chosen[:2])}, not both.")
        if self.memory_limit and not self.workers:
            raise InputError("--memory-limit needs --workers. An existing cluster's workers have their own.")
        if self.partitions and not chosen:
            raise InputError("--partitions needs --workers or --scheduler.")
        return bool(chosen)
