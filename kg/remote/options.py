"""The options of what moves a graph to or from a store. Importing them is cheap."""

import dataclasses
import os
import re

from kg.options import OptionGroup, option

TIMEOUT = 600.0  # seconds; a store copies a whole graph to move it


def is_url(given: object) -> bool:
    """
    >>> is_url("https://example.org/sparql"), is_url("logs/https.csv")
    (True, False)
    """
    # A Path has made one slash of the two.
    pattern = r"\s*\w{2,}://" if isinstance(given, str) else r"(?i)https?:[/\\]"
    return isinstance(given, str | os.PathLike) and bool(re.match(pattern, os.fspath(given)))


@dataclasses.dataclass(frozen=True, kw_only=True)
class LoadOptions(OptionGroup):
    replace: bool = option(False, "Replace a different build of the same log, if the store holds one.")
    query_url: str | None = option(
        None, "The store's SPARQL query address; derived for known stores.", metavar="URL"
    )
    update_url: str | None = option(
        None, "The store's SPARQL update address, which --replace needs; derived likewise.", metavar="URL"
    )
    request_size: float = option(4, "The most to send in one request.", metavar="MB", least=0.001, most=1000)
    timeout: float = option(
        TIMEOUT, "How long to wait for each answer.", metavar="SECONDS", least=0.001, most=1e6
    )
    retries: int = option(4, "How often to repeat a request that failed in passing.", metavar="N", least=0)
