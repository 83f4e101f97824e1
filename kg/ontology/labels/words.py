"""Cut a label into words that remember where they stand, in any script and naming style."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby

from kg.words.function_words import PARTICLES, PREFIXES

# `re` knows no Unicode categories, so this runs on a label's shape: see `_shape`.
_PIECE = re.compile(
    r"""
      [Aas] (?:\.[Aas])+ (?![Aas]) \.?            # Q.C.
    | (?: (?:Am*){2,} s (?![as])                  # IDs
        | (?:Am*+)+ (?![as])                      # XML in XMLFile
        | (?:Am*)? [as][asm]* (?:'s(?![as]))?  # File, client's
        | 0 )
      (?: 0+ | (?<=0) (?:\.0 | [as]+ | A+(?![as])) )*  # T02, 1st, v1.2
    """,
    re.VERBOSE,
)
_CONJUNCTION_SIGNS = {"&": "and", "+": "and", "/": "or"}
_BREAK = re.compile(r"[,:;|]|\s[-\u2013\u2014]|[-\u2013\u2014]\s")


@dataclass(frozen=True, slots=True)
class Word:
    """A word of a label. The grammar reads its `key`; `gap` is the text since the previous word."""

    text: str
    key: str
    gap: str
    position: int
    bracketed: bool

    @property
    def lower(self) -> str:
        """The word in lower case, with its accents composed."""
        return _lower(self.text)

    @property
    def conjunction(self) -> str:
        """`and` or `or` if a sign with that meaning precedes the word."""
        return _CONJUNCTION_SIGNS.get(self.gap.strip(". "), "")

    @property
    def after_break(self) -> bool:
        """Whether punctuation parts this word from the previous one."""
        return _BREAK.search(self.gap) is not None

    @property
    def is_identifier(self) -> bool:
        """Whether this is a lone letter or holds a digit, as `A`, `2` and `T07-1` do."""
        return (len(self.key) == 1 and self.key.isascii()) or any(map(str.isdigit, self.key))

    @property
    def is_serial(self) -> bool:
        """`2`, `B` and `07-1` count things; `B12` and `CA-125` name them."""
        return self.is_identifier and (len(self.key) == 1 or self.key[0].isdigit())


def words_of(label: str) -> list[Word]:
    """The words of a label.

    >>> [word.text for word in words_of("T07-1 sendXMLFile_to pre-approver")]
    ['T07-1', 'send', 'XML', 'File', 'to', 'pre-approver']
    """
    words: list[Word] = []
    depth = previous_end = 0
    for start, end in _spans(label):
        text, gap = label[start:end], label[previous_end:start]
        depth = max(0, depth + sum(map(gap.count, "([{")) - sum(map(gap.count, ")]}")))
        words.append(Word(text, _lower(text), gap, len(words), bracketed=depth > 0))
        previous_end = end
    return words


def without_asides(words: Sequence[Word]) -> Sequence[Word]:
    """The words outside brackets, if there are any."""
    return [word for word in words if not word.bracketed] or words


def quote(words: Sequence[Word]) -> str:
    """The words as they stand in their label, with a space wherever others were left out."""
    runs = groupby(enumerate(words), key=lambda pair: pair[1].position - pair[0])
    return " ".join(_verbatim([word for _, word in run]) for _, run in runs)


def pieces(text: str) -> list[str]:
    """A word without its inner punctuation: `follow-up` is two pieces, `Q.C` and `client's` are one."""
    return re.sub(r"(?<!\d)\.|['\u2019]", "", text).replace("-", " ").replace(".", " ").split()


def _lower(text: str) -> str:
    return unicodedata.normalize("NFC", text.lower())


def _verbatim(run: Sequence[Word]) -> str:
    return run[0].text + "".join(word.gap + word.text for word in run[1:])


def _spans(label: str) -> Iterator[tuple[int, int]]:
    """Where the words are. Hyphens join, except in kebab case, where only a bound part is joined."""
    spaced = " " in label.strip()
    start = end = 0
    previous = ""
    for match in _PIECE.finditer("".join(map(_shape, label))):
        piece = label[match.start() : match.end()].lower()
        bound = previous in PREFIXES or len(previous) == 1 or piece in PARTICLES or piece.isdigit()
        if not (previous and label[end : match.start()] == "-" and (spaced or bound)):
            if previous:
                yield start, end
            start = match.start()
        end, previous = match.end(), piece
    if previous:
        yield start, end


@cache
def _shape(character: str) -> str:
    """A capital is `A`, another letter `a`, a mark `m` and a digit `0`; `s . '` stand for themselves."""
    if character in "s.'":
        return character
    if character == "\u2019":
        return "'"
    category = unicodedata.category(character)
    if category in {"Lu", "Lt"}:
        return "A"
    return {"L": "a", "M": "m", "N": "0"}.get(category[0], " ")
