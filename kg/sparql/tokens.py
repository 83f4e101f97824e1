"""SPARQL text as the terminals of its grammar. Any text will do, since stores have dialects of their own."""

import re
from typing import NamedTuple

_CHARACTER = r"(?:\w|[^\x00-\x7f])"  # beyond ASCII, valid SPARQL has no punctuation
_LOCAL = rf"(?:{_CHARACTER}|[:%-]|\\.)"
# So that no text is scanned over and over, a short string needs no end, and a prefix has a longest size.
_TERMINAL = re.compile(
    rf"""
      (?P<comment>  \# [^\r\n]* )
    | (?P<string>   (?<!\\) (?P<long>"{{3}}|'{{3}}) (?:\\.|[^\\])*? (?P=long)
                  | (?P<short>["']) (?:\\.|[^\r\n])*? (?:(?P=short)|(?=[\r\n])|\Z) )
    | (?P<iri>      < [^<>"{{}}|^`\x00-\x20]* > )
    | (?P<variable> [?$] {_CHARACTER}+ )
    | (?P<number>   [+-]? (?:\d*\.\d+ | \d+\.(?=e[+-]?\d) | \d+) (?:e[+-]?\d+)? )
    | (?P<name>     (?:{_CHARACTER} (?:{_CHARACTER}|[.-]){{0,255}}+ (?<!\.))? :
                    (?:(?![.-]) (?:\.*+ {_LOCAL})+)? )
    | (?P<language> @ [a-z]+ (?:-+[a-z0-9]+)* )
    | [a-z_]+ | \^\^ | \S
    """,
    re.VERBOSE | re.DOTALL | re.IGNORECASE | re.ASCII,
)


class Token(NamedTuple):
    kind: str  # a group of _TERMINAL, or else the keyword or sign itself, in capitals
    text: str
    start: int


def tokens(sparql: str) -> list[Token]:
    """Without comments. A prefixed name and a blank node's label are both of the kind "name".

    >>> [token.kind for token in tokens("ask { ?s ex:ask 'ask' } # ask")]
    ['ASK', '{', 'variable', 'name', 'string', '}']
    """
    found = (match for match in _TERMINAL.finditer(sparql) if match.lastgroup != "comment")
    return [Token(match.lastgroup or match[0].upper(), match[0], match.start()) for match in found]
