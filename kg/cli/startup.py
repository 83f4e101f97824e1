"""What only a program that owns its process may do to be quick. The API does none of it."""

import contextlib
import functools
import gc
import importlib
import os
import signal
import sys
from collections.abc import Callable, Iterator
from typing import Any


def for_columns() -> None:
    """Before a command that imports NumPy and Arrow, works and ends."""
    gc.set_threshold(100_000)  # importing and parsing make many objects and no garbage
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # nothing here gains from its threads, which spin
    sys.meta_path.insert(0, _NoPandas())


class _NoPandas:
    """pyarrow and scikit-learn import pandas if they can, which takes longer than reading most logs."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("this command does without pandas", name=name)


@contextlib.contextmanager
def second_process(*, importing: str) -> Iterator[Callable[..., Any]]:
    """Gives a function that makes a call in another process, which meanwhile imports a slow module."""
    import multiprocessing

    near, far = multiprocessing.Pipe()
    process = multiprocessing.Process(target=_answer_calls, args=(importing, near, far), daemon=True)
    process.start()
    far.close()

    def call(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        near.send(functools.partial(function, *arguments, **keywords))
        return near.recv()

    try:
        yield call
    finally:
        process.kill()
        process.join()


def _answer_calls(module: str, near: Any, far: Any) -> None:
    near.close()  # so that the pipe ends when the parent does
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    importlib.import_module(module)
    with contextlib.suppress(EOFError):
        while True:
            far.send(far.recv()())
