"""What was decided about a log's messages. With it, the next lines get the same activities."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Self

from kg.errors import InputError
from kg.ingest.messages import wording
from kg.ingest.messages.templates import OPEN, LineTemplate
from kg.log.hashes import fingerprint, look_up_key
from kg.log.pseudonyms import KEY_VARIABLE, Pseudonyms, key_from_environment

_LOGGERS = ("level", "thread", "logger", "host", "program", "pid")


@dataclasses.dataclass(frozen=True, kw_only=True)
class TextMapping:
    """Each field is plain JSON."""

    column: str | None = None  # of a table, if that had the messages
    layouts: list[list[str]] = dataclasses.field(default_factory=list)
    templates: list[LineTemplate] = dataclasses.field(default_factory=list)
    is_english: bool = True
    case: str | None = None  # if it is among the values
    columns: list[str] = dataclasses.field(default_factory=list)  # the values that have one of their own
    is_hidden: bool = False  # the templates' words are hashes

    def __post_init__(self) -> None:
        templates = [LineTemplate(**one) if isinstance(one, dict) else one for one in vars(self)["templates"]]
        object.__setattr__(self, "templates", templates)

    @property
    def strange_words(self) -> list[str]:
        """Those of the templates that are not English, and so could be the name of someone unknown."""
        words = () if self.is_hidden else (word for one in self.templates for word in one.words)
        parts = {part for word in words for part in wording.parts(word)}
        return sorted(part for part in parts if len(part) > 2 and not wording.is_english(part))

    @property
    def loggers_fields(self) -> set[str]:
        """Those of the header that tell where a line was written, and nothing of the business."""
        return {name for layout in self.layouts for name in _LOGGERS if f"(?P<{name}>" in "".join(layout)}

    def under(self, pseudonyms: Pseudonyms) -> Self:
        """Without a word of any message, since a name that was seen once looks like any other word."""
        hide = pseudonyms.in_heading
        spell = str if self.is_hidden else functools.partial(look_up_key, key=pseudonyms.key)
        templates = [
            dataclasses.replace(
                one,
                activity=pseudonyms.in_label(one.activity),
                text="",
                words=[word if word == OPEN else spell(word) for word in one.words],
                keys=[*map(spell, one.keys)],
                columns={hide(name): hide(column) for name, column in one.columns.items()},
            )
            for one in self.templates
        ]
        return dataclasses.replace(
            self,
            column=self.column and hide(self.column),
            templates=templates,
            case=self.case and hide(self.case),
            columns=[*map(hide, self.columns)],
            is_hidden=True,
        )

    def spelling(self, of_key: str | None) -> Callable[[str], str]:
        """What a word is in the templates. `of_key` is the fingerprint of the build's key."""
        if not self.is_hidden:
            return str
        if not (key := key_from_environment()) or (of_key and fingerprint(key) != of_key):
            raise InputError(
                "The build has pseudonyms, which also hide the words of its templates. "
                f"Set {KEY_VARIABLE} to the key that it was built with."
            )
        return functools.cache(functools.partial(look_up_key, key=key))
