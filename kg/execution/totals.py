"""Adds up what a step finds in each part of a log."""

import collections
import dataclasses
import functools
import itertools
import operator
from collections.abc import Iterable
from typing import Any, TypeVar

import pyarrow as pa

Found = TypeVar("Found")

_BATCH = 8  # merged at a time: more saves re-sorting the running total, fewer saves memory


def total(findings: Iterable[Found]) -> Found:
    """Records add up by field and dicts by key. Sets unite, as do Arrow arrays. All else uses `+`.

    A class that adds up in another way has a class method `merged`, which takes a list.

    >>> total([{"events": 2, "names": {"a"}}, {"events": 3, "names": {"a"}, "cases": 1}])
    {'events': 5, 'names': {'a'}, 'cases': 1}
    """
    stream = iter(findings)
    running: list[Found] = []
    while batch := list(itertools.islice(stream, _BATCH)):
        running = [_sum(running + batch)]
    return running[0]


def _sum(parts: list[Any]) -> Any:
    if hasattr(kind := type(parts[0]), "merged"):
        return kind.merged(parts)
    if dataclasses.is_dataclass(kind):
        names = [field.name for field in dataclasses.fields(kind)]
        return kind(**{name: _sum([getattr(part, name) for part in parts]) for name in names})
    if hasattr(kind, "_fields"):
        return kind(*(_sum(list(field)) for field in zip(*parts, strict=True)))
    if issubclass(kind, dict) and kind is not collections.Counter:
        keys = dict.fromkeys(itertools.chain(*parts))
        return {key: _sum([part[key] for part in parts if key in part]) for key in keys}
    if issubclass(kind, pa.Array):
        return pa.concat_arrays(parts).unique()
    return functools.reduce(operator.or_ if issubclass(kind, set | frozenset) else operator.add, parts)
