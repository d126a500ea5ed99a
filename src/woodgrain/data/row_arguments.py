"""`groups`, `time`, `sample_weight` and `exposure` as users give them, checked into a `Structure`.

Each is a value for every row of the input, or the name of a column of `X`.
"""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from woodgrain._base.arrays import Bools, Floats, Ints
from woodgrain._base.errors import InputError
from woodgrain._base.words import counted, listed, which_rows
from woodgrain.data.columns import as_block
from woodgrain.data.structure import Structure
from woodgrain.reading.dates import parse_dates


@dataclass(frozen=True, eq=False)
class RowArguments:
    groups: Any = None
    time: Any = None
    sample_weight: Any = None
    exposure: Any = None
    exposure_name: str | None = None

    @property
    def column_names(self) -> dict[str, str]:
        """Those of the groups and weights, if they are named. Drift looks for them in new rows."""
        given = {"groups": self.groups, "sample_weight": self.sample_weight}
        return {role: name for role, name in given.items() if isinstance(name, str)}

    def from_columns(self, X: Any) -> tuple[Any, "RowArguments"]:
        """`X` with only the columns to learn from, and these arguments as values.

        Of the named columns, only the time stays in `X`.
        """
        roles = ("groups", "time", "sample_weight", "exposure")
        named = {role: own for role in roles if isinstance(own := getattr(self, role), str)}
        if not named:
            return X, self
        frame = as_block(X)
        values = {role: named_column(frame, role, name) for role, name in named.items()}
        assert isinstance(frame, pd.DataFrame)
        unlearnt = [
            label for label in frame if str(label) in (named[r] for r in named if r != "time")
        ]
        found = replace(self, **values, exposure_name=named.get("exposure"))
        return frame.drop(columns=unlearnt), found

    def weights(self, given: int) -> Floats:
        """For every row of the input. Those of 0 are absent."""
        if self.sample_weight is None:
            return np.ones(given)
        if isinstance(self.sample_weight, Real):
            return replace(self, sample_weight=np.full(given, self.sample_weight)).weights(given)
        rows = np.arange(given)
        weights = _numbers("sample_weight", "weight", self.sample_weight, given, rows)
        _check("weight (sample_weight)", "negative", weights < 0, rows, "A weight is 0 or more")
        if not weights.any():
            raise InputError("Every row has a weight of zero, so there is nothing to learn from.")
        return weights

    def structure(self, given: int, rows: Ints, to_split: bool = True) -> Structure:
        """Of these `rows` of the input, none of which has a weight of 0."""
        time, dated = (None, False) if self.time is None else _time(self.time, given, rows)
        found = Structure(
            None if self.sample_weight is None else normalised(self.weights(given)[rows]),
            None if self.exposure is None else _exposure(self.exposure, given, rows),
            None if self.groups is None else _groups(self.groups, given, rows),
            time,
            exposure_name=self.exposure_name,
            dated=dated,
        )
        if to_split and found.groups is not None and not found.groups.any():
            raise InputError("All rows are in one group, and a test needs at least two groups.")
        if to_split and found.time is not None and not np.ptp(found.time):
            raise InputError("All rows have one time, so none can be tested on a later one.")
        return found


def named_column(frame: Any, role: str, name: str) -> pd.Series:
    labels = {str(label): label for label in getattr(frame, "columns", ())}
    if name not in labels:
        has = f"Its columns are {listed(labels)}" if labels else "It has no column names"
        raise InputError(f"{role} names the column {name!r}, which X lacks. {has}.")
    return frame[labels[name]]


def normalised(weights: Floats) -> Floats | None:
    """With a mean of 1, or None if all are equal.

    They keep 24 bits, so that the rounding of another scale settles no tie differently.
    """
    shares = weights / weights.max()
    fractions, exponents = np.frexp(shares / shares.mean())
    rounded = np.maximum(np.ldexp(fractions.astype(np.float32).astype(float), exponents), 1e-300)
    return rounded if np.ptp(rounded) else None


def _exposure(values: Any, given: int, rows: Ints) -> Floats:
    values = np.full(given, values) if isinstance(values, Real) else values
    return checked_exposure(_numbers("exposure", "exposure", values, given, rows), rows)


def checked_exposure(exposure: Floats, rows: Ints, least: float = 5e-324) -> Floats:
    remedy = "Nothing can happen without exposure, so correct each such row or leave it out"
    _check("exposure", "missing", np.isnan(exposure), rows, "Give each such row an exposure")
    _check("exposure", "zero or negative" if least else "negative", exposure < least, rows, remedy)
    return exposure


def _groups(values: Any, given: int, rows: Ints) -> Ints:
    codes, _ = pd.factorize(_column("groups", values, given))
    _check("group", "missing", codes[rows] < 0, rows, "Give each such row a group, or leave it out")
    return np.unique(codes[rows], return_inverse=True)[1]


def _time(values: Any, given: int, rows: Ints) -> tuple[Floats, bool]:
    """From numbers, dates or an ordered category, and whether it is from dates."""
    column = _column("time", values, given).take(rows)
    missing = column.isna().to_numpy()
    _check("time", "missing", missing, rows, "Give each such row a time, or leave it out")
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.cat.codes if column.cat.ordered else column.astype(object)
    kind = infer_dtype(column)
    dated = kind.startswith(("date", "period")) or column.dtype.kind == "M"
    if kind.startswith(("string", "mixed")):
        column, dated = _parsed(column.astype(str))
    elif kind == "period":
        column = pd.Series(pd.PeriodIndex(column).to_timestamp())
    if kind.startswith("date") or column.dtype.kind == "M":
        column = (pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    elif kind.startswith("timedelta"):
        column = pd.to_timedelta(column).dt.total_seconds()
    elif kind == "time":
        column = column.rank(method="dense")
    time = column.to_numpy(np.float64)
    _check("time", "infinite", np.isinf(time), rows, "Correct each such row")
    return time, dated


def _numbers(name: str, noun: str, values: Any, given: int, rows: Ints) -> Floats:
    column = _column(name, values, given).take(rows)
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    plain = column if column.dtype.kind in "biuf" else column.astype(object)
    numbers = pd.to_numeric(plain, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    missing, what = column.isna().to_numpy(), noun if name == noun else f"{noun} ({name})"
    _check(what, "missing", missing, rows, f"Give each such row its {noun}, or leave it out")
    _check(what, "not a finite number", ~np.isfinite(numbers), rows, "Correct each such row")
    return numbers


def _column(name: str, values: Any, given: int) -> pd.Series:
    if not isinstance(values, pd.Series | pd.Index | pd.Categorical | list):
        values = np.asarray(values)
    shape = np.shape(values)
    if shape not in ((given,), (given, 1)):
        found = f"shape {shape}" if shape else repr(values.item())
        raise InputError(f"{name} must hold a value for each of the {given:,} rows, not {found}.")
    if isinstance(values, np.ndarray):
        return pd.Series(values.ravel())
    return pd.DataFrame(values).iloc[:, 0]


def _check(noun: str, fault: str, faulty: Bools, rows: Ints, remedy: str) -> None:
    if faulty.any():
        raise InputError(
            f"The {noun} is {fault} in {counted(int(faulty.sum()), 'row')}, first in "
            f"{which_rows([rows[faulty.argmax()]])}. {remedy}."
        )


def _parsed(texts: pd.Series) -> tuple[pd.Series, bool]:
    """Text is never ordered by the alphabet, which would put April before March."""
    numbers = pd.to_numeric(texts, errors="coerce")
    if numbers.notna().all():
        return numbers, False
    seconds, _ = parse_dates(texts.tolist())
    if (faults := np.isnan(seconds)).any():
        raise InputError(
            f"time must be numbers or dates such as 2024-03-01, but it has "
            f"{texts[faults].iloc[0][:60]!r}."
        )
    return pd.Series(seconds), True
