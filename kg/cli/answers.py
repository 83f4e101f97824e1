"""How the commands that answer with a table or a graph are told to give it, and do."""

import contextlib
import shutil
import signal
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kg.cli.flags import Command, output_flag
from kg.files import suffix_of
from kg.rdf.parsing import GRAPH_SUFFIXES

if TYPE_CHECKING:
    from kg.sparql.answer import Answer

_TABLES = {".txt": "table", ".csv": "csv", ".tsv": "tsv"}
_RESULTS = {".json": "json", ".srj": "json", ".xml": "xml", ".srx": "xml"}
_BY_SUFFIX = _TABLES | _RESULTS | GRAPH_SUFFIXES


def answer_flags(command: Command) -> Command:
    output = output_flag("FILE", "Write the answer here, not to stdout.", required=False)
    format = click.option(
        "--format",
        type=click.Choice(list(dict.fromkeys(_BY_SUFFIX.values())), case_sensitive=False),
        help="[default: by the output's extension, else table, or turtle for a graph]",
    )
    return format(output(command))


def show(
    ask: Callable[[], "Answer"], format: str | None, output: Path | None, *, inputs: Iterable[str]
) -> None:
    from kg.folder.output import replacing
    from kg.sparql import formats

    if output:
        with tempfile.TemporaryFile() as spool:  # it has no name, so an abrupt end leaves nothing behind
            with _abruptly_interruptible():
                formats.write(ask(), format or _BY_SUFFIX.get(suffix_of(output)), spool)
            spool.seek(0)
            with replacing(output, inputs=map(Path, inputs)) as file:
                shutil.copyfileobj(spool, file)
        return
    with _abruptly_interruptible():
        answer = ask()
        # A reader such as `head` may leave early. A buffer of our own leaves Python nothing to flush at exit.
        with (
            contextlib.suppress(BrokenPipeError),
            open(sys.stdout.fileno(), "wb", 1 << 13, closefd=False) as stdout,
        ):
            formats.write(answer, format, stdout)


@contextlib.contextmanager
def _abruptly_interruptible() -> Iterator[None]:
    """Let Ctrl-C end the process at once: Python's handlers cannot run while Oxigraph computes."""
    handlers = {number: signal.signal(number, signal.SIG_DFL) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
