"""`kg validate`."""

from pathlib import Path

import click

from kg.cli.flags import PATH


@click.command()
@click.argument("data", metavar="DIR|FILE...", type=PATH, nargs=-1, required=True)
@click.option("--shapes", type=PATH, metavar="FILE", multiple=True, help="Your own shapes, to apply as well.")
@click.option("--reasoner", is_flag=True, help="Also check consistency with HermiT, which needs Java.")
@click.option("--report", type=PATH, metavar="FILE", help="Write the W3C validation report here, in Turtle.")
def validate(data: tuple[Path, ...], shapes: tuple[Path, ...], reasoner: bool, report: Path | None) -> int:
    """Validate build folders and RDF files with SHACL."""
    from kg.folder.output import replacing
    from kg.jobs import validate as job

    validation = job.validate(data, shapes=shapes, reasoner=reasoner)
    if report:
        with replacing(report, inputs=data + shapes) as file:
            file.write(validation.turtle())
    click.echo(validation)
    return 0 if validation.conforms else 1
