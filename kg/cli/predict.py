"""`kg predict`."""

from pathlib import Path
from typing import Any

import click

from kg.cli.answers import answer_flags, show
from kg.cli.flags import PATH, flags
from kg.ingest.options import ReadOptions


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.argument("logs", metavar="RUNNING...", nargs=-1, required=True)
@click.option(
    "--top", default=3, show_default=True, metavar="N", help="How many activities to give for each case."
)
@answer_flags
@flags(ReadOptions)
def predict(
    folder: Path, logs: tuple[str, ...], top: int, format: str | None, output: Path | None, **options: Any
) -> None:
    """Give the likely next activities of running cases.

    RUNNING is a log of unfinished cases; DIR is the build of a log of finished ones.
    """
    from kg.folder.folder import Folder
    from kg.jobs import predict as job

    settings = ReadOptions(**options)
    answer = job.predict(Folder.open(folder), logs, settings, top=top)
    show(lambda: answer, format, output, inputs=logs)
