"""Where a text names one of a log's originators: in full, by one word of the name, or as a login."""

import collections
import dataclasses
import functools
import itertools
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

PSEUDONYM = "[px]-[0-9a-f]{16}"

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
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_LONGEST = 16  # tokens of a name that are compared, which bounds the work at each place in a text
_NUMBERED = 3  # so many names that differ only in their digits, as "User 17" does, share no one's name
_END = ""  # in the tree of spellings, the key of what ends there

_Spelling = tuple[str, ...]  # folded tokens


class Mention(NamedTuple):
    start: int
    end: int
    is_whole: bool  # it has the full name, in any letter case and with any punctuation
    is_sure: bool  # not also an ordinary word or a small number, as "Mark" and "112" are


class _Known(NamedTuple):
    """What a spelling stands for."""

    is_whole: bool
    is_personal: bool  # some name that has it may be a person's, so it counts even as an ordinary word
    is_lower: bool  # some name has it without a capital


@dataclasses.dataclass(frozen=True)
class Mentions:
    """
    >>> text = "AskMoreau, or amoreau, to mark it for Mark"
    >>> found = Mentions(["Alice Moreau", "Mark Li"], {"mark"}.__contains__).in_text(text)
    >>> [(text[one.start : one.end], one.is_sure) for one in found]
    [('Moreau', True), ('amoreau', True), ('Mark', False)]
    """

    names: Sequence[str] = dataclasses.field(repr=False)
    is_word: Callable[[str], object]  # whether something in lower case is an ordinary word

    def in_text(self, text: str) -> Iterator[Mention]:
        """From left to right, and the longest where several begin. An e-mail address is always someone's."""
        addresses = {found.start(): found.end() for found in _ADDRESS.finditer(text)} if "@" in text else {}
        tokens, done = list(_tokens(text)), 0
        for first, (start, _, token) in enumerate(tokens):
            if start >= done and (token in self._tree or start in addresses):
                found = [*self._beginning(text, tokens[first : first + _LONGEST])]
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
                if not re.search("[A-Za-z]", text[start - 1 : start] + text[end : end + 1]):
                    yield Mention(start, end, known.is_whole, len(folded) >= 5)
            elif len(folded.encode()) > 2 and not (folded in IMPERSONAL or self.is_word(folded)):
                yield Mention(start, end, known.is_whole, True)
            elif known.is_personal and (known.is_lower or not text[start].islower()):
                yield Mention(start, end, known.is_whole, False)

    @functools.cached_property
    def _tree(self) -> dict[str, Any]:
        """Each spelling as a path of tokens, so that a search takes no longer for having many names."""
        names = [name for name in self.names if not re.fullmatch(PSEUDONYM, name)]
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
    spaced = re.sub(rf"[\d{_UNSPACED}]", " ", own)
    for text in {spaced, spaced.translate(_UMLAUTS), re.sub(r"['’](.)", lambda m: m[1].lower(), spaced)}:
        # The "van" of "Ann van Berg" is no name.
        words = [word for at, _, word in _tokens(text) if own.islower() or not text[at].islower()]
        yield from (((word,), known) for word in words if len(word) > 1)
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
