"""CONSTRUCT rules, the built-in ones and the user's, and the store that runs them."""

import dataclasses
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pyoxigraph as ox

from kg.errors import InputError
from kg.rdf import nodes
from kg.rdf.nodes import Nodes
from kg.rdf.vocabulary import PREFIXES, event_terms
from kg.resources import RULES
from kg.sparql import engine
from kg.sparql.clauses import Clauses
from kg.sparql.matching import terms_matched


@dataclasses.dataclass(frozen=True)
class Rule:
    path: Path
    text: str
    terms: set[str] | None  # the classes and properties that it can match; None for any

    @property
    def name(self) -> str:
        return self.path.stem.partition("-")[2]


def built_in() -> list[Rule]:
    texts = {path: path.read_text("utf-8") for path in sorted(RULES.glob("*.rq"))}
    return [Rule(path, text, terms_matched(text)) for path, text in texts.items()]


def users(paths: Iterable[Path]) -> list[Rule]:
    """The rules in these files and folders, checked before any work is done."""
    rules = []
    for given in paths:
        if not (files := sorted(given.glob("*.rq")) if given.is_dir() else [given]):
            raise InputError(
                f"{given} holds no .rq file. Pass --rules a CONSTRUCT query or a folder of them."
            )
        for path in files:
            try:
                engine.check(text := path.read_text("utf-8-sig"), PREFIXES)
            except (InputError, UnicodeDecodeError) as error:
                raise InputError(f"{path} is not valid SPARQL in UTF-8 for a rule. {error}") from None
            if Clauses(text).form != "CONSTRUCT":
                raise InputError(f"{path} is not a CONSTRUCT query, which a rule must be.")
            rules.append(Rule(path, text, terms_matched(text)))
    return rules


def refuse_events(rules: Iterable[Rule], attributes: Iterable[str]) -> None:
    """A rule that reads the events would find nothing, and say nothing of it."""
    for rule in rules:
        for absent in sorted({*event_terms(), *attributes}.intersection(rule.terms or ())):
            raise InputError(
                f"{rule.path} reads <{absent}>, but rules see the model and the ontology, not the events. "
                "Run it on the finished build with kg query."
            )


class RuleStore:
    """As much of the model as the rules can match, and all that they have constructed."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        exact = all(rule.terms is not None for rule in rules)
        self._terms = set().union(*(rule.terms or () for rule in rules)) if exact else None
        self._store = ox.Store()
        self.constructed: set[ox.Triple] = set()

    def add(self, tables: Iterable[Nodes]) -> None:
        nodes.load(self._store, (t if self._terms is None else t.only(self._terms) for t in tables))

    def run(self, rule: Rule) -> None:
        triples = set(self.ask(rule.text))
        self.constructed |= triples
        self._store.extend(ox.Quad(*triple) for triple in triples)

    def ask(self, query: str) -> list[Any]:
        return list(self._store.query(query, prefixes=PREFIXES))  # type: ignore[arg-type]
