"""What the value of a lifecycle says about an event's work."""

import enum

import numpy as np
import pyarrow as pa

from kg import arrays
from kg.arrays import Ints, Mask


class Stage(enum.IntEnum):
    """Mining uses the events of the first two."""

    OTHER = 0
    COMPLETE = 1
    START = 2
    PENDING = 3
    SKIPPED = 4
    ABORTED = 5


_WORDS = {
    Stage.COMPLETE: "completed?|finish(ed)?|end(ed)?|done",
    Stage.START: "start(ed)?",
    # Not "assigned", which help desks log as a step of its own.
    Stage.PENDING: "scheduled?|(re)?assign|suspend(ed)?|resumed?",
    Stage.SKIPPED: "withdrawn?|((auto|manual)[ _-]?)?skip(ped)?",
    Stage.ABORTED: "((ate|pi)[ _-]?)?abort(ed)?([ _-]?(activity|case))?",  # as XES and bupaR have them
}


def stages(lifecycle: pa.DictionaryArray) -> Ints:
    """
    >>> lifecycle = arrays.encoded(arrays.strings(["Started", "pi_abort", "paid", None]))
    >>> [Stage(number).name for number in stages(lifecycle)]
    ['START', 'ABORTED', 'OTHER', 'OTHER']
    """
    found = np.zeros(len(lifecycle.dictionary) + 1, np.int8)
    for stage, words in _WORDS.items():
        found[:-1][arrays.matches(lifecycle.dictionary, f"(?i){words}")] = stage
    return np.take(found, arrays.numpy(lifecycle.indices, -1))


def mined(lifecycle: pa.DictionaryArray) -> Mask:
    """The events that mining uses, unless there are none in the whole log."""
    return stages(lifecycle) <= Stage.COMPLETE
