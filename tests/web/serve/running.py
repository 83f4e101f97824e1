"""`kg serve`, started as a user starts it."""

import contextlib
import subprocess
import sys

MARKUP = '<img src=x onerror="document.title=1">'


@contextlib.contextmanager
def serving(folder, *flags):
    """The server's process, and its page's address."""
    command = [sys.executable, "-m", "kg", "serve", folder, "--port", "0", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stdout.readline().split()[-1]
        finally:
            process.terminate()
