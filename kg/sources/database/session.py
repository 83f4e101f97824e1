"""What the source needs of an open database, which it cannot change."""

import abc
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

# What a column is, where its Python values do not show it. A "typed" one is the text of a time or a number.
Hint = Literal["boolean", "json", "padded", "typed"]


class Fetching(NamedTuple):
    """A query that is under way."""

    names: list[str]
    hints: list[Hint | None]
    fetch: Callable[[int], Sequence[Sequence[Any]]]  # up to so many more rows


class Session(abc.ABC):
    is_guarded: bool  # the database refuses whatever would write

    @abc.abstractmethod
    def tables(self) -> dict[str, dict[str, str]]:
        """The declared type of each column of each table and view."""

    @abc.abstractmethod
    def query_of(self, table: str) -> str | None:
        """The query for all the rows of a table or view, as far as can be in the order they were added."""

    @abc.abstractmethod
    def run(self, query: str) -> Fetching: ...
