"""A checked problem, of classes or numbers: the entry of every function of `X, y`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain._base.errors import InputError, check_count
from woodgrain._base.seeds import Seed, generator
from woodgrain.data.columns import Columns, as_columns
from woodgrain.reading.labels import (
    as_labels,
    as_values,
    check_varies,
    choose_task,
    unlabelled_note,
)

# A sample keeps this many rows of a rare class, so that each half still holds a few.
_CLASS_FLOOR = 10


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
    unlabelled: int = 0  # rows of the input that were left out for having no target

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
        return int(self.given_counts.sum()) + self.unlabelled

    @property
    def counts(self) -> Ints:
        return np.bincount(self.labels, minlength=len(self.classes))

    @property
    def shares(self) -> Floats:
        """The input's class shares. Weighting by these undoes a sample's floor."""
        return self.given_counts / self.given_counts.sum()

    @property
    def baseline(self) -> float:
        """The error of always answering with the largest class."""
        return float(1 - self.shares.max())

    @property
    def row_weights(self) -> Floats | None:
        """Weights that undo a sample's floor under rare classes; None where there was none."""
        expected = self.shares * len(self)
        if (np.abs(self.counts - expected) <= 1).all():
            return None
        return (expected / self.counts)[self.labels]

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
    X: Any, y: Any, max_rows: int | None = None, random_state: Seed = 0, task: str | None = None
) -> Problem:
    """Check `X` and `y`, choose the task if none is given, and sample past `max_rows`."""
    columns = as_columns(X)
    if choose_task(y, task) == "regression":
        problem = _of_numbers(columns, as_values(y, len(columns)))
    else:
        problem = _of_classes(columns, *as_labels(y, len(columns)))
    return problem.sample(max_rows, random_state)


def _of_classes(columns: Columns, classes: Array, labels: Ints) -> Problem:
    if len(classes) < 2:
        raise InputError(
            f"There is only one class, {str(classes[0])!r}. Classification needs at least two."
        )
    return Problem(columns, labels, classes, np.arange(len(labels)), np.bincount(labels))


def _of_numbers(columns: Columns, values: Floats) -> Problem:
    check_varies(values)
    rows, note = np.flatnonzero(~np.isnan(values)), unlabelled_note(values)
    return Problem(
        columns.take(rows) if note else columns,
        labels=np.zeros(len(rows), np.int64),
        classes=np.zeros(0),
        rows=rows,
        given_counts=np.array([len(rows)]),
        notes=(note,) if note else (),
        values=values[rows],
        unlabelled=len(values) - len(rows),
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
