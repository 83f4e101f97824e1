"""A job's log, read and ready to lift; and a further log, read as a build read its own."""

import contextlib
import dataclasses
import functools
import logging
from collections.abc import Sequence
from typing import Self

import pyarrow as pa

from kg import arrays
from kg.analyses.clusters.mine import MEMBERSHIPS
from kg.errors import InputError
from kg.execution.sites import Parts, Site
from kg.folder.folder import Folder
from kg.ingest.account import Account
from kg.ingest.id_cells import Ids
from kg.ingest.mapping import Mapping
from kg.ingest.messages.decided import TextMapping
from kg.ingest.messages.edits import NO_EDITS, TemplateEdits
from kg.ingest.options import WITHOUT, ReadOptions
from kg.ingest.read import read
from kg.ingest.roles import spelling
from kg.jobs.options import LiftOptions
from kg.log.eventlog import EventLog
from kg.log.further import as_in_build, policy_of_published
from kg.log.hashes import fingerprint
from kg.log.lifting import Lifting
from kg.log.mentions import Mentions
from kg.log.object_pseudonyms import IdColumn, Wishes
from kg.log.pseudonyms import Pseudonyms, is_published
from kg.rdf.vocabulary import DEFAULT_BASE, Home
from kg.sources.built import Built
from kg.sources.protocol import Source
from kg.sources.raw_objects import EVENT_ID
from kg.sources.rdf.selection import NothingSelectedError, Selection
from kg.sources.registry import Given, classify, default_name
from kg.text import counted

_LOG = logging.getLogger("kg")
_NO_SEPARATOR = "\x1f"  # without one, the cells at hand might suggest one


@dataclasses.dataclass(frozen=True)
class Intake:
    """Under pseudonyms all of this is fit to publish but the log, of which only the labels are.

    Mining needs its real names. `pseudonyms.in_log` gives the published form of each of its parts.
    """

    log: Parts[EventLog]
    account: Account
    decided: Mapping  # all but the fingerprint of a new key, which takes time
    lifting: Lifting
    pseudonyms: Pseudonyms | None

    @classmethod
    def of(
        cls, sources: Sequence[Source], options: LiftOptions, site: Site, edits: TemplateEdits = NO_EDITS
    ) -> Self:
        first = _first_mapping(sources[0])
        ingested = read(sources, options, site, Mapping(timezone=first.timezone if first else None), edits)
        home, notes = _home(ingested.home, default_name(sources), options)
        log, account, mapping = ingested.log, ingested.account.noting(*notes), ingested.mapping
        if options.select:  # its file may be gone when the next log comes
            select = {"select": Selection.of(options.select).query.text}
            mapping = dataclasses.replace(mapping, formats={sources[0].format: select})
        elif first:
            mapping = first.then(mapping, options)
        if is_published(log.first, account.people):
            mapping = dataclasses.replace(mapping, pseudonym_key=mapping.pseudonym_key or "")
            if not (mapping.published or options.pseudonymize):
                mapping = dataclasses.replace(mapping, published=dataclasses.asdict(policy_of_published(log)))
        if not options.pseudonymize:
            return cls(log, account, mapping, Lifting(home, log.first), None)

        wishes = _wishes(options, ingested.mapping, mapping, of_objects := _names_in(log.first))
        text = mapping.text or TextMapping()
        mentions = Mentions(account.people.to_pylist(), others=text.strange_words)
        templates = [one.activity for one in text.templates]
        pseudonyms = Pseudonyms.of(log, mentions, wishes=wishes, earlier=mapping.policy, unused=templates)
        labels = log.first.activity.names.to_pylist()
        account = account.under(pseudonyms, headings=[*ingested.mapping.headings, *of_objects], labels=labels)
        if pseudonyms.policy.labels or (pseudonyms.policy.headings and pseudonyms.objects):
            log, _ = log.replace(
                lambda part: ([pseudonyms.in_labels(part)], None), "Replacing names in labels"
            )
        if not options.name and (name := pseudonyms.in_heading(home.name)) != home.name:
            home = Home.of(name, home.base)
        lifting = Lifting(home, pseudonyms.in_log(next(log.first.split(1))))
        return cls(log, account, mapping.under(pseudonyms), lifting, pseudonyms)

    @property
    def mapping(self) -> Mapping:
        """As a build saves it."""
        if not self.pseudonyms or self.decided.pseudonym_key is not None:
            return self.decided
        return dataclasses.replace(self.decided, pseudonym_key=fingerprint(self.pseudonyms.key))


def further_log(folder: Folder, given: Given, options: ReadOptions, site: Site) -> Parts[EventLog]:
    """Read by the build's mapping wherever the options are silent.

    Under pseudonyms it has the published form of the build's own log, except that its ids stay.
    """
    mapping, sources = Mapping(**folder.mapping()), classify(given, options)
    try:
        ingested = read(sources, options, site, mapping)
    except NothingSelectedError:  # the build's query is for another vocabulary, and this may be log2kg's
        ingested = read(sources, options, site, dataclasses.replace(mapping, formats={}))
    log, account = ingested.log, ingested.account
    for role, (columns, *_) in mapping.roles.items():
        if columns and role not in account.columns and not getattr(options, role):
            _LOG.warning("This log lacks the %s, which the build had in %r.", role, " + ".join(columns))
    if account.bad_rows:
        _LOG.warning("Left out: %s.", counted(len(account.bad_rows), "bad row"))
    if mapping.pseudonym_key is None:
        return log
    people = arrays.whole(folder.result(MEMBERSHIPS.name)["originator"])
    hide = functools.partial(
        as_in_build,
        mentions=Mentions(account.people.to_pylist()),
        policy=mapping.policy,
        of_key=mapping.pseudonym_key,
        known=people,
        id_columns=_id_columns(ingested.mapping),
    )
    if log.first.objects:  # all its parts share them
        whole = hide(EventLog.joined([*log.map(lambda part: part, "Joining the events")]))
        return site.hold(whole.split(site.part_size(len(whole))))
    return log.replace(lambda part: ([hide(part)], None), "Replacing names")[0]


def _names_in(log: EventLog) -> list[str]:
    """Those of its types of object, and of their attributes."""
    objects = log.objects
    return sorted({*objects.types, *(one.attribute.name for one in objects.histories)}) if objects else []


def _id_columns(mapping: Mapping) -> dict[str, IdColumn]:
    return {
        mapping.of_cases.get(column, column): IdColumn(
            name, functools.partial(_ids_in, separator=mapping.ids.separators.get(column, _NO_SEPARATOR))
        )
        for name, columns in mapping.ids.types.items()
        for column in columns
    }


def _ids_in(cells: pa.Array, *, separator: str) -> pa.ListArray:
    ids = Ids.of(cells, separator)
    return arrays.lists(ids.rows, ids.names.take(ids.codes), len(cells))


def _wishes(options: ReadOptions, read: Mapping, first: Mapping, of_objects: list[str]) -> Wishes:
    """--attributes wants kept the attributes that it chose, and any role or type that it names.

    A stored log is `read` by its own columns, and the `first` mapping says what they once were.
    """
    [people, *_], id_columns = first.roles.get("originator", [[]]), _id_columns(first)
    types = [
        id_columns[name].type if name in id_columns else spelling(name.removeprefix("ocel:type:"), of_objects)
        for name in people
    ]
    wishes = Wishes(
        of_originators={*filter(None, [*types, first.ids.originators])},
        columns=id_columns,
        twins={first.of_cases.get(name, name) for name in first.ids.twins},
    )
    if options.attributes in ((), (WITHOUT,)):
        return wishes
    names = [part.strip() for name in options.attributes for part in (name, *name.split(","))]
    columns = {own for name in names if (own := spelling(name, dict.fromkeys(read.headings)))}
    roles = read.roles | ({} if read.roles["case"][0] else {"case": [[read.ids.event_id or EVENT_ID]]})
    named = (spelling(name, of_objects) for name in names)
    return dataclasses.replace(
        wishes,
        roles={"attributes", *(role for role, (own, *_) in roles.items() if own and columns.issuperset(own))},
        kept={*filter(None, named), *(read.of_cases.get(name, name) for name in columns)},
    )


def _home(before: Home | None, stem: str, options: LiftOptions) -> tuple[Home, list[str]]:
    """A log that log2kg made keeps its name and its base, unless the options give others."""
    if before is None:
        return Home.of(options.name or stem, options.base), []
    base = before.base if options.base == DEFAULT_BASE else options.base
    if not options.name or before.is_called(options.name):
        return Home.of(before.name, base), []
    return Home.of(options.name, base), [f"The events are those of the source's only log, {before.name!r}."]


def _first_mapping(source: Source) -> Mapping | None:
    """How a build's events were first read, if it still says. The next file will be like that one."""
    with contextlib.suppress(InputError):
        return Mapping(**source.folder.mapping()) if isinstance(source, Built) else None
    return None
