"""`kg build` and `kg lift`."""

from pathlib import Path
from typing import Any

import click

from kg.cli.flags import flags, output_flag
from kg.jobs.options import BuildOptions, LiftOptions


@click.command()
@click.argument("logs", metavar="LOG...", nargs=-1, required=True)
@output_flag("DIR", "The build folder.")
@flags(BuildOptions)
def build(logs: tuple[str, ...], output: Path, **options: Any) -> int:
    """Build a log's validated knowledge graph and ontology.

    LOG is a CSV, TSV, XES, xlsx, Parquet or JSON Lines file, or a glob; several are read as one log.
    It can also be RDF, a SPARQL endpoint, or a build folder to mine again.
    For a log larger than memory, pass --workers or --scheduler.
    """
    settings = BuildOptions(**options)
    from kg.jobs import build as job
    from kg.jobs import summary

    folder = job.build(logs, output, settings)
    click.echo(summary.of_build(folder))
    return 0 if folder.manifest.conforms else 1


@click.command()
@click.argument("logs", metavar="LOG...", nargs=-1, required=True)
@output_flag("FILE", "A .ttl, .nt or .nq file, or that and .gz.")
@flags(LiftOptions)
def lift(logs: tuple[str, ...], output: Path, **options: Any) -> None:
    """Write a log's events as RDF, with no mining."""
    settings = LiftOptions(**options)
    from kg.jobs import lift as job
    from kg.jobs import summary

    click.echo(summary.of_lift(job.lift(logs, output, settings)))
