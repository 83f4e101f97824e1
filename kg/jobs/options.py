"""All the options of `lift` and `build`. Importing them is cheap, so that `kg --help` is quick."""

import dataclasses
from pathlib import Path

from kg.analyses.options import MiningOptions
from kg.execution.options import ClusterOptions
from kg.ingest.options import ReadOptions
from kg.ontology.options import OntologyOptions
from kg.options import option
from kg.rdf.vocabulary import DEFAULT_BASE
from kg.remote.options import SourceOptions


@dataclasses.dataclass(frozen=True, kw_only=True)
class LiftOptions(SourceOptions, ReadOptions):
    name: str | None = option(None, "The log's name in IRIs and graph names; by default the file's stem.")
    base: str = option(DEFAULT_BASE, "The log's IRIs start with this, and then its name.", metavar="IRI")
    pseudonymize: bool = option(False, "Replace originators with hashes, keyed by $KG_PSEUDONYM_KEY.")


@dataclasses.dataclass(frozen=True, kw_only=True)
class BuildOptions(ClusterOptions, OntologyOptions, MiningOptions, LiftOptions):
    def recorded(self) -> dict[str, list[str]]:
        """Each setting that shapes the graph, for the provenance: by flag, as text, and with no folder."""

        settled, unrecorded = self.settled(), ClusterOptions.declared()
        values = {
            declared.flag.removeprefix("--"): getattr(settled, declared.name)
            for declared in self.declared()
            if declared not in unrecorded
        }
        return {
            flag: [_spelt(one) for one in (value if isinstance(value, tuple) else [value]) if one is not None]
            for flag, value in sorted(values.items())
        }


def _spelt(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    is_query_file = isinstance(value, str) and value.lower().endswith((".rq", ".sparql"))
    return Path(str(value)).name if isinstance(value, Path) or is_query_file else str(value)
