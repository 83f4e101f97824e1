"""Recover a system's business logic from its event log, as a knowledge graph.

graph = kg.build("log.xes.gz")
graph.query("concepts")
graph.save("out")
"""

from typing import TYPE_CHECKING, Any

from kg.errors import InputError

if TYPE_CHECKING:
    from kg.api import Graph, build, inspect, lift, open, query, validate

__version__ = "0.1.0"
__all__ = ["Graph", "InputError", "build", "inspect", "lift", "open", "query", "validate"]


def __getattr__(name: str) -> Any:
    # On first use, so that a command imports only what it needs.
    if name not in __all__:
        raise AttributeError(f"module 'kg' has no attribute {name!r}")
    from kg import api

    return getattr(api, name)
