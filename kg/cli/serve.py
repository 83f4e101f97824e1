"""`kg serve`."""

from pathlib import Path
from typing import Any

import click

from kg.cli.flags import PATH, flags
from kg.serve.options import ServeOptions


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@flags(ServeOptions)
def serve(folder: Path, **options: Any) -> None:
    """Serve a build as a read-only SPARQL endpoint.

    It has a page to query from, and runs until Ctrl-C.
    """
    settings = ServeOptions(**options)
    from kg.serve import server
    from kg.store.folder import Folder

    server.serve(
        Folder.open(folder), settings, lambda url: click.echo(f"Page      {url}\nEndpoint  {url}sparql")
    )
