"""Users' text, kept as text on its way to a terminal or a spreadsheet."""

import csv
import re
import types
from collections.abc import Iterable, Iterator

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # characters that XML 1.0 cannot hold
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")
_FORMULA = re.compile(r"[\t\r]|\s*([=@].|[+-](?![\d.,]*([eE][+-]?\d+)?$))", re.DOTALL)


def printable(text: str) -> str:
    r"""One line that cannot steer a terminal.

    >>> print(printable("\x1b[1mClose\n"))
    \x1b[1mClose\n
    """
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def csv_lines(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    r"""CSV in which no cell is one that a spreadsheet would run as a formula.

    >>> list(csv_lines([["=1+1", "-0.5", None, "a,b"]]))
    ['\'=1+1,-0.5,,"a,b"\r\n']
    """
    writer = csv.writer(types.SimpleNamespace(write=str))  # so that writerow returns the line
    for row in rows:
        yield writer.writerow(
            f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row
        )


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """
    >>> counted(1, "case"), counted(1200, "activity", "activities")
    ('1 case', '1,200 activities')
    """
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
