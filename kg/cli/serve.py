"""`kg serve`."""

from pathlib import Path
from typing import Any

import click

from kg.cli.flags import PATH, flags
from kg.web.serve.options import ServeOptions


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@flags(ServeOptions)
def serve(folder: Path, **options: Any) -> None:
    """Serve a build as a read-only SPARQL endpoint.

    It has a page to query from, and runs until Ctrl-C.
    """
    settings = ServeOptions(**options)
    from kg.folder.folder import Folder
    from kg.web.serve import server

    server.serve(
        Folder.open(folder), settings, lambda url: click.echo(f"Page      {url}\nEndpoint  {url}sparql")
    )
