"""What was decided about a log. It is saved with the build, so that the next file is read in the same way."""

import dataclasses
from typing import Any, Self

from kg.ingest.options import DateOrder, ReadOptions, TimeUnit
from kg.log.pseudonyms import Pseudonyms
from kg.sources.options import SourceOptions
from kg.sources.raw import TRACE_PREFIX


@dataclasses.dataclass(frozen=True, kw_only=True)
class Mapping:
    """Each field is plain JSON. The empty mapping decides nothing."""

    # For each role, the columns that gave it in each of the log's files; none if it was turned off.
    roles: dict[str, list[list[str]]] = dataclasses.field(default_factory=dict)
    readings: dict[str, str] = dataclasses.field(default_factory=dict)  # of each column that is lifted
    unlifted: list[str] = dataclasses.field(default_factory=list)
    of_cases: dict[str, str] = dataclasses.field(default_factory=dict)  # column -> the case attribute's name
    mine_all: bool | None = None  # whether the lifecycle is ignored, since it would leave nothing to mine
    date_order: DateOrder | None = None
    time_unit: TimeUnit | None = None
    timezone: str | None = None
    formats: dict[str, dict[str, str]] = dataclasses.field(default_factory=dict)  # the options given for each
    # The fingerprint of the key, if the log has pseudonyms; empty if that is not known.
    pseudonym_key: str | None = None

    def completing(self, options: ReadOptions) -> ReadOptions:
        """The options, with what was decided before wherever they are silent."""
        decided: dict[str, Any] = {name: vars(self)[name] for name in ("date_order", "time_unit", "timezone")}
        return dataclasses.replace(options, **{k: v for k, v in decided.items() if vars(options)[k] is None})

    def under(self, pseudonyms: Pseudonyms) -> Self:
        """Without the names in a query, or in the heading of a column that was left out for that reason."""
        hide, formats = pseudonyms.in_text, self.formats.items()
        queries = {kind: own | {"select": hide(own["select"])} for kind, own in formats if "select" in own}
        return dataclasses.replace(self, formats=self.formats | queries, unlifted=[*map(hide, self.unlifted)])

    def then(self, again: Self, options: ReadOptions) -> Self:
        """This mapping, with what was changed when its stored log was mined `again` with these options.

        `again` names the stored log's columns, such as "activity", and `own` leads back to the file's.
        """
        own = {TRACE_PREFIX + self.of_cases[c] if c in self.of_cases else c: [c] for c in self.readings}
        dropped = [column for name in again.unlifted for column in own.get(name, ())]
        own |= {role: choices[0] for role, choices in self.roles.items()}
        asked = {role: choices[0] for role, choices in again.roles.items() if getattr(options, role)}
        changed = {role: [[c for n in names for c in own.get(n, [n])]] for role, names in asked.items()}
        return dataclasses.replace(
            self,
            roles=self.roles | changed,
            unlifted=self.unlifted + dropped,
            mine_all=again.mine_all,
            timezone=self.timezone or again.timezone,
        )


def of_a_format(options: ReadOptions) -> dict[str, str]:
    given = {declared.name: getattr(options, declared.name) for declared in SourceOptions.declared()}
    return {name: value for name, value in given.items() if value and name != "name"}
