"""One instrument's readings on the rig's clock, looked up at the rig's sample times."""

import numpy as np

EPSILON = 2e-6
"""Times closer than this are the same: instruments count in microseconds."""
_JITTER = 0.02  # a USB serial adapter holds bytes back for up to 16 ms


class Track:
    """A reading stands until the next, unless that is overdue. Then there is a gap, and `lost` counts it."""

    def __init__(self, width: int, period: float, has_clock: bool) -> None:
        self._period = period
        # With the instrument's own stamps a gap is known exactly; with arrival times, only once it is too long.
        self._longest = 1.5 * period if has_clock else 1.2 * period + _JITTER
        self._hold = period if has_clock else self._longest
        self._rows = np.empty((1024, width))
        self._times = np.empty(1024)
        self._rows[0], self._times[0] = np.nan, -np.inf  # so that every time has a reading before it
        self._first, self._end = 0, 1
        self.lost = 0

    @property
    def is_empty(self) -> bool:
        return self._times[self._end - 1] == -np.inf

    def append(self, times: np.ndarray, rows: np.ndarray) -> None:
        if self._end + len(times) > len(self._times):
            kept = slice(self._first, self._end)
            self._first, self._end = 0, self._end - self._first
            size = max(2 * (self._end + len(times)), 1024)
            old_times, old_rows = self._times[kept], self._rows[kept]
            self._times, self._rows = np.empty(size), np.empty((size, rows.shape[1]))
            self._times[: self._end], self._rows[: self._end] = old_times, old_rows
        start, self._end = self._end, self._end + len(times)
        self._times[start : self._end], self._rows[start : self._end] = times, rows
        gaps = times - self._times[start - 1 : self._end - 1]
        if gaps.max() > self._longest:
            gaps = gaps[(gaps > self._longest) & (gaps < np.inf)]
            self.lost += int(np.maximum(np.round(gaps / self._period) - 1, 1).sum())

    def at(self, times: np.ndarray) -> np.ndarray:
        """(time, input) values, NaN in gaps."""
        stamps = self._times[self._first : self._end]
        index = np.maximum(np.searchsorted(stamps, times + EPSILON) - 1, 0)
        taken, following = stamps[index], stamps[np.minimum(index + 1, len(stamps) - 1)]
        is_bridged = (following > taken) & (following <= taken + self._longest)
        values = self._rows[self._first + index]
        values[(times + EPSILON >= taken + self._hold) & ~is_bridged] = np.nan
        return values

    def release(self, before: float) -> None:
        self._first += max(int(np.searchsorted(self._times[self._first : self._end], before)) - 1, 0)
