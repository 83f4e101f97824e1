"""What validation found: grouped for people to read, and as the W3C report."""

import collections
import dataclasses
from collections.abc import Iterable, Iterator
from typing import Any

import pyoxigraph as ox
import rdflib

from kg.rdf.parsing import from_rdflib
from kg.rdf.vocabulary import PREFIXES, RDF, SH
from kg.text import counted, printable

_EXAMPLES = 3


@dataclasses.dataclass(frozen=True, kw_only=True)
class Finding:
    """One SHACL validation result. `message` is the text to show; the rest are rdflib terms."""

    focus: Any
    value: Any | None = None
    path: Any | None = None
    shape: Any
    constraint: Any | None = None  # of SHACL-SPARQL
    component: Any
    severity: Any = rdflib.SH.Violation
    message: str
    messages: tuple[rdflib.Literal, ...] = ()  # those that the shapes state, in all their languages
    repeat: int = 0  # SHACL can give one result several times, as for a node that lacks two classes
    path_triples: tuple[Any, ...] = dataclasses.field(default=(), repr=False, compare=False)

    def about(self, focus: Any, value: Any | None = None) -> "Finding":
        return dataclasses.replace(self, focus=focus, value=value)


class Validation:
    """The outcome of a validation. `str` gives the findings grouped, `turtle` the W3C report."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self.findings = sorted(findings, key=_order)

    @property
    def conforms(self) -> bool:
        return not self.findings

    def __str__(self) -> str:
        if self.conforms:
            return "The data conforms to the shapes."
        groups = collections.defaultdict(list)
        for finding in self.findings:
            groups[finding.severity, finding.message, finding.path, finding.component].append(finding)
        lines = [f"The data does not conform: {counted(len(self.findings), 'finding')}."]
        for (severity, message, path, component), found in sorted(groups.items(), key=lambda g: -len(g[1])):
            where = f"{short(path)}, " if isinstance(path, rdflib.URIRef) else ""
            level = short(severity).removeprefix("sh:")
            lines += ["", f"{len(found):,} × {level}: {message} ({where}{short(component)})"]
            for finding in found[:_EXAMPLES]:
                has_value = finding.value is not None and finding.value != finding.focus
                lines.append(
                    f"    {short(finding.focus)}" + (f"  →  {short(finding.value)}" if has_value else "")
                )
            if len(found) > _EXAMPLES:
                lines.append(f"    and {len(found) - _EXAMPLES:,} more")
        return "\n".join(map(printable, lines))

    def turtle(self) -> bytes:
        triples = (ox.Triple(*map(from_rdflib, triple)) for triple in self._triples())
        return ox.serialize(triples, format=ox.RdfFormat.TURTLE, prefixes=PREFIXES) or b""

    def _triples(self) -> Iterator[tuple[Any, Any, Any]]:
        report = rdflib.BNode("report")
        results = [rdflib.BNode(f"result{number}") for number in range(len(self.findings))]
        yield report, RDF.type, SH.ValidationReport
        yield report, SH.conforms, rdflib.Literal(self.conforms)
        yield from ((report, SH.result, result) for result in results)
        for result, finding in zip(results, self.findings, strict=True):
            about = {
                RDF.type: SH.ValidationResult,
                SH.resultSeverity: finding.severity,
                SH.focusNode: finding.focus,
                SH.resultPath: finding.path,
                SH.value: finding.value,
                SH.sourceShape: finding.shape,
                SH.sourceConstraint: finding.constraint,
                SH.sourceConstraintComponent: finding.component,
            }
            yield from ((result, predicate, value) for predicate, value in about.items() if value is not None)
            for message in finding.messages or [rdflib.Literal(finding.message)]:
                yield result, SH.resultMessage, message
        yield from sorted({triple for finding in self.findings for triple in finding.path_triples})


def _order(finding: Finding) -> tuple[str, ...]:
    terms = (finding.path, finding.component, finding.focus, finding.value, finding.shape, finding.constraint)
    return finding.message, *map(str, terms)


def short(term: Any) -> str:
    """As in Turtle, with the usual prefixes."""
    spelt = str(from_rdflib(term))
    for prefix, namespace in PREFIXES.items():
        if f"<{namespace}" in spelt and spelt.endswith(">"):
            return spelt.replace(f"<{namespace}", f"{prefix}:").removesuffix(">")
    return spelt
