"""pySHACL's results for one shape, as findings."""

import collections
import dataclasses
import functools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import rdflib
from pyshacl import Shape
from pyshacl.graph_abstraction import DataGraph
from pyshacl.pytypes import SHACLExecutor
from rdflib import RDF, SH
from rdflib.plugins.sparql import algebra, parser
from rdflib.plugins.sparql.sparql import Query

from kg.rdf.vocabulary import PREFIXES
from kg.validation.findings import Finding, short

_PLACEHOLDER = re.compile(r"\{[?$][^{}]+\}")  # in a message, such as {?value}

# pySHACL gives each result of a user's component the messages of all results before it in the same call.
_FOCUS_AT_ONCE = 32


class OfflineGraph(rdflib.Graph):
    """Data for users' queries. Each is parsed once, not once per focus node, and none can call a SERVICE."""

    def query(self, query_object: Any, *arguments: Any, **keywords: Any) -> Any:
        return super().query(_prepared(query_object), *arguments, **keywords)


def verdicts(shape: Shape, data: DataGraph, focus: Sequence[Any] | None = None) -> Iterator[Finding]:
    """The findings for these focus nodes, or else for the shape's targets."""
    focus = list(shape.focus_nodes(data)) if focus is None else focus
    seen = collections.Counter[Finding]()
    for first in range(0, len(focus), _FOCUS_AT_ONCE):
        _, results = shape.validate(SHACLExecutor(), data, focus=focus[first : first + _FOCUS_AT_ONCE])
        for _, node, triples in results:
            # pySHACL pairs a term with the graph that the term is from.
            about = [
                (p, term[1] if isinstance(term, tuple) else term) for of, p, term in triples if of == node
            ]
            finding = _finding(shape.sg.graph, about)
            yield dataclasses.replace(finding, repeat=seen[finding])
            seen[finding] += 1


def of_solutions(shape: Shape, solutions: Iterable[Mapping[str, Any]]) -> Iterator[Finding]:
    """The findings of a node shape with one message and one query, which has these solutions."""
    [template], [constraint] = shape.message, shape.objects(SH.sparql)
    for solution in solutions:
        message = template.replace("{?", "{").format_map(solution)
        yield Finding(
            focus=solution.get("this") or next(shape.target_nodes()),
            value=solution["value"],
            shape=shape.node,
            constraint=constraint,
            component=SH.SPARQLConstraintComponent,
            severity=shape.severity,
            message=message,
        )


def _finding(shapes: rdflib.Graph, about: list[tuple[Any, Any]]) -> Finding:
    result = dict(about)
    shape, component = result[SH.sourceShape], result[SH.sourceConstraintComponent]
    path, constraint = result.get(SH.resultPath), result.get(SH.sourceConstraint)
    kind = SH.propertyValidator if (shape, SH.path, None) in shapes else SH.nodeValidator
    validator = shapes.value(component, kind) or shapes.value(component, SH.validator)
    given = [str(text) for predicate, text in reversed(about) if predicate == SH.resultMessage]
    messages = [
        message
        for of in filter(None, (shape, constraint, validator))
        for message in _stated(shapes, of, given)
    ]
    return Finding(
        focus=result[SH.focusNode],
        value=result.get(SH.value),
        path=path,
        path_triples=_path_triples(shapes, path) if isinstance(path, rdflib.BNode) else (),
        shape=shape,
        constraint=constraint,
        component=component,
        severity=result[SH.resultSeverity],
        message=str(messages[0]) if messages else _demand(shapes, shape, component),
        messages=tuple(messages),
    )


def _stated(shapes: rdflib.Graph, owner: Any, given: list[str]) -> list[rdflib.Literal]:
    """The owner's messages, untagged or English first, with their placeholders filled as in `given`.

    pySHACL drops a message's language when it fills it in. So each message takes the first text that fits it.
    """
    stated = [message for message in shapes.objects(owner, SH.message) if isinstance(message, rdflib.Literal)]
    filled = []
    for message in sorted(stated, key=lambda m: (-len(_PLACEHOLDER.sub("", m)), m.n3())):
        pattern = re.compile(".*".join(map(re.escape, _PLACEHOLDER.split(message))), re.DOTALL)
        if (text := next(filter(pattern.fullmatch, given), None)) is not None:
            given.remove(text)
            filled.append(rdflib.Literal(text, lang=message.language))
    return sorted(filled, key=lambda m: ((m.language or "en").split("-")[0] != "en", m.language or ""))


def _demand(shapes: rdflib.Graph, shape: Any, component: Any) -> str:
    """In place of pySHACL's default message, which names the witness: what the shape asks for."""
    if component.startswith(str(SH)):
        name = component.fragment.removesuffix("ConstraintComponent").replace("SPARQL", "sparql")
        parameters: list[Any] = [rdflib.URIRef(f"{SH}{name[0].lower()}{name[1:]}")]
    else:
        parameters = sorted(shapes.objects(component, SH.parameter / SH.path), key=str)
    words = ["Fails"]
    for parameter in parameters:
        values = [value for value in shapes.objects(shape, parameter) if not isinstance(value, rdflib.BNode)]
        words += [short(parameter), *sorted(map(str, values))]
    return " ".join(words) + "."


def _path_triples(shapes: rdflib.Graph, path: Any) -> tuple[Any, ...]:
    """A list is a sequence path, whatever else is said of it."""
    return tuple(
        (node, predicate, value)
        for node, predicate, value in shapes.cbd(path)
        if predicate in (RDF.first, RDF.rest) or (node, RDF.first, None) not in shapes
    )


@functools.lru_cache(maxsize=256)
def _prepared(sparql: str) -> Query:
    """pySHACL looks for SERVICE in the text, and overlooks some, such as one with a comment after it."""

    def refuse_service(part: Any) -> None:
        if getattr(part, "name", None) == "ServiceGraphPattern":
            raise ValueError("SERVICE is not allowed, because it would send the data to another address.")

    parsed = parser.parseQuery(sparql)
    algebra.traverse(parsed[1], refuse_service)
    return algebra.translateQuery(parsed, initNs=PREFIXES)
