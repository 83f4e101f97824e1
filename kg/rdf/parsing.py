"""RDF files, strictly parsed."""

import codecs
import contextlib
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyoxigraph as ox

from kg.errors import InputError
from kg.files import File, suffix_of
from kg.progress import Advance

FORMATS = {
    ".ttl": ox.RdfFormat.TURTLE,
    ".nt": ox.RdfFormat.N_TRIPLES,
    ".nq": ox.RdfFormat.N_QUADS,
    ".trig": ox.RdfFormat.TRIG,
    ".jsonld": ox.RdfFormat.JSON_LD,
    ".rdf": ox.RdfFormat.RDF_XML,
    ".owl": ox.RdfFormat.RDF_XML,
}
# What --format calls the format of each suffix: "N-Triples" is ntriples, and "RDF/XML" is rdfxml.
FORMAT_NAMES = {suffix: re.sub(r"\W", "", format.name).lower() for suffix, format in FORMATS.items()}
GRAPH_SUFFIXES = {suffix: name for suffix, name in FORMAT_NAMES.items() if name not in ("nquads", "trig")}
_ENTITY_BYTES = 500


def quads(path: Path) -> Iterator[ox.Quad]:
    """The file's statements. Its blank nodes are no other file's."""
    with _opened(path) as (file, format, base):
        yield from ox.parse(file, format, base_iri=base, rename_blank_nodes=True)


def load(store: ox.Store, path: Path, advance: Advance = lambda size: None) -> None:
    """Add the file's statements to a store, telling `advance` of the bytes read."""
    with _opened(path, advance) as (file, format, base):
        store.bulk_load(file, format, base_iri=base)


def from_rdflib(term: Any) -> Any:
    """An rdflib term as Oxigraph's. Plain text stands for an IRI."""
    import rdflib

    if not isinstance(term, rdflib.Literal):
        return ox.BlankNode(str(term)) if isinstance(term, rdflib.BNode) else ox.NamedNode(str(term))
    datatype = ox.NamedNode(term.datatype) if term.datatype else None
    return ox.Literal(str(term), language=term.language, datatype=datatype)


class Joined(io.RawIOBase):
    """Blocks of bytes, none of them empty, as a file."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = blocks
        # Windows editors add this mark, and the parser refuses it.
        self._block = io.BytesIO(next(blocks, b"").removeprefix(codecs.BOM_UTF8))

    def readinto(self, buffer: Any) -> int:
        if not (size := self._block.readinto(buffer)):
            self._block = io.BytesIO(next(self._blocks, b""))
        return size or self._block.readinto(buffer)


@contextlib.contextmanager
def _opened(path: Path, advance: Advance = lambda size: None) -> Iterator[tuple[Any, ox.RdfFormat, str]]:
    if (format := FORMATS.get(suffix_of(path))) is None:
        raise InputError(
            f"{path}: the name of an RDF file must end in one of {', '.join(FORMATS)}, or that and .gz."
        )
    file = Joined(File(path, str(path)).blocks(advance))
    try:
        content = _harmless(path, file.readall()) if format == ox.RdfFormat.RDF_XML else file
        yield content, format, path.absolute().as_uri()
    except SyntaxError as error:
        where = f", line {error.lineno}" if error.lineno else ""
        raise InputError(f"{path}{where}: {error.msg}. Correct the file.") from None
    except MemoryError as error:  # how the parser reports a term of more than 16 MB
        raise InputError(f"{path} is too large to parse: {error}.") from None


def _harmless(path: Path, xml: bytes) -> bytes:
    """Editors abbreviate namespaces with entities, and the parser expands any entity without a bound."""
    for declaration in re.finditer(rb"<!ENTITY[^<]*", xml):
        if b"&" in declaration[0] or len(declaration[0]) > _ENTITY_BYTES:
            line = xml.count(b"\n", 0, declaration.start()) + 1
            raise InputError(
                f"{path}, line {line}: an XML entity may not use another, nor be longer than "
                f"{_ENTITY_BYTES} bytes. Write its text out in place."
            )
    return xml
