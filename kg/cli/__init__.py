"""The `kg` command. Each subcommand imports its job only when it runs."""

import io
import os
import re
import signal
import sys
import traceback

import click

from kg import __version__
from kg.cli.commands import build, check, curate, draw, export, inspect, lift, load, predict, serve, validate
from kg.cli.query import query
from kg.errors import InputError
from kg.text import printable

# Those in an address that was given in the place of a path.
_CREDENTIALS = re.compile(r"(\w://?)[^\s/:]*:\S*(?=@)|([?&]password=)[^\s&]*")


@click.group(
    commands=[build, check, curate, inspect, lift, query, validate, load, export, serve, draw, predict],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, prog_name="log2kg")
def kg() -> None:
    """Recover a system's business logic from its event log, as a knowledge graph.

    Exit status: 0 done, 1 the data does not conform, 2 bad input or usage, 70 a crash.
    """


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it cleans up as after Ctrl-C
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # on Windows, a file or a pipe would get a narrow code page
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    try:
        status = _run()
    except OSError:  # not even the message could be written
        status = 2
    sys.exit(status)


def _run() -> int:
    """Python's own status for a crash is 1, and so is click's for a closed pipe. Here 1 is a verdict."""
    try:
        return kg(prog_name="kg", standalone_mode=False) or 0
    except click.ClickException as error:
        error.show()
        return 2
    except (click.Abort, KeyboardInterrupt) as stop:
        left = str(stop.__cause__ or "")  # a job that could not undo its work says so in the interrupt
        return _fail(f"interrupted. {left}" if left else "interrupted; nothing was changed.", status=130)
    except InputError as error:
        return _fail(str(error))
    except OSError as error:
        is_of_a_file = isinstance(error.filename, str | bytes | os.PathLike)
        where = f"{os.fsdecode(error.filename)}: " if is_of_a_file else ""
        return _fail(f"{where}{error.strerror or error}.")
    except MemoryError:
        return _fail("there is not enough memory. For a large log, pass --workers to kg build.", status=70)
    except SystemExit as stop:  # click has met a closed pipe, or has given the shell its completions
        return 141 if stop.code else 0
    except BaseException:  # a panic in a Rust library is no Exception
        traceback.print_exc()
        return _fail("this is a fault in log2kg. Please report it, with the lines above.", status=70)


def _fail(message: str, *, status: int = 2) -> int:
    message = _CREDENTIALS.sub(r"\1\2***", message)
    click.echo("Error: " + "\n".join(map(printable, message.split("\n"))), err=True)
    return status
