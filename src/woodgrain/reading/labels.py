"""Any `y` as classes or as numbers, and the rule that chooses between the two."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from woodgrain._base.arrays import Array, Bools, Floats, Ints, unmasked
from woodgrain._base.errors import InputError, check_choice
from woodgrain._base.limits import MOST_CLASSES, check_classes
from woodgrain._base.words import counted, listed, which_rows
from woodgrain.reading.arrays import as_cells
from woodgrain.reading.names import likeness, look_alikes, suggests_classes, suggests_count, tidy
from woodgrain.reading.notation import CellReader, Notation
from woodgrain.reading.numerals import UNCLEAR_MARK, are_amounts, is_numeral

TASKS = ("classification", "regression")

_FEW_VALUES = 10  # such as ratings, which are classes
_MOST_DECIMAL_CLASSES = 20  # more distinct decimals are refused as classes, even if asked for
_SCREENED_ROWS = 5000  # they settle most long columns, which saves counting every value
# Errors are squared and summed, and floats reach from about 1e-308 to 1e308.
_LARGEST_TARGET, _LEAST_SPREAD = 1e140, 1e-140
_DIGITS = 1e16  # a float added to one so many times its size is lost


def choose_task(y: Any, task: str | None = None) -> str:
    """`task`, or else regression where the target is a quantity."""
    if task is not None:
        check_choice("task", task, TASKS)
        return task
    cells = _cells(y)
    if _is_declared_category(y) or cells.dtype.kind in "bmM":
        return "classification"
    if cells.dtype.kind in "OUS":
        codes, found = pd.factorize(cells)
        if infer_dtype(found) == "string":
            many, some = _too_many(len(found), int((codes >= 0).sum())), found[:_SCREENED_ROWS]
            if are_amounts(as_cells(some)) or (many and all(map(is_numeral, some))):
                return "regression"
            if not many:
                return "classification"
    numbers, words = _numbers(cells)
    quantity = is_quantity(numbers, str(getattr(y, "name", "")), int(words.sum()))
    return "regression" if quantity else "classification"


def is_quantity(numbers: Floats, name: str, words: int = 0) -> bool:
    """Whether a target of `numbers`, beside so many cells of `words`, is for regression.

    Any numbers are a quantity, but for a few values such as ratings, and the codes of classes.
    """
    numbers = numbers[np.isfinite(numbers)]
    if not len(numbers) or 9 * words > len(numbers):
        return False
    if len(pd.unique(numbers[:: len(numbers) // _SCREENED_ROWS + 1])) > MOST_CLASSES:
        return True
    codes, distinct = pd.factorize(numbers, sort=True)
    if _too_many(len(distinct), len(numbers)) or _are_measurements(distinct, len(numbers)):
        return True
    if suggests_classes(name):
        return False
    if suggests_count(name):
        return len(distinct) > 2
    if len(distinct) <= _FEW_VALUES + (distinct[0] == 0 and distinct[-1] <= 10):  # or 0 to 10
        return False
    return not _are_class_codes(distinct, np.bincount(codes))


def are_extreme(values: Floats) -> Bools:
    """Which are too large to square, or are fill values such as 3.4e38 that swamp the rest."""
    sizes = np.abs(values)
    if not (large := sizes > _DIGITS).any():
        return large
    usual = np.quantile(sizes[sizes > 0].clip(1, _LARGEST_TARGET), 0.8, method="lower")
    return sizes > min(_LARGEST_TARGET, usual * _DIGITS)


def as_labels(y: Any, rows: int, present: Bools | None = None) -> tuple[Array, Ints]:
    """The sorted classes, and each row's position among them. Only `present` rows count."""
    places = np.arange(rows) if present is None else np.flatnonzero(present)
    codes, found = pd.factorize(_cells(y, rows)[places])
    if (unlabelled := np.flatnonzero(codes < 0)).size:
        raise InputError(
            f"y is missing (NaN) in {counted(len(unlabelled), 'row')}, first in "
            f"{which_rows([places[unlabelled[0]]])}. Leave those rows out, or label them."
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
            'this looks like regression. Use a regressor or task="regression" (--task regression), '
            "or group the values into classes."
        )
    check_classes(len(found))
    try:
        order = np.argsort(found)
    except TypeError as error:
        kinds = " and ".join(sorted({type(label).__name__ for label in found}))
        raise InputError(f"y mixes labels of types {kinds}. Convert them to one.") from error
    return found[order], np.argsort(order)[codes]


def merged_labels(y: Any, notes: list[str]) -> Any:
    """Labels of text `with_one_spelling`, as a CSV file's are, unless a declared category."""
    if _is_declared_category(y) or (cells := _cells(y)).dtype.kind not in "OU":
        return y
    codes, found = pd.factorize(cells)
    if infer_dtype(found) != "string" or not look_alikes(found):
        return y
    column = pd.Categorical.from_codes(codes, found)
    return np.asarray(with_one_spelling(column, True, notes, "give y the category dtype"), object)


def with_one_spelling(
    column: pd.Categorical, merge: bool, notes: list[str], remedy: str
) -> pd.Categorical:
    """If labels may `merge`, each takes its commonest spelling, such as Yes for YES and yes."""
    values = column.categories.tolist()
    recoded = np.append(np.arange(len(values)), -1)
    for places in (groups := look_alikes(values)):
        places.sort(key=lambda p: (-(rows := column.codes == p).sum(), rows.argmax()))
        spellings = [values[place] for place in places]
        key, padded = likeness(spellings[0]), len({*map(tidy, spellings)}) == 1
        # Capitals may be the meaning: the letters a and A, the genotypes Aa and AA, hid and hId.
        usual = all(s in (s.lower(), s.upper(), s.title(), s.capitalize()) for s in spellings)
        if merge and (padded or len(key) > 4 or (usual and (len(key) > 2 or key in ("no", "ok")))):
            recoded[places] = places[0]
            notes.append(
                f"The labels {listed(spellings)} are read as one class, {spellings[0]!r}. To keep "
                f"them apart, {remedy}."
            )
        else:
            notes.append(f"The labels {listed(spellings)} look alike, but are kept apart.")
    return pd.Categorical.from_codes(recoded[column.codes], column.categories) if groups else column


def as_values(y: Any, rows: int) -> Floats:
    """The target as numbers, with NaN where a row has none. A duration is seconds."""
    cells = _cells(y, rows)
    if cells.dtype.kind in "cM":
        raise InputError(f"The target must be real numbers, but its type is {cells.dtype}.")
    values, words = _numbers(cells)
    if words.any():
        cell = str(cells[words.argmax()])[:60]
        remedy = UNCLEAR_MARK if is_numeral(cell) else "Correct or empty those cells"
        raise InputError(
            f"The target must be numbers, but it has text in {_rows(words)}, such as {cell!r}. "
            f"{remedy}, or give --task classification."
        )
    if (extreme := are_extreme(values)).any():
        first = values[extreme.argmax()]
        what = "infinite" if np.isinf(first) else f"too large to compute with ({first:g})"
        raise InputError(
            f"The target is {what} in {_rows(extreme)}. Correct or empty those cells, or give the "
            "target in a larger unit."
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
    if (spread := np.nanmax(values) - np.nanmin(values)) < _LEAST_SPREAD:
        raise InputError(
            f"The target varies by only {spread:g}, which is too little to compute with. Give it "
            "in a smaller unit."
        )


def unlabelled_note(values: Floats) -> str | None:
    missing = np.isnan(values)
    if not missing.any():
        return None
    return f"Left out {counted(int(missing.sum()), 'row')} with no target ({_rows(missing)})."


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
    texts = as_cells([str(cell) for cell in found])
    numbers, words, _ = CellReader(Notation(), Notation()).numbers("y", texts)
    return np.append(numbers, np.nan)[codes], np.append(words, False)[codes]


def _too_many(distinct: int, rows: int) -> bool:
    return distinct > min(MOST_CLASSES, max(_MOST_DECIMAL_CLASSES, rows / 2))


def _are_class_codes(distinct: Array, counts: Ints) -> bool:
    """Codes count up from 0 or 1, and their histogram is flat or jagged. A quantity's tapers."""
    if distinct[0] not in (0, 1) or (np.diff(distinct) != 1).any():
        return False
    heights = np.sqrt(counts)  # whose sampling noise is 0.5, whatever the count
    bends = np.quantile(np.abs(np.diff(heights, 2)), 0.3)
    return bool(10 * counts.min() >= counts.max() or bends > max(1.5, 0.15 * np.median(heights)))


def _are_measurements(distinct: Floats, rows: int) -> bool:
    numbers = distinct[np.isfinite(distinct)]
    return bool((numbers % 1).any()) and len(numbers) > min(_MOST_DECIMAL_CLASSES, rows / 2)


def _rows(which: Bools) -> str:
    return which_rows(np.flatnonzero(which).tolist())
