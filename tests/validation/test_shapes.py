"""The shapes find the faults that `faults/` states, in a file for each file of shapes.

Write those files from what the vocabulary promises. A table has the name of its shape, and either:

- `for`, the nodes that it is about: "a kg:Event", "kg:rule" (those that have one) or "^kg:performer" (those
  that are one). Each other key is a path, with how many values it has, of what kind and in what range:
  "1 xsd:integer 1..", "0..1 kg:Case", "1.. literal", "1 IRI". For text that is not free, that goes in `is`,
  beside all its values (`one_of`) or examples for and against a pattern (`like`, `unlike`).
- `damage`, SPARQL updates. Each makes a sound build break this shape and no other.
"""

import collections
import itertools
import tomllib
from decimal import Decimal
from pathlib import Path

import pyoxigraph as ox
import pytest
import rdflib
from rdflib import RDF, SH

from kg.rdf.vocabulary import PREFIXES
from kg.validation.columns import tables_of
from kg.validation.shapes import Shapes
from tests.support import LAYERS, ROOT, store_of, triples

BUILD = ("events", "model", "ontology")
STATED = [
    (path.stem, shape, table)
    for path in sorted(Path(__file__).with_name("faults").glob("*.toml"))
    for shape, table in tomllib.loads(path.read_text("utf-8")).items()
]
# Read only to name what fired, and to see that nothing goes untested. What is a fault comes from STATED.
SHAPES = rdflib.Graph()
for file in (ROOT / "shapes").glob("*.ttl"):
    SHAPES.parse(file)

TARGETS = {SH.targetClass: "a ", SH.targetSubjectsOf: "", SH.targetObjectsOf: "^", SH.targetNode: "is "}
TEXTS = {
    "xsd:string": ['"one"', '"two"'],
    "xsd:integer": ["1", "1000000"],
    "xsd:decimal": ["0.5", "1000000.5"],
    "xsd:double": ["1e0"],
    "xsd:boolean": ["true", "false"],
    "xsd:dateTime": ['"2020-01-01T00:00:00"^^xsd:dateTime', '"2020-01-01T00:00:00Z"^^xsd:dateTime'],
    "rdf:langString": ['"one"@en'],
}
IRIS = ["<urn:one>", "<urn:two>"]


def stated(key):
    return [pytest.param(*entry, id="-".join(entry[:2])) for entry in STATED if key in entry[2]]


def promises(table):
    return {path: {"is": p} if isinstance(p, str) else p for path, p in table.items() if path != "for"}


def examples(promise):
    """Lists of values in Turtle, each with the SHACL parameter that must refuse it, or None if it is good."""
    count, kind, bounds = [*promise["is"].split(), "", ""][:3]
    good, bad = IRIS, {}
    if kind.startswith("xsd:"):
        good, bad["datatype"] = TEXTS[kind], [IRIS[0], *(v[0] for k, v in TEXTS.items() if k != kind)]
    elif kind == "literal":
        good, bad["nodeKind"] = ['"one"', '"one"@en'], [IRIS[0], "_:blank"]
    elif kind == "IRI":
        bad["nodeKind"] = ['"one"', "_:blank"]
    elif kind:
        good, bad["class"] = [f"{kind}-1", f"{kind}-2"], [IRIS[0], '"one"', "kg:LogElement-1"]
    if bounds:
        low, high = bounds.split("..")
        step = 1 if kind == "xsd:integer" else Decimal("0.000000000001")
        good = [f'"{low}"^^{kind}', f'"{high}"^^{kind}' if high else good[1]]
        bad["minInclusive"] = [f'"{Decimal(low) - step:f}"^^{kind}']
        if high:
            bad["maxInclusive"] = [f'"{Decimal(high) + step:f}"^^{kind}']
    if "one_of" in promise:
        good = [f'"{text}"' for text in promise["one_of"]]
        # Whatever else a shape lists is tried too, so that no list can grow unnoticed.
        bad["in"] = sorted({'"other"', *(term.n3() for term in SHAPES.objects(None, RDF.first))} - set(good))
    if "like" in promise:
        good, bad["pattern"] = ([f'"{text}"' for text in promise[key]] for key in ("like", "unlike"))
    yield [], {"1": "minCount", "0": None}[count[0]]
    yield good[:2], "maxCount" if count.endswith("1") else None
    yield from (([value], None) for value in good)
    yield from (([value], parameter) for parameter, values in bad.items() for value in values)


def statement(node, path, value):
    if path.startswith("a "):
        return f"{node} {path} ."
    return f"{value} {path[1:]} {node} ." if path.startswith("^") else f"{node} {path} {value} ."


def spelt(path):
    """A SHACL path as the tables write it."""
    if inverse := SHAPES.value(path, SH.inversePath):
        return f"^{spelt(inverse)}"
    if alternatives := SHAPES.value(path, SH.alternativePath):
        return "|".join(map(spelt, SHAPES.items(alternatives)))
    return SHAPES.qname(path)


def parameters(shape):
    others = {RDF.type, SH.path, SH.message, SH.property, *TARGETS}
    if SHAPES.value(shape, SH.minCount) == rdflib.Literal(0):
        others.add(SH.minCount)  # it asks for nothing
    return {predicate.fragment for predicate in SHAPES.predicates(shape) if predicate not in others}


def fired(names, statements):
    """Each finding as its node, and the shape, path and parameter that gave it."""
    for finding in Shapes.packaged(*names).check(tables_of(statements)):
        source = finding.shape
        if isinstance(source, rdflib.BNode):
            source = SHAPES.value(None, SH.message, rdflib.Literal(finding.message), any=False)
        owner = SHAPES.value(None, SH.property, source)
        path = owner and spelt(SHAPES.value(source, SH.path))
        name = finding.component.fragment.removesuffix("ConstraintComponent").replace("SPARQL", "sparql")
        yield finding.focus.n3(), (owner or source).fragment, path, name[0].lower() + name[1:]


def test_a_build_conforms_as_a_whole_and_file_by_file(table1):
    for files in (LAYERS, *([layer] for layer in LAYERS)):
        assert list(fired(BUILD, triples(*(table1 / file for file in files)))) == []


def test_the_shapes_have_the_targets_and_constraints_that_are_stated_and_no_others():
    expected, found = set(), set()
    for _, shape, table in STATED:
        if "damage" in table:
            expected.add((shape, "damage"))
            continue
        expected |= {(shape, target) for target in table["for"]}
        for path, promise in promises(table).items():
            expected |= {(shape, path, parameter) for _, parameter in examples(promise) if parameter}
    for shape, predicate, value in SHAPES:
        if predicate == SH.property:
            found |= {(shape.fragment, spelt(SHAPES.value(value, SH.path)), p) for p in parameters(value)}
        elif predicate in TARGETS:
            target = "damage" if parameters(shape) else TARGETS[predicate] + spelt(value)
            found.add((shape.fragment, target))
    assert found == expected


@pytest.mark.parametrize(("file", "shape", "table"), stated("for"))
def test_a_shape_refuses_each_faulty_value_and_accepts_each_good_one(file, shape, table):
    lines = [f"@prefix {prefix}: <{iri}> ." for prefix, iri in PREFIXES.items()]
    trials = {}
    for target, (path, promise) in itertools.product(table["for"], promises(table).items()):
        for step, (values, parameter) in itertools.product(path.split("|"), examples(promise)):
            if step == target and not values:
                continue  # without the property, the node is no target
            node = f"<urn:node:{len(trials)}>"
            trials[node] = (target, path, values, parameter)
            lines += [statement(node, step, value) for value in values]
            # A value such as kg:Case-1 is a kg:Case.
            lines += [f"{value} a {value[:-2]} ." for value in values if value.endswith(("-1", "-2"))]
            if step != target:
                lines.append(statement(node, target, "<urn:any>"))
    refused = collections.defaultdict(set)
    data = ox.parse("\n".join(lines), ox.RdfFormat.TURTLE)
    for *where, parameter in fired(["curation"] if file == "curation" else BUILD, data):
        refused[tuple(where)].add(parameter)
    for node, (target, path, values, parameter) in trials.items():
        found = refused[node, shape, path]
        assert parameter in found if parameter else not found, f"{target}: {path} {values}"


@pytest.mark.parametrize(("file", "shape", "table"), stated("damage"))
def test_damage_to_a_build_breaks_its_shape_alone(table1, file, shape, table):
    found = set()
    for update in table["damage"]:
        store = store_of(*(table1 / layer for layer in LAYERS))
        store.update(update, prefixes=PREFIXES)
        broken = {(name, parameter) for _, name, _, parameter in fired(BUILD, store)}
        assert {name for name, _ in broken} == {shape}, update
        found |= {parameter for _, parameter in broken}
    assert found == parameters(rdflib.URIRef(f"https://w3id.org/log2kg/shapes#{shape}"))
