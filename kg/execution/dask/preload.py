"""Run by each local worker as it starts: the terminal belongs to the build, not to its workers."""

import os
import signal
import sys


def dask_setup(worker: object) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the build stops its workers itself
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())  # or readers would draw their own bars
