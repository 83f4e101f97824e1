"""`--align`: how like the terms of the user's own ontology are to the learned ones."""

import collections
import dataclasses
import functools
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Literal, NamedTuple, Self

import pyoxigraph as ox
from rapidfuzz import fuzz

from kg.errors import InputError
from kg.log.pseudonyms import Pseudonyms
from kg.ontology.axioms import short
from kg.ontology.labels.names import Name
from kg.ontology.labels.things import name_of
from kg.rdf.parsing import quads
from kg.rdf.vocabulary import OWL, RDF, RDFS, SKOS
from kg.words import function_words as closed
from kg.words.lexicon import look_up

Sort = Literal["class", "attribute", "link"]

SYNONYM = 0.9  # a match with a synonym weighs so much less than one with a name
INEXACT = 0.9  # and so does one that is not word for word

_SORTS: dict[str, tuple[Sort, ...]] = {
    **dict.fromkeys((OWL.Class, RDFS.Class, SKOS.Concept), ("class",)),
    OWL.DatatypeProperty: ("attribute",),
    OWL.ObjectProperty: ("link",),
    RDF.Property: ("attribute", "link"),
}
_NAMING = (RDFS.label, SKOS.prefLabel)
_SYNONYMS = re.compile(r"(?i)(altLabel|hiddenLabel|synonym|alternateName|alternative|abbreviation|acronym)$")
_STEM = 3  # letters, which two words must share to be compared


class Resemblance(NamedTuple):
    ours: str
    theirs: str
    score: float


@dataclasses.dataclass(frozen=True)
class Glossary:
    """The names and synonyms of an ontology's terms, each with its weight."""

    names: Mapping[tuple[Sort, str], Mapping[Name, float]] = dataclasses.field(default_factory=dict)

    @classmethod
    def of(cls, path: Path) -> Self:
        sorts: dict[str, tuple[Sort, ...]] = {}
        names: dict[str, list[tuple[str, float]]] = collections.defaultdict(list)
        retired = set()
        for subject, predicate, value, _ in quads(path):
            if not isinstance(subject, ox.NamedNode) or isinstance(value, ox.Triple):
                continue
            if predicate.value == RDF.type and value.value in _SORTS:
                sorts[subject.value] = min(
                    _SORTS[value.value], sorts.get(subject.value, ()) or _SORTS[value.value], key=len
                )
            elif predicate.value == OWL.deprecated and value.value == "true":
                retired.add(subject.value)
            elif isinstance(value, ox.Literal) and (
                predicate.value in _NAMING or _SYNONYMS.search(predicate.value)
            ):
                names[subject.value].append((value.value, 1 if predicate.value in _NAMING else SYNONYM))
        if not sorts:
            raise InputError(
                f"{path} declares no class and no property. Save your ontology as Turtle or RDF/XML."
            )
        found: dict[tuple[Sort, str], dict[Name, float]] = {}
        for iri in sorts.keys() - retired:
            weighed = sorted([(short(iri).rpartition(":")[2], 1), *names[iri]], key=lambda named: named[1])
            found |= {(sort, iri): {_words(text): weight for text, weight in weighed} for sort in sorts[iri]}
        return cls(found)

    def under(self, pseudonyms: Pseudonyms) -> Self:
        return type(self)({key: own for key, own in self.names.items() if not pseudonyms.is_named_in(key[1])})

    def candidates(self, term: str, sort: Sort, names: Iterable[str]) -> Iterator[Resemblance]:
        """Each of its terms that is at all like a learned one, which has these names."""
        own = {*map(_words, names)} - {()}
        stems = {word[:_STEM] for name in own for word in name}
        for iri in sorted({iri for stem in stems for iri in self._by_stem[sort, stem]}):
            theirs = self.names[sort, iri].items()
            score = max(weight * _likeness(one, other, sort) for one in own for other, weight in theirs)
            yield from [Resemblance(term, iri, round(score, 2))] if score >= 0.5 else []

    @functools.cached_property
    def _by_stem(self) -> dict[tuple[Sort, str], list[str]]:
        index = collections.defaultdict(list)
        for (sort, iri), names in self.names.items():
            for stem in {word[:_STEM] for name in names for word in name}:
                index[sort, stem].append(iri)
        return index


def _words(text: str) -> Name:
    """Without the `has` of `hasAmount`, and without a column's `case:`."""
    words = name_of(re.sub(r"^\w+:(?=\w)", "", text))
    return words[len(words) > 1 and words[0] in closed.AUXILIARIES :]


def _likeness(one: Name, other: Name, sort: Sort) -> float:
    """The share of their words that two names have in common, an abbreviation or a misspelling too.

    Two classes must have the same last word, since an order line is no order.

    >>> _likeness(("amount", "req"), ("requested", "amount"), "attribute")
    0.9
    >>> [round(_likeness(("order",), name, "class"), 2) for name in (("sales", "order"), ("order", "line"))]
    [0.6, 0]
    """
    if "".join(one) == "".join(other):
        return 1
    if not other or (sort == "class" and not _are_alike(_head(one), _head(other), abbreviated=False)):
        return 0
    one, other = (tuple(word for word in name if word not in closed.ALL) or name for name in (one, other))
    shared = min(
        sum(any(_are_alike(a, b, abbreviated=True) for b in second) for a in first)
        for first, second in ((one, other), (other, one))
    )
    return INEXACT * 2 * shared / (len(one) + len(other))


def _head(name: Name) -> str:
    return name[next((at for at, word in enumerate(name) if at and word in closed.PREPOSITIONS), 0) - 1]


def _are_alike(one: str, other: str, *, abbreviated: bool) -> bool:
    brief, long = sorted((one, other), key=len)
    is_short_for = abbreviated and len(brief) >= _STEM and long.startswith(brief) and not look_up(brief)
    return is_short_for or fuzz.ratio(one, other) >= 88
