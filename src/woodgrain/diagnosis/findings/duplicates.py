"""Copies of a row, which land on both sides of a split and vouch for each other.

Equal rows need not be copies: where columns have few values, separate cases coincide, and new rows
will too. Those disagree on the target as often as the model expects, while copies agree.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Floats, Ints
from woodgrain._base.seeds import generator
from woodgrain._base.words import listed, percent
from woodgrain.data.copies import equal_rows
from woodgrain.data.problem import Problem
from woodgrain.diagnosis.finding import Finding
from woodgrain.diagnosis.findings.context import FEWEST_ROWS, Context
from woodgrain.diagnosis.findings.drop import squared_errors, targets_of
from woodgrain.evaluation.held_out import HeldOut

_NOTABLE = 0.02  # of the rows
_MOST_COUNTERS = 2
_AGREEMENT = 0.6  # 0 is that of separate cases, and 1 that of copies
_HIDDEN = 0.07  # of a model's error, which it could shed by recalling the copies
_NEARLY_PERFECT = 0.01  # of the constant answer's error


def applies(context: Context) -> bool:
    return len(context.table) >= FEWEST_ROWS


def find(context: Context) -> Iterator[Finding]:
    table = context.table
    cells, counters = _compared_cells(table)
    kinds = equal_rows(cells, _NOTABLE)
    if kinds is None or not applies(context) or context.parted_by_time(table, kinds):
        return
    repeats = pd.Series(kinds).duplicated().to_numpy()
    if context.groups is not None:  # a copy within its own group is already kept with it
        repeats = repeats & ~pd.DataFrame({"a": kinds, "b": context.groups}).duplicated().to_numpy()
    copies, rows = int(repeats.sum()), context.whole_groups(kinds)
    if copies < _NOTABLE * len(table):
        return
    apart = f", apart from {listed(counters)}" if counters else ""
    share = percent(copies / len(table))
    message = f"{copies:,} of the {len(table):,} rows ({share}) repeat an earlier row{apart}."
    evidence: dict[str, float] = {"copies": copies}
    named = context.named(table, np.flatnonzero(repeats))
    if 2 * _by_chance(cells) < copies:
        part = table.take(rows)
        together = context.cross_validate(part, kinds[rows])
        agreement, hidden = _agreement(together, kinds[rows])
        if agreement >= _AGREEMENT:
            shuffled = context.cross_validate(part)
            message += (
                f" A model is then tested on rows that it has learnt. A small model's "
                f"{context.score.title} is {context.quoted(shuffled)} on shuffled rows, and "
                f"{context.quoted(together)} when copies are kept together. A larger model "
                "recalls more, and is flattered more."
            )
            evidence |= {
                "score_shuffled": context.score(shuffled),
                "score_together": context.score(together),
            }
            action = "If they repeat one observation, keep one row of each and analyse again."
            severity = "warning" if hidden >= _HIDDEN else "note"
            yield Finding("duplicates", severity, counters, message, action, evidence, named)
            return
    if not counters:
        message += " They seem to be separate cases that are alike, which do not flatter the score."
        action = "Keep them, since new rows will repeat in the same way."
        yield Finding("duplicates", "note", (), message, action, evidence, named)


def _compared_cells(table: Problem) -> tuple[Floats, tuple[str, ...]]:
    """The cells, less a row number or a time of entry, which would make every copy differ."""
    columns = table.columns
    whole = (columns.values[:1000] % 1 == 0).all(axis=0) | (np.array(columns.types) == "date")
    counters = [j for j in np.flatnonzero(whole) if pd.Series(columns.values[:, j]).is_unique]
    if not 0 < len(counters) <= min(_MOST_COUNTERS, columns.shape[1] - 1):
        return columns.values, ()
    return np.delete(columns.values, counters, axis=1), tuple(columns.names[j] for j in counters)


def _by_chance(cells: Floats) -> int:
    """The rows that would repeat if each column were shuffled on its own."""
    kinds = equal_rows(generator(0, "findings").permuted(cells, axis=0), _NOTABLE / 2)
    return 0 if kinds is None else len(kinds) - int(kinds.max()) - 1


def _agreement(together: HeldOut, kinds: Ints) -> tuple[float, float]:
    """The share of the error that equal rows have in common: of their own, and of the table's."""
    errors, (truth, _) = squared_errors(together), targets_of(together)
    variances = pd.DataFrame(truth).groupby(kinds).transform("var").sum(axis=1, skipna=False)
    repeated = variances.notna().to_numpy()
    shared = errors[repeated].sum() - variances.sum()
    if errors.mean() < _NEARLY_PERFECT:
        return float(variances.sum() == 0), 0.0
    return shared / max(errors[repeated].sum(), 1e-12), shared / errors.sum()
