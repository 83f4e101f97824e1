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
    """One SHACL validation result. All but the message are rdflib terms."""

    focus: Any
    value: Any | None = None
    path: Any | None = None
    shape: Any
    component: Any
    severity: Any = rdflib.SH.Violation
    message: str
    path_triples: tuple[Any, ...] = dataclasses.field(default=(), repr=False, compare=False)

    def about(self, focus: Any, value: Any | None = None) -> "Finding":
        return dataclasses.replace(self, focus=focus, value=value)


class Validation:
    """The outcome of a validation. `str` gives the findings grouped, `turtle` the W3C report."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self.findings = sorted(
            findings, key=lambda f: (f.message, *map(str, (f.path, f.component, f.focus, f.value, f.shape)))
        )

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
            where = f"{_short(path)}, " if isinstance(path, rdflib.URIRef) else ""
            lines += ["", f"{len(found):,} × {severity.fragment}: {message} ({where}{_short(component)})"]
            for finding in found[:_EXAMPLES]:
                has_value = finding.value is not None and finding.value != finding.focus
                lines.append(
                    f"    {_short(finding.focus)}" + (f"  →  {_short(finding.value)}" if has_value else "")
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
                SH.sourceConstraintComponent: finding.component,
                SH.resultMessage: rdflib.Literal(finding.message),
            }
            yield from ((result, predicate, value) for predicate, value in about.items() if value is not None)
        yield from sorted({triple for finding in self.findings for triple in finding.path_triples})


def _short(term: Any) -> str:
    spelt = str(from_rdflib(term))
    for prefix, namespace in PREFIXES.items():
        if f"<{namespace}" in spelt and spelt.endswith(">"):
            return spelt.replace(f"<{namespace}", f"{prefix}:").removesuffix(">")
    return spelt
