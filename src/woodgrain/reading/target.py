"""Which column is the target, and what its classes or numbers are."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Array, Bools, Floats, Ints
from woodgrain._base.errors import InputError
from woodgrain._base.limits import check_classes
from woodgrain._base.words import counted, listed
from woodgrain.reading.arrays import Cells, is_text, sample, to_text
from woodgrain.reading.column_types import stand_ins
from woodgrain.reading.dates import holds_dates
from woodgrain.reading.labels import are_extreme, is_quantity, with_one_spelling
from woodgrain.reading.names import label_rank, look_alikes
from woodgrain.reading.numerals import MISSING_MARKS, are_amounts, is_code, parse_numbers
from woodgrain.reading.reader import TableReader

_TINY_CLASS = 5  # rows; with fewer, a half of the table may hold none
_FEW_CLASSES = 20
_DOUBTED_SPAN = 200  # whole numbers that span more are hardly codes


def named_target(
    source: TableReader, names: Sequence[str], cells: Mapping[str, Cells]
) -> str | None:
    """The column that the file calls its label, or else one named like a label."""
    if source.label in names:
        return source.label
    # Beside an x, a y is a coordinate.
    coordinate = {"y", "Y"} if {"x", "X"} & set(names) else set()
    ranks = {name: label_rank(name) for name in reversed(names) if name not in coordinate}
    for rank in (0, 1):
        for name in (name for name in ranks if ranks[name] == rank):
            if rank == 0 or 1 < len(source.category(name, cells[name]).unique()) <= _FEW_CLASSES:
                source.notes.append(
                    f"Column {name!r} is taken as the label, by its name (see --target)."
                )
                return name
    return None


def last_column(source: TableReader, names: Sequence[str], cells: Mapping[str, Cells]) -> str:
    # A separator at the end of each line makes a last column with no name and no cells.
    blank = source.unnamed if source.raw.headed else set(names)
    filled = (
        name
        for name in reversed(names)
        if name not in blank or source.category(name, sample(cells[name], 100)).notna().any()
    )
    last = next(filled, names[-1])
    source.notes.append(f"The last column, {last!r}, is taken as the label (see --target).")
    return last


def read_target(
    source: TableReader, name: str, cells: Cells, rows: Ints, task: str | None, as_spelled: bool
) -> Floats | pd.Categorical:
    """Each row's number or class, or NaN. Classes are numbers if nothing is lost by that."""
    if task == "regression" or (
        task is None and not as_spelled and _may_be_a_quantity(source, name, cells)
    ):
        amounts, strays, _ = source.numbers(name, cells)
        if task == "regression" or is_quantity(amounts, name, int(strays.sum())):
            _refuse_faults(source, name, cells, rows, strays | are_extreme(amounts))
            return amounts
    column = source.category(name, cells)
    if as_spelled:
        return column
    values = column.categories.tolist()
    numbers, words = parse_numbers(values, "." if name not in source.untyped else None)
    if source.decimal and words.any():
        numbers, words = parse_numbers(values, source.decimal)
    marks = [value for value in values if value.lower() in MISSING_MARKS]
    numerals = [value for value in values if value.lower() not in MISSING_MARKS]
    if not words.any() and _are_plain_numbers(numerals):
        # +1 and 1 are one number, but versions 1.1 and 1.10 are not, nor is any declared text.
        spellings = {value.lstrip("+") for value in numerals}
        if len(np.unique(numbers[~np.isnan(numbers)])) < len(spellings):
            return source.category(name, cells, exact=True)
        if marks:
            source.notes.append(
                f"Among the numbers in {name!r}, {listed(marks)} is read as no label. If it is a "
                "class, give the column to --categorical."
            )
        labels = np.append(numbers, np.nan)[column.codes]
        if (name in source.categories or task) and is_quantity(labels, name):
            # Declared to be classes, which they must stay for whoever is given them next.
            classes = pd.Categorical(labels)
            return classes.rename_categories(_whole_if_exact(classes.categories.to_numpy()))
        return labels
    if marks := [mark for mark in marks if mark not in ("-", ".")]:
        source.notes.append(
            f"{listed(marks)} is read as a class. If it means no label, give --missing."
        )
    merge = name in source.untyped or source.raw.laid_out
    return with_one_spelling(column, merge, source.notes, "give the column to --categorical")


def checked_target(
    target: Floats | pd.Categorical, name: str, task: str | None, notes: list[str], as_it_is: bool
) -> pd.Series:
    """A complete target, as the type that suits it."""
    if isinstance(target, pd.Categorical):
        classes, codes = target.categories, target.codes
    else:
        target = _whole_if_exact(target)
        if task == "regression" or (task is None and is_quantity(target, name)):
            if task is None and target.dtype.kind == "i" and np.ptp(target) < _DOUBTED_SPAN:
                notes.append(
                    f"The whole numbers in {name!r} are predicted as a quantity. If each stands "
                    "for a class, give --task classification."
                )
            if not as_it_is:
                _refuse_stand_ins(target, name)
            return pd.Series(target, name=name)
        codes, classes = pd.factorize(target, sort=True)
    counts = pd.Series(np.bincount(codes, minlength=len(classes)), classes).loc[lambda c: c > 0]
    if task == "classification" or isinstance(target, pd.Categorical):
        if len(counts) > max(_FEW_CLASSES, len(codes) / 2):
            raise InputError(
                f"Column {name!r} cannot be the label: it has {len(counts):,} values in "
                f"{len(codes):,} rows, so it looks like an identifier or a regression target. "
                "Choose another with --target, or give --task regression."
            )
        check_classes(len(counts))
    if len(tiny := counts[counts < _TINY_CLASS]):
        notes.append(
            f"{counted(len(tiny), 'class has', 'classes have')} fewer than {_TINY_CLASS} rows, too "
            f"few for reliable figures: {listed(tiny.index)}."
        )
    # Only as a declared category do these stay as they are for whoever is given them next.
    if isinstance(target, pd.Categorical) and (
        classes.dtype.kind in "if" or look_alikes(counts.index)
    ):
        return pd.Series(target, name=name)
    return pd.Series(classes.take(codes), name=name)


def _refuse_stand_ins(target: Array, name: str) -> None:
    """One far 999 may be an outlier. Several, or a far -999, would ruin the model unnoticed."""
    for mark in stand_ins(target, target.min(), target.max()):
        if (count := int((target == float(mark)).sum())) > 1 or mark.startswith("-"):
            raise InputError(
                f"The target {name!r} is {mark} in {counted(count, 'row')}, far from its other "
                f"values. If that means no target, give --missing={mark}. If it is a real value, "
                "give the column to --use."
            )


def _whole_if_exact(numbers: Floats) -> Array:
    exact = np.abs(numbers).max() < 2**53 and (np.rint(numbers) == numbers).all()
    return numbers.astype(np.int64) if exact else numbers


def _may_be_a_quantity(source: TableReader, name: str, cells: Cells) -> bool:
    """Whether the cells are worth reading as numbers: neither declared otherwise, nor codes."""
    if name in source.categories or holds_dates(cells):
        return False
    some = sample(cells, 2000)
    if is_text(cells) and name not in source.untyped and not are_amounts(some):
        return False
    values = source.numbers(name, some).values
    if not len(values := values[np.isfinite(values)]):
        return False
    coded = np.abs(values).max() >= 2**53 or any(
        map(is_code, to_text(some).drop_null().to_pylist())
    )
    return bool((values % 1).any() or not coded or are_extreme(values).any())


def _refuse_faults(source: TableReader, name: str, cells: Cells, rows: Ints, faults: Bools) -> None:
    if len(places := np.flatnonzero(faults)):
        where = [source.at(rows, cells, place) for place in places[:3]]
        more = f", and {len(places) - 3:,} more" if len(places) > 3 else ""
        raise InputError(
            f"The target {name!r} must hold plain numbers, none of them infinite or extreme, but "
            f"{', '.join(where)}{more}. Correct those cells, or leave their rows out with "
            "--missing. If the target holds classes, give --task classification."
        )


def _are_plain_numbers(numerals: list[str]) -> bool:
    """Codes such as 007, and words such as true, would lose their spelling as numbers."""
    return len(numerals) > 1 and all(
        text[-1].isdigit() and text[0] in "+-−.,0123456789" and not is_code(text)
        for text in numerals
    )
