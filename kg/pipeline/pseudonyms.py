"""Originators' names replaced with keyed hashes, after mining, which depends on how names are spelt."""

import collections
import dataclasses
import functools
import hmac
import operator
import os
import re
import secrets
from collections.abc import Callable, Iterable
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kg.eventlog.account import Account
from kg.eventlog.log import Attribute, Coded, EventLog
from kg.eventlog.partitions import Partitions
from kg.mining.model import Model

KEY_VARIABLE = "KG_PSEUDONYM_KEY"

_CASE_IDS = ""  # stands for the case ids among the names of columns
_WORD = re.compile(r"[^\W_]+")


def pseudonyms_of(names: pa.Array, key: bytes) -> pa.Array:
    """
    >>> pseudonyms_of(pa.array(["Ann"]), b"secret").to_pylist()
    ['p-e8c374fb91da5109']
    """
    return pa.array([_pseudonym(name, key) for name in names.to_pylist()], pa.string())


def key_from_environment() -> bytes | None:
    return os.fsencode(os.environ.get(KEY_VARIABLE, "")) or None


@dataclasses.dataclass(frozen=True)
class Pseudonyms:
    key: bytes = dataclasses.field(repr=False)
    real: pa.Array = dataclasses.field(repr=False)
    names: pa.Array  # sorted in their own right: the order of the real names would give them away
    codes: NDArray[np.int32]  # the new code of each old one, and lastly -1 for none
    columns: frozenset[str]  # those that hold people, and are replaced whole
    notes: tuple[str, ...]

    @classmethod
    def of(cls, log: Partitions) -> Self:
        real, given = log.sample.originator.names, key_from_environment()
        key = given or secrets.token_bytes(32)
        hashed = pseudonyms_of(real, key)
        order = pc.sort_indices(hashed).to_numpy()
        votes = functools.reduce(operator.add, log.map(_votes, "Looking for names in other columns"))
        columns = {name for name, is_name in votes if is_name and votes[name, True] >= votes[name, False]}
        notes = [
            f"The column {name!r} repeats originators, so it is pseudonymised too."
            for name in sorted(columns - {_CASE_IDS})
        ]
        if _CASE_IDS in columns:
            notes.append("The case ids repeat originators, so they are pseudonymised too.")
        if not given:
            notes.append(
                f"The pseudonyms are random. Set {KEY_VARIABLE} to a secret to get the same ones again."
            )
        codes = np.append(np.argsort(order), -1).astype(np.int32)
        return cls(key, real, hashed.take(order), codes, frozenset(columns), tuple(notes))

    def in_log(self, log: EventLog) -> EventLog:
        return dataclasses.replace(
            log,
            case_ids=self._in_case_ids(log.case_ids),
            originator=Coded(self.codes[log.originator.codes], self.names),
            event_attributes=tuple(map(self._in_attribute, log.event_attributes)),
            case_attributes=tuple(map(self._in_attribute, log.case_attributes)),
        )

    def in_model(self, model: Model) -> Model:
        tables = {}
        for name, table in vars(model).items():
            people = (
                [c for c in table.column_names if c.endswith("originator")]
                if isinstance(table, pa.Table)
                else []
            )
            for column in people:
                recoded = pa.array(self.codes).take(
                    pc.if_else(pc.less(table[column], 0), len(self.real), table[column])
                )
                table = table.set_column(
                    table.column_names.index(column), column, recoded.cast(table[column].type)
                )
            if people:  # events and precedents keep their order; the rest was in that of the names
                tables[name] = (
                    table
                    if name in ("unusual", "predictor")
                    else table.sort_by([(c, "ascending") for c in people])
                )
        unusual = tables["unusual"]
        case_ids = self._in_case_ids(unusual["case_id"].combine_chunks())
        tables["unusual"] = unusual.set_column(unusual.column_names.index("case_id"), "case_id", case_ids)
        return dataclasses.replace(model, **tables)

    def in_account(self, account: Account) -> Account:
        """A bad row could not be read, so there is no telling which of its text is a name."""
        return dataclasses.replace(
            account,
            files=tuple(map(self.in_text, account.files)),
            notes=(*map(self.in_text, account.notes), *self.notes),
            bad_rows=account.bad_rows.select(["file", "line"]),
        )

    def in_text(self, text: str) -> str:
        """Replaces text that is a name, and names of three characters or more that stand in it as words."""
        if (exact := self._by_spelling.get(text.strip().casefold())) is not None:
            return _pseudonym(exact, self.key)
        pieces, done = [], 0
        for word in _WORD.finditer(text):
            for name, offset in self._by_first_word.get(word[0].casefold(), ()):
                start, end = word.start() - offset, word.start() - offset + len(name)
                if (
                    start >= done
                    and text[start:end].casefold() == name.casefold()
                    and not text[end : end + 1].isalnum()
                ):
                    pieces += [text[done:start], _pseudonym(name, self.key)]
                    done = end
        return "".join([*pieces, text[done:]])

    @functools.cached_property
    def _by_spelling(self) -> dict[str, str]:
        names = self.real.to_pylist()
        return {name.casefold(): name for name in names}

    @functools.cached_property
    def _by_first_word(self) -> dict[str, list[tuple[str, int]]]:
        names = collections.defaultdict(list)
        for name in sorted(self.real.to_pylist(), key=len, reverse=True):
            if len(name) >= 3 and (word := _WORD.search(name)):
                names[word[0].casefold()].append((name, word.start()))
        return names

    def _in_case_ids(self, ids: pa.Array) -> pa.Array:
        if _CASE_IDS in self.columns:
            return pseudonyms_of(ids, self.key)
        # A few numbers that are both a case id and an originator are a coincidence.
        return pa.array(
            [text if text.isdigit() else self._in_id(text) for text in ids.to_pylist()], pa.string()
        )

    def _in_id(self, text: str) -> str:
        """Ids that differ only in the letter case of a name must still differ."""
        return text if self.in_text(text) == text else _pseudonym(text, self.key)

    def _in_attribute(self, attribute: Attribute) -> Attribute:
        if attribute.name in self.columns:
            return Attribute(
                attribute.name, "string", _mapped(attribute.values, lambda v: _pseudonym(v.strip(), self.key))
            )
        if attribute.datatype == "string":
            return dataclasses.replace(attribute, values=_mapped(attribute.values, self.in_text))
        return attribute


def _pseudonym(name: str, key: bytes) -> str:
    return "p-" + hmac.digest(key, name.encode(), "sha256")[:8].hex()


def _votes(log: EventLog) -> collections.Counter[tuple[str, bool]]:
    """For each column, how many of its values are an originator's name and how many are not."""
    columns: Iterable[tuple[str, pa.Array]] = [
        (_CASE_IDS, log.case_ids),
        *((attribute.name, attribute.values) for attribute in log.event_attributes + log.case_attributes),
    ]
    votes: collections.Counter[tuple[str, bool]] = collections.Counter()
    for name, values in columns:
        texts = (values.flatten() if pa.types.is_list(values.type) else values).cast(pa.string()).drop_null()
        names = pc.sum(pc.is_in(pc.utf8_trim_whitespace(texts), log.originator.names), min_count=0).as_py()
        votes.update({(name, True): names, (name, False): len(texts) - names})
    return +votes


def _mapped(values: pa.Array, replace: Callable[[str], str]) -> pa.Array:
    if pa.types.is_list(values.type):
        offsets = np.append(0, np.cumsum(values.value_lengths().fill_null(0))).astype(np.int32)
        return pa.ListArray.from_arrays(offsets, _mapped(values.flatten(), replace))
    encoded = values.cast(pa.string()).dictionary_encode()
    return pa.array(map(replace, encoded.dictionary.to_pylist()), pa.string()).take(encoded.indices)
