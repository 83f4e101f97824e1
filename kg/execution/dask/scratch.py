"""The files through which tasks hand on their work, so that a worker's death loses only its running task."""

import contextlib
import dataclasses
import pickle
import secrets
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO, Generic, TypeVar

import pyarrow as pa

T = TypeVar("T")
Result = TypeVar("Result")


@contextlib.contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """A file that appears whole, however many attempts write it at once.

    No folder is made for it, so a task that outlives its build cannot bring the build's folder back.
    """
    draft = path.with_name(f"draft-{secrets.token_hex(8)}")
    with draft.open("xb") as file:
        yield file
    draft.replace(path)


@dataclasses.dataclass(frozen=True)
class Shelf(Generic[T]):
    """Numbered values of one kind, in a folder that only the build's user can enter."""

    folder: Path
    kind: str

    def path(self, number: int) -> Path:
        return self.folder / f"{self.kind}-{number}"

    def put(self, number: int, value: T) -> None:
        with writing(self.path(number)) as file:
            _Pickler(file, pickle.HIGHEST_PROTOCOL).dump(value)

    def get(self, number: int) -> T:
        with self.path(number).open("rb") as file:
            value: T = pickle.load(file)
        return value

    def apply(self, step: Callable[[T], Result], number: int) -> Result:
        return step(self.get(number))

    def discard(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            self.path(number).unlink(missing_ok=True)


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Arrow pickles a slice with all the buffers that it was cut from, so copy it out of them."""
        if isinstance(value, pa.Array) and value.nbytes < value.get_total_buffer_size() // 2:
            return pa.concat_arrays([value]).__reduce__()
        return NotImplemented
