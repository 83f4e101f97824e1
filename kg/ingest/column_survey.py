"""A file's columns with a few values of each: enough to tell what they are for."""

import dataclasses
from typing import Self

import numpy as np
import pyarrow as pa

from kg import arrays, limits
from kg.arrays import Column
from kg.execution.totals import total
from kg.ingest.usual_names import VAGUE_LIFECYCLES
from kg.log.lifecycle import Stage, stages
from kg.sources.raw import SETTLED, TEXTS, BadRow, Raw, plain

_SAMPLES = 8
_LISTED = 60
_EITHER = "(?i)fail(ed|ure)|error|cancell?ed"  # said of a piece of work as well as of a case


@dataclasses.dataclass(frozen=True, kw_only=True)
class ColumnSurvey:
    """The surveys of a file's pieces add up, in file order."""

    file: str
    first_bad_row: BadRow | None
    samples: dict[str, tuple[str, ...]]  # none for an empty column
    stages: frozenset[tuple[str, Stage]]  # those that each column holds which may be a lifecycle
    lists: frozenset[str]
    datatypes: dict[str, str]
    roles: dict[str, tuple[str, ...]]
    is_ordered: bool
    size: int  # of one piece: the bytes of its rows, with each value spelt out
    separator: str | None
    has_traces: bool
    classifiers: dict[str, tuple[str, ...]]

    @classmethod
    def of(cls, raw: Raw) -> Self:
        return cls(
            file=raw.file,
            first_bad_row=min(raw.bad_rows, default=None),
            samples={name: _samples(column) for name, column in raw.columns.items()},
            stages=frozenset(
                (name, stage)
                for name, column in raw.columns.items()
                if plain(name) in VAGUE_LIFECYCLES.split()
                for stage in _stages(column)
            ),
            lists=frozenset(name for name, column in raw.columns.items() if pa.types.is_list(column.type)),
            datatypes={
                name: SETTLED if raw.roles and datatype == "string" else datatype
                for name, datatype in raw.datatypes.items()
            },
            roles=raw.roles,
            is_ordered=raw.is_ordered,
            size=sum(4 * len(raw) + int(arrays.lengths(column).sum()) for column in raw.columns.values()),
            separator=raw.separator,
            has_traces=raw.traces is not None,
            classifiers=raw.classifiers,
        )

    @classmethod
    def merged(cls, parts: list[Self]) -> Self:
        samples = total(part.samples for part in parts)
        limits.check_columns(parts[0].file, len(samples))
        return dataclasses.replace(
            parts[0],
            first_bad_row=next(filter(None, (part.first_bad_row for part in parts)), None),
            samples={name: tuple(dict.fromkeys(values))[:_SAMPLES] for name, values in samples.items()},
            stages=total(part.stages for part in parts),
            lists=total(part.lists for part in parts),
            datatypes=joint_datatypes(*(part.datatypes for part in parts)),
        )

    @property
    def is_empty(self) -> bool:
        return not any(self.samples.values())

    def listing(self) -> str:
        """The columns and classifiers, for a message."""
        lines = [
            f"  {name!r:.80}: " + (", ".join(f"{value!r:.40}" for value in values[:3]) or "(empty)")
            for name, values in self.samples.items()
        ]
        if len(lines) > _LISTED:
            lines[_LISTED:] = [f"  and {len(lines) - _LISTED} more"]
        lines += [f"  {name!r}: a classifier of {', '.join(keys)}" for name, keys in self.classifiers.items()]
        return "\n".join(lines)


def joint_datatypes(*declared: dict[str, str]) -> dict[str, str]:
    """A column that is text anywhere is text."""
    pairs = [pair for datatypes in declared for pair in datatypes.items()]
    return dict(pairs) | {name: datatype for text in TEXTS for name, datatype in pairs if datatype == text}


def _stages(column: Column) -> set[Stage]:
    """From all the rows, since a log that is sorted by time may begin with nothing but starts."""
    words = arrays.trimmed(arrays.distinct(column)).drop_null()
    words = words.filter(~arrays.matches(words, _EITHER))
    return set(map(Stage, np.unique(stages(arrays.encoded(words)))))


def _samples(column: Column) -> tuple[str, ...]:
    values = arrays.leaves(column)
    for stretch in (values[:1000], values):  # the whole column only where its top is empty
        if found := arrays.trimmed(arrays.distinct(stretch)).drop_null()[:_SAMPLES].to_pylist():
            return tuple(value[:100] for value in found)
    return ()
