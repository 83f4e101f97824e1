import random
import re

import pyoxigraph as ox

from kg.sparql.tokens import tokens

AWKWARD = [
    "a",
    "é",
    "😀",
    "#",
    " ",
    "<",
    ">",
    "{",
    "}",
    "?x",
    "'",
    '"',
    "\\",
    "\\\\",
    "\\'",
    '\\"',
    "\n",
    "\r",
]
# For each kind: the ways to open and close a term, and what may stand between.
SPELLINGS = {
    "string": ([(quote, quote) for quote in ("'", '"', "'''", '"""')], AWKWARD),
    "iri": ([("<urn:", ">")], ["a", "é", "#", "'", "(", ")", "?x", ";", "%20", "\\u0041"]),
    "name": ([(":", ""), ("é.x-1:", "")], ["a", "é", "e\u0301", "1", ":", "-", ".", "%20", "\\#", "\\'"]),
    "number": ([("1", ""), ("-.5", ""), ("+2", "")], ["0", ".", "e", "E-", "7"]),
}


def values(text):
    """The terms that Oxigraph reads in this text, or None if it reads none."""
    query = f"SELECT ?v {{ VALUES ?v {{ {text}\n}} }}"
    try:
        return [row[0] for row in ox.Store().query(query, prefixes={"": "urn:a:", "é.x-1": "urn:b:"})]
    except SyntaxError:
        return None


def test_tokens_end_where_oxigraph_s_terms_do():
    chance, compared = random.Random(0), 0

    def term():
        brackets, pieces = chance.choice(list(SPELLINGS.values()))
        opening, closing = chance.choice(brackets)
        gap = chance.choice([" ", "\t", " # it's <a> \"\n", " #\r"])
        return opening + "".join(chance.choices(pieces, k=chance.randrange(5))) + closing + gap

    for _ in range(3000):
        text = term() + term() + term()
        # Oxigraph lets a sign stand apart from its number, which the grammar does not.
        if (expected := values(text)) is not None and not re.search(r"-\s", text):
            found = tokens(text)
            assert [values(token.text) for token in found] == [[value] for value in expected], text
            assert [token.kind in ("iri", "name") for token in found] == [
                isinstance(value, ox.NamedNode) for value in expected
            ]
            assert all(text.startswith(token.text, token.start) for token in found)
            compared += 1
    assert compared > 500


def test_tokens_need_no_space_between_them():
    found = tokens("ask{?s kg:a.b?$o.[]a'x'@en-GB,''^^kg:c.}limit1")
    assert " ".join(token.text for token in found) == (
        "ask { ?s kg:a.b ? $o . [ ] a 'x' @en-GB , '' ^^ kg:c . } limit 1"
    )
