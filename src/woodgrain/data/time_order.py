"""What follows from a table's time column: the cycles it has seen, and how far a test reaches."""

from dataclasses import dataclass

import numpy as np

from woodgrain._base.arrays import Floats
from woodgrain._base.stored import Fields, form, require
from woodgrain._base.words import counted
from woodgrain.data.columns import Columns
from woodgrain.data.dates import DAY, YEAR
from woodgrain.data.encoder import Encoder
from woodgrain.data.steps import Calendar, Step
from woodgrain.data.structure import Folds, Structure

CYCLES = {"month": YEAR, "day": YEAR / 12, "weekday": 7 * DAY, "hour": DAY}  # of calendar parts
_TWICE = 1.9  # cycles: the first and the last row of two years of months are 23 months apart
_UNITS = (("year", YEAR), ("month", YEAR / 12), ("day", DAY), ("hour", 3600), ("minute", 60))


def time_column(columns: Columns, structure: Structure) -> int | None:
    """The position of the column that holds the rows' time, if the models have it."""
    if (time := structure.time) is None or not np.ptp(time):
        return None
    close = 1e-6 * np.ptp(time)
    for j in np.flatnonzero(np.abs(columns.values[0] - time[0]) <= close).tolist():
        if columns.levels[j] is None and (np.abs(columns.values[:, j] - time) <= close).all():
            return j
    return None


def seen_twice(time: Floats, cycle: float) -> bool:
    """With fewer turns, a cycle cannot be told from a trend."""
    return bool(np.ptp(time) >= _TWICE * cycle)


def without_unseen_cycles(encoder: Encoder, columns: Columns, structure: Structure) -> Encoder:
    """Less the calendar parts of the time whose cycles the rows have not seen twice."""
    if (j := time_column(columns, structure)) is None:
        return encoder
    time = columns.values[:, j]
    return encoder.without(
        lambda s: isinstance(s, Calendar) and s.source == j and not seen_twice(time, CYCLES[s.part])
    )


def without_restated_dates(encoder: Encoder, columns: Columns) -> Encoder:
    """Less the calendar parts of any date that has not come round once.

    Those add up to the date itself, and weights that cancel until New Year's Day then run wild.
    """

    def restates(step: Step) -> bool:
        if not isinstance(step, Calendar):
            return False
        dates = columns.values[:, step.source]
        return bool(np.nanmax(dates) - np.nanmin(dates) < CYCLES[step.part])

    return encoder.without(restates)


def distances(time: Floats, folds: Folds) -> Floats:
    """How far each tested row lies after the last that its fold learnt from, and otherwise NaN."""
    found = np.full(len(time), np.nan)
    for train, test in folds:
        found[test] = time[test] - time[train].max()
    return found


def length_text(length: float, dated: bool) -> str:
    """Such as "73 days". A time that is no date has no known unit."""
    if not dated:
        return f"{length:,.0f}" if length >= 100 else f"{length:.3g}"
    for name, unit in _UNITS:
        count = round(length / unit)
        if count > 3 or (count and abs(length / unit - count) < 0.03):
            return counted(count, name)
    return counted(round(length), "second")


@dataclass(frozen=True)
class Horizon:
    """How far beyond its training rows a model has been tested."""

    column: int  # of the time
    end: float  # the last time that it learnt from
    reach: float  # the greatest distance in its forward folds

    @classmethod
    def of(cls, columns: Columns, structure: Structure, folds: Folds) -> "Horizon | None":
        if (column := time_column(columns, structure)) is None or not folds:
            return None
        time = columns.values[:, column]
        return cls(column, float(time.max()), float(np.nanmax(distances(time, folds))))

    def ahead(self, columns: Columns) -> Floats:
        """Each row's distance after the training rows, in units of `reach`."""
        return (columns.values[:, self.column] - self.end) / self.reach

    def text(self, columns: Columns, times: float = 1) -> str:
        dated, name = columns.kinds[self.column].dated, columns.names[self.column]
        return length_text(times * self.reach, dated) + ("" if dated else f" in {name!r}")

    def note(self, columns: Columns) -> str | None:
        """For new rows that have no time, or lie further ahead than any that were tested."""
        ahead = self.ahead(columns)
        if blank := int(np.isnan(ahead).sum()):
            return (
                f"{columns.names[self.column]!r} is missing in {counted(blank, 'row')}, so the "
                "model can give those rows neither their trend nor their season. Fill it in."
            )
        if not (ahead > 1.05).any():  # months and years differ in length
            return None
        return (
            f"The new rows reach {self.text(columns, np.nanmax(ahead))} past the last that the "
            f"model learnt from, and it was tested only {self.text(columns)} ahead. Expect larger "
            "errors than its scores say, or fit it again with newer rows."
        )


@form.register
def _form(horizon: Horizon, file: Fields, columns: int) -> None:
    end, reach = file.field("end", float), file.field("reach", float)
    possible = file.field("column", int) in range(columns) and np.isfinite(end)
    require(possible and 0 < reach < np.inf, "its horizon is impossible")
