"""`kg export`."""

from pathlib import Path
from typing import Any

import click

from kg.cli.flags import PATH, flags, output_flag
from kg.folder.options import ExportOptions
from kg.text import counted, printable


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@output_flag("FILE", "A .ttl, .nt, .nq, .trig, .jsonld, .rdf or .owl file, or that and .gz.")
@flags(ExportOptions)
def export(folder: Path, output: Path, **options: Any) -> None:
    """Write a build's graph as one file.

    N-Quads, TriG and JSON-LD have a named graph for each layer. A .owl file is one OWL 2 DL document, for
    Protégé or a reasoner, with only the first cases.
    """
    settings = ExportOptions(**options)
    from kg.folder import export as job
    from kg.folder.folder import Folder

    exported = job.export(Folder.open(folder), output, settings)
    if exported.cases is not None:
        click.echo(
            f"The document holds {counted(exported.cases, 'case')} and no figures per originator. "
            "--cases N sets the number, and a .rdf file holds the whole graph.",
            err=True,
        )
    click.echo(printable(str(exported)))
