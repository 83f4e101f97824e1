"""All the options of `lift` and `build`. Importing them is cheap, so that `kg --help` is quick."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from kg.analyses.protocol import Method
from kg.analyses.registry import ANALYSES
from kg.execution.options import ExecutionOptions
from kg.ingest.options import ReadOptions
from kg.ontology.options import OntologyOptions
from kg.options import OptionGroup, option
from kg.rdf.vocabulary import DEFAULT_BASE, Home

if TYPE_CHECKING:
    AnalysisOptions = Method
else:  # those of all analyses, which a dataclass lists from its last base to its first
    _own = [analysis.options for analysis in reversed(ANALYSES) if analysis.options is not Method]
    AnalysisOptions = dataclasses.make_dataclass("AnalysisOptions", [], bases=(*_own, Method), frozen=True)


@dataclasses.dataclass(frozen=True, kw_only=True)
class LiftOptions(ReadOptions):
    base: str = option(DEFAULT_BASE, "The log's IRIs start with this, and then its name.", metavar="IRI")
    pseudonymize: bool = option(
        False,
        "Replace originators, and all text that could name someone, with hashes keyed by $KG_PSEUDONYM_KEY. "
        "--attributes names the columns to keep.",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        Home.of(self.name or "log", self.base)  # so that a wrong one is refused before any work is done


@dataclasses.dataclass(frozen=True, kw_only=True)
class BuildOptions(ExecutionOptions, OntologyOptions, AnalysisOptions, LiftOptions):
    def recorded(self) -> dict[str, list[str]]:
        """Each setting that shapes the graph, for the provenance: by flag, as text, and with no folder."""
        unrecorded = ExecutionOptions.declared()
        values = {
            declared.flag.removeprefix("--"): getattr(self, declared.name)
            for declared in self.declared()
            if declared not in unrecorded
        }
        return {
            flag: [_spelt(one) for one in (value if isinstance(value, tuple) else [value]) if one is not None]
            for flag, value in sorted(values.items())
        }


@dataclasses.dataclass(frozen=True, kw_only=True)
class VerdictOptions(OptionGroup):
    per: Literal["case", "rule"] | None = option(
        None, "A row for each case or each rule, and not for each broken rule and case."
    )
    running: bool = option(False, "The cases may be unfinished: what may yet happen is not broken.")
    accepted: bool = option(False, "Check only the rules that the expert accepted or wrote.")
    report: Path | None = option(None, "Write the W3C validation report here, in Turtle.", metavar="FILE")


@dataclasses.dataclass(frozen=True, kw_only=True)
class CheckOptions(ExecutionOptions, ReadOptions, VerdictOptions):
    """All that it takes to hold a further log against a build's rules."""


@dataclasses.dataclass(frozen=True, kw_only=True)
class InspectOptions(ReadOptions):
    rows: bool = option(False, "Give every event as it is read, in file order. No case or time is needed.")


def _spelt(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    is_query_file = isinstance(value, str) and value.lower().endswith((".rq", ".sparql"))
    return Path(str(value)).name if isinstance(value, Path) or is_query_file else str(value)
