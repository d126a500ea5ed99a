"""A score that is worse on later rows than on shuffled ones, by a date or by the file's order.

The last third of the rows is predicted twice, by models that learn from equally many rows: once
from the earlier rows alone, and once from shuffled ones.
"""

from collections.abc import Iterator

import numpy as np

from woodgrain._base.arrays import Floats
from woodgrain.data.problem import Problem
from woodgrain.diagnosis.findings.context import FEWEST_ROWS, FOLDS, Context
from woodgrain.diagnosis.findings.drop import Drop
from woodgrain.diagnosis.findings.finding import Finding, flag_value
from woodgrain.reading.names import suggests_date, suggests_period

_MOST_DATES = 2
_SORTED = 0.9  # the steps in one direction less those in the other, as a share of all
_RUNS = 4  # of each class, at most, in a file that is sorted by class


def find(context: Context) -> Iterator[Finding]:
    sample = context.sample
    if context.time is not None or len(sample) < FEWEST_ROWS:
        return
    columns = sample.columns
    dates = [j for j, kind in enumerate(columns.types) if kind == "date"]
    dates += [
        j
        for j, kind in enumerate(columns.types)
        if kind == "number" and suggests_date(columns.names[j])
    ]
    orders = [(columns.names[j], columns.values[:, j]) for j in dates[:_MOST_DATES]]
    for name, times in orders:
        if found := _tried(context, name, times):
            yield found
            return
    if not _sorted_by_target(sample) and (
        found := _tried(context, None, sample.rows.astype(float))
    ):
        yield found


def _tried(context: Context, name: str | None, times: Floats) -> Finding | None:
    """`name` is None for the file's order."""
    sample, known = context.sample, np.sort(times[~np.isnan(times)])
    if 2 * len(known) < len(times):
        return None
    start = known[len(known) - len(known) // FOLDS]
    earlier, later = np.flatnonzero(times < start), np.flatnonzero(times >= start)
    if len(earlier) < len(times) / 2:  # the model would be worse merely for want of rows
        return None
    forward = context.refit(sample, [(earlier, later)])
    # Earlier rows may mislead about the later ones, or the later ones may be harder for any model.
    same_rows = context.shuffled.take(later)
    drops = Drop.between(same_rows, forward), Drop.across(context.shuffled, forward)
    if not any(drop.large for drop in drops):
        return None

    key = None if name else _sort_key(sample)
    by = f"by {name!r}" if name else "in the order of the file"
    message = (
        f"Later rows, {by}, differ from earlier ones. On the last third, a small model's "
        f"{context.score.title} is {context.quoted(forward)} after learning from the earlier rows, "
        f"and {context.quoted(same_rows)} after learning from shuffled ones. Over all the shuffled "
        f"rows it is {context.quoted(context.shuffled)}."
    )
    if np.isnan(context.score(forward)):
        message = f"Later rows, {by}, differ from earlier ones: the last third all have one target."
    elif context.score.loss(context.score(forward)) <= context.score.loss(context.score(same_rows)):
        message += " The score hides the loss, which shows in the predictions' squared error."
    if key:
        message += f" The file is sorted by {key!r}, which may be the whole reason."
    action = (
        f"If you will predict later rows, analyse again with --time {flag_value([name])}."
        if name
        else "If the file is in time order, give it a column of dates or row numbers, and name "
        "that with --time. If its order means nothing, the shuffled score stands."
    )
    evidence = {
        "score_shuffled": context.score(context.shuffled),
        "score_later": context.score(forward),
    }
    concerned = tuple(filter(None, [name, key]))
    return Finding("time", "note" if key else "warning", concerned, message, action, evidence)


def _sorted_by_target(sample: Problem) -> bool:
    if sample.values is not None:
        return _follows_order(sample.values)
    return bool(np.count_nonzero(np.diff(sample.labels)) < _RUNS * len(sample.classes))


def _sort_key(sample: Problem) -> str | None:
    """A column that the file is sorted by, unless it may be a count of time."""
    columns = sample.columns
    for cells, name, kind in zip(columns.values.T, columns.names, columns.types, strict=True):
        values = cells[~np.isnan(cells)]
        distinct = len(np.unique(values))
        if not 1 < distinct < len(values) / 2 or suggests_period(name):
            continue
        if kind == "category" and np.count_nonzero(np.diff(values)) == distinct - 1:
            return name
        if kind == "number" and _follows_order(values):
            return name
    return None


def _follows_order(values: Floats) -> bool:
    """Whether they rise or fall throughout, but for a few."""
    steps = np.sign(np.diff(values))
    return bool(abs(steps.sum()) >= _SORTED * np.count_nonzero(steps))
