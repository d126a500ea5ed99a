"""A score that is worse on later rows than on shuffled ones, by a date or by the file's order.

The last third of the rows is predicted twice, by models that learn from equally many rows: once
from the earlier rows alone, and once from shuffled ones.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from woodgrain._base.arrays import Floats, Ints
from woodgrain.data.kinds.base import Kind
from woodgrain.data.problem import Problem
from woodgrain.diagnosis.finding import Finding, flag_value
from woodgrain.diagnosis.findings.context import FEWEST_ROWS, FOLDS, Context
from woodgrain.diagnosis.findings.drop import Drop
from woodgrain.reading.names import suggests_date, suggests_period

_MOST_DATES = 2
# Such a date gives an age or a tenure, and not the order in which the rows arose.
_ORIGIN = re.compile(r"birth|(?<![a-z])(born|dob|hired?|hiring|built|founded)(?![a-z])")
_SORTED = 0.9  # the steps in one direction less those in the other, as a share of all
_RUNS = 4  # of each class, at most, in a file that is sorted by class


def applies(context: Context) -> bool:
    """Only a date makes it a check of time. The file's order is tried too, but may mean nothing."""
    return context.table.structure.time is None and bool(_dated_splits(context.sample))


def find(context: Context) -> Iterator[Finding]:
    sample = context.sample
    if context.table.structure.time is not None:
        return
    splits: dict[str | None, tuple[Ints, Ints]] = {**_dated_splits(sample)}
    if (by_place := _split(sample.rows.astype(float))) and not _is_sorted(sample):
        splits[None] = by_place
    found = (_tried(context, name, *split) for name, split in splits.items())
    yield from sorted(filter(None, found), key=lambda finding: finding.severity != "warning")[:1]


def _dated_splits(sample: Problem) -> dict[str | None, tuple[Ints, Ints]]:
    columns = sample.columns
    dates = [j for j, kind in enumerate(columns.kinds) if kind.dated]
    dates += [
        j for j, kind in enumerate(columns.kinds) if kind.plain and suggests_date(columns.names[j])
    ]
    splits = ((columns.names[j], _split(columns.values[:, j])) for j in dates[:_MOST_DATES])
    return {name: split for name, split in splits if split}


def _split(times: Floats) -> tuple[Ints, Ints] | None:
    """The earlier rows and the last third, unless a model would be worse for mere want of rows."""
    known = np.sort(times[~np.isnan(times)])
    if len(times) < FEWEST_ROWS or 2 * len(known) < len(times):
        return None
    start = known[len(known) - len(known) // FOLDS]
    earlier, later = np.flatnonzero(times < start), np.flatnonzero(times >= start)
    return (earlier, later) if 2 * len(earlier) >= len(times) else None


def _tried(context: Context, name: str | None, earlier: Ints, later: Ints) -> Finding | None:
    """`name` is None for the file's order."""
    forward = context.refit(context.sample, [(earlier, later)])
    # Earlier rows may mislead about the later ones, or the later ones may be harder for any model.
    same_rows = context.shuffled.take(later)
    paired = Drop.between(context.score, same_rows, forward)
    # One fit has luck of its own, about as large as that of the rows which test it.
    paired = replace(paired, standard_error=math.sqrt(2) * paired.standard_error)
    if not (paired.large or Drop.across(context.score, context.shuffled, forward).large):
        return None

    by = f"by {name!r}" if name else "in the order of the file"
    message = (
        f"Later rows, {by}, differ from earlier ones. On the last third, a light model's "
        f"{context.score.title} is {context.quoted(forward)} after learning from the earlier rows, "
        f"and {context.quoted(same_rows)} after learning from shuffled ones. Over all the shuffled "
        f"rows it is {context.quoted(context.shuffled)}."
    )
    if np.isnan(context.score(forward)):
        message = f"Later rows, {by}, differ from earlier ones: the last third all have one target."
    elif context.score.loss(context.score(forward)) <= context.score.loss(context.score(same_rows)):
        message += " The score hides the loss, which shows in the predictions themselves."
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
    origin = _ORIGIN.search(re.sub("(?<=[a-z])(?=[A-Z])", " ", name or "").lower())
    severity = "note" if origin else "warning"
    return Finding("time", severity, (name,) if name else (), message, action, evidence)


def _is_sorted(sample: Problem) -> bool:
    """Whether the file is sorted by its target, or by a column that is no count of time."""
    if sample.values is None:
        by_target = int(np.count_nonzero(np.diff(sample.labels))) < _RUNS * len(sample.classes)
    else:
        by_target = _follows_order(sample.values)
    columns = sample.columns
    return by_target or any(map(_is_sort_key, columns.values.T, columns.names, columns.kinds))


def _is_sort_key(cells: Floats, name: str, kind: Kind) -> bool:
    values = cells[~np.isnan(cells)]
    distinct = len(np.unique(values))
    if distinct < 2 or 2 * len(values) < len(cells) or suggests_period(name):
        return False
    if kind.coded:
        return bool(distinct < len(values) / 2 and np.count_nonzero(np.diff(values)) < distinct)
    counter = distinct > len(values) / 2 and not (values % 1).any()
    return kind.plain and not counter and _follows_order(values)


def _follows_order(values: Floats) -> bool:
    """Whether they rise or fall throughout, but for a few."""
    steps = np.sign(np.diff(values))
    return bool(abs(steps.sum()) >= _SORTED * np.count_nonzero(steps))
