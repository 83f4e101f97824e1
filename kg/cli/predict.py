"""`kg predict`."""

import sys
from pathlib import Path
from typing import Any

import click

from kg.cli.flags import PATH, flags
from kg.eventlog.options import ReadOptions


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.argument("logs", metavar="RUNNING...", nargs=-1, required=True)
@click.option(
    "--top", default=3, show_default=True, metavar="N", help="How many activities to give for each case."
)
@flags(ReadOptions)
def predict(folder: Path, logs: tuple[str, ...], top: int, **options: Any) -> None:
    """Give the likely next activities of running cases.

    RUNNING is a log of unfinished cases; DIR is the build of a log of finished ones.
    """
    from kg.pipeline import predict as job
    from kg.store.folder import Folder
    from kg.text import csv_lines

    table = job.predict(Folder.open(folder), logs, ReadOptions(**options), top=top)
    sys.stdout.writelines(csv_lines([table.column_names, *zip(*table.to_pydict().values(), strict=True)]))
