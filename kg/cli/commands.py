"""Every command but `kg query`. Each runs the job that its twin in the Python API runs, and prints."""

from pathlib import Path
from typing import Any

import click

import kg
from kg.analyses.registry import TITLES
from kg.cli.answers import answer_flags, show
from kg.cli.flags import PATH, flags, output_flag
from kg.folder.options import ExportOptions
from kg.ingest.options import ReadOptions
from kg.jobs.options import BuildOptions, CheckOptions, InspectOptions, LiftOptions
from kg.remote.options import LoadOptions, is_url
from kg.text import printable
from kg.web.serve.options import ServeOptions

_FOLDER = click.argument("folder", metavar="DIR", type=PATH)
_LOGS = click.argument("logs", metavar="LOG...", nargs=-1, required=True)


@click.command()
@_LOGS
@output_flag("DIR", "The build folder.")
@flags(BuildOptions)
def build(logs: tuple[str, ...], output: Path, **options: Any) -> int:
    """Build a log's validated knowledge graph and ontology.

    LOG is a CSV, TSV, XES, xlsx, Parquet or JSON Lines file, or a glob; several are read as one log.
    It can also be a database, with --sql; RDF or a SPARQL endpoint; or a build folder to mine again.
    For a log larger than memory, pass --workers or --scheduler.
    """
    graph = kg.build(logs, output, **options)
    click.echo(graph.summary())
    return 0 if graph.conforms else 1


@click.command()
@_FOLDER
@_LOGS
@answer_flags
@flags(CheckOptions)
def check(
    folder: Path, logs: tuple[str, ...], format: str | None, output: Path | None, **options: Any
) -> int:
    """Say which cases of a log break a build's business rules.

    LOG is read as the build in DIR read its own. The exit status is 1 if any rule is broken.
    """
    from kg.folder.folder import Folder
    from kg.jobs.check import check

    checked = check(Folder.open(folder), logs, CheckOptions(**options))
    show(lambda: checked.answer, format, output, inputs=[*logs, *filter(None, [options["report"]])])
    click.echo(checked.summary, err=True)
    return 0 if checked.is_clean else 1


@click.command()
@_FOLDER
@click.argument("edited", metavar="[EDITED]", type=PATH, required=False)
@output_flag("FILE", "The curation file, a .ttl. If it exists, the edits are added to it.")
def curate(folder: Path, edited: Path | None, output: Path) -> None:
    """Turn edits to a build's ontology into curation.

    EDITED is what you saved from Protégé, as RDF/XML or Turtle; by default DIR/ontology.owl.
    """
    click.echo(printable(str(kg.open(folder).curate(output, edited))))


@click.command()
@_LOGS
@answer_flags
@flags(InspectOptions)
def inspect(logs: tuple[str, ...], format: str | None, output: Path | None, **options: Any) -> None:
    """Show how a log would be read, without building.

    From the log's first rows: its columns and their roles, its times, and the options that would settle
    what is in doubt.
    """
    from kg.jobs.inspect import inspect
    from kg.jobs.tables import answer_of

    table = inspect(logs, InspectOptions(**options))
    show(lambda: answer_of(table), format, output, inputs=logs)


@click.command()
@_LOGS
@output_flag("FILE", "A .ttl, .nt or .nq file, or that and .gz.")
@flags(LiftOptions)
def lift(logs: tuple[str, ...], output: Path, **options: Any) -> None:
    """Write a log's events as RDF, with no mining."""
    from kg.jobs import summary

    click.echo(summary.of_lift(kg.lift(logs, output, **options)))


@click.command()
@click.argument("data", metavar="DIR|FILE...", type=PATH, nargs=-1, required=True)
@click.option("--shapes", type=PATH, metavar="FILE", multiple=True, help="Your own shapes, to apply as well.")
@click.option("--reasoner", is_flag=True, help="Also check consistency with HermiT, which needs Java.")
@click.option("--report", type=PATH, metavar="FILE", help="Write the W3C validation report here, in Turtle.")
def validate(data: tuple[Path, ...], shapes: tuple[Path, ...], reasoner: bool, report: Path | None) -> int:
    """Validate build folders and RDF files with SHACL."""
    from kg.folder.output import replacing

    validation = kg.validate(*data, shapes=shapes, reasoner=reasoner)
    if report:
        with replacing(report, inputs=data + shapes) as file:
            file.write(validation.turtle())
    click.echo(validation)
    return 0 if validation.conforms else 1


@click.command()
@_FOLDER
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
    for line in str(kg.open(folder).load(url, **options)).split("\n"):
        click.echo(printable(line))


@click.command()
@_FOLDER
@output_flag(
    "FILE", "A .ttl, .nt, .nq, .trig, .jsonld, .rdf, .owl, .jsonocel or .json file, or that and .gz."
)
@flags(ExportOptions)
def export(folder: Path, output: Path, **options: Any) -> None:
    """Write a build's graph as one file.

    N-Quads, TriG and JSON-LD have a named graph for each layer. A .owl file is one OWL 2 DL document, for
    Protégé or a reasoner, with only the first cases. A .jsonocel or .json file is OCEL 2.0: the events and
    objects, with each case as an object.
    """
    exported = kg.open(folder).export(output, **options)
    if exported.note:
        click.echo(exported.note, err=True)
    click.echo(printable(str(exported)))


@click.command()
@_FOLDER
@flags(ServeOptions)
def serve(folder: Path, **options: Any) -> None:
    """Serve a build as a read-only SPARQL endpoint.

    It has a page to query from, and runs until Ctrl-C.
    """
    from kg.folder.folder import Folder
    from kg.web.serve.server import serve

    settings = ServeOptions(**options)
    serve(Folder.open(folder), settings, lambda url: click.echo(f"Page      {url}\nEndpoint  {url}sparql"))


@click.command(epilog="\b\nFigures:\n" + "\n".join(f"  {name:<19}{title}" for name, title in TITLES.items()))
@_FOLDER
@click.argument("name", metavar="FIGURE")
@output_flag("FILE", "A .svg, .png, .pdf or .dot file.")
def draw(folder: Path, name: str, output: Path) -> None:
    """Write a figure of a build folder as SVG, PNG, PDF or DOT.

    life-cycles:TYPE draws the life of one type.
    """
    kg.open(folder).figure(name).save(output)


@click.command()
@_FOLDER
@click.argument("logs", metavar="RUNNING...", nargs=-1, required=True)
@click.option("--top", default=3, show_default=True, metavar="N", help="How many activities for each case.")
@answer_flags
@flags(ReadOptions)
def predict(
    folder: Path, logs: tuple[str, ...], top: int, format: str | None, output: Path | None, **options: Any
) -> None:
    """Give the likely next activities of running cases.

    RUNNING is a log of unfinished cases; DIR is the build of a log of finished ones.
    """
    from kg.folder.folder import Folder
    from kg.jobs.predict import predict

    answer = predict(Folder.open(folder), logs, ReadOptions(**options), top=top)
    show(lambda: answer, format, output, inputs=logs)
