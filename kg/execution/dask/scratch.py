"""The files through which tasks hand on their work, so that a worker's death loses only its running task."""

import pickle
from pathlib import Path
from typing import Any

import cloudpickle
import pyarrow as pa

from kg.execution.dask.sealing import reading, writing


def put(path: Path, value: object, key: bytes | None = None) -> Path:
    with writing(path, key) as file:
        _Pickler(file, pickle.HIGHEST_PROTOCOL).dump(value)
    return path


def get(path: Path, key: bytes | None = None) -> Any:
    """Unpickling is safe here, since only the build's user can enter the scratch folder."""
    with reading(path, key) as file:
        return pickle.load(file)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        """Arrow pickles a slice with all the buffers that it was cut from, so copy it out of them."""
        if isinstance(value, pa.Array) and value.nbytes < value.get_total_buffer_size() // 2:
            return pa.concat_arrays([value]).__reduce__()
        return super().reducer_override(value)
