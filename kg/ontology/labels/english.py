"""English morphology: what a single word can be, and which verb it comes from."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from kg.words import function_words
from kg.words.lexicon import look_up


class Form(Enum):
    """How a word expresses its verb."""

    BASE = auto()  # approve
    PRESENT = auto()  # approves
    PARTICIPLE = auto()  # approved
    GERUND = auto()  # approving
    NOUN = auto()  # approval


@dataclass(frozen=True, slots=True)
class Verb:
    """A word read as a verb."""

    base: str
    form: Form


# A noun's ending, and the endings of the verbs that it may come from. The lexicon confirms each guess.
_NOMINALISATIONS = (
    ("ification", ("ify",)),
    ("ication", ("icate", "y", "ish")),
    ("stration", ("strate", "ster")),
    ("llation", ("llate", "ll", "l")),
    ("ation", ("ate", "e", "")),
    ("isition", ("ire",)),
    ("ition", ("ite", "it", "e", "")),
    ("ception", ("ceive", "cept")),
    ("ription", ("ribe",)),
    ("umption", ("ume",)),
    ("olution", ("olve",)),
    ("uction", ("uct", "uce")),
    ("ention", ("ent", "ain", "ene")),
    ("tion", ("te", "t")),
    ("mission", ("mit",)),
    ("ssion", ("ss",)),
    ("ysis", ("yze",)),
    ("osis", ("ose",)),
    ("sion", ("de", "d", "se", "t")),
    ("ment", ("", "e", "l")),
    ("ance", ("", "e")),
    ("overy", ("over",)),
    ("ivery", ("iver",)),
    ("osure", ("ose",)),
    ("ilure", ("il",)),
    ("rture", ("rt",)),
    ("gnature", ("gn",)),
    ("ntry", ("nter",)),
    ("lief", ("lieve",)),
    ("rral", ("r",)),
    ("al", ("e", "")),
)
# These look derived, but their meaning has left the verb's: a department does not depart.
_OPAQUE = re.compile(
    r"(?:agree|appoint|argu|attach|base|case|depart|environ|equip|govern|instal|require|state)ment"
    r"|(?:applic|found|inform|loc|organi[sz]|popul|rel|situ|st)ation"
    r"|(?:ac|atten|direc|edi|emo|excep|no|op|por|posi|ques|sec|solu|tradi)tion|(?:mi|pa)ssion|insurance"
)
_HYPHENATED_PREFIX = re.compile(rf"^(e|{'|'.join(sorted(function_words.PREFIXES))})-")
_PHRASAL = re.compile(r"(?P<verb>[a-z]{3,})-?(?P<particle>back|down|off|out|over|up|(?<=-)[io]n)")
_COINED = re.compile(r"(?P<stem>[a-z]{3,}(?:iz|ify|ifi))(?:e|es|ed|ing|(?<=y))")
_REGULAR_PARTICIPLE = re.compile(r"(?!un)[a-z]{3,}[^eo]ed")
_BEFORE_SILENT_E = re.compile(r"(?:at|is|[^aeiou][aiou][dkm]|[cuv])$")
_ADJECTIVE_ENDING = re.compile(r"[a-z]{3,}(?:able|ible|less|ous|ful|bound)|un[a-z]{3,}ed")
_VERBAL_PREFIX = re.compile(r"(?:re|de|dis|ex|im|up|down|over|trans|for)[a-z]{4}")
_LONGEST_WORD = 20
_AGENT_ENDING = re.compile(r"[a-z]{2,}(?:er|or|ant|ent|ee|ist|ian)")


@lru_cache(maxsize=1 << 15)
def verb(word: str) -> Verb | None:
    """The verb that a lower-case word is a form or a nominalisation of.

    >>> {verb(word).base for word in ("create", "creates", "created", "creating", "creation")}
    {'create'}
    """
    if word in function_words.ALL or len(word) < 2:
        return None
    entry = look_up(word)
    if entry.verb and not (word.endswith("ure") and _nominalised(word)):  # the table can "closure" a debate
        return _inflected(word, entry.verb[0])
    if entry.adjective or entry.adverb:
        return _phrasal(word) if entry.noun else None
    return _phrasal(word) or (_nominalised(word) if entry.noun else _prefixed(word) or _coined(word))


def is_noun(word: str) -> bool:
    """Whether the lexicon has the word as a noun."""
    return bool(look_up(word).noun) and word not in function_words.ALL


def is_only_verb(word: str) -> bool:
    """Whether the word is a verb and nothing else, as `approve` is and `order` is not."""
    entry = look_up(word)
    return verb(word) is not None and not (entry.noun or entry.adjective)


def is_common_verb(word: str) -> bool:
    """Whether a word that is also a noun is often used as a verb.

    The lexicon has no frequencies, but busy verbs leave derivatives: `check` has `recheck` and `checker`,
    while `invoice` and `price` have none.
    """
    reading = verb(word)
    if reading is None:
        return False
    base = reading.base
    stem = base.removesuffix("e")
    doers = (stem + "er", base + base[-1] + "er", stem + "ist")
    return bool(
        " " in base
        or _VERBAL_PREFIX.match(base)
        or look_up("re" + base).verb
        or look_up("un" + base).verb
        or (look_up(f"un{stem}ed") and (look_up(base + "able") or look_up(stem + "able")))
        or any(look_up(doer).noun and not look_up(doer).adjective for doer in doers)
    )


def is_quality(word: str) -> bool:
    """Whether the word is an adjective when it precedes a noun: `flat`, `manual`, not `patient`."""
    if not look_up(word).adjective:
        return is_adjective(word)
    is_gradable = word in look_up(word + "est").adjective + look_up(word + word[-1] + "est").adjective
    return is_adjective(word) or is_gradable or word.endswith(("al", "ary"))


def is_adjective(word: str) -> bool:
    """Whether the word is an adjective and no noun."""
    entry = look_up(word)
    if word in function_words.ALL or word in function_words.PARTICLES or entry.noun:
        return False
    return (
        word == "ok" or bool(entry.adjective) or (not entry and _ADJECTIVE_ENDING.fullmatch(word) is not None)
    )


def is_adverb(word: str) -> bool:
    """Whether the word tells how or when, and so is neither action nor object."""
    entry = look_up(word)
    if word in function_words.PLAIN_ADVERBS:
        return True
    return word.endswith("ly") and not (entry.noun or entry.verb) and bool(entry.adverb or look_up(word[:-2]))


def is_agent(word: str) -> bool:
    """Whether the word has the ending of someone who acts: `vendor`, `applicant`."""
    return verb(word) is None and _AGENT_ENDING.fullmatch(word) is not None


@lru_cache(maxsize=1 << 15)
def is_known(word: str) -> bool:
    """Whether the word is English: in the lexicon, or made of words that are, as `webhook` is."""
    if look_up(word) or word in function_words.ALL or verb(word) or is_adverb(word):
        return True
    halves = ((word[:at], word[at:]) for at in range(3, min(len(word) - 1, _LONGEST_WORD)))
    return any(
        (look_up(first) or first in function_words.PREFIXES)
        and (second in function_words.PARTICLES or (len(second) > 3 and look_up(second)))
        for first, second in halves
    )


def is_abbreviation(word: str) -> bool:
    """Whether the word is too short and strange to be anything else, whatever its letter case."""
    letters = word.replace(".", "")
    return len(letters) <= 3 and letters.isascii() and not look_up(word) and word not in function_words.ALL


def is_code(word: str) -> bool:
    """Whether a word at the head of a label stands for something: `a`, `po`, `inv`, not `bill`."""
    return len(word) == 1 or not (look_up(word) or word in function_words.ALL)


def singular(word: str) -> str:
    """The singular of a plural noun, unless the plural is a word of its own: `goods`, `minutes`."""
    lemmas = [lemma.lower() for lemma in look_up(word).noun]
    return lemmas[0] if lemmas and word not in lemmas else word


def _inflected(word: str, base: str) -> Verb:
    is_base, base = word == base, _HYPHENATED_PREFIX.sub(r"\1", base)
    if is_base:
        return Verb(base, Form.BASE)
    if word.endswith("ing"):
        return Verb(base, Form.GERUND)
    return Verb(base, Form.PRESENT if word.endswith("s") else Form.PARTICIPLE)


def _nominalised(noun: str) -> Verb | None:
    if _OPAQUE.fullmatch(noun):
        return None
    for ending, replacements in _NOMINALISATIONS:
        if noun.endswith(ending):
            stem = noun.removesuffix(ending)
            # After a short stem the weakest endings are mostly chance: sign-al, port-al, fin-ance.
            if ending in {"al", "ance"} and len(stem) < 5:
                continue
            for base in (stem + replacement for replacement in replacements):
                if base in look_up(base).verb:
                    return Verb(_HYPHENATED_PREFIX.sub(r"\1", base), Form.NOUN)
    return None


def _phrasal(word: str) -> Verb | None:
    """A verb and its particle written as one: `rollback`, `timed-out`."""
    match = _PHRASAL.fullmatch(word)
    if match is None or not (lemmas := look_up(match["verb"]).verb):
        return None
    return Verb(f"{lemmas[0]} {match['particle']}", _inflected(match["verb"], lemmas[0]).form)


def _prefixed(word: str) -> Verb | None:
    """A known verb behind a prefix or an adverb: `preaccepted`, `partlysubmitted`."""
    adverb = word[: word.find("ly") + 2]
    for prefix in [*sorted(function_words.PREFIXES), *filter(is_adverb, [adverb])]:
        rest = word.removeprefix(prefix).lstrip("-")
        if word.startswith(prefix) and len(rest) > 3 and (lemmas := look_up(rest).verb):
            form = _inflected(rest, lemmas[0]).form
            # Most prefixes make nouns just as well: subcase, postcode.
            if prefix in {"re", "un"} or not look_up(rest).noun:
                return Verb(prefix + (" " if prefix == adverb else "") + lemmas[0], form)
    return None


def _coined(word: str) -> Verb | None:
    """A verb that the lexicon lacks, known by its ending: `concretize`, `geocoded`."""
    if coined := _COINED.fullmatch(word):
        stem = coined["stem"]
        return _inflected(word, stem + "e" if stem.endswith("z") else stem[:-1] + "y")
    if not _REGULAR_PARTICIPLE.fullmatch(word):
        return None
    stem = word.removesuffix("ed")
    has_silent_e = not look_up(stem) and (look_up(stem + "e") or _BEFORE_SILENT_E.search(stem))
    return Verb(stem + "e" if has_silent_e else stem, Form.PARTICIPLE)
