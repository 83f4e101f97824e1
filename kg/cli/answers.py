"""How the commands that answer with a table or a graph are told to give it, and do."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kg.cli.flags import PATH, Command

if TYPE_CHECKING:
    from kg.store.answer import Answer

_EXTENSIONS = {
    "table": (".txt",),
    "csv": (".csv",),
    "tsv": (".tsv",),
    "json": (".json", ".srj"),
    "xml": (".xml", ".srx"),
    "turtle": (".ttl",),
    "ntriples": (".nt",),
    "jsonld": (".jsonld",),
    "rdfxml": (".rdf", ".owl"),
}


def answer_flags(command: Command) -> Command:
    output = click.option(
        "-o", "--output", type=PATH, metavar="FILE", help="Write the answer here, not to stdout."
    )
    format = click.option(
        "--format",
        type=click.Choice(list(_EXTENSIONS), case_sensitive=False),
        help="[default: by the output's extension, else table, or turtle for a graph]",
    )
    return format(output(command))


def show(answer: "Answer", format: str | None, output: Path | None) -> None:
    from kg.files import replacing
    from kg.store import formats

    if output:
        name = output.name.lower().removesuffix(".gz")
        by_name = next((format for format, endings in _EXTENSIONS.items() if name.endswith(endings)), None)
        with replacing(output) as file:
            formats.write(answer, format or by_name, file)
        return
    try:
        # A buffer of our own, so that nothing is left for Python to flush into a closed pipe at exit.
        with open(sys.stdout.fileno(), "wb", closefd=False) as stdout:
            formats.write(answer, format, stdout)
    except BrokenPipeError:
        pass  # the reader, such as `head`, has all that it wants
