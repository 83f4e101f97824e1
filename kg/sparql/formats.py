"""Answers as bytes: a table to read, the W3C result formats, and RDF. All of them stream."""

import dataclasses
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import Any

import pyoxigraph as ox

from kg.errors import InputError
from kg.rdf.parsing import FORMATS, GRAPH_SUFFIXES, Joined
from kg.rdf.vocabulary import PREFIXES
from kg.sparql.answer import Answer, Row, as_syntax, as_text, is_number
from kg.text import NOT_XML, csv_lines, printable

RESULT_FORMATS = {
    "json": ox.QueryResultsFormat.JSON,
    "xml": ox.QueryResultsFormat.XML,
    "csv": ox.QueryResultsFormat.CSV,
    "tsv": ox.QueryResultsFormat.TSV,
}
GRAPH_FORMATS = {name: FORMATS[suffix] for suffix, name in GRAPH_SUFFIXES.items()}

_MEASURED_ROWS = 1000
_WIDEST_PADDING = 72


def write(answer: Answer, format: str | None, output: Any) -> None:
    r"""Write UTF-8 to a binary file. By default a graph is Turtle, and anything else a table.

    >>> import io
    >>> write(Answer(["n"], [(ox.Literal(7),)]), "tsv", output := io.BytesIO())
    >>> output.getvalue()
    b'?n\n7\n'
    """
    if answer.form == "graph":
        format = {None: "turtle", "json": "jsonld", "xml": "rdfxml"}.get(format, format)
    elif format in GRAPH_FORMATS:
        raise InputError(
            f"Only CONSTRUCT and DESCRIBE give {format}. "
            f"Pass one of these to --format: table, {', '.join(RESULT_FORMATS)}."
        )
    if format in ("xml", "rdfxml"):
        answer = dataclasses.replace(answer, rows=map(_fit_for_xml, answer.rows))

    if format in GRAPH_FORMATS:
        ox.serialize(answer.triples(), output, GRAPH_FORMATS[format], prefixes=PREFIXES)
    elif format in ("json", "xml", "tsv"):
        _results(answer).serialize(output, RESULT_FORMATS[format])
    elif answer.form == "boolean":
        output.write(b"true\n" if answer.truth() else b"false\n")
    elif format == "csv":
        rows = csv_lines(map(as_text, row) for row in answer.rows)
        output.writelines(map(str.encode, csv_lines([answer.variables])))
        output.writelines(answer.csv() if answer.csv else map(str.encode, rows))
    else:
        output.writelines(map(str.encode, _table(answer)))


def _table(answer: Answer) -> Iterator[str]:
    """The first rows set the columns' widths. A wider cell pushes its neighbours aside, and is never cut."""
    rows = iter(answer.rows)
    first = list(itertools.islice(rows, _MEASURED_ROWS))
    widths, numeric = [], []
    for place, name in enumerate(answer.variables):
        terms = [row[place] for row in first if row[place] is not None]
        widest = max(map(_width, [name, *(printable(as_text(term)) for term in terms)]))
        widths.append(min(widest, _WIDEST_PADDING))
        numeric.append(bool(terms) and all(map(is_number, terms)))

    def line(cells: Iterable[str]) -> str:
        padded = []
        for cell, width, right in zip(cells, widths, numeric, strict=True):
            padding = " " * (width - _width(cell))
            padded.append(padding + cell if right else cell + padding)
        return "  ".join(padded).rstrip(" ") + "\n"

    yield line(answer.variables)
    yield line("-" * width for width in widths)
    for row in itertools.chain(first, rows):
        yield line(printable(as_text(term)) for term in row)


def _width(text: str) -> int:
    """In a terminal's columns."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _results(answer: Answer) -> ox.QuerySolutions | ox.QueryBoolean:
    """pyoxigraph writes only the results that it has computed or parsed, so it is given the rows as TSV."""
    lines: Iterator[str]
    if answer.form == "boolean":
        lines = iter(["true" if answer.truth() else "false"])
    else:
        header = _variables(answer.variables)
        rows = itertools.chain([header], (map(as_syntax, row) for row in answer.rows))
        lines = ("\t".join(row) + "\n" for row in rows)
    file: Any = Joined(map(str.encode, lines))
    return ox.parse_query_results(file, ox.QueryResultsFormat.TSV)


def _variables(names: Iterable[str]) -> Iterable[str]:
    """A log's headings may hold what the name of a variable cannot.

    >>> list(_variables(["Case ID", "Case:ID", "größe"]))
    ['?Case_ID', '?Case_ID_', '?größe']
    """
    variables: dict[str, None] = {}
    for name in names:
        variable = "?" + re.sub(r"\W|[\xaa-\xbe]", "_", name)
        while variable in variables:
            variable += "_"
        variables[variable] = None
    return variables


def _fit_for_xml(row: Row) -> Row:
    for term in row:
        if isinstance(term, ox.Literal) and NOT_XML.search(term.value):
            raise InputError(f"XML cannot hold the control character in {term}. Ask for JSON instead.")
    return row
