"""Each template read plainly, one case at a time; and random logs and rules to put to it."""

import datetime
import itertools
import operator
import random
from decimal import Decimal

import pandas as pd

from kg.analyses.business_rules.rule import BusinessRule, Comparison, Condition
from kg.analyses.business_rules.templates import TEMPLATES

# What SPARQL, pySHACL or a sentence could take for syntax.
ACTIVITIES = ["Customer Service desk", 'say "values (x)" \\u0041', "it's “b” or #1, minus $this", "d"]
PEOPLE = ["Ann", "Bob", "Cy"]
AMOUNTS = ["0", "0.1", "0.2", "0.3", "0.6", "0.66", "2"]
RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
_WINTER, _SUMMER = (datetime.timezone(datetime.timedelta(hours=hours)) for hours in (1, 2))
_GAPS = [0, 0.5, 3_420, 3_600, 3_781, 86_400, 86_401, 2 * 86_400]


def random_cases(seed, count):
    """Events as dicts. Some cases have dates alone, around a clock change."""
    draw, cases = random.Random(seed), []
    for number in range(count):
        gaps = [draw.choice(_GAPS) for _ in range(draw.randint(1, 9))]
        times = [
            datetime.datetime(2024, 3, 29, 9, tzinfo=_WINTER) + datetime.timedelta(seconds=seconds)
            for seconds in itertools.accumulate(gaps)
        ]
        if number % 3 == 0:
            days = itertools.accumulate(draw.randint(0, 2) for _ in gaps)
            dates = [datetime.datetime(2024, 3, 29) + datetime.timedelta(days=day) for day in days]
            times = [date.replace(tzinfo=_SUMMER if date.month > 3 else _WINTER) for date in dates]
        shared = {"case:limit": draw.choice([*AMOUNTS, None]), "case:region": draw.choice(["N", "S", None])}
        cases.append(
            [
                {
                    "case": f"c{number:03}",
                    "activity": draw.choice(ACTIVITIES),
                    "timestamp": time,
                    "originator": draw.choice([*PEOPLE, None]),
                    "lifecycle": draw.choice(["complete"] * 5 + ["start"]),
                    **{name: draw.choice([*AMOUNTS, *[None] * 5]) for name in ("paid", "fee")},
                    "risk": draw.choice(["low", "low", "high", None]),
                    **shared,
                }
                for time in times
            ]
        )
    return cases


def frame_of(cases):
    return pd.DataFrame([{**e, "timestamp": e["timestamp"].isoformat()} for case in cases for e in case])


def random_rule(template, draw):
    first, second = draw.sample(ACTIVITIES, 2)
    text = draw.choice(["risk", "region"])
    lists = {
        "done-by": PEOPLE,
        "records": ["paid", "limit", "absent"],
        "fixed": ["fee", "limit", "risk"],
        "final": [],
    }
    texts = ["low", "N", "S"] if template in ("values", "values-at", "role") else ACTIVITIES
    terms = [
        Comparison("paid", draw.choice([*RELATIONS]), ("fee", "limit")),
        Comparison("fee", draw.choice([*RELATIONS]), ("paid",)),
        Comparison(draw.choice(["paid", "limit"]), draw.choice([*RELATIONS]), Decimal("0.3")),
        Comparison(text, draw.choice(["=", "!="]), draw.choice(["low", "N"])),
    ]
    terms = draw.sample(terms, draw.randint(1, 3))
    listed = lists.get(template, texts)
    slots = {
        "first": first,
        "second": second,
        "activities": tuple(draw.sample(ACTIVITIES, draw.randint(1, 2))),
        "attribute": {"scales": "paid", "constant": draw.choice(["fee", "risk"])}.get(template, text),
        "among": tuple(draw.sample(listed, min(len(listed), draw.randint(1, 2)))),
        "number": Decimal(draw.choice([3_600, 86_400] if TEMPLATES[template].kind == "time" else [1, 2])),
        "involved": "item",
        "condition": Condition(tuple(terms), draw.choice(["and", "or"]) if len(terms) > 1 else "and"),
    }
    sentence = TEMPLATES[template].sentence
    spelt_as = {
        "among": ["any", "all", "people", "known"],
        "number": ["times", "period", "factor", "objects"],
        "involved": ["objects"],
    }
    used = (name for name in slots if any(f"{{{slot}}}" in sentence for slot in spelt_as.get(name, [name])))
    calendar = "{period}" in sentence and slots["number"] == 86_400 and draw.random() < 0.5
    return BusinessRule(template, calendar=calendar, **{name: slots[name] for name in used})


def verdicts(rule, case):
    """For each event that the rule applies to, by its position: whether it keeps the rule."""
    events = [{**event, "at": at} for at, event in enumerate(case, 1) if event["lifecycle"] != "start"]
    found = {}
    for place, event in enumerate(events):
        kept = _keeps(rule, events[:place], event, events[place + 1 :])
        if kept is not None:
            found[event["at"]] = bool(kept)
    return found


def _keeps(rule, before, event, after):
    """None where the rule does not apply."""
    a, b, activity = rule.first, rule.second, event["activity"]
    earlier, later = [e["activity"] for e in before], [e["activity"] for e in after]
    everything = [*earlier, activity, *later]
    own, known = event.get(rule.attribute), _known(rule.attribute, event, before)
    shared = event.get(f"case:{rule.attribute}")
    doers = {e["originator"] for e in (*before, event, *after) if e["activity"] == a} - {None}
    match rule.template:
        case "only-after" if activity == b:
            return a in earlier
        case "followed-by" if activity == a:
            return b in later
        case "excludes" if activity == a:
            return b not in everything
        case "needs" if activity == a:
            return b in everything
        case "never-after" if activity == b and a in everything:
            return a not in earlier
        case "none-after" if a in earlier or activity == a:
            return not (a in earlier and activity in rule.among)
        case "alternates" if activity == b and b in earlier:
            return a in earlier[len(earlier) - earlier[::-1].index(b) :]
        case "starts-with" if not before:
            return activity in rule.among
        case "ends-with" if not after:
            return activity in rule.among
        case "next-step" | "final" if activity == a:
            return not later or later[0] in rule.among
        case "known":
            return activity in rule.among
        case "always" if not after:
            return a in everything
        case "at-most" if activity == a:
            return earlier.count(a) < rule.number
        case "as-often" if not after and {a, b} & {*everything}:
            return everything.count(a) == everything.count(b)
        case "involves" | "involves-at-least" | "involves-at-most" if activity in rule.activities:
            relation = {"involves": "=", "involves-at-least": ">=", "involves-at-most": "<="}[rule.template]
            return RELATIONS[relation](event.get("items", 0), rule.number)
        case "timer" | "deadline" | "waiting-period" if activity == b:
            last = next((e for e in before[::-1] if e["activity"] in (a, b)), event)
            return _in_time(rule, last["timestamp"], event["timestamp"]) if last["activity"] == a else None
        case "done-by" if activity in rule.activities and event["originator"]:
            return event["originator"] in rule.among
        case "four-eyes" | "same-person" if activity == b and event["originator"] and doers:
            return (event["originator"] in doers) == (rule.template == "same-person")
        case "role" | "values-at" if activity in rule.activities and (own or shared):
            return (own or shared) in rule.among
        case "values" if own or (shared and not before):
            return (own or shared) in rule.among
        case "records" if activity == a:
            return all(event.get(name) or event.get(f"case:{name}") for name in rule.among)
        case "constant" | "fixed":
            pairs = [
                (event.get(n) or event.get(f"case:{n}"), _known(n, event, before))
                for n in rule.named_attributes
            ]
            return all(now == old for now, old in pairs if now and old) if any(map(all, pairs)) else None
        case "scales" if activity == a and own and known and Decimal(known) > 0:
            return abs(Decimal(own) / Decimal(known) / rule.number - 1) <= Decimal("0.1")
        case "only-when" if activity == a:
            return _is_true(rule.condition, event, before)
        case "whenever" if activity == a and _is_true(rule.condition, event, [*before, event]):
            return b in later
    return None


def _in_time(rule, start, end):
    are_dates = rule.calendar or start.time() == end.time() == datetime.time()
    wait = (end.date() - start.date() if are_dates else end - start).total_seconds()
    period = int(rule.number)
    is_near = abs(wait - period) <= min(period / 20, 43_200)
    return {"timer": is_near, "deadline": wait <= period, "waiting-period": wait >= period}[rule.template]


def _known(name, event, before):
    return next((e[name] for e in before[::-1] if e.get(name)), event.get(f"case:{name}"))


def _is_true(condition, event, before):
    def term_is_true(term):
        left, *others = known = [_known(name, event, before) for name in term.attributes]
        if None in known:
            return False
        if isinstance(term.value, str):
            return RELATIONS[term.relation](left, term.value)
        return RELATIONS[term.relation](Decimal(left), sum(map(Decimal, others)) if others else term.value)

    return (all if condition.joint == "and" else any)(map(term_is_true, condition.terms))
