"""Whether a table may be a log without cases, as far as its case column shows."""

import numpy as np

from kg import arrays
from kg.ingest.id_cells import Ids
from kg.ingest.mapping import Mapping
from kg.ingest.options import WITHOUT, ReadOptions
from kg.ingest.roles import spelling, usual
from kg.ingest.usual_names import Role
from kg.sources.raw import Raw

_SAMPLE = 1000  # rows
_MANY = 0.05  # of the rows
_NEVER = 0.9  # an activity that lacks a case so often has none


def is_caseless(raw: Raw, options: ReadOptions, earlier: Mapping) -> bool:
    """The format says so, or the options, or an earlier build."""
    if raw.roles.get("case") == () or options.case == WITHOUT:
        return True
    if options.case in raw.columns and options.case not in earlier.ids.types:
        return False
    names_a_type = spelling(options.case or "", options.object_types())
    return bool(names_a_type) or earlier.roles.get("case") == [[]]


def lacks_cases(raw: Raw, options: ReadOptions, earlier: Mapping) -> bool:
    """No column is the case's, or many rows have several ids in it, or some activities never have one."""
    is_structured = raw.objects or (raw.traces is not None and not options.case)
    if is_structured or earlier.roles or options.object == (WITHOUT,) or not len(raw):
        return False
    if not (name := _column(raw, "case", options.case)):
        return True
    named = [
        spelling(column, raw.columns) for columns in options.object_types().values() for column in columns
    ]
    if options.case and named and name not in named:
        return False
    rows = np.unique(np.linspace(0, len(raw) - 1, _SAMPLE).astype(np.int64))
    counts = np.bincount(Ids.of(raw.columns[name].take(rows)).rows, minlength=len(rows))
    if (counts > 1).mean() >= _MANY:
        return True
    if options.skip_bad_rows or (counts == 0).mean() < _MANY:
        return False
    if not (activity := _column(raw, "activity", next(iter(options.activity), None))):
        return False
    # Ids that are missing here and there are a fault of the export, and not the nature of the log.
    labels = arrays.recoded(arrays.leaves(raw.columns[activity].take(rows)), arrays.trimmed)
    if len(codes := arrays.numpy(labels.indices, -1) + 1) != len(rows):
        return False
    sizes, blanks = np.bincount(codes)[1:], np.bincount(codes, counts == 0)[1:]
    return bool(blanks[blanks >= _NEVER * sizes].sum() >= _MANY * len(rows))


def _column(raw: Raw, role: Role, asked: str | None) -> str | None:
    return spelling(asked, raw.columns) if asked else usual(role, raw.columns)
