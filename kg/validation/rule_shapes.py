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
from kg.analyses.business_rules.templates import ABOUT, TEMPLATES, allowed_wait
from kg.rdf.vocabulary import KG, PREFIXES, RDF, RDFS, SH, Home
from kg.resources import SHAPES

_PREFIXES = "".join(f"PREFIX {space.prefix}: <{space.iri}>\n" for space in (KG, RDFS))
# pySHACL looks for variables and for the keywords that SHACL forbids even inside quotes, and SPARQL expands
# \u before it parses, even where the backslash is itself escaped.
_MISLEADING = re.compile(r"(?i)[$?]|(?<=inu)s|(?<=ervic)e|(?<=value)s|(?<=selec)t|(?<=\\\\)u")


def shapes_of(rules: Iterable[tuple[BusinessRule, dict[str, Any]]], home: Home) -> bytes:
    """Turtle. Each rule comes with its row of the table of rules."""
    triples = (
        triple for rule, row in rules if row["status"] != "rejected" for triple in _shape(rule, row, home)
    )
    own = home.namespace("rule")
    prefixes = {prefix: PREFIXES[prefix] for prefix in ("kg", "sh", "xsd")} | {own.prefix: own.iri}
    return ox.serialize(triples, format=ox.RdfFormat.TURTLE, prefixes=prefixes) or b""


def _shape(rule: BusinessRule, row: dict[str, Any], home: Home) -> Iterator[ox.Triple]:
    shape, message = ox.NamedNode(home.namespace("rule").iri + rule.id), ox.Literal(row["statement"])
    evidence = (
        f"This {row['status']} rule holds in {row['holds']:,} of the {row['applies']:,} cases it applies to."
    )
    attributes = rule.among if rule.lists == "attributes" else (rule.attribute,)
    constraints = {ox.NamedNode(f"{shape.value}.{n}"): name for n, name in enumerate(attributes, 1)}
    about: list[tuple[ox.NamedNode, str, ox.NamedNode | ox.Literal]] = [
        (shape, RDF.type, ox.NamedNode(SH.NodeShape)),
        (shape, SH.targetClass, ox.NamedNode(KG.Case)),
        (shape, SH.name, message),
        (shape, SH.description, ox.Literal(evidence)),
        *((shape, SH.sparql, constraint) for constraint in constraints),
    ]
    for constraint, attribute in constraints.items():
        about += [
            (constraint, SH.message, message),
            (constraint, SH.select, ox.Literal(_select(rule, attribute))),
        ]
    return (ox.Triple(subject, ox.NamedNode(predicate), value) for subject, predicate, value in about)


def _select(rule: BusinessRule, attribute: str) -> str:
    is_factor = rule.template == "scales"
    least, most = (rule.number * (1 - ABOUT), rule.number * (1 + ABOUT)) if is_factor else allowed_wait(rule)
    joint = " && " if rule.condition.joint == "and" else " || "
    return _PREFIXES + _filled(
        TEMPLATES[rule.template].query,
        first=_term(rule.first),
        second=_term(rule.second),
        activities=", ".join(map(_term, rule.activities)),
        attribute=_term(attribute),
        among=", ".join(map(_term, rule.among)),
        number=_term(rule.number),
        calendar=str(rule.calendar).lower(),
        least=_term(least),
        most=_term(most),
        condition=joint.join(map(_comparison, rule.condition.terms)),
    )


def _comparison(term: Comparison) -> str:
    known = "".join(
        _filled("known-value", number=number, attribute=_term(name))
        for number, name in enumerate(term.attributes)
    )
    if isinstance(term.value, tuple):
        left, right = "?x_0 - 0", " + ".join(f"?x_{number + 1}" for number in range(len(term.value)))
    else:
        left, right = "STR(?x_0)" if isinstance(term.value, str) else "?x_0 - 0", _term(term.value)
    return f"EXISTS {{\n{textwrap.indent(f'{known}FILTER({left} {term.relation} {right})', '    ')}\n  }}"


def _filled(query: str, **terms: Any) -> str:
    text = _query(query).replace("_N", f"_{terms['number']}")
    return re.sub(r"\$(?!this)(\w+)", lambda slot: str(terms[slot[1]]), text)


@functools.cache
def _query(name: str) -> str:
    return re.sub(r"(?m)^#.*\n", "", (SHAPES / "business-rules" / f"{name}.rq").read_text("utf-8"))


def _term(value: str | Decimal) -> str:
    r"""
    >>> print(_term('Service "B"'), _term(Decimal("5E+3")))
    "Servic\U00000065 \"B\"" 5000
    """
    if isinstance(value, Decimal):
        return f"{value.normalize():f}"
    return _MISLEADING.sub(lambda found: rf"\U{ord(found[0]):08X}", str(ox.Literal(value)))
