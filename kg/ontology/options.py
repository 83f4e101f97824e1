"""The settings of ontology learning."""

import dataclasses
from pathlib import Path

import pyoxigraph as ox

from kg.errors import InputError
from kg.options import OptionGroup, option


@dataclasses.dataclass(frozen=True, kw_only=True)
class OntologyOptions(OptionGroup):
    popularity: int | None = option(
        None,
        "An activity is popular if its degree exceeds this. Chosen from the model.",
        metavar="E",
        least=0,
    )
    curation: Path | None = option(
        None, "A file of corrections and OWL axioms that win over the rules.", metavar="FILE"
    )
    align: Path | None = option(
        None,
        "An ontology of your own, in which to look for the learned types, attributes and roles.",
        metavar="FILE",
    )
    rules: tuple[Path, ...] = option(
        (),
        "A CONSTRUCT rule of your own, or a folder of them, to run after the built-in ones.",
        metavar="PATH",
    )
    license: str | None = option(None, "The licence to state in the ontology's header.", metavar="IRI")

    def __post_init__(self) -> None:
        super().__post_init__()
        try:
            ox.NamedNode(self.license or "urn:none")
        except ValueError:
            example = "https://spdx.org/licenses/CC-BY-4.0"
            raise InputError(f"--license must be an IRI such as {example}, not {self.license!r}.") from None
