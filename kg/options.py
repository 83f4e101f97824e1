"""How an option is declared: once, as a dataclass field that serves the CLI and the API."""

import dataclasses
import numbers
import os
import types
import typing
from pathlib import Path
from typing import Any, Literal, Self

from kg.errors import InputError


def option(default: Any, help: str, *, metavar: str | None = None, **bounds: float) -> Any:
    """A field of an `OptionGroup`. Its annotation is a scalar, a `Literal` or a `tuple` of scalars.

    A number's bounds are `least` and `most`.
    """
    return dataclasses.field(default=default, metadata={"help": help, "metavar": metavar, **bounds})


@dataclasses.dataclass(frozen=True)
class Option:
    """What a field declares."""

    name: str
    default: Any
    kind: type
    choices: tuple[Any, ...]
    repeatable: bool
    help: str
    metavar: str | None
    least: float | None = None
    most: float | None = None

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    def checked(self, value: Any) -> Any:
        """The value in the declared type; one value stands for a tuple of one."""
        if value is None:
            return self.default
        if self.repeatable:
            return tuple(map(self._scalar, value if isinstance(value, list | tuple) else [value]))
        return self._scalar(value)

    def _scalar(self, value: Any) -> Any:
        accepted: dict[type, Any] = {float: numbers.Real, int: numbers.Integral, Path: str | os.PathLike}
        if self.choices and value not in self.choices:
            wanted = "one of " + ", ".join(map(str, self.choices))
        elif not isinstance(value, accepted.get(self.kind, self.kind)):
            wanted = f"of type {self.kind.__name__}"
        elif self.least is not None and not value >= self.least:
            wanted = f"at least {self.least}"
        elif self.most is not None and not value <= self.most:
            wanted = f"at most {self.most}"
        else:
            return self.kind(value)
        raise InputError(f"{self.flag} must be {wanted}, not {value!r}.")


@dataclasses.dataclass(frozen=True, kw_only=True)
class OptionGroup:
    """A frozen set of options that checks its values on construction."""

    def __post_init__(self) -> None:
        for declared in self.declared():
            object.__setattr__(self, declared.name, declared.checked(getattr(self, declared.name)))

    def by_default(self, **values: Any) -> None:
        """For `__post_init__`: settle the options that were not given, where that depends on others."""
        for name, value in values.items():
            if getattr(self, name) is None:
                object.__setattr__(self, name, value)

    @classmethod
    def declared(cls) -> list[Option]:
        return list(map(_declared, dataclasses.fields(cls)))

    @classmethod
    def from_keywords(cls, keywords: dict[str, Any]) -> Self:
        """Like the constructor, but a misspelt keyword is answered with the nearest real one."""
        names = [declared.name for declared in cls.declared()]
        for unknown in keywords.keys() - names:
            raise TypeError(f"There is no option {unknown!r}.{suggestion(unknown, names)}")
        return cls(**keywords)


def suggestion(typed: str, known: typing.Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or nothing.

    >>> suggestion("concept", ["clusters", "concepts"])
    " Did you mean 'concepts'?"
    """
    import difflib

    return "".join(f" Did you mean {near!r}?" for near in difflib.get_close_matches(typed, list(known), n=1))


def _declared(field: dataclasses.Field[Any]) -> Option:
    hint: Any = field.type
    if typing.get_origin(hint) in (typing.Union, types.UnionType):
        hint = typing.get_args(hint)[0]
    if repeatable := typing.get_origin(hint) is tuple:
        hint = typing.get_args(hint)[0]
    choices = typing.get_args(hint) if typing.get_origin(hint) is Literal else ()
    kind = type(choices[0]) if choices else hint
    return Option(field.name, field.default, kind, choices, repeatable, **field.metadata)
