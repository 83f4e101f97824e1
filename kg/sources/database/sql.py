"""What `--sql` gives: a table's name, or one query that only reads."""

import re
from collections.abc import Callable

from kg.errors import InputError

WITHHELD = "…"  # is saved in the place of a query that may name someone

_QUOTED = re.compile(
    r"""'[^']*'|"[^"]*"|`[^`]*`|\[[^][]*]|(?<!\w)\$(\w*)\$.*?\$\1\$|--[^\r\n]*|/\*.*?\*/""", re.DOTALL
)
_READS = re.compile(r"(?i)[\s(]*(select|with|values|table)\b(?=[\s(*?])")
_WRITES = "insert|update|delete|merge|replace|create|alter|drop|truncate|grant|revoke|exec|execute|commit"
_VALUES = re.compile(r"""(?i)['$#]|--|/\*|\b\d{3}|([=>]|\b(like|when|then|else)|\bin\s*\()\s*"|\|\|\s*\"""")
_ONLY_READ = "--sql must be a table's name, or one query that only reads"


def is_query(sql: str) -> bool:
    """
    >>> is_query("-- all of them\\nSELECT * FROM audit"), is_query("Audit Trail"), is_query("select_log")
    (True, False, False)
    """
    return bool(_READS.match(_code(sql)))


def single(query: str, *, is_guarded: bool) -> str:
    """The query without its closing semicolon. It `is_guarded` if the database itself refuses to write.

    >>> single("SELECT ';' FROM audit; -- done", is_guarded=True)
    "SELECT ';' FROM audit"
    """
    code = _code(query).rstrip("; \t\r\n")
    if ";" in code:
        raise InputError(f"{_ONLY_READ}, and this has several statements.")
    # Even in a read-only transaction, MySQL's SELECT INTO OUTFILE writes a file.
    words = "into" if is_guarded else f"into|{_WRITES}"
    if found := re.search(rf"(?i)\b(?!replace\s*\()({words})\b", code):
        raise InputError(f"{_ONLY_READ}, and this has {found[0].upper()}. If that is a name, quote it.")
    return query[: len(code)]


def refuse_writing(name: str) -> None:
    """For what is neither a query nor the name of a table."""
    if found := re.match(rf"(?i)\s*({_WRITES}|begin|set|call|copy|pragma|attach|vacuum)\b[\s;]", _code(name)):
        raise InputError(f"{_ONLY_READ}, and this begins with {found[1].upper()}.")


def published(sql: str, hide: Callable[[str], str]) -> str:
    """Under pseudonyms. Whoever a query leaves out is unknown to the log, so any value or comment counts.

    >>> published("SELECT * FROM audit", str), published("SELECT * FROM audit WHERE clerk <> 'Ann'", str)
    ('SELECT * FROM audit', '…')
    """
    return WITHHELD if _VALUES.search(sql) or hide(sql) != sql else sql


def _code(sql: str) -> str:
    """At the same length: with spaces for its comments, and between question marks for what it quotes."""

    def masked(found: re.Match[str]) -> str:
        inside = " " * (len(found[0]) - 2)
        return f" {inside} " if found[0][0] in "-/" else f"?{inside}?"

    return _QUOTED.sub(masked, sql)
