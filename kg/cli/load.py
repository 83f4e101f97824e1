"""`kg load`."""

from pathlib import Path
from typing import Any

import click

from kg.cli.flags import PATH, flags
from kg.remote.options import LoadOptions, is_url
from kg.text import printable


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.argument("url", metavar="URL")
@flags(LoadOptions)
def load(folder: Path, url: str, **options: Any) -> None:
    """Upload a build to a triple store.

    Each layer becomes a named graph.
    URL is the store's Graph Store Protocol address. Credentials come from $KG_STORE_USER and
    $KG_STORE_PASSWORD, or from $KG_STORE_TOKEN.
    """
    if is_url(folder):  # any other message would print it, with whatever secret it holds
        raise click.UsageError("The folder comes first, and then the URL.")
    settings = LoadOptions(**options)
    from kg.folder.folder import Folder
    from kg.remote import load as job

    for line in str(job.load(Folder.open(folder), url, settings)).split("\n"):
        click.echo(printable(line))
