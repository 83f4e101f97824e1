"""The forms in which times are written, as patterns for their *shapes*: "00 mar 0000 0:00 pm".

A shape is a value in lower case with 0 for each digit. Whatever rewrites one must keep those zeros.
"""

import functools
import re

EXAMPLES = (
    "2024-03-14 09:05:07+01:00",
    "14.3.24 9:05",
    "03/14/2024 9:05 PM",
    "14 Mar 2024 09h05",
    "20240314090507",
    "1710403507",
)
MONTHS = "january february march april may june july august september october november december"
MONTH_NUMBERS = {name[:size]: number for number, name in enumerate(MONTHS.split(), 1) for size in (3, 4, 9)}
# Hours from UTC. Abbreviations that stand for several zones (CST, IST, BST) are left out.
ZONES = {"z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "mez": 1, "mesz": 2, "eet": 2, "eest": 3, "jst": 9}
ZONES |= {"est": -5, "edt": -4, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}

_FRACTION = r"(?P<fraction>0{1,9})0*"
NUMBER = re.compile(rf"(?P<count>0{{1,19}})(?:\.{_FRACTION})?")

_CLOCK = (
    rf"(?P<hour>00?)(?:[:.](?P<minute>00?)(?:[:.](?P<second>00?)(?:[.,:]{_FRACTION})?)?| ?h|(?= ?[ap]m))"
    r"(?: ?(?P<half>[ap])\.? ?m\.?)?"
)
_ZONE = (
    rf"(?: ?(?P<zone>{'|'.join(ZONES)}))?"
    # After an offset, the zone's name adds nothing: [Europe/Paris], CET, (Central European Standard Time).
    r"(?: ?(?P<sign>[+-])(?P<zone_hour>00?)(?::?(?P<zone_minute>00))?"
    r"(?: ?\[[\w/+-]+\]| [a-z]{3,4}| \(.+\))?)?"
)
_THEN_CLOCK = rf"\.?(?:(?:t|,? |[:_/-]| (?:at|-|/) ){_CLOCK}{_ZONE})?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_NAME = rf"(?P<name>{'|'.join(MONTH_NUMBERS)})\.?"
_DAY = r"(?P<day>00?)(?:st|nd|rd|th)?"
_FORMS = (
    rf"{_WEEKDAY}(?P<year>0000)(?:[-/]|\. ?)(?P<month>00?)(?:[-/]|\. ?)(?P<day>00?){_THEN_CLOCK}",
    rf"{_WEEKDAY}(?P<first>00?)[-/.] ?(?P<middle>00?)[-/.] ?(?P<last>0000|00){_THEN_CLOCK}",
    rf"{_WEEKDAY}{_DAY}\.?[-/ ]?{_NAME}[-/ ,]*(?P<year>0000|00){_THEN_CLOCK}",
    rf"{_WEEKDAY}{_NAME}[-/ ]+{_DAY}[-/ ,]+(?P<year>0000){_THEN_CLOCK}",
    rf"{_WEEKDAY}{_NAME} {_DAY} {_CLOCK}{_ZONE} (?P<year>0000)",
    rf"(?P<year>0000)\.?[-/ ]{_NAME}[-/ ]{_DAY}{_THEN_CLOCK}",
    r"(?P<year>0000)(?P<month>00)(?P<day>00)(?:[t _/-]?(?P<hour>00|(?<=\D)0(?=:|0000$)):?(?P<minute>00)"
    rf"(?::?(?P<second>00)(?:\.{_FRACTION})?)?(?: ?(?P<half>[ap])m)?{_ZONE})?",
)
_RESPELLINGS = {
    "[\u200e\u200f]": "",  # the marks of writing direction that browsers put in
    "(0000) ?[年년] ?(00?) ?[月월] ?(00?) ?[日일]": r"\1-\2-\3 ",
    r"(?<=0)\s?[h時时시]\s?(00?)(?:\s?(?:min|m|分|분)(?:\s?(00?)\s?[s秒초])?)?(?!0)": r":\1:\2",  # 9h05
    r"(?<=0):(?!0)": "",
    r"\s+": " ",
}


def plain(shape: str) -> str:
    """With single spaces, and signs in place of the words for units.

    >>> plain("0000年0月0日  0h00")
    '0000-0-0 0:00'
    """
    for pattern, instead in _RESPELLINGS.items():
        shape = re.sub(pattern, instead, shape)
    return shape.strip()


def fields(shape: str) -> re.Match[str] | None:
    """Where the day, the hour and so on stand in a plain shape whose words are English."""
    return next(filter(None, (form.fullmatch(shape) for form in _forms())), None)


@functools.cache
def _forms() -> list[re.Pattern[str]]:
    return list(map(re.compile, _FORMS))
