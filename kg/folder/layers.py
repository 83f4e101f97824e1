"""A build as three graphs that share no triple, each a stream of Turtle in batches of bounded size.

Nearly all of a build is cases and events. The manifest says in which sections they stand and how many
triples those hold, so they are passed on as bytes. Only the rest, and edited files, are parsed.
"""

import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Self

import pyoxigraph as ox

from kg.files import digest, joint_digest
from kg.folder.folder import Folder
from kg.folder.manifest import Section
from kg.rdf.parsing import quads
from kg.rdf.vocabulary import KG, RDF, event_terms, is_common


@dataclasses.dataclass(frozen=True)
class Batch:
    prefixes: bytes
    statements: bytes

    @classmethod
    def of(cls, triples: list[ox.Triple]) -> Self:
        """The statements use no prefix, and so can be put between a graph's braces."""
        return cls(b"", ox.serialize(triples, format=ox.RdfFormat.TURTLE) or b"")

    @property
    def turtle(self) -> bytes:
        return self.prefixes + self.statements

    def quads(self, graph: str | None = None) -> Iterator[ox.Quad]:
        name = f"<{graph}>".encode() if graph else b""
        trig = b"%s%s{\n%s}" % (self.prefixes, name, self.statements)
        return ox.parse(trig, ox.RdfFormat.TRIG, lenient=True)  # log2kg wrote it, or has parsed it strictly


Stream = Callable[[int], Iterator[Batch]]


@dataclasses.dataclass(frozen=True)
class Layer:
    name: str
    held: list[ox.Triple]  # those in memory, among them all that have a blank node
    streams: list[Stream]
    streamed: int = 0  # their triples, with any repeats

    @property
    def triples(self) -> int:
        return len(self.held) + self.streamed

    def batches(self, size: int) -> Iterator[Batch]:
        """Batches of at most `size` bytes, unless one statement is longer or the blank nodes need more.

        A blank node's label means nothing beyond its document, so the first batch has all of them.
        """
        if anonymous := list(filter(_has_blank_node, self.held)):
            yield Batch.of(anonymous)
        yield from _batched(itertools.filterfalse(_has_blank_node, self.held), size)
        for stream in self.streams:
            yield from stream(size)


@dataclasses.dataclass(frozen=True)
class Layers:
    layers: list[Layer]
    digest: str  # of the files as they are now

    def __iter__(self) -> Iterator[Layer]:
        return iter(self.layers)

    @classmethod
    def of(cls, folder: Folder) -> Self:
        """A triple that several files have goes to the events, or else to the ontology."""
        digests = {path: digest(path) for path in folder.graph_files}
        whole = joint_digest(list(digests.values()))
        labels = (f"b{whole[:8]}n{number}" for number in itertools.count())

        def triples(path: Path) -> Iterator[ox.Triple]:
            return _relabelled(quads(path), labels)

        ontology = dict.fromkeys(t for path in folder.layer("ontology") for t in triples(path))
        model = dict.fromkeys(t for path in folder.layer("model") for t in triples(path) if t not in ontology)
        events: dict[ox.Triple, None] = {}
        streams: list[Stream] = []
        streamed = 0
        restated = any(map(_is_of_an_event, itertools.chain(model, ontology)))  # by an edit
        for path in folder.layer("events"):
            name = path.relative_to(folder.path).as_posix()
            if digests[path] == folder.built_digest(path) and not restated:
                sections = folder.sections(name)
                names = folder.text(name, itertools.filterfalse(_is_long, sections))
                events |= dict.fromkeys(quad.triple for quad in ox.parse(names, ox.RdfFormat.TURTLE))
                for section in filter(_is_long, sections):
                    streams.append(functools.partial(_as_written, path, folder.text(name, ()), section))
                    streamed += section.triples
            else:
                for triple in triples(path):
                    if _has_blank_node(triple) or triple in model or triple in ontology or triple in events:
                        events[triple] = None
                    else:
                        streamed += 1
                streams.append(functools.partial(_as_edited, path, events))
        rest = {"model": model, "ontology": ontology}
        others = (Layer(name, [t for t in own if t not in events], []) for name, own in rest.items())
        return cls([Layer("events", list(events), streams, streamed), *others], whole)


def _is_long(section: Section) -> bool:
    return KG.Event in section.terms or KG.Object in section.terms


def _as_written(path: Path, prefixes: bytes, section: Section, size: int) -> Iterator[Batch]:
    with path.open("rb") as file:
        file.seek(section.start)
        while block := file.read(min(max(size - len(prefixes), 1), section.end - file.tell())):
            if end := block.rfind(b"\n") + 1:
                file.seek(end - len(block), 1)
            yield Batch(prefixes, block[:end] or block + file.readline())


def _as_edited(path: Path, held: dict[ox.Triple, None], size: int) -> Iterator[Batch]:
    triples = (quad.triple for quad in quads(path))
    return _batched((t for t in triples if t not in held and not _has_blank_node(t)), size)


def _batched(triples: Iterable[ox.Triple], size: int) -> Iterator[Batch]:
    batch: list[ox.Triple] = []
    room = size
    for triple in triples:
        length = len(f"{triple} .\n".encode())  # as N-Triples, which Turtle only shortens
        if batch and length > room:
            yield Batch.of(batch)
            batch, room = [], size
        batch.append(triple)
        room -= length
    if batch:
        yield Batch.of(batch)


def _has_blank_node(triple: ox.Triple) -> bool:
    value = triple.object
    return isinstance(triple.subject, ox.BlankNode) or (
        _has_blank_node(value) if isinstance(value, ox.Triple) else isinstance(value, ox.BlankNode)
    )


def _is_of_an_event(triple: ox.Triple) -> bool:
    if triple.predicate.value == RDF.type:
        return isinstance(triple.object, ox.NamedNode) and triple.object.value in event_terms()
    return triple.predicate.value in event_terms() or not is_common(triple.predicate.value)


def _relabelled(statements: Iterable[ox.Quad], labels: Iterator[str]) -> Iterator[ox.Triple]:
    """The parser's labels are random. These are the same on every run, and no other build's."""
    renamed = functools.cache(lambda node: ox.BlankNode(next(labels)))

    def relabelled(term: Any) -> Any:
        if isinstance(term, ox.Triple):
            return ox.Triple(*map(relabelled, term)) if _has_blank_node(term) else term
        return renamed(term) if isinstance(term, ox.BlankNode) else term

    return (relabelled(quad.triple) for quad in statements)
