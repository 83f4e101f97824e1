"""English word forms with their parts of speech and lemmas, from LemmInflect's table."""

import gzip
import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.metadata import distribution
from pathlib import Path

# The table is medical, and has these as verbs alone.
_ALSO_NOUNS = frozenset({"commit", "deploy", "edit", "invite", "log", "merge"})


@dataclass(frozen=True, slots=True)
class Entry:
    """The lemmas of one word form under each part of speech."""

    noun: tuple[str, ...] = ()
    verb: tuple[str, ...] = ()
    adjective: tuple[str, ...] = ()
    adverb: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.noun or self.verb or self.adjective or self.adverb)


@lru_cache(maxsize=1 << 15)
def look_up(form: str) -> Entry:
    """What a lower-case form can be; false if it is unknown.

    >>> look_up("sent").verb
    ('send',)
    """
    rows = _rows()
    matches = rows[bisect_left(rows, f"{form},") : bisect_left(rows, f"{form},~")]
    lemmas = {part: tuple(text.split("/")) for _, part, text in (row.split(",") for row in matches)}
    if (singular := form.removesuffix("s")) in _ALSO_NOUNS:
        lemmas["noun"] = (singular,)
    return Entry(*(lemmas.get(part, ()) for part in ("noun", "verb", "adj", "adv")))


@lru_cache(maxsize=1 << 10)
def participle(verb: str) -> str:
    """The past participle of a base form. One that the table lacks is regular.

    >>> [participle(verb) for verb in ("pay", "write", "cancel", "concretize")]
    ['paid', 'written', 'cancelled', 'concretized']
    """
    if not (row := re.search(rf"\n{re.escape(verb)},verb,([^,]+),([^,]*)", _table("infl_lu"))):
        return re.sub("(?<=[^aeiou])y$", "i", verb.removesuffix("e")) + "ed"
    spellings = (row[2] or row[1]).split("/")
    return next((one for one in spellings if one.endswith("lled")), spellings[0])


@cache
def _rows() -> list[str]:
    """Sorted rows of `form,part of speech,lemma/lemma`."""
    return sorted(_table("lemma_lu").splitlines())


@cache
def _table(name: str) -> str:
    """The package is not imported: it would parse every row, and import spaCy where that is installed."""
    table = distribution("lemminflect").locate_file(f"lemminflect/resources/{name}.csv.gz")
    return gzip.decompress(Path(str(table)).read_bytes()).decode()
