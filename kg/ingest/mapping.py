"""What was decided about a log. It is saved with the build, so that the next file is read in the same way."""

import dataclasses
from collections.abc import Callable
from typing import Any, Self

from kg.ingest.messages.decided import TextMapping
from kg.ingest.options import DateOrder, ReadOptions, TimeUnit
from kg.log.pseudonyms import Policy, Pseudonyms
from kg.sources.database import sql
from kg.sources.options import SourceOptions
from kg.sources.raw import TRACE_NAME, TRACE_PREFIX


@dataclasses.dataclass(frozen=True, kw_only=True)
class IdMapping:
    """Which columns of a table hold the ids of objects."""

    types: dict[str, list[str]] = dataclasses.field(default_factory=dict)  # the columns of each
    case_type: str | None = None
    separators: dict[str, str] = dataclasses.field(default_factory=dict)  # of the columns that list ids
    owners: dict[str, str] = dataclasses.field(default_factory=dict)  # attribute -> the id that determines it
    twins: list[str] = dataclasses.field(default_factory=list)  # further columns that say the same as an id
    event_id: str | None = None  # the column, in a log without cases
    originators: str | None = None  # the type that stands for them
    focus: str | None = None  # and for the cases

    def renamed(self, column: Callable[[str], str], of_type: Callable[[str], str] = str) -> Self:
        return dataclasses.replace(
            self,
            types={of_type(name): [*map(column, own)] for name, own in self.types.items()},
            case_type=self.case_type and of_type(self.case_type),
            separators={column(name): own for name, own in self.separators.items()},
            owners={column(name): column(owner) for name, owner in self.owners.items()},
            twins=[*map(column, self.twins)],
            event_id=self.event_id and column(self.event_id),
            originators=self.originators and of_type(self.originators),
            focus=self.focus and of_type(self.focus),
        )


@dataclasses.dataclass(frozen=True, kw_only=True)
class Step:
    """The columns of a wide table that give the events of one activity."""

    activity: str
    time: list[str]  # one, or that of the days and that of the clock
    originator: str | None

    @property
    def columns(self) -> list[str]:
        return [*self.time, *filter(None, [self.originator])]

    def under(self, pseudonyms: Pseudonyms) -> "Step":
        hide = pseudonyms.in_heading
        return Step(
            activity=pseudonyms.in_label(self.activity),
            time=[*map(hide, self.time)],
            originator=self.originator and hide(self.originator),
        )


@dataclasses.dataclass(frozen=True, kw_only=True)
class Mapping:
    """Each field is plain JSON. The empty mapping decides nothing."""

    # For each role, the columns that gave it in each of the log's files; none if it was turned off.
    roles: dict[str, list[list[str]]] = dataclasses.field(default_factory=dict)
    readings: dict[str, str] = dataclasses.field(default_factory=dict)  # of each column that is lifted
    unlifted: list[str] = dataclasses.field(default_factory=list)
    of_cases: dict[str, str] = dataclasses.field(default_factory=dict)  # column -> the case attribute's name
    ids: IdMapping = dataclasses.field(default_factory=IdMapping)
    text: TextMapping | None = None  # if the activities are the templates of messages
    steps: list[Step] = dataclasses.field(default_factory=list)  # of a wide table, in their usual order
    mine_all: bool | None = None  # whether the lifecycle is ignored, since it would leave nothing to mine
    date_order: DateOrder | None = None
    time_unit: TimeUnit | None = None
    timezone: str | None = None
    formats: dict[str, dict[str, str]] = dataclasses.field(default_factory=dict)  # the options given for each
    # The fingerprint of the key, if the log has pseudonyms; empty if that is not known.
    pseudonym_key: str | None = None
    published: dict[str, Any] | None = None  # the `Policy` of those pseudonyms, if that is known

    def __post_init__(self) -> None:
        if isinstance(saved := vars(self)["ids"], dict):
            object.__setattr__(self, "ids", IdMapping(**saved))
        if isinstance(saved := vars(self)["text"], dict):
            object.__setattr__(self, "text", TextMapping(**saved))
        steps = [Step(**one) if isinstance(one, dict) else one for one in vars(self)["steps"]]
        object.__setattr__(self, "steps", steps)

    def completing(self, options: ReadOptions) -> ReadOptions:
        """The options, with what was decided before wherever they are silent."""
        decided: dict[str, Any] = {name: vars(self)[name] for name in ("date_order", "time_unit", "timezone")}
        return dataclasses.replace(options, **{k: v for k, v in decided.items() if vars(options)[k] is None})

    @property
    def policy(self) -> Policy | None:
        return Policy(**self.published) if self.published else None

    @property
    def headings(self) -> list[str]:
        """The name of every column that was met."""
        of_roles = (name for choices in self.roles.values() for names in choices for name in names)
        return [
            *of_roles,
            *self.readings,
            *self.unlifted,
            *(name for one in self.steps for name in one.columns),
        ]

    def under(self, pseudonyms: Pseudonyms) -> Self:
        """With their policy, and without the names in a heading, a worksheet's title or a query."""
        hide = pseudonyms.in_heading
        hiders = {"sheet": hide, "select": pseudonyms.in_query, "pattern": pseudonyms.in_query}
        hiders["sql"] = lambda text: sql.published(text, pseudonyms.in_query)
        return dataclasses.replace(
            self,
            roles={role: [[*map(hide, names)] for names in choices] for role, choices in self.roles.items()},
            readings={hide(column): reading for column, reading in self.readings.items()},
            unlifted=[*map(hide, self.unlifted)],
            of_cases={hide(column): hide(name) for column, name in self.of_cases.items()},
            ids=self.ids.renamed(hide, hide),
            text=self.text and self.text.under(pseudonyms),
            steps=[step.under(pseudonyms) for step in self.steps],
            formats={
                kind: {name: hiders.get(name, str)(value) for name, value in own.items()}
                for kind, own in self.formats.items()
            },
            published=dataclasses.asdict(pseudonyms.policy),
        )

    def then(self, again: Self, options: ReadOptions) -> Self:
        """This mapping, with what was changed when its stored log was mined `again` with these options.

        `again` names the stored log's columns, such as "activity", and `own` leads back to the file's.
        """
        own = {TRACE_PREFIX + self.of_cases[c] if c in self.of_cases else c: [c] for c in self.readings}
        dropped = [column for name in again.unlifted for column in own.get(name, ())]
        retyped = {c: new for name, new in again.readings.items() for c in own.get(name, ()) if options.type}
        own |= {role: choices[0] for role, choices in self.roles.items()}
        asked = {role: choices[0] for role, choices in again.roles.items() if getattr(options, role)}
        changed = {role: [[c for n in names for c in own.get(n, [n])]] for role, names in asked.items()}
        own[TRACE_NAME] = own.get("case", [])
        ids = again.ids.renamed(lambda name: (own.get(name) or [name])[0]) if options.object else self.ids
        originators = again.ids.originators if options.originator else ids.originators
        return dataclasses.replace(
            self,
            ids=dataclasses.replace(ids, originators=originators, focus=again.ids.focus),
            roles=self.roles | changed,
            readings={c: _retyped(old, retyped.get(c, old)) for c, old in self.readings.items()},
            unlifted=self.unlifted + dropped,
            mine_all=again.mine_all,
            timezone=self.timezone or again.timezone,
        )


def _retyped(old: str, new: str) -> str:
    """The reading that `--type` gave a stored column, in the notation of the file that it came from.

    >>> _retyped("integer 1.234,5", "decimal asked"), _retyped("dmy", "date")
    ('decimal 1.234,5 asked', 'dmy')
    """
    kind, *rest = new.split()
    if "asked" not in rest:
        return new if kind == "text" else old
    return " ".join(dict.fromkeys([kind, *(word for word in old.split() if "," in word), *rest]))


def of_a_format(options: ReadOptions) -> dict[str, str]:
    given = {declared.name: getattr(options, declared.name) for declared in SourceOptions.declared()}
    return {name: value for name, value in given.items() if value and name != "name"}
