"""Keyed hashes of names and of other text."""

import hashlib
import hmac
import re

from kg.log.mentions import PSEUDONYM

_HASH = re.compile(f"{PSEUDONYM}(, {PSEUDONYM})*")  # a cell may list several


def pseudonym(name: str, key: bytes) -> str:
    """A hash stays as it is, so that it does no harm to ask for pseudonyms twice.

    >>> pseudonym("Ann", b"secret"), pseudonym("p-e8c374fb91da5109", b"another")
    ('p-e8c374fb91da5109', 'p-e8c374fb91da5109')
    """
    return name if _HASH.fullmatch(name) else "p-" + _digits(name.encode(), key)


def opaque(text: str, key: bytes) -> str:
    """Unrelated to the pseudonym of the same text, so whoever guesses the text learns nobody's pseudonym."""
    return text if _HASH.fullmatch(text) else "x-" + _digits(b"\xff" + text.encode(), key)


def of_event(event_id: str, key: bytes) -> str:
    """Unrelated to any other hash: events are often numbered in order, which would show what 17 becomes."""
    return event_id if _HASH.fullmatch(event_id) else "x-" + _digits(b"\xfd" + event_id.encode(), key)


def look_up_key(text: str, key: bytes) -> str:
    """By which a build that must not hold a text can know it again."""
    return _digits(b"\xfe" + text.encode(), key)


def fingerprint(key: bytes) -> str:
    """Tells whether a key is a build's. It is slow to compute, so that it is no help in guessing the key."""
    return hashlib.scrypt(key, salt=b"log2kg pseudonyms", n=1 << 14, r=8, p=1, dklen=8).hex()


def _digits(message: bytes, key: bytes) -> str:
    """No UTF-8 text has the bytes FD, FE or FF, so the kinds of hash never share a message."""
    return hmac.digest(key, message, "sha256")[:8].hex()
