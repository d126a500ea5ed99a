"""Rows that have equal cells but different labels, and the error that they force."""

from dataclasses import dataclass

import pandas as pd

from woodgrain._base.words import counted, percent
from woodgrain.data.copies import equal_rows
from woodgrain.data.problem import Problem

_NOTABLE = 0.25  # of the best model's error


@dataclass(frozen=True)
class Conflicts:
    """Rows that have the same cells as another row, but a different label.

    Attributes:
        rows: how many there are.
        least_error: the share of all rows that even a model which knew them by heart gets wrong.
        matter: whether that is a quarter or more of the best model's error.
    """

    rows: int
    least_error: float
    matter: bool

    @property
    def note(self) -> str | None:
        if not self.rows:
            return None
        outcome = "a large part of the error: only new columns can tell such rows apart"
        return (
            f"{counted(self.rows, 'row')} have the same cells as a row with another label. "
            f"They force {percent(self.least_error)} error, which is "
            f"{outcome if self.matter else 'too little to be what holds the models back'}."
        )


def conflicts(problem: Problem, error: float) -> Conflicts:
    cells = equal_rows(problem.columns.values, least=1 / (len(problem) + 1))
    if cells is None:
        return Conflicts(0, 0.0, False)
    weights = pd.Series(problem.weighted.weights, range(len(problem)), float).fillna(1)
    by_label = weights.groupby([cells, problem.labels]).sum().groupby(level=0)
    mixed = by_label.size().to_numpy() > 1
    least = float((by_label.sum() - by_label.max()).sum() / weights.sum())
    return Conflicts(int(mixed[cells].sum()), least, least > 0 and least >= _NOTABLE * error)
