"""An expert's corrections to a log's templates: other names for their activities, or none at all."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kg import arrays
from kg.errors import InputError
from kg.ingest.messages.sentences import Sentence
from kg.ingest.messages.shapes import Shaped
from kg.ingest.messages.templates import LineTemplate, Matcher
from kg.options import suggestion


class TemplateEdit(NamedTuple):
    template: str  # its activity's name as it was found, its text, or one of its messages
    activity: str | None  # None drops its lines


@dataclasses.dataclass(frozen=True)
class TemplateEdits:
    file: str = ""
    entries: Sequence[TemplateEdit] = ()

    def applied(
        self, templates: Sequence[LineTemplate], *, is_english: bool
    ) -> tuple[list[LineTemplate], list[str]]:
        """The templates with these corrections, and a note for each that matches none. Equal names merge."""
        names: dict[int, str | None] = {}
        notes = []
        for entry in self.entries:
            if not (numbers := [*_named(entry.template, templates, is_english)]):
                near = suggestion(entry.template, [one.activity for one in templates])
                notes.append(self._note(f"the log has no template {entry.template!r}.{near}"))
            for number in numbers:
                if names.setdefault(number, entry.activity) != entry.activity:
                    raise InputError(
                        f"Two entries of {self.file} disagree about the template "
                        f"{templates[number].activity!r}. Merge them."
                    )
        return [_edited(one, names.get(number, one.activity)) for number, one in enumerate(templates)], notes

    @property
    def unused(self) -> list[str]:
        """The notes for a log that is not read from messages, as a stored one is not."""
        reason = "is for a log of messages. Build from the text itself."
        return [self._note(f"the template {entry.template!r} {reason}") for entry in self.entries]

    def _note(self, problem: str) -> str:
        return f"An entry of {self.file} no longer matches: {problem}"


NO_EDITS = TemplateEdits()


def _named(text: str, templates: Sequence[LineTemplate], is_english: bool) -> Iterator[int]:
    if exact := [number for number, one in enumerate(templates) if text in (one.activity, one.text)]:
        yield from exact
        return
    [shape] = Shaped.of(arrays.strings([text.replace("<*>", "0")])).shapes.to_pylist()
    if found := Matcher(templates).match(Sentence.of(shape, is_english=is_english)):
        yield found[0]


def _edited(template: LineTemplate, name: str | None) -> LineTemplate:
    """A dropped one gives its name up, since lines are dropped by that."""
    if name is None:
        return dataclasses.replace(template, activity=f"{template.activity} (dropped)", is_dropped=True)
    return dataclasses.replace(template, activity=name)
