"""A build as three graphs that share no triple, each a stream of Turtle in batches of bounded size.

Nearly all of a build is cases and events. As log2kg writes them, each line is a whole statement that no
other file repeats, so they are cut and counted as bytes. Only the rest, and edited files, are parsed.
"""

import dataclasses
import functools
import hashlib
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Self

import pyoxigraph as ox

from kg.folder.folder import Folder
from kg.folder.manifest import digest
from kg.rdf.parsing import quads
from kg.rdf.vocabulary import PREFIXES, RDF, is_about_events

_PREFIX_LINES = re.compile(rb"(?:@prefix .*\n)*")
_NOT_SYNTAX = bytes(set(range(256)) - set(b'";\n'))


@dataclasses.dataclass(frozen=True)
class Batch:
    prefixes: bytes
    statements: bytes
    count: int  # of triples, with any repeats

    @classmethod
    def of(cls, triples: list[ox.Triple]) -> Self:
        turtle = ox.serialize(triples, format=ox.RdfFormat.TURTLE, prefixes=PREFIXES) or b""
        prefixes = _prefixes(turtle)
        return cls(prefixes, turtle.removeprefix(prefixes), len(triples))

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
        whole = hashlib.sha256("".join(digests.values()).encode()).hexdigest()
        labels = (f"b{whole[:8]}n{number}" for number in itertools.count())

        def triples(path: Path) -> Iterator[ox.Triple]:
            return _relabelled(quads(path), labels)

        ontology = dict.fromkeys(t for path in folder.layer("ontology") for t in triples(path))
        model = dict.fromkeys(t for path in folder.layer("model") for t in triples(path) if t not in ontology)
        events: dict[ox.Triple, None] = {}
        streams: list[Stream] = []
        restated = any(map(_is_of_an_event, itertools.chain(model, ontology)))  # by an edit
        for path in folder.layer("events"):
            written = folder.manifest.files[path.relative_to(folder.path).as_posix()]
            if digests[path] == written and not restated:
                head = _head(path)
                events |= dict.fromkeys(quad.triple for quad in ox.parse(head, ox.RdfFormat.TURTLE))
                streams.append(functools.partial(_as_written, path, head))
            else:
                events |= dict.fromkeys(
                    t for t in triples(path) if _has_blank_node(t) or t in model or t in ontology
                )
                streams.append(functools.partial(_as_edited, path, events))
        return cls(
            [
                Layer("events", list(events), streams),
                Layer("model", [triple for triple in model if triple not in events], []),
                Layer("ontology", [triple for triple in ontology if triple not in events], []),
            ],
            whole,
        )


def _head(path: Path) -> bytes:
    """What stands before the first case: the prefixes, and the names that events refer to."""
    with path.open("rb") as file:
        lines = list(itertools.takewhile(lambda line: not line.startswith(b"case:"), file))
    return b"".join(lines)


def _as_written(path: Path, head: bytes, size: int) -> Iterator[Batch]:
    prefixes = _prefixes(head)
    with path.open("rb") as file:
        file.seek(len(head))
        while block := file.read(max(size - len(prefixes), 1)):
            if end := block.rfind(b"\n") + 1:
                file.seek(end - len(block), 1)
            lines = block[:end] or block + file.readline()
            yield Batch(prefixes, lines, _count(lines))


def _count(lines: bytes) -> int:
    r"""The triples in log2kg's Turtle: one for each line, and one for each semicolon outside a literal.

    >>> _count(rb'x:a a x:B ; x:c "\" ; \\" ; x:d 1 .' + b"\n")
    3
    """
    if b"\\" in lines:
        lines = lines.replace(b"\\\\", b"").replace(b'\\"', b"")
    syntax = b"".join(lines.translate(None, _NOT_SYNTAX).split(b'"')[::2])
    return syntax.count(b"\n") + syntax.count(b";")


def _as_edited(path: Path, held: dict[ox.Triple, None], size: int) -> Iterator[Batch]:
    triples = (quad.triple for quad in quads(path))
    return _batched((t for t in triples if t not in held and not _has_blank_node(t)), size)


def _batched(triples: Iterable[ox.Triple], size: int) -> Iterator[Batch]:
    batch: list[ox.Triple] = []
    room = empty = size - sum(len(f"@prefix {prefix}: <{iri}> .\n") for prefix, iri in PREFIXES.items())
    for triple in triples:
        length = len(f"{triple} .\n".encode())  # as N-Triples, which Turtle only shortens
        if batch and length > room:
            yield Batch.of(batch)
            batch, room = [], empty
        batch.append(triple)
        room -= length
    if batch:
        yield Batch.of(batch)


def _prefixes(turtle: bytes) -> bytes:
    found = _PREFIX_LINES.match(turtle)
    return found[0] if found else b""


def _has_blank_node(triple: ox.Triple) -> bool:
    value = triple.object
    return isinstance(triple.subject, ox.BlankNode) or (
        _has_blank_node(value) if isinstance(value, ox.Triple) else isinstance(value, ox.BlankNode)
    )


def _is_of_an_event(triple: ox.Triple) -> bool:
    if triple.predicate.value == RDF.type:
        return isinstance(triple.object, ox.NamedNode) and is_about_events(triple.object.value)
    return is_about_events(triple.predicate.value)


def _relabelled(statements: Iterable[ox.Quad], labels: Iterator[str]) -> Iterator[ox.Triple]:
    """The parser's labels are random. These are the same on every run, and no other build's."""
    renamed = functools.cache(lambda node: ox.BlankNode(next(labels)))

    def relabelled(term: Any) -> Any:
        if isinstance(term, ox.Triple):
            return ox.Triple(*map(relabelled, term)) if _has_blank_node(term) else term
        return renamed(term) if isinstance(term, ox.BlankNode) else term

    return (relabelled(quad.triple) for quad in statements)
