"""The `kg` command. Each subcommand imports its job only when it runs."""

import os
import signal
import sys

import click

from kg import __version__
from kg.cli.commands import build, draw, export, lift, load, predict, serve, validate
from kg.cli.query import query
from kg.errors import InputError
from kg.text import printable


@click.group(
    commands=[build, lift, query, validate, load, export, serve, draw, predict],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, prog_name="log2kg")
def kg() -> None:
    """Recover a system's business logic from its event log, as a knowledge graph.

    Exit status: 0 done, 1 the data does not conform, 2 bad input or usage.
    """


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it cleans up as after Ctrl-C
    try:
        sys.exit(kg(prog_name="kg", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    except click.Abort:
        _fail("interrupted; nothing was changed.", status=130)
    except InputError as error:
        _fail(str(error))
    except OSError as error:
        is_of_a_file = isinstance(error.filename, str | bytes | os.PathLike)
        where = f"{os.fsdecode(error.filename)}: " if is_of_a_file else ""
        _fail(f"{where}{error.strerror or error}.")


def _fail(message: str, *, status: int = 2) -> None:
    click.echo("Error: " + "\n".join(map(printable, message.split("\n"))), err=True)
    sys.exit(status)
