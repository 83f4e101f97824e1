"""Which values thread a log's lines into cases.

One id shows up in many templates, and not under one name: "Order 17 placed", "Shipped 17", "paid orderId=17".
So a *thread* is a set of slots, at most one in each template, whose values are the same things. It is a good
case if it is in most lines, if each id has several activities and repeats few, and if ids come and go.
"""

import collections
import dataclasses
import functools
import itertools
import re
import zlib
from collections.abc import Collection, Mapping, Sequence
from typing import Self

import numpy as np
import pyarrow as pa

from kg import arrays
from kg.arrays import Ints
from kg.ingest.id_headings import Heading
from kg.ingest.messages import wording
from kg.ingest.messages.sentences import NUMBERED, VAGUE
from kg.ingest.messages.tokens import UNIT
from kg.ingest.roles import spelling, usual
from kg.log.treatments import IP_ADDRESS
from kg.text import counted

Place = tuple[int, str]  # the number of a template, and the name of a value in it

_HASHES = 2**32 - 5  # a prime
_KEPT = 2048  # of a slot's values: those with the least hashes, so that all slots keep the same ones
_SAMPLES, _TRIED, _ROUNDS, _LISTED = 5, 40, 4, 6
_SLIGHT = 0.001  # added, so that values which thread nothing are still ranked
_NO_ID = re.compile(r"-?\d*[.,]\d+|.*\d:\d\d:\d.*|\d{4}-\d\d-\d\d|1\d{9}(\d{3})*|(?i:true|false|null)|.{100}")
_MACHINERY = re.compile(r"(thread|pid|host|address|ip|port|field|number)( \d)?")

_heading = functools.lru_cache(1 << 12)(Heading.of)


@dataclasses.dataclass(frozen=True)
class Sketch:
    """Some of the values of one slot. Sketches add up."""

    hashes: Ints  # ascending
    counts: Ints
    firsts: Ints  # the line on which each is first seen
    lasts: Ints
    lines: int
    samples: tuple[str, ...]

    @classmethod
    def of_slots(
        cls, places: Sequence[Place], slots: Ints, values: pa.DictionaryArray, lines: Ints
    ) -> dict[Place, Self]:
        """`slots` has the number of each value's place."""
        texts = values.dictionary.cast(pa.binary()).to_pylist()
        # CRC is linear, and would keep runs of serial numbers together.
        hashes = np.fromiter(map(zlib.crc32, texts), np.int64, len(texts)) * 0x2545F491 % _HASHES
        codes, sketches = arrays.numpy(values.indices), {}
        for place, rows in zip(places, arrays.groups(slots, len(places)), strict=True):
            firsts = pa.array(codes[rows]).unique()[:_SAMPLES].to_pylist()
            samples = tuple(texts[code].decode()[:100] for code in firsts)
            each = hashes[codes[rows]], np.ones(len(rows), np.int64), lines[rows], lines[rows]
            sketches[place] = cls.merged([cls(*each, len(rows), samples)])
        return sketches

    @classmethod
    def merged(cls, parts: Sequence[Self]) -> Self:
        hashes, counts, firsts, lasts = (
            np.concatenate([getattr(part, name) for part in parts])
            for name in ("hashes", "counts", "firsts", "lasts")
        )
        order = np.argsort(hashes)
        starts = arrays.run_starts(hashes[order])
        return cls(
            hashes[order][starts][:_KEPT].copy(),
            np.add.reduceat(counts[order], starts)[:_KEPT].copy(),
            np.minimum.reduceat(firsts[order], starts)[:_KEPT].copy(),
            np.maximum.reduceat(lasts[order], starts)[:_KEPT].copy(),
            sum(part.lines for part in parts),
            tuple(dict.fromkeys(sample for part in parts for sample in part.samples))[:_SAMPLES],
        )

    @property
    def bound(self) -> int:
        """It has all the values whose hashes are no greater."""
        return int(self.hashes[-1]) if len(self.hashes) == _KEPT else _HASHES

    @property
    def may_be_ids(self) -> bool:
        return 2 * sum(bool(_NO_ID.fullmatch(sample)) for sample in self.samples) < len(self.samples)

    @functools.cached_property
    def form(self) -> str:
        """Of its first value: "digits", or else such as "a-0" for ORD-17."""
        sample = self.samples[0]
        return "digits" if sample.isdigit() else re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", sample))

    @functools.cached_property
    def are_small_numbers(self) -> bool:
        """Those meet by chance."""
        return any(re.fullmatch(r"-?\d{1,4}", sample) for sample in self.samples)

    @property
    def are_addresses(self) -> bool:
        return all(re.fullmatch(IP_ADDRESS, sample) for sample in self.samples)

    @functools.cached_property
    def prefix(self) -> str:
        """The letters with which all its ids begin, as those of ORD-17 and blk_-42 do."""
        found = {
            match and match[1]
            for match in (re.fullmatch(r"([A-Za-z]+)(?:[-_]+|\d\d)\d+", s) for s in self.samples)
        }
        return (found.pop() or "") if len(found) == 1 else ""

    def share_in(self, other: Self) -> float | None:
        own = self.hashes[self.hashes <= other.bound]
        return float(np.isin(own, other.hashes, assume_unique=True).mean()) if len(own) else None


@dataclasses.dataclass(frozen=True)
class Thread:
    name: str
    places: list[Place]
    score: float
    coverage: float  # the share of the lines that have it
    ids: int  # an estimate, if there are thousands
    steps: float  # how many different activities an id has
    samples: tuple[str, ...]
    is_distinctive: bool  # its ids are no small numbers

    def __str__(self) -> str:
        return (
            f"{self.name!r}: {', '.join(f'{one!r:.40}' for one in self.samples[:3])} "
            f"({counted(self.ids, 'id')} in {self.coverage:.0%} of the lines, "
            f"with {self.steps:.1f} activities each)"
        )


def is_vague(name: str) -> bool:
    return (stem := name.rstrip(" 0123456789")) == VAGUE or wording.is_preposition(stem)


def threads(
    sketches: Mapping[Place, Sketch], lines: int, asked: str | None, fixed: Collection[str]
) -> list[Thread]:
    """The best first, unless another is `asked` for. No slot is in two, nor joins a `fixed` one."""
    seeds: dict[Place | str, list[Place]] = collections.defaultdict(list)
    single = (place for place in sketches if not place[1].endswith(f" {NUMBERED}") or place[1] in fixed)
    free = {place: sketches[place] for place in sorted(single, key=lambda at: (-sketches[at].lines, at))}
    first = asked and spelling(asked, dict.fromkeys(name for _, name in free))
    for place in free:
        seeds[place if is_vague(place[1]) else place[1]].append(place)
    ids = {place: one for place, one in free.items() if one.may_be_ids and not _counts(one, place[1])}
    able = [own for own in seeds.values() if own[0][1] == first or own[0] in ids]
    able.sort(key=lambda own: (own[0][1] != first, -sum(free[place].lines for place in own)))
    movable = {place: one for place, one in ids.items() if place[1] not in fixed}
    found = [
        _thread(own if own[0][1] in fixed else _extended(own, free, movable), free, lines)
        for own in able[:_TRIED]
    ]
    chosen: list[Thread] = []
    taken: set[Place] = set()
    for one in sorted(found, key=lambda one: (one.name != first, -round(one.score, 9), is_vague(one.name))):
        if one.places[0] not in taken:
            left = [place for place in one.places if place not in taken]
            one = one if left == one.places else _thread(left, free, lines)
            others = {name for _, name in sketches.keys() - {*left}} | {other.name for other in chosen}
            chosen.append(dataclasses.replace(one, name=_unused(one.name, others)))
            taken.update(left)
    return sorted(chosen, key=lambda one: (one.name != first, -round(one.score, 9)))


def candidates(ranked: Sequence[Thread]) -> list[Thread]:
    """Those that are worth a user's look."""
    return [one for one in ranked if one.ids > 1][:_LISTED]


def _unused(name: str, taken: Collection[str]) -> str:
    """A thread's name is that of its column, so no slot outside it may have the same."""
    choices = itertools.chain([name], (f"{name} {number}" for number in itertools.count(2)))
    return next(choice for choice in choices if choice not in taken)


def _extended(
    own: list[Place], sketches: Mapping[Place, Sketch], movable: Mapping[Place, Sketch]
) -> list[Place]:
    """With the slot of each other template that has the same ids, if one has."""
    own = list(own)
    for _ in range(_ROUNDS):  # the ids that one round brings may lead to more
        known, done = Sketch.merged([sketches[place] for place in own]), {template for template, _ in own}
        names = [name for _, name in own]
        best: dict[int, tuple[float, Place]] = {}
        for place, sketch in movable.items():
            if place[0] not in done and (fit := _fit(sketch, place[1], known, names)):
                best[place[0]] = max(best.get(place[0], (0.0, place)), (fit, place), key=lambda one: one[0])
        if not best:
            break
        own += [place for _, place in best.values()]
    return own


def _counts(sketch: Sketch, name: str) -> bool:
    """Whether its values are amounts, which any ids may equal by chance."""
    heading = _heading(name)
    is_counted = heading.names_a_measure or heading.may_count or bool(UNIT.fullmatch(name))
    return sketch.are_small_numbers and is_counted and not is_vague(name)


def _fit(sketch: Sketch, name: str, known: Sketch, names: Sequence[str]) -> float:
    """How well a slot's values are those of a thread, whose slots have these names; 0 if they are not."""
    share, heading = sketch.share_in(known), _heading(name)
    is_namesake = not is_vague(name) and heading.words == _heading(names[0]).words
    if (is_namesake and heading.words) or (known.prefix and sketch.prefix == known.prefix):
        return 2 + (share or 0) + is_namesake
    is_spread = sketch.bound < _HASHES or 2 * len(sketch.hashes) >= min(sketch.lines, len(known.hashes))
    if sketch.are_small_numbers and not is_spread:
        return 0.0
    if share and len(known.hashes) > 1 and share >= (0.75 if sketch.are_small_numbers else 0.5):
        return share
    # Ids that are in no other template, but stand where most templates have theirs.
    return 0.1 * (sketch.form == known.form and is_spread and 2 * names.count(name) > len(names) > 2)


def _thread(places: list[Place], sketches: Mapping[Place, Sketch], lines: int) -> Thread:
    own = [sketches[place] for place in places]
    whole = Sketch.merged(own)
    has = np.array([np.isin(whole.hashes, one.hashes, assume_unique=True) for one in own])
    steps, coverage = has.sum(axis=0), whole.lines / lines
    threaded = steps[steps > 1].sum() / whole.counts.sum()  # lines that are a new step of some id's
    # Values that fall at random neither keep to a stretch of the log, nor all pass through one step.
    at_random = (
        whole.lasts.max() * (whole.counts - 1) / (whole.counts + 1)
    )  # from an id's first line to its last
    stretch = (whole.lasts - whole.firsts) @ whole.counts / max(at_random @ whole.counts, 1)
    once = max((one.counts[one.hashes <= whole.bound] == 1).sum() for one in own) / len(whole.hashes)
    order = max(1 - stretch, once**2) * (len(whole.hashes) > 1)
    made_up = "address" if whole.are_addresses else whole.prefix.lower() if len(whole.prefix) > 2 else ""
    name = next((name for _, name in places if not is_vague(name)), made_up)
    score = coverage * (threaded + _SLIGHT) ** 0.5 * order * _promise(name)
    ids = len(whole.hashes) if whole.bound == _HASHES else int(float(f"{_KEPT * _HASHES / whole.bound:.2g}"))
    return Thread(
        name or "id",
        places,
        float(score),
        coverage,
        ids,
        float(steps.mean()),
        whole.samples,
        not whole.are_small_numbers,
    )


def _promise(name: str) -> float:
    """What its name says for it. A process or a thread is a case only where nothing else is."""
    heading = _heading(name)
    if usual("case", [name]) or heading.names_a_thing:
        return 1.0
    return 0.4 if _MACHINERY.fullmatch(name) or heading.names_people else 0.9 if heading.says_id else 0.8
