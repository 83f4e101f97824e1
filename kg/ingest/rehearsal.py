"""Reading a log's first rows as a build would, and going on by a guess wherever a build would stop to ask."""

import dataclasses
from collections.abc import Iterator
from typing import Any, NamedTuple

from kg.errors import InputError, UndecidedError
from kg.ingest.candidates import Candidate, candidates
from kg.ingest.mapping import Mapping
from kg.ingest.options import WITHOUT, ReadOptions
from kg.ingest.read import Ingested, RawLog, parse
from kg.ingest.roles import header_of, usual
from kg.sources.held import Held
from kg.sources.protocol import Request, Source

_FILES = 3  # of several: the first, one in the middle and the last


class Doubt(NamedTuple):
    """Where a build would stop. Without a `guess`, so did the rehearsal."""

    message: str
    option: str = ""
    guess: Any = None


@dataclasses.dataclass
class Rehearsal:
    """It has as much as could be found out."""

    sources: list[Source]
    options: ReadOptions  # with the guesses
    samples: list[Held] = dataclasses.field(default_factory=list)
    parsed: RawLog | None = None
    ingested: Ingested | None = None
    doubts: list[Doubt] = dataclasses.field(default_factory=list)
    candidates: dict[str, list[Candidate]] = dataclasses.field(default_factory=dict)  # by role

    @property
    def is_whole(self) -> bool:
        return len(self.samples) == len(self.sources) and all(one.contents.is_whole for one in self.samples)

    def run(self) -> None:
        """What gives no rows at all, such as a damaged file, is refused as in a build."""
        while not self.ingested:
            try:
                self.samples = self.samples or [*self._sampled()]
                self.parsed = parse(self.samples, self.options)
                self.ingested = self.parsed.read_on()
            except UndecidedError as error:
                is_new = error.option not in (doubt.option for doubt in self.doubts)
                self.doubts.append(
                    doubt := Doubt(str(error), error.option, self._guess(error) if is_new else None)
                )
                if doubt.guess is None:
                    return
                self.options = dataclasses.replace(self.options, **{doubt.option: doubt.guess})
            except InputError as error:
                if not self.parsed:
                    raise
                self.doubts.append(Doubt(str(error)))
                return

    def _sampled(self) -> Iterator[Held]:
        request = Request(self.options, header_of(self.options, Mapping()), is_sample=True)
        last = len(self.sources) - 1
        for at in range(last + 1) if last < 2 * _FILES else (0, last // 2, last):
            yield Held.of(self.sources[at], request)

    def _guess(self, error: UndecidedError) -> Any:
        role = error.option
        if error.guess is not None or not self.parsed or role not in ("case", "activity"):
            return WITHOUT if error.guess is None and role.endswith("timestamp") else error.guess
        raw, options = self.parsed.raws[0], self.options
        others = [options.case, *options.activity] if role == "activity" else [*options.activity]
        others += [
            usual("originator", raw.columns),
            usual("activity" if role == "case" else "case", raw.columns),
        ]
        self.candidates[role] = candidates(raw, role, [*filter(None, others)])
        return next((one.column for one in self.candidates[role]), None)
