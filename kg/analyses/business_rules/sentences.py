"""Rules as plain sentences, and back.

Curation files quote them, so every sentence of a release must stay readable.
"""

import collections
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
_NUMBER_WORDS = {"a": "1", "an": "1", "one": "1", "once": "1", "twice": "2"}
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
    return filled(_form(rule.template, of_type=bool(rule.of_type)), rule)


def _form(template: str, *, of_type: bool) -> str:
    own = TEMPLATES[template]
    return f"For each {{type}} object, {own.of_object}" if of_type else own.sentence


def filled(pattern: str, rule: BusinessRule, **more: str) -> str:
    """Some text with the rule's things in its slots."""
    own = {name: _SLOTS[name].spell(rule) for name in slots_of(pattern) if name not in more}
    return pattern.format(**own, **more)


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
    of_type = bare.startswith("for each")
    for template in TEMPLATES if bare.count("#") == len(names) else ():
        if found := _pattern(_form(template, of_type=of_type)).fullmatch(bare):
            slots = (_SLOTS[name].read(text, names) for name, text in found.groupdict().items())
            rule = BusinessRule(template, **collections.ChainMap(*slots))
            if rule.first and rule.first == rule.second:
                raise InputError(f"{sentence!r} names one activity twice.")
            return rule
    forms = [_example(_form(template, of_type=of_type)) for template in TEMPLATES]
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
    return Decimal(_NUMBER_WORDS.get(word := text.split()[0], word.replace(",", "")))


def _period(rule: BusinessRule) -> str:
    return duration(rule.number).replace(" day", " calendar day" if rule.calendar else " day")


def _read_period(text: str, names: list[str]) -> dict[str, Any]:
    *_, unit = text.removesuffix("s").split()
    seconds = _read_number(text, names) * (_UNITS | {"week": 7 * DAY})[unit]
    return {"number": max(seconds.to_integral(), Decimal(1)), "calendar": "calendar" in text}


def _objects(rule: BusinessRule) -> str:
    return (
        f"one {quoted(rule.involved)} object"
        if rule.number == 1
        else f"{rule.number} {quoted(rule.involved)} objects"
    )


def _read_objects(text: str, names: list[str]) -> dict[str, Any]:
    return {"number": _read_number(text, names), "involved": _read_names(text, names)[0]}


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
    spell: Callable[[BusinessRule], str]
    pattern: str
    read: Callable[[str, list[str]], dict[str, Any]]  # gives fields of a `BusinessRule`
    example: str


def _field(
    field: str, spell: Callable[[Any], str], pattern: str, read: Callable[[str, list[str]], Any], example: str
) -> _Slot:
    return _Slot(
        lambda rule: spell(getattr(rule, field)),
        pattern,
        lambda text, names: {field: read(text, names)},
        example,
    )


def _name(field: str, example: str) -> _Slot:
    return _field(field, quoted, _NAME, lambda text, names: _read_names(text, names)[0], example)


def _known(activities: Sequence[str]) -> str:
    return f"the {len(activities):,} known"


_POSITIVE = r"(?=[\d,.]*[1-9])" + _NUMBER
_PERIOD = rf"(?:{_POSITIVE}|an?|one) (?:week|{'|'.join(_UNITS)})s?|(?:[1-9]\d*|a|one) calendar days?"
_CONDITION = "|".join(rf"{_TERM}(?: {joint} {_TERM}){{0,{MOST_TERMS - 1}}}" for joint in ("and", "or"))
_SLOTS = {
    "first": _name("first", "“A”"),
    "second": _name("second", "“B”"),
    "attribute": _name("attribute", "“x”"),
    "type": _name("of_type", "“T”"),
    "objects": _Slot(_objects, rf"(?:\d{{1,9}}|one) {_NAME} objects?", _read_objects, "one “T” object"),
    "activities": _field("activities", _listing("or"), _NAMES, _read_names, "“A” or “B”"),
    "any": _field("among", _listing("or"), _NAMES, _read_names, "“P” or “Q”"),
    "all": _field("among", _listing("and"), _NAMES, _read_names, "“x” and “y”"),
    # These two may leave the names out. Each build then finds them in its log.
    "people": _field("among", _people, rf"{_NAMES}|one team(?: of [\d,]+ people)?", _read_names, "“P”"),
    "known": _field("among", _known, r"the (?:[\d,]+ )?known", _read_names, "the known"),
    "times": _field("number", times, r"once|twice|[1-9][\d,]{0,8} times?", _read_number, "3 times"),
    "factor": _field("number", _number, _POSITIVE, _read_number, "2"),
    "period": _Slot(_period, _PERIOD, _read_period, "10 days"),
    "condition": _field("condition", _condition, _CONDITION, _read_condition, "“x” is above 100"),
}


@functools.cache
def _pattern(form: str) -> re.Pattern[str]:
    pieces = string.Formatter().parse(form.lower().removesuffix("."))
    return re.compile(
        "".join(
            text.replace(",", ",?") + (f"(?P<{slot}>{_SLOTS[slot].pattern})" if slot else "")
            for text, slot, _, _ in pieces
        )
    )


def _example(sentence: str) -> str:
    return sentence.format(**{name: slot.example for name, slot in _SLOTS.items()})
