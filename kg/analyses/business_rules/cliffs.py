"""The limit that some waits keep to: a period that they all have, or one at which they stop abruptly."""

from typing import NamedTuple

import numpy as np
from scipy.special import pdtr

from kg.analyses.business_rules.evidence import may_be_kept
from kg.analyses.business_rules.rule import DAY, HOUR, MINUTE
from kg.analyses.business_rules.templates import timer_slack
from kg.arrays import Floats, Mask

FLUKE = 1e-8  # since every period is tried on every pair of activities
STEEPEST = 2.5  # waits that thin out faster than this towards a limit are a tail that was ending anyway
DROP = 6  # past a cliff there are so many times fewer waits than a tail would have
LEAST_NEAR = 0.05  # of the waits, that must run up to a limit
LEAST_EDGE = 0.4  # waits are this many times as dense, where a waiting period ends, as where they are densest

_DAYS = "1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 18 20 21 24 25 28 30 31 35 40 42 45 50 56 60 70 75 80 84 90"
# The periods that people set, in seconds.
_PERIODS = np.concatenate(
    [
        MINUTE * np.array([1, 2, 3, 5, 10, 15, 20, 30, 45, 90]),
        HOUR * np.array([1, 2, 3, 4, 5, 6, 8, 10, 12, 18, 36]),
        DAY * np.array([*map(int, _DAYS.split()), 100, 120, 150, 180, 270, 360, 365, 540, 730, 1095, 1825]),
    ]
)


class Cliff(NamedTuple):
    period: int
    sharpness: float


class Waits:
    """Seconds, one for each case."""

    def __init__(self, seconds: Floats, tolerance: float) -> None:
        self._ascending, self._tolerance = np.sort(seconds), tolerance
        # How finely the log tells the time.
        self._tick = next((unit for unit in (DAY, HOUR, MINUTE) if (seconds % unit == 0).mean() > 0.9), 1)
        self._periods = _PERIODS[_PERIODS % self._tick == 0]
        low, self._median, high = self._ascending[len(seconds) * np.arange(1, 4) // 4]
        self._spread = high - low

    def timer(self) -> int:
        """The period that nearly all have, and half of them closely; or 0."""
        for period in {round(self._median / unit) * unit: None for unit in (DAY, HOUR, MINUTE)}:
            if period and self._spread <= (slack := timer_slack(period)):
                off = np.abs(self._ascending - period)
                if np.median(off) <= slack / 5 and may_be_kept(
                    len(off), (off > slack).sum(), self._tolerance
                ):
                    return int(period)
        return 0

    def deadline(self) -> Cliff | None:
        return self._cliff(self._ascending, self._periods, share=1 / 10, least_edge=0)

    def waiting_period(self) -> Cliff | None:
        """Any sum of waits rises quickly from some least value, so this one must begin in earnest."""
        periods = self._periods[self._periods > self._tick]
        return self._cliff(-self._ascending[::-1], -periods, share=1 / 4, least_edge=LEAST_EDGE)

    def _cliff(self, values: Floats, limits: Floats, *, share: float, least_edge: float) -> Cliff | None:
        """The limit that ascending values stop at. It is seen through windows of about a `share` of it.

        Three windows lie side by side: two before a limit, and one past it. If the first two hold 60 and 30
        values, a smooth tail has 15 in the third. A cliff has far fewer, whatever the windows' width.
        """
        count, within = len(values), np.searchsorted(values, limits, "right")
        limits = limits[may_be_kept(count, count - within, self._tolerance)]
        periods = np.abs(limits)
        narrow = np.clip(periods * share, None, self._spread / 3).clip(self._tick)
        # Nights and weekends make cliffs of their own, which windows of whole days do not see.
        daily = np.where(periods >= 3 * DAY, np.ceil(narrow / DAY) * DAY, narrow)
        wide = np.maximum(
            2.5 * narrow, np.where(periods >= 4 * DAY, 2 * daily, periods / 3 * (periods >= DAY))
        )
        finest = (narrow / 4).clip(self._tick)
        bounds = limits + np.multiply.outer([-2, -1, 0, 1], [finest, narrow, daily, wide])
        far, near, past = np.diff(np.searchsorted(values, bounds, "right"), axis=0)
        expected = near * np.minimum(1, near / np.maximum(far, 1))
        is_level, drops = far <= STEEPEST * near + 3, past <= expected / DROP
        is_cliff: Mask = (is_level & drops)[1:].all(axis=0) & (near[-1] >= LEAST_NEAR * count)
        is_cliff &= (pdtr(past[1], expected[1]) < 0.02) & (pdtr(past[-1], expected[-1]) < FLUKE)
        for at in np.flatnonzero(is_cliff) if least_edge else ():
            edges = limits[at] - narrow[at] * np.arange(min((limits[at] + self._median) / narrow[at], 50) + 2)
            is_cliff[at] = (
                near[1, at] >= least_edge * np.diff(np.searchsorted(values, edges[::-1], "right")).max()
            )
        if not is_cliff.any():
            return None
        sharpness = (near - past)[0] / finest + (near - past)[1] / narrow
        best = np.argmax(np.where(is_cliff, sharpness, -np.inf))
        return Cliff(int(periods[best]), float(sharpness[best] * periods[best] / count))
