"""The options of `kg export`. Importing them is cheap."""

import dataclasses
from typing import Literal

from kg.options import OptionGroup, option

ExportFormat = Literal["turtle", "ntriples", "nquads", "trig", "jsonld", "rdfxml", "owl", "ocel"]


@dataclasses.dataclass(frozen=True, kw_only=True)
class ExportOptions(OptionGroup):
    format: ExportFormat | None = option(None, "By default, that of the file's extension.")
    cases: int | None = option(
        None,
        "Write one OWL 2 DL document with only so many cases (or else events); 100 for a .owl file.",
        metavar="N",
        least=0,
    )
