"""`kg query`."""

import functools
import textwrap
from collections.abc import Callable
from pathlib import Path

import click

from kg.cli.answers import answer_flags, show
from kg.remote.options import TIMEOUT, is_url


def _list_queries(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if not wanted:
        return
    from kg.sparql.query import Query

    for packaged in Query.packaged():
        flags = "".join(f" --param {name}={name.upper()}" for name in packaged.parameters)
        click.echo(f"{packaged.name}{flags}")
        click.echo(textwrap.indent(textwrap.fill(packaged.description, 96), "    "))
    context.exit()


def _assignments(given: tuple[str, ...]) -> dict[str, str]:
    values: dict[str, str] = {}
    for assignment in given:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise click.BadParameter(f"write NAME=VALUE, not {assignment!r}.", param_hint="--param")
        if name in values:
            raise click.BadParameter(f"{name} is given twice.", param_hint="--param")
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
@click.option("--param", metavar="NAME=VALUE", multiple=True, help="The value of a parameter of the query.")
@answer_flags
@click.option("--name", metavar="NAME", help="For a URL: the log to ask, if the store holds several.")
@click.option(
    "--timeout",
    type=click.FloatRange(min=0, min_open=True),
    metavar="SECONDS",
    help=f"For a URL: how long to wait for the store.  [default: {TIMEOUT:g}]",
)
def query(
    source: str,
    given: str,
    param: tuple[str, ...],
    format: str | None,
    output: Path | None,
    name: str | None,
    timeout: float | None,
) -> None:
    """Ask a build folder, or a store's SPARQL endpoint.

    QUERY is a packaged query's name, a .rq file or SPARQL text.
    """
    from kg.folder.folder import Folder
    from kg.sparql.answer import Answer
    from kg.sparql.index import Index
    from kg.sparql.query import Query

    question = Query.find(given).bound(_assignments(param))
    ask: Callable[[], Answer]
    if is_url(source):
        from kg.remote.logs import ask_endpoint

        ask = functools.partial(ask_endpoint, source, question, name=name, timeout=timeout or TIMEOUT)
    elif name is not None or timeout is not None:
        raise click.UsageError("--name and --timeout are for a URL. Leave them out for a folder.")
    else:
        ask = Index(Folder.open(Path(source))).prepare(question)

    show(ask, format, output, inputs=[given] if given.endswith((".rq", ".sparql")) else [])
