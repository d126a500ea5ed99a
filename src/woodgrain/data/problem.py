"""A checked problem, of classes or numbers: the entry of every function of `X, y`."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Array, Bools, Floats, Ints
from woodgrain._base.errors import InputError, check_count
from woodgrain._base.seeds import Seed, generator
from woodgrain._base.words import counted, listed, which_rows
from woodgrain.data.columns import Columns, as_columns
from woodgrain.data.row_arguments import RowArguments, normalised
from woodgrain.data.structure import FOLDS, Folds, Structure
from woodgrain.reading.labels import (
    as_labels,
    as_values,
    check_varies,
    choose_task,
    merged_labels,
    unlabelled_note,
)

# A sample keeps this many rows of a rare class, so that each half still holds a few.
_CLASS_FLOOR = 10
# A label is a slip if so few rows have it, while every other class has at least the next number.
_MOST_STRAY_ROWS, _FEWEST_BESIDE_STRAYS = 2, 20


@dataclass(frozen=True, eq=False)
class Problem:
    """The rows to work on, which may be a sample of those given.

    Where the target is a number there are no `classes` and every label is 0, so whatever samples
    or splits class by class treats the rows as one stratum.
    """

    columns: Columns
    labels: Ints  # positions in `classes`
    classes: Array  # sorted
    rows: Ints  # each row's position in the input
    given_counts: Ints  # rows of each class in the input, before any sampling
    notes: tuple[str, ...] = ()
    values: Floats | None = None  # the target, if it is a number
    absent: int = 0  # rows of the input that were left out: no target, no weight or a stray label
    structure: Structure = field(default_factory=Structure)
    order: Ints | None = None  # positions in `classes` from the lowest up, if they have an order

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def task(self) -> str:
        return "classification" if self.values is None else "regression"

    @property
    def y(self) -> Array:
        """The target as numbers: `labels` or `values`."""
        return self.labels if self.values is None else self.values

    @property
    def target(self) -> Array:
        """The target as the user gave it, and as `fit` takes it."""
        return self.classes[self.labels] if self.values is None else self.values

    @property
    def given(self) -> int:
        """The number of rows in the input."""
        return int(self.given_counts.sum()) + self.absent

    @property
    def counts(self) -> Ints:
        return np.bincount(self.labels, minlength=len(self.classes))

    @property
    def shares(self) -> Floats:
        """The input's class shares. Weighting by these undoes a sample's floor."""
        return self.given_counts / self.given_counts.sum()

    @property
    def class_weights(self) -> Floats:
        """How much each class counts in the input: its rows, times their mean weight."""
        if (weights := self.structure.weights) is None:
            return self.given_counts.astype(np.float64)
        totals = np.bincount(self.labels, weights) * self.given_counts / self.counts
        return totals.astype(np.float64)

    @property
    def baseline(self) -> float:
        """The error of always answering with the largest class."""
        return float(1 - self.shares.max())

    @property
    def sampling_weights(self) -> Floats | None:
        """Inverse sampling weights, if a sample has more than their share of rare classes."""
        expected = self.shares * len(self)
        if (np.abs(self.counts - expected) <= 1).all():
            return None
        return (expected / self.counts)[self.labels]

    @property
    def weighted(self) -> Structure:
        """The structure to fit with: its weights include the `sampling_weights`."""
        if (weights := self.sampling_weights) is None:
            return self.structure
        own = self.structure.weights
        return replace(self.structure, weights=normalised(weights * (1 if own is None else own)))

    def folds(self, random: np.random.Generator, count: int = FOLDS) -> Folds:
        return self.structure.folds(self.labels, random, count)

    def with_copies(self) -> "Problem":
        """For any score on held-out rows: exact copies are held out together."""
        found = self.structure.with_copies(self.columns, self.y)
        if found is self.structure:
            return self
        note = (
            "Some rows are exact copies of others. They are held out together, so the scores are "
            "those of rows that the model has not seen."
        )
        return replace(self, structure=found, notes=(*self.notes, note))

    @property
    def strays(self) -> Ints:
        """The rows whose label is so rare beside the others that it is taken for a slip."""
        rare = self.counts <= _MOST_STRAY_ROWS
        common = self.counts[~rare]
        if len(common) < 2 or common.min() < _FEWEST_BESIDE_STRAYS:
            rare[:] = False
        rows = np.flatnonzero(rare[self.labels])
        return rows if 100 * len(rows) <= 2 * len(self) else rows[:0]

    def without_strays(self) -> "Problem":
        """A class of one or two rows cannot be learnt, but would redefine every score."""
        if not len(strays := self.strays):
            return self
        kept = np.setdiff1d(np.arange(len(self.classes)), self.labels[strays])
        part = self.take(np.setdiff1d(np.arange(len(self)), strays))
        note = (
            f"Left out {counted(len(strays), 'row')} labelled "
            f"{listed(np.delete(self.classes, kept))} "
            f"(first in {which_rows([self.rows[strays[0]]])}): too few to learn as a class."
        )
        order = None if self.order is None else self.order[np.isin(self.order, kept)]
        return replace(
            part,
            labels=kept.searchsorted(part.labels),
            classes=self.classes[kept],
            given_counts=self.given_counts[kept],
            absent=self.given - int(self.given_counts[kept].sum()),
            order=None if order is None else kept.searchsorted(order),
            notes=(*self.notes, note),
        )

    @property
    def sampled(self) -> bool:
        return bool(len(self) < self.given_counts.sum())

    def take(self, rows: Ints) -> "Problem":
        return replace(
            self,
            columns=self.columns.take(rows),
            labels=self.labels[rows],
            rows=self.rows[rows],
            values=None if self.values is None else self.values[rows],
            structure=self.structure.take(rows),
        )

    def pairs(self) -> Iterator[tuple[int, int]]:
        return combinations(range(len(self.classes)), 2)

    def pair(self, a: int, b: int) -> "Problem":
        """The two-class problem of classes `a` and `b`, with `a < b`."""
        part = self.take(np.flatnonzero((self.labels == a) | (self.labels == b)))
        return replace(
            part,
            labels=(part.labels == b).astype(np.int64),
            classes=self.classes[[a, b]],
            given_counts=self.given_counts[[a, b]],
            notes=(),
            order=None,
        )

    def sample(self, max_rows: int | None, random_state: Seed) -> "Problem":
        """At most `max_rows` rows, in the class shares but for a floor under rare classes."""
        if max_rows is None or len(self) <= check_count("max_rows (--max-rows)", max_rows, 2):
            return self
        counts = self.counts
        if max_rows < np.minimum(counts, 2).sum():
            raise InputError(
                f"A sample of {max_rows:,} rows is too small for {len(counts):,} classes. Raise "
                f"max_rows (--max-rows) to at least {2 * len(counts):,}."
            )
        floor = np.minimum(counts, max(2, min(_CLASS_FLOOR, max_rows // (4 * len(counts)))))
        quotas = _quotas(counts, floor, max_rows)
        random = generator(random_state, "sample")
        chosen = [
            random.choice(np.flatnonzero(self.labels == label), quota, replace=False)
            for label, quota in enumerate(quotas)
        ]
        lifted = (floor > np.ceil(counts * max_rows / len(self))).any()
        how = " that keeps the class shares" if self.values is None else ""
        how += ", but for a floor under rare classes" if lifted else ""
        note = (
            f"Worked on a random sample of {max_rows:,} of the {len(self):,} rows{how}. Raise "
            "max_rows (--max-rows) to use more."
        )
        return replace(self.take(np.sort(np.concatenate(chosen))), notes=(*self.notes, note))


def as_problem(
    X: Any,
    y: Any,
    max_rows: int | None = None,
    random_state: Seed = 0,
    task: str | None = None,
    arguments: RowArguments | None = None,
) -> Problem:
    """Check the input, choose the task if none is given, and sample past `max_rows`."""
    X, arguments = (arguments or RowArguments()).from_columns(X)
    columns = as_columns(X)
    given = len(columns)
    present = arguments.weights(given) > 0
    if task is None and arguments.exposure is not None:
        task = "regression"
    if task is None and not present.all() and np.shape(y)[:1] == (given,):
        task = choose_task(pd.DataFrame(y).iloc[present, 0])
    if choose_task(y, task) == "regression":
        problem = _of_numbers(columns, as_values(y, given), present)
    else:
        check_no_exposure(arguments)
        notes: list[str] = []
        y = y if isinstance(X, Columns) else merged_labels(y, notes)
        problem = replace(_of_classes(columns, y, present), notes=tuple(notes))
    return replace(
        problem,
        columns=columns if len(problem) == given else columns.take(problem.rows),
        absent=given - len(problem),
        structure=arguments.structure(given, problem.rows),
    ).sample(max_rows, random_state)


def check_no_exposure(arguments: RowArguments) -> None:
    if arguments.exposure is not None:
        raise InputError("An exposure multiplies a number, but the target is taken as classes.")


def class_order(y: Any, classes: Array) -> Ints | None:
    """Positions in `classes` from the lowest up, for an ordered category or for numbers."""
    if getattr(getattr(y, "dtype", None), "ordered", False):
        return np.argsort(y.dtype.categories.get_indexer(classes))
    numbers = pd.to_numeric(pd.Series(classes), errors="coerce")
    return None if numbers.isna().any() else np.argsort(numbers.to_numpy())


def _of_classes(columns: Columns, y: Any, present: Bools) -> Problem:
    classes, labels = as_labels(y, len(columns), present)
    if len(classes) < 2:
        raise InputError(
            f"There is only one class, {str(classes[0])!r}. Classification needs at least two."
        )
    rows, order = np.flatnonzero(present), class_order(y, classes)
    return Problem(columns, labels, classes, rows, np.bincount(labels), order=order)


def _of_numbers(columns: Columns, values: Floats, present: Bools) -> Problem:
    rows, note = np.flatnonzero(present & ~np.isnan(values)), unlabelled_note(values)
    if not len(rows):
        raise InputError("Every row with a target has a weight of zero.")
    check_varies(values[rows])
    return Problem(
        columns,
        labels=np.zeros(len(rows), np.int64),
        classes=np.zeros(0),
        rows=rows,
        given_counts=np.array([len(rows)]),
        notes=(note,) if note else (),
        values=values[rows],
    )


def _quotas(counts: Ints, floor: Ints, total: int) -> Ints:
    """Share out `total` in proportion to `counts`, by largest remainders, none under `floor`."""
    lifted = np.zeros(len(counts), dtype=bool)
    while True:
        rate = (total - floor[lifted].sum()) / max(counts[~lifted].sum(), 1)
        exact = np.where(lifted, floor, counts * rate)
        if not (exact < floor).any():
            break
        lifted |= exact < floor
    quotas = exact.astype(np.int64)
    quotas[np.argsort(quotas - exact, kind="stable")[: total - quotas.sum()]] += 1
    return quotas
