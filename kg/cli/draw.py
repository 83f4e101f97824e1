"""`kg draw`."""

from pathlib import Path

import click

from kg.cli.flags import PATH, output_flag
from kg.web.catalogue import TITLES


@click.command(epilog="\b\nFigures:\n" + "\n".join(f"  {name:<19}{title}" for name, title in TITLES.items()))
@click.argument("folder", metavar="DIR", type=PATH)
@click.argument("name", metavar="FIGURE")
@output_flag("FILE", "A .svg, .png, .pdf or .dot file.")
def draw(folder: Path, name: str, output: Path) -> None:
    """Write a figure of a build folder as SVG, PNG, PDF or DOT."""
    from kg.folder.folder import Folder
    from kg.web.figures import figure

    figure(Folder.open(folder), name).save(output)
