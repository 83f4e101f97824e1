"""What was decided about a log. It is saved with the build, so that the next file is read in the same way."""

import dataclasses
from typing import Any

from kg.ingest.options import DateOrder, ReadOptions, TimeUnit

_OF_A_FORMAT = ("encoding", "separator", "sheet", "select")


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

    def completing(self, options: ReadOptions, format: str | None = None) -> ReadOptions:
        """The options, with what was decided before wherever they are silent."""
        decided: dict[str, Any] = {
            name: getattr(self, name) for name in ("date_order", "time_unit", "timezone")
        }
        decided |= self.formats.get(format or "", {})
        return dataclasses.replace(
            options, **{k: v for k, v in decided.items() if getattr(options, k) is None}
        )


def of_a_format(options: ReadOptions) -> dict[str, str]:
    return {name: value for name in _OF_A_FORMAT if (value := getattr(options, name))}
