"""`kg query`."""

import sys
from pathlib import Path

import click

from kg.cli.flags import PATH


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.argument("text", metavar="QUERY")
def query(folder: Path, text: str) -> None:
    """Run a packaged query by name, a .rq file or SPARQL text."""
    from kg.store.folder import Folder
    from kg.store.query import Query, ask_folder
    from kg.text import csv_lines

    answer = ask_folder(Folder.open(folder), Query.find(text))
    sys.stdout.writelines(csv_lines([answer.variables, *(row.values() for row in answer.records())]))
