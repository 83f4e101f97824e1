"""Originators' names replaced with keyed hashes, after mining, which depends on how names are spelt."""

import collections
import dataclasses
import functools
import hashlib
import hmac
import os
import re
import secrets
from collections.abc import Callable
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kg import arrays
from kg.errors import InputError
from kg.execution.sites import Parts
from kg.execution.totals import total
from kg.log.eventlog import Attribute, Coded, EventLog

KEY_VARIABLE = "KG_PSEUDONYM_KEY"

_PSEUDONYM = re.compile("p-[0-9a-f]{16}")
_CASE_IDS = ""  # stands for the case ids among the names of columns
# Scripts that put no spaces between words: Thai, kana, Han and Hangul, whose particles join on.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_WHOLE_NUMBER = r"^(\d+)\.0+$"  # as a column of ids comes out of pandas once it has a gap


def pseudonyms_of(names: pa.Array, key: bytes) -> pa.Array:
    """
    >>> pseudonyms_of(pa.array(["Ann"]), b"secret").to_pylist()
    ['p-e8c374fb91da5109']
    """
    return pa.array([_pseudonym(name, key) for name in names.to_pylist()], pa.string())


def are_pseudonyms(names: pa.Array) -> bool:
    return bool(arrays.matches(names, _PSEUDONYM.pattern).all())


def key_from_environment() -> bytes | None:
    return os.fsencode(os.environ.get(KEY_VARIABLE, "")) or None


def fingerprint(key: bytes) -> str:
    """Tells whether a key is a build's. It is slow to compute, so that it is no help in guessing the key."""
    return hashlib.scrypt(key, salt=b"log2kg pseudonyms", n=1 << 14, r=8, p=1, dklen=8).hex()


def as_in_build(names: pa.Array, *, of_key: str, known: pa.Array) -> pa.Array:
    """A further log's originators, under the pseudonyms of a build that has the `known` ones.

    `of_key` is the fingerprint of the build's key. Where that cannot decide, some pseudonym must be known.
    """
    key, are_hidden = key_from_environment(), are_pseudonyms(names)
    remedy = f"Set {KEY_VARIABLE} to the key that it was built with, or pass --originator none."
    if not are_hidden and key is None:
        raise InputError(f"The build has pseudonyms. {remedy}")
    hidden = pseudonyms_of(names, key or b"")
    if of_key and not are_hidden:
        if fingerprint(key or b"") != of_key:
            raise InputError(f"{KEY_VARIABLE} does not give the build's pseudonyms. {remedy}")
    elif len(names) and not pc.any(pc.is_in(hidden, known)).as_py():
        raise InputError(f"Either all these people are new, or their key is not the build's. {remedy}")
    return hidden


@dataclasses.dataclass(frozen=True)
class Pseudonyms:
    key: bytes = dataclasses.field(repr=False)
    people: pa.Array = dataclasses.field(repr=False)  # the originators of all rows, left out or not
    names: pa.Array  # sorted in their own right: the order of the real names would give them away
    codes: NDArray[np.int32]  # the new code of each old one, and lastly -1 for none
    columns: frozenset[str]  # those that hold people, and are replaced whole
    notes: tuple[str, ...]

    @classmethod
    def of(cls, log: Parts[EventLog], people: pa.Array) -> Self:
        attributes = log.first.event_attributes + log.first.case_attributes
        if not len(people) and attributes:
            raise InputError(
                "--pseudonymize finds no originators, so any names in the other columns would stay. "
                "Name the column of people with --originator, or lift no others: --attributes none."
            )
        given = key_from_environment()
        key = given or secrets.token_bytes(32)
        hashed = pseudonyms_of(log.first.originator.names, key)
        order = pc.sort_indices(hashed).to_numpy()
        codes = np.append(np.argsort(order), -1).astype(np.int32)

        votes = total(log.map(lambda part: _votes(part, people), "Looking for names in other columns"))
        shares = {name: n / (n + votes[name, False]) for (name, is_person), n in votes.items() if is_person}
        columns = {name for name, share in shares.items() if share >= (0.5 if name == _CASE_IDS else 0.2)}
        notes = [
            f"Pseudonymised too, since it repeats originators: the column {name or 'of case ids'}."
            for name in sorted(columns)
        ]
        if not given and not hashed.equals(log.first.originator.names):
            notes.append(
                f"The pseudonyms are random. Set {KEY_VARIABLE} to a secret to get the same ones again."
            )
        return cls(key, people, hashed.take(order), codes, frozenset(columns), tuple(notes))

    def in_log(self, log: EventLog) -> EventLog:
        return dataclasses.replace(
            log,
            case_ids=self.in_case_ids(log.case_ids),
            originator=Coded(self.codes[log.originator.codes], self.names),
            event_attributes=tuple(map(self._in_attribute, log.event_attributes)),
            case_attributes=tuple(map(self._in_attribute, log.case_attributes)),
        )

    def in_text(self, text: str) -> str:
        """Replaces text that is a name, and names of three bytes or more that stand in it as words."""
        if (exact := self._by_spelling.get(text.strip().casefold())) is not None:
            return _pseudonym(exact, self.key)
        words = list(_WORD.finditer(text))
        pieces, done = [], 0
        for first, word in enumerate(words):
            for name, parts in self._by_first_word.get(word[0].casefold(), ()):
                span = words[first : first + len(parts)]
                if word.start() >= done and [found[0].casefold() for found in span] == parts:
                    pieces += [text[done : word.start()], _pseudonym(name, self.key)]
                    done = span[-1].end()
        return "".join([*pieces, text[done:]])

    @functools.cached_property
    def _by_spelling(self) -> dict[str, str]:
        return {name.casefold(): name for name in sorted(self.people.to_pylist())}

    @functools.cached_property
    def _by_first_word(self) -> dict[str, list[tuple[str, list[str]]]]:
        """Each name with its words, the longest first."""
        names = collections.defaultdict(list)
        for name in sorted(self.people.to_pylist(), key=lambda name: (-len(name), name)):
            if len(name.encode()) >= 3 and (parts := [word.casefold() for word in _WORD.findall(name)]):
                names[parts[0]].append((name, parts))
        return names

    def in_case_ids(self, ids: pa.Array) -> pa.Array:
        if _CASE_IDS in self.columns:
            return pseudonyms_of(ids, self.key)
        # A few numbers that are both a case id and an originator are a coincidence.
        return arrays.strings([text if text.isdigit() else self._in_id(text) for text in ids.to_pylist()])

    def _in_id(self, text: str) -> str:
        """Ids that differ only in the letter case of a name must still differ."""
        return text if self.in_text(text) == text else _pseudonym(text, self.key)

    def _in_attribute(self, attribute: Attribute) -> Attribute:
        if attribute.name in self.columns:
            return Attribute(attribute.name, "string", _mapped(attribute.values, self._as_person))
        if attribute.datatype == "string":
            return dataclasses.replace(attribute, values=_mapped(attribute.values, self.in_text))
        return attribute

    def _as_person(self, value: str) -> str:
        value = value.strip()
        name = self._by_spelling.get(value.casefold()) or re.sub(_WHOLE_NUMBER, r"\1", value)
        return _pseudonym(name, self.key)


def _pseudonym(name: str, key: bytes) -> str:
    """A pseudonym stays as it is, so that it does no harm to ask for them twice."""
    return name if _PSEUDONYM.fullmatch(name) else "p-" + hmac.digest(key, name.encode(), "sha256")[:8].hex()


def _votes(log: EventLog, people: pa.Array) -> collections.Counter[tuple[str, bool]]:
    """For each column, how many of its values are an originator's name and how many are not."""
    columns = [(one.name, one.values) for one in log.event_attributes + log.case_attributes]
    votes: collections.Counter[tuple[str, bool]] = collections.Counter()
    for name, values in [(_CASE_IDS, log.case_ids), *columns]:
        texts = arrays.leaves(values).cast(pa.string()).drop_null()
        plain = pc.replace_substring_regex(pc.utf8_trim_whitespace(texts), _WHOLE_NUMBER, r"\1")
        names = pc.sum(pc.or_(pc.is_in(texts, people), pc.is_in(plain, people)), min_count=0).as_py()
        votes.update({(name, True): names, (name, False): len(texts) - names})
    return +votes


def _mapped(values: pa.Array, replace: Callable[[str], str]) -> pa.Array:
    if pa.types.is_list(values.type):
        return arrays.lists(arrays.owners(values), _mapped(values.flatten(), replace), len(values))
    encoded = values.cast(pa.string()).dictionary_encode()
    return pa.array(map(replace, encoded.dictionary.to_pylist()), pa.string()).take(encoded.indices)
