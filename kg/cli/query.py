"""`kg query`."""

import contextlib
import functools
import re
import shutil
import signal
import sys
import tempfile
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path

import click

from kg.cli.flags import PATH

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


def _list_queries(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if not wanted:
        return
    from kg.store.query import Query

    for packaged in Query.packaged():
        flags = "".join(f" --param {name}={name.upper()}" for name in packaged.parameters)
        click.echo(f"{packaged.name}{flags}")
        click.echo(textwrap.indent(textwrap.fill(packaged.description, 96), "    "))
    context.exit()


def _assignments(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    values: dict[str, str] = {}
    for assignment in given:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise click.BadParameter(f"write NAME=VALUE, not {assignment!r}.")
        if name in values:
            raise click.BadParameter(f"{name} is given twice.")
        values[name] = value
    return values


@click.command()
@click.argument("source", metavar="DIR|URL")
@click.argument("given", metavar="QUERY")
@click.option(
    "--list",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_list_queries,
    help="Describe the packaged queries.",
)
@click.option(
    "--param",
    "values",
    metavar="NAME=VALUE",
    multiple=True,
    callback=_assignments,
    help="The value of one of the query's parameters.",
)
@click.option(
    "--format",
    type=click.Choice(list(_EXTENSIONS), case_sensitive=False),
    help="[default: by the output's extension, else table, or turtle for a graph]",
)
@click.option("-o", "--output", type=PATH, metavar="FILE", help="Write the answer here, not to stdout.")
@click.option("--name", metavar="NAME", help="For a URL: the log to ask, if the store holds several.")
@click.option(
    "--timeout",
    type=click.FloatRange(min=0, min_open=True),
    metavar="SECONDS",
    help="For a URL: how long to wait for the store.  [default: 60]",
)
def query(
    source: str,
    given: str,
    values: dict[str, str],
    format: str | None,
    output: Path | None,
    name: str | None,
    timeout: float | None,
) -> None:
    """Ask a build folder, or a store's SPARQL endpoint.

    QUERY is a packaged query's name, a .rq file or SPARQL text.
    """
    from kg.files import replacing
    from kg.store import formats
    from kg.store.answer import Answer
    from kg.store.folder import Folder
    from kg.store.query import Query, prepare

    question = Query.find(given).bound(values)
    ask: Callable[[], Answer]
    if re.match(r"(?i)https?://", source):
        from kg.store.remote import ask_endpoint

        ask = functools.partial(ask_endpoint, source, question, name=name, timeout=timeout or 60)
    elif name is not None or timeout is not None:
        raise click.UsageError("--name and --timeout are for a URL. Leave them out for a folder.")
    else:
        ask = prepare(Folder.open(Path(source)), question)

    if output:
        with tempfile.TemporaryFile() as spool:  # it has no name, so an abrupt end leaves nothing behind
            with _abruptly_interruptible():
                formats.write(ask(), format or _format_of(output), spool)
            spool.seek(0)
            with replacing(output) as file:
                shutil.copyfileobj(spool, file)
        return
    with _abruptly_interruptible():
        answer = ask()
        # A reader such as `head` may leave early. A buffer of our own leaves Python nothing to flush at exit.
        with contextlib.suppress(BrokenPipeError), open(sys.stdout.fileno(), "wb", closefd=False) as stdout:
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


def _format_of(path: Path) -> str | None:
    name = path.name.lower().removesuffix(".gz")
    return next((format for format, endings in _EXTENSIONS.items() if name.endswith(endings)), None)
