"""Files that appear whole or not at all, and never in the place of an input or of a build's file."""

import contextlib
import gzip
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from kg.errors import InputError
from kg.files import writing
from kg.folder.manifest import INDEX, MANIFEST, Manifest


@contextlib.contextmanager
def replacing(path: Path, *, inputs: Iterable[Path] = ()) -> Iterator[Any]:
    """Write a file, gzipped if its name says so. It takes the path's place only if the block succeeds."""
    target = path.resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"{path} is not a regular file. Name another output.")
    if any(target == source.resolve() for source in inputs):
        raise InputError(f"{path} is also the input. Name another output.")
    if _is_part_of_a_build(target):
        raise InputError(f"{path} is part of the build in its folder. Name another output.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with writing(target) as file:
        if path.suffix.lower() == ".gz":
            with gzip.GzipFile("", "wb", compresslevel=2, fileobj=file, mtime=0) as packed:
                yield packed
        else:
            yield file


def _is_part_of_a_build(path: Path) -> bool:
    for folder in path.parents[:3]:
        with contextlib.suppress(InputError, OSError):  # it is no build folder
            built, name = Manifest.read(folder).files, path.relative_to(folder)
            if name.as_posix() in (MANIFEST, *built) or name.parts[0] == INDEX:
                return True
    return False
