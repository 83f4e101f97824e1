"""The words of dates in other languages, from Unicode's CLDR data, and their English."""

import collections
import functools
import itertools
import re
import unicodedata
from collections.abc import Iterator

from kg.ingest import time_forms

# The regions are those whose words differ from their language's.
_LOCALES = (
    "af ar bg ca cs da de de_AT el es es_CO es_MX es_US et eu fi fr fr_CA fr_MA gl he hi hr hu id is it "
    "ja ko lt lv ms nb nl nl_BE pl pt pt_PT ro ru sk sl sq sr sr_Latn sv tr uk vi zh zh_Hant"
)
_LINKS = "a as alle d de del den kl klo las o om u um uhr uur в"  # "14 de marzo a las 9:05", folded
_WORD = r"[^\s\d.,:/()+’'-]+"
# Only a shape with a clock, or with a word between a day and a year, is worth loading the data for.
_WORTH_TRYING = re.compile(
    rf"(?=.*{_WORD})"
    rf"(.*0:00|.*\s00?\.00|(\D*\s)?00?\W*{_WORD}\D*00(00)?\b|0000\W+{_WORD}\W+00?\b|\D+00?\W+0000\b)"
)


@functools.lru_cache(maxsize=4096)
def fields(shape: str) -> dict[str, re.Match[str]]:
    """Where the day, the hour and so on stand in a plain shape, by each language that can read it.

    >>> fields("mar, 0 de dic. de 0000 0:00 p. m.")["es"].string
    '0 dec. 0000 0:00 pm'
    """
    if not _WORTH_TRYING.match(shape):
        return {}
    parts = re.split(f"({_WORD})", _folded(shape))
    found = {}
    for language, words in _dictionaries().items():
        if not words.keys().isdisjoint(parts[1::2]):
            for match in filter(None, map(time_forms.fields, _translations(parts, words))):
                found[language] = match
    return found


def _translations(parts: list[str], words: dict[str, set[str]]) -> Iterator[str]:
    """There may be several: in Spanish, "mar" is both Tuesday and March. The last reads the most."""
    choices = [sorted(words.get(part, {part})) for part in parts]
    for chosen in itertools.islice(itertools.product(*choices), 8):
        text = re.sub(r"(?<![a-z])([ap]m) ?(0[0:.]*)", r"\2 \1", "".join(chosen))  # 下午1:05
        yield time_forms.plain(re.sub(r"^_[_ .,-]*|\(_\)|_[.’']?", " ", text)).replace(" ,", ",")


@functools.cache
def _dictionaries() -> dict[str, dict[str, set[str]]]:
    """For each language, the English of each word; "_" for one that says nothing, such as a weekday."""
    import babel

    found: dict[str, dict[str, set[str]]] = collections.defaultdict(lambda: collections.defaultdict(set))
    months = [name[:3] for name in time_forms.MONTHS.split()]
    for locale in map(babel.Locale.parse, _LOCALES.split()):
        words = found[locale.language]
        idle = [_LINKS, *re.findall("'(.+?)'", locale.date_formats["long"].pattern)]
        for context, width in itertools.product(("format", "stand-alone"), ("wide", "abbreviated")):
            idle += locale.days[context][width].values()
            names = {months[number - 1]: name for number, name in locale.months[context][width].items()}
            halves = locale.day_periods["format"][width]
            for english, name in (names | {half: halves.get(half, half) for half in ("am", "pm")}).items():
                if not re.search(r"\d", name):
                    words[max(reversed(re.findall(_WORD, _folded(name))), key=len)].add(english)
        for word in re.findall(_WORD, _folded(" ".join(idle))):
            words[word].add("_")
    found["de"]["mrz"].add("mar")  # as Windows has it
    return {language: dict(words) for language, words in found.items()}


def _folded(text: str) -> str:
    """In lower case and without accents, with "p. m." as one word."""
    letters = unicodedata.normalize("NFD", text.casefold().replace("ı", "i"))
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return re.sub(r"(?<![^\W\d])([^\W\d])\.\s?([^\W\d])\b\.?", r"\1\2", bare)
