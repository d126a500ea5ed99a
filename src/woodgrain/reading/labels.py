"""Any `y` as classes or as numbers, and the rule that chooses between the two."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from woodgrain._base.arrays import Array, Bools, Floats, Ints, unmasked
from woodgrain._base.errors import InputError, check_choice
from woodgrain._base.limits import MOST_CLASSES, check_classes
from woodgrain._base.words import counted
from woodgrain.reading.numerals import parse_numbers

TASKS = ("classification", "regression")

# Half marks (3, 3.5, 4) are classes; more distinct decimals than this are measurements.
_MOST_DECIMAL_CLASSES = 20
_FEW_CLASSES = 10  # up to so many numbers are never doubted as classes
_MOST_DOUBTED_CLASSES = 100  # the work grows with the pairs of classes, so past this we ask first
_SCREENED_ROWS = 5000  # they settle most long columns, which saves counting every value
_TO_REGRESSION = 'task="regression" (--task regression)'


def choose_task(y: Any, task: str | None = None) -> str:
    """`task`, or else regression where the target is numbers too varied to be classes."""
    if task is not None:
        check_choice("task", task, TASKS)
        return task
    cells = _cells(y)
    if _is_declared_category(y) or cells.dtype.kind in "bmM":
        return "classification"
    codes, found = pd.factorize(cells)
    rows = int((codes >= 0).sum())
    too_many = _too_many(len(found), rows)
    if infer_dtype(found) == "string" and not too_many:
        return "classification"
    numbers, words = _numbers(found)
    if 10 * words.sum() > len(found):
        return "classification"
    return "regression" if too_many or _are_measurements(numbers, rows) else "classification"


def is_quantity(numbers: Array) -> bool:
    """Whether these finite numbers are never taken as classes unasked.

    Either `choose_task` gives regression for them, or `quantity_note` refuses them.
    """
    if len(pd.unique(numbers[:: len(numbers) // _SCREENED_ROWS + 1])) > MOST_CLASSES:
        return True
    codes, distinct = pd.factorize(numbers, sort=True)
    if _too_many(len(distinct), len(numbers)) or _are_measurements(distinct, len(numbers)):
        return True
    return len(distinct) > _MOST_DOUBTED_CLASSES and not _name_classes(distinct, np.bincount(codes))


def quantity_note(y: Any, classes: Array, counts: Ints) -> str | None:
    """For numbers that were taken as classes unasked. Very many such classes are refused."""
    if len(classes) <= _FEW_CLASSES or classes.dtype.kind not in "iuf" or _is_declared_category(y):
        return None
    if _name_classes(classes, counts):
        return None
    what = f"The target has {len(classes):,} different numbers, and looks like a quantity."
    if len(classes) > _MOST_DOUBTED_CLASSES:
        raise InputError(
            f"{what} Give {_TO_REGRESSION} to predict it as one, or --task classification if each "
            "number is a class."
        )
    return f"{what} Each is taken as a class. To predict it as a number, give {_TO_REGRESSION}."


def as_labels(y: Any, rows: int) -> tuple[Array, Ints]:
    """The sorted classes, and each row's position among them."""
    codes, found = pd.factorize(_cells(y, rows))
    if (unlabelled := np.flatnonzero(codes < 0)).size:
        raise InputError(
            f"y is missing (NaN) in {counted(len(unlabelled), 'row')}, first in row "
            f"{unlabelled[0] + 1}. Leave those rows out, or label them."
        )
    if found.dtype == object and not any(isinstance(label, str) for label in found):
        found = pd.Series(found).infer_objects().to_numpy()
    if found.dtype.kind == "f" and np.isinf(found).any():
        raise InputError(
            f"y contains infinity, which is no class, in {_rows(np.isinf(found)[codes])}."
        )
    if found.dtype.kind == "f" and _are_measurements(found, rows):
        raise InputError(
            f"Unknown label type: the target has {len(found):,} distinct continuous values, so "
            f"this looks like regression. Use a regressor or {_TO_REGRESSION}, or group the values "
            "into classes."
        )
    check_classes(len(found))
    try:
        order = np.argsort(found)
    except TypeError as error:
        kinds = " and ".join(sorted({type(label).__name__ for label in found}))
        raise InputError(f"y mixes labels of types {kinds}. Convert them to one.") from error
    return found[order], np.argsort(order)[codes]


def as_values(y: Any, rows: int) -> Floats:
    """The target as numbers, with NaN where a row has none. A duration is seconds."""
    cells = _cells(y, rows)
    if cells.dtype.kind in "cM":
        raise InputError(f"The target must be real numbers, but its type is {cells.dtype}.")
    values, words = _numbers(cells)
    if words.any():
        raise InputError(
            f"The target must be numbers, but it has text in {_rows(words)}, such as "
            f"{str(cells[words.argmax()])[:60]!r}. Correct or empty those cells, or give --task "
            "classification."
        )
    if np.isinf(values).any():
        raise InputError(
            f"The target is infinite in {_rows(np.isinf(values))}. Correct or empty those cells."
        )
    if np.isnan(values).all():
        raise InputError("The target is missing (NaN) in every row.")
    return values


def check_varies(values: Floats) -> None:
    if np.nanmin(values) == np.nanmax(values):
        raise InputError(
            f"The target is constant: it is {np.nanmin(values):g} in every row (n_samples = "
            f"{np.count_nonzero(~np.isnan(values)):,}), so there is nothing to predict."
        )


def unlabelled_note(values: Floats) -> str | None:
    gaps = np.isnan(values)
    if not gaps.any():
        return None
    return f"Left out {counted(int(gaps.sum()), 'row')} with no target ({_rows(gaps)})."


def _cells(y: Any, rows: int | None = None) -> Array:
    if y is None:
        raise InputError("This requires y to be passed, but the target y is None.")
    cells = np.asarray(unmasked(y))
    if cells.dtype.kind in "US" and not isinstance(y, np.ndarray):
        cells = np.asarray(y, dtype=object)  # or a NaN among words would become the class "nan"
    if cells.ndim == 2 and cells.shape[1] == 1:
        cells = cells[:, 0]
    if isinstance(y, str):
        raise InputError(
            f"y must hold the target's values, not its name. Pass frame.drop(columns={y!r}) as X "
            f"and frame[{y!r}] as y."
        )
    if cells.ndim != 1:
        raise InputError(f"y must hold one label a row, but its shape is {cells.shape}.")
    if rows is not None and len(cells) != rows:
        raise InputError(f"X has {counted(rows, 'row')}, but y has {len(cells):,} labels.")
    return cells


def _is_declared_category(y: Any) -> bool:
    declared = str(getattr(y, "dtype", getattr(y, "type", ""))).lower()
    return declared.startswith(("categor", "dictionary", "enum"))


def _numbers(cells: Array) -> tuple[Floats, Bools]:
    """The cells as numbers, and which of them are words."""
    if cells.dtype.kind in "biufm":
        numbers = cells / np.timedelta64(1, "s") if cells.dtype.kind == "m" else cells
        return numbers.astype(np.float64), np.zeros(len(cells), dtype=bool)
    codes, found = pd.factorize(cells)
    numbers, words = parse_numbers([str(cell) for cell in found])
    return np.append(numbers, np.nan)[codes], np.append(words, False)[codes]


def _too_many(distinct: int, rows: int) -> bool:
    return distinct > min(MOST_CLASSES, max(_MOST_DECIMAL_CLASSES, rows / 2))


def _name_classes(distinct: Array, counts: Ints) -> bool:
    """Numbers that merely name classes run on without a break, and none is far rarer."""
    return bool((np.diff(distinct) == 1).all() and 10 * counts.min() >= counts.max())


def _are_measurements(distinct: Floats, rows: int) -> bool:
    numbers = distinct[np.isfinite(distinct)]
    return bool((numbers % 1).any()) and len(numbers) > min(_MOST_DECIMAL_CLASSES, rows / 2)


def _rows(which: Bools) -> str:
    """'row 3', or 'rows 3, 8, 9, 12, 40 and 7 more', counted from 1."""
    rows = [f"{row + 1}" for row in np.flatnonzero(which)[:5]]
    rows += [f"{which.sum() - 5:,} more"] if which.sum() > 5 else []
    return f"rows {', '.join(rows[:-1])} and {rows[-1]}" if len(rows) > 1 else f"row {rows[0]}"
