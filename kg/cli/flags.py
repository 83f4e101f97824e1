"""Command-line flags, made from the option groups that the API takes as keywords."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from kg.options import Option, OptionGroup

Command = TypeVar("Command", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)


def flags(group: type[OptionGroup]) -> Callable[[Command], Command]:
    """A flag that is not given arrives as None, which the group takes for its default."""

    def decorate(command: Command) -> Command:
        for option in reversed(group.declared()):
            command = _flag(option)(command)
        return command

    return decorate


def output_flag(metavar: str, help: str, *, required: bool = True) -> Callable[[Command], Command]:
    return click.option("-o", "--output", type=PATH, metavar=metavar, required=required, help=help)


def _flag(option: Option) -> Callable[[Command], Command]:
    if option.kind is bool:
        off = "" if option.default is False else f"/--no-{option.flag[2:]}"
        return click.option(option.flag + off, option.name, is_flag=True, default=None, help=option.help)
    default = "" if option.default in (None, ()) else f"  [default: {option.default}]"
    return click.option(
        option.flag,
        option.name,
        type=click.Choice(option.choices, case_sensitive=False) if option.choices else option.kind,
        multiple=option.repeatable,
        metavar=option.metavar,
        help=option.help + default,
    )
