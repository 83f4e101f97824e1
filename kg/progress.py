"""Progress bars on stderr, shown only on a terminal."""

import contextlib
import sys
import threading
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

Advance = Callable[[float], None]

_lock = threading.Lock()
_bars: "Progress | None" = None


@contextlib.contextmanager
def step(title: str, total: float | None = None) -> Iterator[Advance]:
    """Show a bar while the block runs; call what it yields with each amount done. Steps may overlap."""
    if not sys.stderr.isatty():
        yield lambda amount: None
        return
    global _bars
    with _lock:
        bars = _bars = _bars or _started()
        task = bars.add_task(title, total=total)
    try:
        yield lambda amount: bars.advance(task, amount)
    finally:
        with _lock:
            bars.remove_task(task)
            if not bars.tasks:
                bars.stop()
                _bars = None


def _started() -> "Progress":
    from rich import console, progress

    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=5,
    )
    bars.start()
    return bars
