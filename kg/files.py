"""Files that appear whole or not at all."""

import contextlib
import gzip
import io
import secrets
from collections.abc import Iterable, Iterator
from pathlib import Path

from kg.errors import InputError


@contextlib.contextmanager
def replacing(path: Path, *, inputs: Iterable[Path] = ()) -> Iterator[io.BufferedIOBase]:
    """Write a file, gzipped if its name says so. It takes the path's place only if the block succeeds."""
    target = path.resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"{path} is not a regular file. Name another output.")
    if any(target == source.resolve() for source in inputs):
        raise InputError(f"{path} is also the input. Name another output.")
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{secrets.token_hex(4)}.partial")
    try:
        with draft.open("xb") as file:
            if path.suffix.lower() == ".gz":
                with gzip.GzipFile("", "wb", compresslevel=2, fileobj=file, mtime=0) as packed:
                    yield packed
            else:
                yield file
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
