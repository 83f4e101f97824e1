"""`kg build` and `kg lift`."""

import functools
from pathlib import Path
from typing import Any

import click

from kg.cli import startup
from kg.cli.flags import flags, output_flag
from kg.jobs.options import BuildOptions, LiftOptions


@click.command()
@click.argument("logs", metavar="LOG...", nargs=-1, required=True)
@output_flag("DIR", "The build folder.")
@flags(BuildOptions)
def build(logs: tuple[str, ...], output: Path, **options: Any) -> int:
    """Build a log's validated knowledge graph and ontology.

    LOG is a CSV, TSV, XES, xlsx, Parquet or JSON Lines file, or a glob. Several are read as one log.
    For a log larger than memory, pass --workers or --scheduler.
    """
    settings = BuildOptions(**options)
    startup.for_columns()
    with startup.second_process(importing="sklearn.cluster") as call:
        from kg.analyses.clusters.kmeans import kmeans
        from kg.jobs import build as job
        from kg.jobs import summary

        folder = job.build(logs, output, settings, fit=functools.partial(call, kmeans))
    click.echo(summary.of_build(folder))
    return 0 if folder.manifest.conforms else 1


@click.command()
@click.argument("logs", metavar="LOG...", nargs=-1, required=True)
@output_flag("FILE", "A .ttl, .nt or .nq file, or that and .gz.")
@flags(LiftOptions)
def lift(logs: tuple[str, ...], output: Path, **options: Any) -> None:
    """Write a log's events as RDF, with no mining."""
    settings = LiftOptions(**options)
    startup.for_columns()
    from kg.jobs import lift as job
    from kg.jobs import summary

    click.echo(summary.of_lift(job.lift(logs, output, settings)))
