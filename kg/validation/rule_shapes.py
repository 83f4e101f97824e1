"""The rule book as SHACL: each rule is its template's query from `shapes/business-rules/`, filled in.

The shapes name activities, people and attributes by their labels, so they fit any lifted log of the system.
"""

import functools
import re
import textwrap
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

import pyoxigraph as ox

from kg.analyses.business_rules.rule import BusinessRule, Comparison
from kg.analyses.business_rules.templates import TEMPLATES, bounds
from kg.rdf.vocabulary import KG, PREFIXES, RDF, RDFS, SH, Home
from kg.resources import SHAPES

_PREFIXES = "".join(f"PREFIX {space.prefix}: <{space.iri}>\n" for space in (KG, RDFS))
# pySHACL looks for variables and for the keywords that SHACL forbids even inside quotes, and SPARQL expands
# \u before it parses, even where the backslash is itself escaped.
_MISLEADING = re.compile(r"(?i)[$?]|(?<=inu)s|(?<=ervic)e|(?<=value)s|(?<=selec)t|(?<=\\\\)u")
# The queries are written for cases. An object has events too, and an event without a case stands for itself.
_IN_THE_LOG = {"kg:position": "kg:sequence", "kg:elapsed": "kg:sinceStart"}
_IN_PLACE_OF_CASES = {
    "case": {},
    "event": {"kg:case ": "kg:case? ", **_IN_THE_LOG},
    "object": {
        "kg:case": "kg:concerns",
        "\nWHERE {\n": "\nWHERE {\n  $this kg:objectType [ rdfs:label $type ] .\n",
        **_IN_THE_LOG,
    },
}


def shapes_of(
    rules: Iterable[tuple[BusinessRule, dict[str, Any]]], home: Home, *, has_cases: bool = True
) -> bytes:
    """Turtle. Each rule comes with its row of the table of rules."""
    triples = (
        triple
        for rule, row in rules
        if row["status"] != "rejected"
        for triple in _shape(rule, row, home, has_cases)
    )
    own = home.namespace("rule")
    prefixes = {prefix: PREFIXES[prefix] for prefix in ("kg", "sh", "xsd")} | {own.prefix: own.iri}
    return ox.serialize(triples, format=ox.RdfFormat.TURTLE, prefixes=prefixes) or b""


def _shape(rule: BusinessRule, row: dict[str, Any], home: Home, has_cases: bool) -> Iterator[ox.Triple]:
    unit = "object" if rule.of_type else "case" if has_cases else "event"
    shape, message = ox.NamedNode(home.namespace("rule").iri + rule.id), ox.Literal(row["statement"])
    counts = f"{row['holds']:,} of the {row['applies']:,} {unit}s"
    evidence = f"This {row['status']} rule holds in {counts} it applies to."
    attributes = rule.among if rule.lists == "attributes" else (rule.attribute,)
    constraints = {ox.NamedNode(f"{shape.value}.{n}"): name for n, name in enumerate(attributes, 1)}
    about: list[tuple[ox.NamedNode, str, ox.NamedNode | ox.Literal]] = [
        (shape, RDF.type, ox.NamedNode(SH.NodeShape)),
        (shape, SH.targetClass, ox.NamedNode(getattr(KG, unit.title()))),
        (shape, SH.name, message),
        (shape, SH.description, ox.Literal(evidence)),
        *((shape, SH.sparql, constraint) for constraint in constraints),
    ]
    for constraint, attribute in constraints.items():
        about += [
            (constraint, SH.message, message),
            (constraint, SH.select, ox.Literal(_select(rule, attribute, unit))),
        ]
    return (ox.Triple(subject, ox.NamedNode(predicate), value) for subject, predicate, value in about)


def _select(rule: BusinessRule, attribute: str, unit: str) -> str:
    least, most = bounds(rule)
    joint = " && " if rule.condition.joint == "and" else " || "
    return _PREFIXES + _filled(
        TEMPLATES[rule.template].query,
        unit,
        type=_term(rule.of_type),
        involved=_term(rule.involved),
        first=_term(rule.first),
        second=_term(rule.second),
        activities=", ".join(map(_term, rule.activities)),
        attribute=_term(attribute),
        among=", ".join(map(_term, rule.among)),
        number=_term(rule.number),
        calendar=str(rule.calendar).lower(),
        least=_term(least),
        most=_term(most),
        condition=joint.join(_comparison(term, unit) for term in rule.condition.terms),
    )


def _comparison(term: Comparison, unit: str) -> str:
    known = "".join(
        _filled("known-value", unit, number=number, attribute=_term(name))
        for number, name in enumerate(term.attributes)
    )
    if isinstance(term.value, tuple):
        left, right = "?x_0 - 0", " + ".join(f"?x_{number + 1}" for number in range(len(term.value)))
    else:
        left, right = "STR(?x_0)" if isinstance(term.value, str) else "?x_0 - 0", _term(term.value)
    return f"EXISTS {{\n{textwrap.indent(f'{known}FILTER({left} {term.relation} {right})', '    ')}\n  }}"


def _filled(query: str, unit: str, **terms: Any) -> str:
    text = _query(query, unit).replace("_N", f"_{terms['number']}")
    return re.sub(r"\$(?!this)(\w+)", lambda slot: str(terms[slot[1]]), text)


@functools.cache
def _query(name: str, unit: str) -> str:
    text = re.sub(r"(?m)^#.*\n", "", (SHAPES / "business-rules" / f"{name}.rq").read_text("utf-8"))
    for of_cases, own in _IN_PLACE_OF_CASES[unit].items():
        text = text.replace(of_cases, own)
    return text


def _term(value: str | Decimal) -> str:
    r"""
    >>> print(_term('Service "B"'), _term(Decimal("5E+3")))
    "Servic\U00000065 \"B\"" 5000
    """
    if isinstance(value, Decimal):
        return f"{value.normalize():f}"
    return _MISLEADING.sub(lambda found: rf"\U{ord(found[0]):08X}", str(ox.Literal(value)))
