"""An XML file, fed to Expat within the limits."""

from collections.abc import Iterator
from xml.parsers import expat

import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays, limits, progress
from kg.arrays import Mask
from kg.errors import InputError
from kg.files import BLOCK, File, Span
from kg.sources.table import positional

_LONGEST = 6 * limits.FIELD_BYTES  # of a tag as it is spelt: &quot; takes six bytes


class XmlDocument:
    """A reader sets the handlers of `expat`, and feeds it the blocks. `kind` is its format's name."""

    def __init__(self, file: File, encoding: str | None, kind: str) -> None:
        self.file = file
        self.encoding = encoding
        self.kind = kind
        self.expat = expat.ParserCreate("utf-8" if encoding else None, intern=None)
        self.expat.StartDoctypeDeclHandler = self._check_doctype
        self._fed = 0

    def blocks(self, advance: progress.Advance) -> Iterator[bytes]:
        """The document, and then an empty block to end it."""
        if self.encoding:
            data = Span(self.file, self.encoding).utf8()
            yield from (data[start : start + BLOCK] for start in range(0, len(data), BLOCK))
        else:
            yield from self.file.blocks(advance)
        yield b""

    def feed(self, block: bytes) -> None:
        try:
            self.expat.Parse(block, not block)
        except InputError:
            raise
        except expat.ExpatError as error:
            raise InputError(
                f"{self.file.name}, line {error.lineno}: this is not well-formed {self.kind} "
                f"({expat.ErrorString(error.code)}). Export the log again, or pass --encoding if the file "
                "declares the wrong one."
            ) from None
        except (LookupError, ValueError):  # pyexpat reads only UTF-8, UTF-16 and single-byte encodings
            raise InputError(
                f"{self.file.name}, line 1: the XML parser lacks the declared encoding. "
                "Name it with --encoding."
            ) from None
        self._fed += len(block)
        if self._fed - self.expat.CurrentByteIndex > _LONGEST:
            raise limits.field_too_long(self.file.name, self.expat.CurrentLineNumber)

    def no_log(self, found: str) -> InputError:
        return InputError(
            f"{self.file.name} is not an {self.kind} log: it holds {found} in place of <log>. "
            "Download or export the log itself."
        )

    def _check_doctype(self, name: str, system: str | None, public: str | None, subset: bool) -> None:
        if name.lower() == "html":
            raise self.no_log("a web page")
        if system or subset:
            raise InputError(
                f"{self.file.name}, line {self.expat.CurrentLineNumber}: a DOCTYPE can define entities that "
                f"exhaust memory or read other files, and {self.kind} needs none. Remove it."
            )


def plainly(values: pa.StringArray, *, is_number: Mask, is_boolean: Mask) -> pa.StringArray:
    """Values respelt where only the document shows their type. NaN is pm4py's gap, so null."""
    for typed, respell in ((is_number, _numbers), (is_boolean, _booleans)):
        if typed.any():
            mask = pa.array(typed)
            respelt = arrays.recoded(values.filter(mask), respell).dictionary_decode()
            values = pc.replace_with_mask(values, mask, respelt)
    return values


def _numbers(text: pa.StringArray) -> pa.StringArray:
    text = pc.replace_substring_regex(pc.utf8_trim_whitespace(text), r"^(?:\+|(-))?0*(\d|I)", r"\1\2")
    text = pc.replace_substring_regex(text, r"^(-?\d+),(\d+)$", r"\1.\2")  # by the exporter's locale
    text = pc.replace_substring_regex(positional(text), r"^(-?\d+[eE])(\d+)$", r"\1+\2")
    return arrays.only(text, ~arrays.matches(text, "(?i)(nan)?"))


def _booleans(text: pa.StringArray) -> pa.StringArray:
    return pc.replace_substring_regex(pc.replace_substring_regex(text, "^1$", "true"), "^0$", "false")
