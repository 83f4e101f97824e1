"""What a word of a message is like: one that a programmer wrote, or one that the program filled in."""

import functools
import re

from kg.words import function_words
from kg.words.lexicon import look_up

# What the lexicon lacks.
_COMPUTING = """
    ack admin api app args async auth backend backoff bootstrap callback cannot cleanup config conf cpu cron
    ctx daemon db debug dequeue dir dns email enqueue eof err exec failover filesystem frontend gui
    healthcheck hostname http https id ids init ip io jvm json kernel keepalive len localhost logoff logon
    logout lookup mem metadata middleware msg namespace noop num ok oom param params pid plugin preauth proc
    repo req res rollback rpc runtime scheduler sql ssl startup stderr stdout sync tcp timeout timestamp tls
    tmp udp ui uid upsert uri url username util uuid vm webhook workflow xml it we you he she they i me us
    them can could will would shall should may must might but so than that then there here what which who
    how why where yes nothing none other
"""
_ORDINARY = frozenset(_COMPUTING.split()) | function_words.ALL | function_words.PARTICLES
_PART = re.compile(r"[A-Z]+(?![^\W\dA-Z_])|[^\W\d_][^\W\dA-Z_]*")


def parts(word: str) -> list[str]:
    """
    >>> parts("getHTTPStatus_v2")
    ['get', 'http', 'status', 'v']
    """
    return [part.lower() for part in _PART.findall(word)]


@functools.lru_cache(maxsize=1 << 16)
def is_english(word: str) -> bool:
    """Of a word with several parts, most of its letters are: "getOrderCfg" is, and "DongCheOne" is not."""
    own = parts(re.sub(r"n?['’]\w\w?$", "", word))
    known = [part for part in own if part in _ORDINARY or _is_known(part)]
    return 2 * len("".join(known)) > len("".join(own))


def is_function(word: str) -> bool:
    return word.lower() in function_words.ALL


def is_preposition(word: str) -> bool:
    return word.lower() in function_words.PREPOSITIONS


def is_particle(word: str) -> bool:
    return word.lower() in function_words.PARTICLES


def is_verb(word: str) -> bool:
    return bool(look_up(word.lower()).verb)


@functools.lru_cache(maxsize=1 << 16)
def is_inflected(word: str) -> bool:
    """As "approved", "sent" and "deleting" are, which can only say what happened."""
    lower = word.lower()
    lemmas = look_up(lower).verb
    return bool(lemmas) and not lower.endswith("s") and (lower not in lemmas or lower.endswith("ed"))


@functools.lru_cache(maxsize=1 << 16)
def is_noun(word: str) -> bool:
    """It could be what a value is called."""
    own = parts(word)
    if not own or is_function(word) or is_inflected(own[-1]) or (len(own) > 2 and is_a_command(own[0])):
        return False
    return bool(look_up(own[-1]).noun or not look_up(own[-1]))


@functools.lru_cache(maxsize=1 << 16)
def may_be_a_value(word: str) -> bool:
    """Not a word of grammar, a verb's form, a state such as "RUNNING", or a step such as "SendQuote"."""
    if is_function(word) or is_inflected(word) or is_particle(word):
        return False
    if not is_english(word):
        return True
    own = parts(word)
    return not (word.isupper() or (len(own) > 1 and any(map(is_verb, own)) and not word.istitle()))


def is_a_thing(word: str) -> bool:
    return is_noun(word) and not is_a_command(word.lower())


def is_a_command(part: str) -> bool:
    return is_verb(part) and (part in function_words.COMMANDS or not look_up(part).noun)


def _is_known(part: str) -> bool:
    stem = re.sub("^(?:un|re|de|pre|sub|auto)(?=....)", "", part)
    return len(part) > 2 and bool(look_up(part) or look_up(stem) or part.removesuffix("s") in _ORDINARY)
