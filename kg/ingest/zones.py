"""Time zones, by Python's `zoneinfo`: unlike Arrow, it knows the rules beyond a zone's listed changes."""

import datetime
import re
import zoneinfo
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from kg.errors import InputError

DAY = 86_400


def named(name: str) -> datetime.tzinfo:
    """
    >>> named("+05:30").utcoffset(None).seconds
    19800
    """
    try:
        if re.fullmatch(r"[+-]\d\d:?\d\d", name) and (fixed := datetime.datetime.strptime(name, "%z").tzinfo):
            return fixed
        return zoneinfo.ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise InputError(
            f"--timezone {name!r} is unknown. Give one such as Europe/Paris, UTC or +05:30."
        ) from None


def offsets(clock: NDArray[np.int64], name: str) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The seconds from UTC at each wall-clock time, before and after any change of the clocks.

    The first is the greater in an hour that was repeated, and the lesser in one that was skipped.
    """
    zone = named(name)

    def at(times: Iterable[int], fold: int) -> NDArray[np.int64]:
        epoch = datetime.datetime(1970, 1, 1)
        moments = ((epoch + datetime.timedelta(seconds=int(time))).replace(fold=fold) for time in times)
        return np.array([zone.utcoffset(moment) for moment in moments], "timedelta64[s]").astype(np.int64)

    days, day = np.unique(clock // DAY, return_inverse=True)
    before, after = at(days * DAY, 0)[day], at(days * DAY + DAY - 1, 1)[day]
    changing = before != after
    times, time = np.unique(clock[changing], return_inverse=True)
    before[changing], after[changing] = at(times, 0)[time], at(times, 1)[time]
    return before, after
