"""Where a text names one of a log's originators: in full, by one word of the name, or as a login."""

import collections
import dataclasses
import functools
import itertools
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from kg.words.lexicon import look_up

PSEUDONYM = "[px]-[0-9a-f]{16}"
UNITS = (
    r"%|EUR|USD|GBP|CHF|JPY|[km]?g|[kcm]?m|m?l|h|min|m?s|d|pcs|(?:second|minute|hour|day|week|month|year)s?"
)

# Originators that are no person, and the words that make a name a team's or a job's.
_IMPERSONAL = """
    admin administration agent analyst and assistant auto automatic batch bot center centre clerk clinic
    committee customer department dept desk director employee end engineer external group internal lab
    laboratory manager member none null office officer operator owner resource room service services staff
    start supervisor supplier support system team test the unit unknown user worker
"""
IMPERSONAL = frozenset(_IMPERSONAL.split())

# Scripts that put no spaces between words: Thai, kana, Han and Hangul, whose particles join on.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_RUN = re.compile(rf"{PSEUDONYM}|[{_UNSPACED}]|\d+|(?:[^\W\d_{_UNSPACED}]|[\u0300-\u036f])+")
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_DOMAIN = re.compile(r"@.*|^.*\\")  # of ann@corp.example and of CORP\ann
# A family name and a given name, as 田中太郎 is. The last character would make it a department.
_JOINED = re.compile("[\u3400-\u9fff\uac00-\ud7af]{3,5}(?<![部課係室班科])")
_BEFORE_QUANTITY = re.compile(
    r"(?i)((?<![-=])[$€£¥<>≤≥]=?|\b(over|under|above|below|than|up to|eur|usd|gbp|chf)) ?$"
)
_AFTER_QUANTITY = re.compile(rf"(?i) ?([$€£¥]|(?:{UNITS})(?!\w))|[.,](\d\d?|000)\b")
_BEFORE_NAME = re.compile(
    r"(?i)(?<![a-z])(to|by|for|from|with|ask|call|tell|notify|inform|mrs?|ms|dr)[\W_]{0,2}$"
)
_NEXT_WORD = re.compile(r"[ _]?([^\W\d_]+)")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_LONGEST = 16  # tokens of a name that are compared, which bounds the work at each place in a text
_NUMBERED = 3  # so many names that differ only in their digits, as "User 17" does, share no one's name
_NEAR = 12  # characters before a word in which another word can bear on it
_END = ""  # in the tree of spellings, the key of what ends there

_Spelling = tuple[str, ...]  # folded tokens


class Mention(NamedTuple):
    start: int
    end: int
    is_whole: bool  # it has the full name, in any letter case and with any punctuation
    is_sure: bool  # not also an ordinary word or a small number, as "Mark" and "112" are
    is_likely: bool = False  # an ordinary word, but with two signs of a name, as in "approved by Mark"
    is_opening: bool = False  # a common word that opens a phrase, as in "Mark as paid"


class _Known(NamedTuple):
    """What a spelling stands for."""

    is_whole: bool
    is_personal: bool  # some name that has it may be a person's, so it counts even as an ordinary word
    is_lower: bool  # some name has it without a capital


@dataclasses.dataclass(frozen=True)
class Mentions:
    """
    >>> text = "AskMoreau, or amoreau, will mark it for Mark"
    >>> found = Mentions(["Alice Moreau", "Mark Li"]).in_text(text)
    >>> [(text[one.start : one.end], one.is_sure) for one in found]
    [('Moreau', True), ('amoreau', True), ('Mark', False)]
    """

    names: Sequence[str] = dataclasses.field(repr=False)
    others: Sequence[str] = dataclasses.field(default=(), repr=False)  # names that other columns have

    def in_text(self, text: str) -> Iterator[Mention]:
        """From left to right, and the longest where several begin. An e-mail address is always someone's."""
        addresses = {found.start(): found.end() for found in _ADDRESS.finditer(text)} if "@" in text else {}
        tokens, done = list(_tokens(text)), 0
        for first, (start, end, token) in enumerate(tokens):
            is_inflected = self._is_inflected(token)
            if start >= done and (token in self._tree or start in addresses or is_inflected):
                found = [*self._beginning(text, tokens[first : first + _LONGEST])]
                if is_inflected:
                    found.append(Mention(start, end, False, True))
                if start in addresses:
                    within = self.in_text(text[start : addresses[start]].replace("@", " "))
                    found.append(Mention(start, addresses[start], any(one.is_whole for one in within), True))
                if longest := max(found, key=lambda one: one.end, default=None):
                    yield longest
                    done = longest.end

    def _beginning(self, text: str, tokens: list[tuple[int, int, str]]) -> Iterator[Mention]:
        branch, start, folded = self._tree, tokens[0][0], ""
        for _, end, token in tokens:
            if token not in branch:
                return
            branch, folded = branch[token], folded + token
            if not (known := branch.get(_END)):
                continue
            if folded.isdigit():
                if not (
                    re.search("[A-Za-z]", text[start - 1 : start] + text[end : end + 1])
                    or _BEFORE_QUANTITY.search(text, start - _NEAR, start)
                    or _AFTER_QUANTITY.match(text, end)
                ):
                    yield Mention(start, end, known.is_whole, len(folded) >= 5)
            elif len(folded.encode()) > 2 and not (folded in IMPERSONAL or look_up(folded)):
                yield Mention(start, end, known.is_whole, True)
            elif known.is_personal:
                # A word that is both noun and verb, as "price" is and "baker" is not, is common in labels.
                uses, is_short = look_up(folded), len(folded) <= 2
                is_common = bool(uses.noun and uses.verb)
                signs = (
                    known.is_lower or not text[start].islower(),
                    not is_short and not is_common,
                    not is_short and bool(_BEFORE_NAME.search(text, start - _NEAR, start)),
                )
                if any(signs):
                    is_opening = is_common and not start and self._goes_on(text, end)
                    yield Mention(start, end, known.is_whole, False, sum(signs) > 1, is_opening)

    def _goes_on(self, text: str, end: int) -> bool:
        """As a phrase does, and as "Mark's turn", "Mark: sign" and "Mark approves" do not."""
        word = found[1].lower() if (found := _NEXT_WORD.match(text, end)) else ""
        return bool(word) and not (word.endswith("s") and look_up(word).verb)

    def _is_state(self, word: str) -> bool:
        """What a column of people says of nobody ends so: "pending", "Not assigned"."""
        return word.islower() and word.endswith(("ed", "ing")) and bool(look_up(word).verb)

    def _is_inflected(self, token: str) -> bool:
        """A name with an ending, as in "Kesslers" and "Петрову"."""
        stems = self._stems
        return (token[:-1] in stems or token[:-2] in stems or token[:-3] in stems) and not look_up(token)

    @functools.cached_property
    def _stems(self) -> set[str]:
        words = [
            word
            for word, branch in self._tree.items()
            if _END in branch and word.isalpha() and word not in IMPERSONAL and not look_up(word)
        ]
        stems = (stem for word in words for stem in (word, word.rstrip("aeiouyаеиоуыя")))
        return {stem for stem in stems if len(stem.encode()) >= 5}

    @functools.cached_property
    def _tree(self) -> dict[str, Any]:
        """Each spelling as a path of tokens, so that a search takes no longer for having many names."""
        states = {name for name in self.others if self._is_state(name.rpartition(" ")[2])}
        names = [
            name for name in {*self.names, *({*self.others} - states)} if not re.fullmatch(PSEUDONYM, name)
        ]
        alike = collections.Counter(re.sub(r"\d+", "0", name) for name in names)
        tree: dict[str, Any] = {}
        for name in names:
            is_numbered = alike[re.sub(r"\d+", "0", name)] >= _NUMBERED
            for spelling, known in _spellings(name, is_numbered=is_numbered):
                branch = tree
                for token in spelling[:_LONGEST]:
                    branch = branch.setdefault(token, {})
                branch[_END] = _Known(*map(max, known, branch.get(_END, known)))
        return tree


def words_of(text: str) -> list[str]:
    """
    >>> words_of("approverID_2 Größe")
    ['approver', 'id', '2', 'grosse']
    """
    return [token for _, _, token in _tokens(text)]


def _spellings(name: str, *, is_numbered: bool) -> Iterator[tuple[_Spelling, _Known]]:
    whole, own = tuple(words_of(name)), _DOMAIN.sub("", name)
    is_personal = IMPERSONAL.isdisjoint(words_of(own))
    if len("".join(whole).encode()) >= (3 if name.isdigit() else 2):
        yield from ((one, _Known(True, is_personal, name.islower())) for one in (whole, ("".join(whole),)))
    is_serial = re.fullmatch(r"[^\W\d_]+[\W_]?\d+", own)  # as "Solver 1" is
    known = _Known(False, is_personal and not is_serial, own.islower())
    yield from (((number,), known) for number in re.findall(r"\d{5,}", own))
    if is_numbered:
        return
    yield from ((tuple(words_of(run)), known) for run in re.findall(f"[{_UNSPACED}]+", own))
    if _JOINED.fullmatch(own):
        yield from ((tuple(words_of(part)), known) for part in (own[:2], own[-2:]))
    spaced = re.sub(rf"[\d{_UNSPACED}]", " ", own)
    for text in {spaced, spaced.translate(_UMLAUTS), re.sub(r"['’](.)", lambda m: m[1].lower(), spaced)}:
        # The "van" of "Ann van Berg" is no name.
        words = [word for at, _, word in _tokens(text) if own.islower() or not text[at].islower()]
        yield from (((word,), known) for word in words if len(word) > 1)
        yield from (((word + "s",), known) for word in words if len(word) > 2 and not look_up(word).verb)
        if len(words) == 1 and len(login := words[0]) > 4 and not (own.istitle() or look_up(login)):
            yield from (((surname,), known._replace(is_lower=False)) for surname in (login[1:], login[:-1]))
        if len(words) > 1:
            ends = words[0], words[-1]
            for one, other in (ends, ends[::-1]):
                yield (one, other), known
                logins = (one + other, one[0] + other, one + other[0])
                yield from (((login,), known._replace(is_personal=False)) for login in logins)


def _tokens(text: str) -> Iterator[tuple[int, int, str]]:
    """Each word of a text, camel case too, with its place, and without letter case or accents."""
    for run in _RUN.finditer(text):
        word, at = run[0], run.start()
        cuts = [0, len(word)]
        if not (word.islower() or word.istitle() or word.isupper() or word.isdigit()):
            cuts[1:1] = [
                cut
                for cut in range(1, len(word))
                if word[cut].isupper() and (word[cut - 1].islower() or word[cut + 1 : cut + 2].islower())
            ]
        for start, end in itertools.pairwise(cuts):
            yield at + start, at + end, _folded(word[start:end])


def _folded(word: str) -> str:
    if word.isascii():
        return word.lower()
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", word)).casefold() or word
