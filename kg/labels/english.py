"""English morphology: what a single word can be, and which verb it comes from."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from kg.labels import function_words
from kg.labels.lexicon import look_up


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
    ("ery", ("er",)),
    ("ure", ("e", "")),
    ("rral", ("r",)),
    ("al", ("e", "")),
)
# These look derived, but their meaning has left the verb's: a department does not depart.
_OPAQUE = re.compile(
    r"(?:depart|state|base|equip|govern|instal|environ|argu|require)ment"
    r"|(?:inform|applic|organi[sz]|found|st|rel|loc|popul|situ)ation"
    r"|(?:pos|op|por|ques|sec|direc|ac|excep)i?tion|(?:proced|feat|fig|text|press|past|post|mat)ure"
)
_COINED = re.compile(r"(?P<stem>[a-z]{3,}(?:iz|ify|ifi))(?P<ending>e|es|ed|ing|)")
_ADJECTIVE_ENDING = re.compile(r"[a-z]{3,}(?:able|ible|less|ous|ful|bound)|un[a-z]{3,}ed")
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
    if entry.verb:
        return _inflected(word, entry.verb[0])
    if entry.noun and not entry.adjective and (source := _nominalised(word)):
        return source
    return None if entry.noun else _derived(word) if not entry or word.endswith("ed") else None


def is_noun(word: str) -> bool:
    """Whether the lexicon has the word as a noun."""
    return bool(look_up(word).noun) and word not in function_words.ALL


def is_only_verb(word: str) -> bool:
    """Whether the word is a verb and nothing else, as `approve` is and `order` is not."""
    entry = look_up(word)
    return verb(word) is not None and not (entry.noun or entry.adjective)


def is_adjective(word: str) -> bool:
    """Whether the word is an adjective and no noun."""
    entry = look_up(word)
    if word in function_words.ALL or entry.noun:
        return False
    return bool(entry.adjective) or (not entry and _ADJECTIVE_ENDING.fullmatch(word) is not None)


def is_adverb(word: str) -> bool:
    """Whether the word tells how or when, and so is neither action nor object."""
    entry = look_up(word)
    if word in function_words.PLAIN_ADVERBS:
        return True
    return word.endswith("ly") and not (entry.noun or entry.verb) and bool(entry.adverb or look_up(word[:-2]))


def is_agent(word: str) -> bool:
    """Whether the word has the ending of someone who acts: `vendor`, `applicant`."""
    reading = verb(word)
    return reading is None and _AGENT_ENDING.fullmatch(word) is not None


def is_abbreviation(word: str) -> bool:
    """Whether the word is too short and strange to be anything else, whatever its letter case."""
    letters = word.replace(".", "")
    return len(letters) <= 3 and letters.isascii() and not look_up(word) and word not in function_words.ALL


def singular(word: str) -> str:
    """The singular of a plural noun, unless the plural is a word of its own: `goods`, `minutes`."""
    lemmas = look_up(word).noun
    return lemmas[0] if lemmas and word not in lemmas else word


def _inflected(word: str, base: str) -> Verb:
    if word == base:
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
            if ending in {"al", "ance", "ure"} and len(stem) < 5 and noun != "closure":
                continue
            for base in (stem + replacement for replacement in replacements):
                if base in look_up(base).verb:
                    return Verb(base, Form.NOUN)
    return None


def _derived(word: str) -> Verb | None:
    """A verb that the lexicon lacks, recognised by its parts: `preaccepted`, `concretize`, `timed-out`."""
    head, _, particle = word.partition("-")
    if particle in function_words.PARTICLES and (lemmas := look_up(head).verb):
        return Verb(f"{lemmas[0]} {particle}", _inflected(head, lemmas[0]).form)
    adverb = word[: word.find("ly") + 2]
    prefixes = sorted(function_words.PREFIXES) if not look_up(word) else []
    for prefix in [*prefixes, adverb] if is_adverb(adverb) else prefixes:
        rest = word.removeprefix(prefix).lstrip("-")
        if word.startswith(prefix) and len(rest) > 3 and (lemmas := look_up(rest).verb):
            joint = " " if prefix == adverb else ""
            return Verb(prefix + joint + lemmas[0], _inflected(rest, lemmas[0]).form)
    if coined := _COINED.fullmatch(word):
        stem = coined["stem"]
        return _inflected(word, stem + "e" if stem.endswith("z") else stem[:-1] + "y")
    if re.fullmatch(r"[a-z]{3,}[^e]ed", word) and not look_up(word):
        stem = word[:-2]
        silent_e = not look_up(stem) and (look_up(stem + "e") or stem.endswith(("at", "is", "v", "c", "u")))
        return Verb(stem + "e" if silent_e else stem, Form.PARTICIPLE)
    return None
