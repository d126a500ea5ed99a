"""Dates as seconds since 1970: their time zones, their calendar parts, and how they print."""

from datetime import timedelta, timezone, tzinfo
from typing import NamedTuple

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Array, Floats

DAY = 86_400
YEAR = 365.25 * DAY
# The month and the day of the month count from 1, and the weekday from Monday as 1. The hour is
# the time since midnight, so half past nine is 9.5.
PARTS = ("month", "day", "weekday", "hour")

_WEEKS_FROM_1900_TO_2100 = np.arange(-2_208_988_800, 4_102_444_800, 7 * DAY)
_FARTHEST = 9e12  # seconds: about as far from 1970 as a count of microseconds reaches


class Zone(NamedTuple):
    """A time zone as a table, so that a model's answers do not depend on the machine's rules."""

    changes: Floats  # the rising times at which its clocks are put forward or back
    offsets: Floats  # seconds ahead of UTC: before the first change, and from each one on

    @classmethod
    def of(cls, zone: tzinfo) -> "Zone":
        def offsets(seconds: Array) -> Array:
            utc = pd.DatetimeIndex(seconds.astype("datetime64[s]"), tz="UTC")
            return as_seconds(utc.tz_convert(zone).tz_localize(None).to_numpy()) - seconds

        if (fixed := zone.utcoffset(None)) is not None:
            return cls(np.zeros(0), np.array([fixed.total_seconds()]))
        weeks = _WEEKS_FROM_1900_TO_2100
        weekly = offsets(weeks)
        changed = np.flatnonzero(np.diff(weekly))
        before, after = weeks[changed], weeks[changed + 1]
        while (after - before > 1).any():
            middle = (before + after) // 2
            early = offsets(middle) == weekly[changed]
            before, after = np.where(early, middle, before), np.where(early, after, middle)
        return cls(after.astype(np.float64), weekly[[0, *(changed + 1)]])

    def offset_at(self, seconds: Floats | float) -> Floats:
        return self.offsets[self.changes.searchsorted(seconds, "right")]

    def from_clock(self, clock: Floats) -> Floats:
        """The times at which its clocks read so. An hour that comes twice is taken as the first."""
        changes_by_clock = self.changes + self.offsets[:-1]
        return clock - self.offsets[changes_by_clock.searchsorted(clock, "right")]


def as_seconds(times: Array) -> Floats:
    """NumPy's dates or durations, with the same bits whatever their unit. NaT is NaN."""
    if times.dtype.kind == "m":
        return times / np.timedelta64(1, "s")
    return (times.astype("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "s")


def as_times(seconds: Floats, kind: str) -> Array:
    """Seconds as NumPy's "datetime64" or "timedelta64"."""
    counts = np.round(np.clip(np.nan_to_num(seconds), -_FARTHEST, _FARTHEST) * 1e6).astype(np.int64)
    return np.where(np.isnan(seconds), np.iinfo(np.int64).min, counts).view(f"{kind}[us]")


def calendar_part(seconds: Floats, part: str, zone: Zone | None) -> Floats:
    """One of `PARTS`, and NaN for a missing date."""
    clock = seconds if zone is None else seconds + zone.offset_at(seconds)
    days = np.floor(clock / DAY)
    if part == "hour":
        return (clock - days * DAY) / 3600
    if part == "weekday":
        return (days + 3) % 7 + 1  # 1970 began on a Thursday
    dates = np.fmin(np.fmax(days, -_FARTHEST), _FARTHEST).astype(np.int64).view("datetime64[D]")
    months = dates.astype("datetime64[M]")
    counted = months.view(np.int64) % 12 if part == "month" else (dates - months).view(np.int64)
    return np.where(np.isnan(days), np.nan, counted + 1)


def date_text(seconds: float, zone: Zone | None = None) -> str:
    """As ISO 8601 has it, as far as it takes: "2024-03-01", or "2024-03-01 09:30+01:00"."""
    offset = 0.0 if zone is None else float(zone.offset_at(seconds))
    clock = as_times(np.array([seconds + offset]), "datetime64")[0]
    text = str(np.datetime_as_string(clock, "auto")).replace("T", " ")
    if zone is None:
        return text
    ahead = str(timezone(timedelta(seconds=offset))).removeprefix("UTC") or "+00:00"
    return f"{text}{'' if ' ' in text else ' 00:00'}{ahead}"


def duration_text(seconds: float) -> str:
    """Such as "3 days, 4:05:00"."""
    length = timedelta(seconds=min(abs(seconds), _FARTHEST))
    return f"{'-' if seconds < 0 else ''}{length}".removesuffix(", 0:00:00")
