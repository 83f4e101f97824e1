"""Messages without what is plainly a value: "Sent 12 bytes to 10.0.0.7" has the *shape* "Sent • bytes to •".

A log has few shapes, so whatever takes thought is done once for each, and not for each line.
"""

import dataclasses
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.arrays import Ints
from kg.ingest.messages.outlines import outlines
from kg.sources.text.stamps import DATED, YEARLESS

VALUE = "\x01"  # stands for one in a shape
SAYS = "\x02"  # stands for the "=" after a key whose value says what happened, and so is no mere value
STEP_KEYS = "activity|event|action|task|step|op|operation|msg|message"
_KIND_KEYS = "type|kind|cmd|command"  # they say so only with a value such as SendQuote

_STOP = r"""\s,;()\[\]{}<>"'|"""
_VALUES = (
    rf"""=(?:"(?:[^"\\]|\\.)*"|'[^']*'|{DATED[0]}|(?:[^{_STOP}&=]|,\d)*[^{_STOP}&=.:])""",
    *(rf"\b{form}" for form in (DATED[0], DATED[1], DATED[3], YEARLESS[0])),
    rf"(?:\b[A-Za-z]:\\|\b[a-z]+://|\B[~.]*/)[^{_STOP}]*[^{_STOP}.:]",  # a path or a URL
    r"[\pL\d_.+-]+@[\w-]+(?:\.[\w-]+)*",
    r"\b(?:[\w-]+\.)+[a-z]+:\d+",
    r"\b(?:[[:xdigit:]]{1,4}::?){2,}[[:xdigit:]]{1,4}\b(?:\.\d+)*",
    r"(?:\B[-+])?(?:\w+[-./@$~+\\])*\w*\d\w*(?:(?:[-/@$~+\\#%]+|\.)\w+|:\w*\d\w*|,\d\d\d?\b)*",  # has a digit
    r"\b(?:[a-f]{7,}|[A-F]{7,})\b",
)
# A digit does not make a value of a word such as ApproveLevel2.
_HUMP = "[A-Z][a-z]{2,}"
_NUMBERED_WORD = rf"(?i:ipv\d)|[A-Za-z][a-z]{{2,}}(?:(?:{_HUMP})+\d(?:{_HUMP})*|\d(?:{_HUMP})+)"


@dataclasses.dataclass(frozen=True)
class Shaped:
    """
    >>> Shaped.of(pa.array(["Sent 12 bytes to /tmp/x, mode=fast"])).shapes[0].as_py().replace(VALUE, "•")
    'Sent • bytes to •, mode=•'
    """

    messages: pa.Array
    outlines: Ints  # the number of each message's
    stretches: pa.ListArray  # of each outline: text, a value, text and so on
    shapes: pa.DictionaryArray  # of each message

    @classmethod
    def of(cls, messages: pa.Array) -> Self:
        alike = outlines(messages)
        if (has_word := arrays.numpy(pc.match_substring_regex(alike.dictionary, _NUMBERED_WORD))).any():
            exact = pc.replace_substring_regex(messages, f"[{VALUE}{SAYS}]", " ")
            alike = arrays.encoded(
                pc.if_else(has_word[arrays.numpy(alike.indices)], exact, alike.cast(pa.string()))
            )
        text = pc.replace_substring_regex(alike.dictionary, rf"(?i)\b({STEP_KEYS})=", rf"\1{SAYS}")
        text = pc.replace_substring_regex(text, rf"\b({_KIND_KEYS})=((?:{_HUMP}){{2,}})\b", rf"\1{SAYS}\2")
        text = pc.replace_substring_regex(text, "|".join(_VALUES), rf"{VALUE}\0{VALUE}")
        text = pc.replace_substring_regex(text, f"{VALUE}({_NUMBERED_WORD}){VALUE}", r"\1")
        stretches = pc.split_pattern(pc.replace_substring(text, f"{VALUE}=", f"={VALUE}"), VALUE)
        shapes = pc.binary_join(pc.list_slice(stretches, 0, step=2), VALUE).dictionary_encode()
        return cls(messages, arrays.numpy(alike.indices), stretches, shapes.take(alike.indices))

    def counts(self) -> dict[str, int]:
        counts = np.bincount(arrays.numpy(self.shapes.indices), minlength=len(self.shapes.dictionary))
        return dict(zip(self.shapes.dictionary.to_pylist(), counts.tolist(), strict=True))

    def texts(self, rows: Ints, places: Ints) -> pa.Array:
        """What these messages have between two places of their shapes, as `place` gives them."""
        bounds = arrays.offsets(self.stretches.values)
        firsts = arrays.numpy(self.stretches.offsets)[self.outlines[rows]]
        shifts = arrays.offsets(self.messages)[rows] - bounds[firsts]
        starts, stops = (shifts + bounds[firsts + 2 * places[:, at]] + places[:, at + 1] for at in (0, 2))
        return arrays.between(self.messages, starts, stops)


def place(shape: str, at: int) -> tuple[int, int]:
    """How many values come before a position, and how many bytes since the last of them."""
    return shape.count(VALUE, 0, at), len(shape[shape.rfind(VALUE, 0, at) + 1 : at].encode())
