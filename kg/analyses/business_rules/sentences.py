"""Rules as plain sentences, and back.

Curation files quote them, so every sentence of a release must stay readable.
"""

import dataclasses
import difflib
import functools
import re
import string
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

from kg.analyses.business_rules.rule import DAY, HOUR, MINUTE, BusinessRule, Comparison, Condition, Relation
from kg.analyses.business_rules.templates import TEMPLATES
from kg.errors import InputError
from kg.text import counted

MOST_NAMED = 5  # more people than this are a team
MOST_TERMS = 3

_UNITS = {"day": DAY, "hour": HOUR, "minute": MINUTE, "second": 1}
_TIMES = {1: "once", 2: "twice"}
_RELATIONS: dict[Relation, str] = {
    "<": "is below",
    "<=": "is at most",
    ">=": "is at least",
    ">": "is above",
    "!=": "is not",
    "=": "is",
}
# A name stands in quotes of any of three kinds, and doubles any closing quote that it holds.
_QUOTED = re.compile("|".join(f"{a}(?:[^{b}]|{b}{b})+{b}" for a, b in ("“”", '""', "''")))
# Sentences are matched with "#" and a number in place of each name.
_NAME, _NUMBER = r"#\d+", r"-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?"
_NAMES = rf"{_NAME}(?:(?:,|,? or|,? and) {_NAME})*"
_TERM = (
    rf"({_NAME}) ({'|'.join(_RELATIONS.values())}) "
    rf"({_NUMBER}|true|false|the value of {_NAME}|{_NAME}(?: plus {_NAME})?)"
)


def statement(rule: BusinessRule) -> str:
    """
    >>> statement(BusinessRule("timer", "Notify", "Add penalty", number=Decimal(60 * DAY)))
    '“Add penalty” comes exactly 60 days after “Notify”.'
    """
    return filled(TEMPLATES[rule.template].sentence, rule)


def filled(pattern: str, rule: BusinessRule, **more: str) -> str:
    """Some text with the rule's things in its slots."""
    own = {name: _SLOTS[name] for name in slots_of(pattern) if name not in more}
    return pattern.format(
        **{name: slot.spell(getattr(rule, slot.field)) for name, slot in own.items()}, **more
    )


@functools.cache
def slots_of(pattern: str) -> list[str]:
    return [name for _, name, _, _ in string.Formatter().parse(pattern) if name]


def parse(sentence: str) -> BusinessRule:
    """The rule that a sentence states. Letter case, spaces and the kind of quotes do not matter.

    >>> statement(parse("'Ship' comes within  2 weeks of 'Order'"))
    '“Ship” comes within 14 days of “Order”.'
    """
    names: list[str] = []

    def numbered(found: re.Match[str]) -> str:
        names.append(found[0][1:-1].replace(found[0][-1] * 2, found[0][-1]))
        return f"#{len(names) - 1}"

    bare = " ".join(_QUOTED.sub(numbered, sentence).lower().split()).removesuffix(".")
    for template in TEMPLATES if bare.count("#") == len(names) else ():
        if found := _pattern(template).fullmatch(bare):
            slots = ((_SLOTS[name], text) for name, text in found.groupdict().items())
            rule = BusinessRule(template, **{slot.field: slot.read(text, names) for slot, text in slots})
            if rule.first and rule.first == rule.second:
                raise InputError(f"{sentence!r} names one activity twice.")
            return rule
    forms = {_example(template.sentence): None for template in TEMPLATES.values()}
    [nearest] = difflib.get_close_matches(_QUOTED.sub("“A”", sentence)[:200], forms, n=1, cutoff=0)
    raise InputError(f"{sentence!r} is not the statement of a rule. The nearest form is: {nearest}")


def quoted(name: str) -> str:
    return f"“{name.replace('”', '””')}”"


def joined(words: Sequence[str], joint: str) -> str:
    """
    >>> joined("abc", "or")
    'a, b or c'
    """
    return f" {joint} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def times(number: int | Decimal) -> str:
    return _TIMES.get(int(number), f"{number:,} times")


def duration(seconds: int | Decimal) -> str:
    """
    >>> duration(3 * DAY), duration(90 * MINUTE)
    ('3 days', '90 minutes')
    """
    unit = next(unit for unit, size in _UNITS.items() if seconds % size == 0)
    return counted(int(seconds) // _UNITS[unit], unit)


def _number(value: Decimal) -> str:
    return f"{value.normalize() + 0:,f}"


def _listing(joint: str) -> Callable[[Sequence[str]], str]:
    return lambda names: joined([*map(quoted, names)], joint)


def _people(people: Sequence[str]) -> str:
    return _listing("or")(people) if 0 < len(people) <= MOST_NAMED else f"one team of {len(people):,} people"


def _condition(condition: Condition) -> str:
    return f" {condition.joint} ".join(
        f"{quoted(term.attribute)} {_RELATIONS[term.relation]} {_operand(term.value)}"
        for term in condition.terms
    )


def _operand(value: Decimal | str | tuple[str, ...]) -> str:
    if isinstance(value, tuple):
        return ("the value of " if len(value) == 1 else "") + " plus ".join(map(quoted, value))
    return (
        _number(value)
        if isinstance(value, Decimal)
        else value
        if value in ("true", "false")
        else quoted(value)
    )


def _read_names(text: str, names: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names[int(number)] for number in re.findall(r"#(\d+)", text)))


def _read_number(text: str, names: list[str]) -> Decimal:
    return Decimal({"once": "1", "twice": "2"}.get(text, text.split()[0].replace(",", "")))


def _read_period(text: str, names: list[str]) -> Decimal:
    unit = (_UNITS | {"week": 7 * DAY})[text.split()[1].removesuffix("s")]
    return (_read_number(text, names) * unit).to_integral()


def _read_condition(text: str, names: list[str]) -> Condition:
    terms = []
    for attribute, words, operand in re.findall(_TERM, text):
        [relation] = (relation for relation in _RELATIONS if _RELATIONS[relation] == words)
        value: Decimal | str | tuple[str, ...] = _read_names(operand, names) or operand
        if re.fullmatch(_NUMBER, operand):
            value = _read_number(operand, names)
        elif re.fullmatch(_NAME, operand) and relation in ("=", "!="):
            value = _read_names(operand, names)[0]
        if isinstance(value, str) and relation not in ("=", "!="):
            raise InputError(f"Only a number can be said to be {words.removeprefix('is ')} something.")
        terms.append(Comparison(_read_names(attribute, names)[0], relation, value))
    return Condition(tuple(terms), "or" if " or " in text else "and")


@dataclasses.dataclass(frozen=True)
class _Slot:
    field: str  # of a `BusinessRule`
    spell: Callable[[Any], str]
    pattern: str
    read: Callable[[str, list[str]], Any]
    example: str


def _name(field: str, example: str) -> _Slot:
    return _Slot(field, quoted, _NAME, lambda text, names: _read_names(text, names)[0], example)


_POSITIVE = r"(?=[\d,.]*[1-9])" + _NUMBER
_SLOTS = {
    "first": _name("first", "“A”"),
    "second": _name("second", "“B”"),
    "attribute": _name("attribute", "“x”"),
    "activities": _Slot("activities", _listing("or"), _NAMES, _read_names, "“A” or “B”"),
    "any": _Slot("among", _listing("or"), _NAMES, _read_names, "“P” or “Q”"),
    "all": _Slot("among", _listing("and"), _NAMES, _read_names, "“x” and “y”"),
    # These two may leave the names out. Each build then finds them in its log.
    "people": _Slot("among", _people, rf"{_NAMES}|one team(?: of [\d,]+ people)?", _read_names, "“P” or “Q”"),
    "known": _Slot(
        "among", lambda known: f"the {len(known):,} known", r"the (?:[\d,]+ )?known", _read_names, "the known"
    ),
    "times": _Slot("number", times, r"once|twice|[1-9][\d,]{0,8} times?", _read_number, "3 times"),
    "period": _Slot(
        "number", duration, rf"{_POSITIVE} (?:week|{'|'.join(_UNITS)})s?", _read_period, "10 days"
    ),
    "factor": _Slot("number", _number, _POSITIVE, _read_number, "2"),
    "condition": _Slot(
        "condition",
        _condition,
        "|".join(rf"{_TERM}(?: {joint} {_TERM}){{0,{MOST_TERMS - 1}}}" for joint in ("and", "or")),
        _read_condition,
        "“x” is above 100 and “y” is “P”",
    ),
}


@functools.cache
def _pattern(template: str) -> re.Pattern[str]:
    pieces = string.Formatter().parse(TEMPLATES[template].sentence.lower().removesuffix("."))
    return re.compile(
        "".join(
            text.replace(",", ",?") + (f"(?P<{slot}>{_SLOTS[slot].pattern})" if slot else "")
            for text, slot, _, _ in pieces
        )
    )


def _example(sentence: str) -> str:
    return sentence.format(**{name: slot.example for name, slot in _SLOTS.items()})
