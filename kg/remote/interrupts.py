"""Ctrl-C that waits for a write. A store goes on with a request whose client has left."""

import contextlib
import signal
import threading
from collections.abc import Iterator

from kg import progress


@contextlib.contextmanager
def interrupt_deferred() -> Iterator[None]:
    """Raise a first Ctrl-C only when the block has ended, and a second at once."""
    is_pending = False

    def defer(*_: object) -> None:
        nonlocal is_pending
        if is_pending:
            raise KeyboardInterrupt
        is_pending = True
        stack.enter_context(progress.step("Stopping once the store has answered (Ctrl-C again stops now)"))

    try:
        with contextlib.ExitStack() as stack:
            if threading.current_thread() is threading.main_thread():  # no other is interrupted
                for number in (signal.SIGINT, signal.SIGTERM):
                    if signal.getsignal(number) is signal.default_int_handler:
                        stack.callback(signal.signal, number, signal.signal(number, defer))
            yield
    finally:
        if is_pending:
            raise KeyboardInterrupt from None
