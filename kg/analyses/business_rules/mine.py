"""The rule book as tables, and back."""

import dataclasses
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.analyses.business_rules import RuleOptions
from kg.analyses.business_rules.book import Book
from kg.analyses.business_rules.rule import BusinessRule
from kg.analyses.business_rules.sentences import parse, statement
from kg.analyses.business_rules.templates import TEMPLATES
from kg.analyses.study import Study
from kg.analyses.tables import ActivityCode, CaseId, EventKey, Result, Table, Value
from kg.rdf.vocabulary import KG

RULES = Table(
    "rule",
    KG.BusinessRule,
    key={"rule": Value(KG.ruleId)},
    about={
        "rank": Value(KG.ruleRank),
        "kind": Value(KG.ruleKind),
        "template": Value(KG.template),
        "first": ActivityCode(KG.firstActivity),
        "second": ActivityCode(KG.secondActivity),
        "type": Value(KG.ruleType),
        "statement": Value(KG.statement),
        "applies": Value(KG.appliesCount),
        "holds": Value(KG.holdsCount),
        "unfinished": Value(KG.unfinishedCount),
        "status": Value(KG.status),
        "among": Value(),  # the statement counts a long list, and does not spell it
    },
)
_OF_RULE = {"rule": Value(node=RULES.name)}
SUBJECTS = Table("rule-activity", key=_OF_RULE, about={"activity": ActivityCode(KG.namesActivity)})
TEAMS = Table("rule-team", key=_OF_RULE, about={"originator": Value(KG.allowsOriginator)})
EXCEPTIONS = Table(
    "exception",
    KG.RuleException,
    key={
        "rule": Value(KG.exceptionTo, node=RULES.name),
        "event": EventKey(KG.breakingEvent),
        "case_id": CaseId(KG.breakingCase, of_type="type"),  # objects may share the event
    },
    about={
        "position": Value(KG.breakingPosition),
        "activity": ActivityCode(KG.breakingActivity),
        "unfinished": Value(KG.unfinished),
        "type": Value(),
    },
)
IMPLIED = Table("implied-rule", about={"statement": Value()})  # for the score of `kg check`


def mine(study: Study, options: RuleOptions) -> Result:
    book = Book.of(study, options)
    entries, rules = book.entries, [entry.rule for entry in book.entries]
    ids = arrays.strings(rule.id for rule in rules)

    def codes(labels: list[str]) -> pa.Array:
        return pc.index_in(arrays.strings(labels), study.activities)

    def each(lists: list[tuple[str, ...]]) -> tuple[pa.Array, list[str]]:
        return ids.take(np.repeat(np.arange(len(ids)), [*map(len, lists)])), [
            name for own in lists for name in own
        ]

    named, activities = each([rule.named_activities for rule in rules])
    allowing, people = each([rule.among if rule.lists == "people" else () for rule in rules])
    exceptions = pa.concat_tables([entry.exceptions for entry in entries])
    types = arrays.strings(rule.of_type or None for rule in rules)
    broken = np.repeat(np.arange(len(ids)), [len(entry.exceptions) for entry in entries])
    tables = [
        RULES.of(
            rule=ids,
            rank=np.arange(1, len(rules) + 1),
            kind=[TEMPLATES[rule.template].kind for rule in rules],
            template=[rule.template for rule in rules],
            first=codes([rule.activities[0] if len(rule.activities) == 1 else rule.first for rule in rules]),
            second=codes([rule.second for rule in rules]),
            type=types,
            statement=[*map(statement, rules)],
            among=pa.array([rule.among for rule in rules], pa.list_(pa.string())),
            **{
                name: [getattr(one, name) for one in entries]
                for name in ("applies", "holds", "unfinished", "status")
            },
        ),
        SUBJECTS.of(rule=named, activity=codes(activities)),
        TEAMS.of(rule=allowing, originator=arrays.strings(people)),
        EXCEPTIONS.of(
            rule=ids.take(broken),
            type=types.take(broken),
            event=exceptions["event"],
            **{name: exceptions[name] for name in ("case_id", "position", "activity", "unfinished")},
        ),
        IMPLIED.of(statement=arrays.strings(map(statement, book.implied))),
    ]
    return Result(tables, book.notes)


def rules_in(table: pa.Table) -> Iterator[tuple[BusinessRule, dict[str, Any]]]:
    """Each rule of the table `RULES`, and its row."""
    for row in table.to_pylist():
        yield dataclasses.replace(parse(row["statement"]), among=tuple(row["among"])), row
