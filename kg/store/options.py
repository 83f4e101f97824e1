"""The options of what moves a graph to or from a store. Importing them is cheap."""

import dataclasses

from kg.options import OptionGroup, option


@dataclasses.dataclass(frozen=True, kw_only=True)
class SourceOptions(OptionGroup):
    """How to find the events in a log that is RDF already."""

    select: str | None = option(
        None, "For RDF in another vocabulary: a SELECT, or its file, that gives the events.", metavar="QUERY"
    )
