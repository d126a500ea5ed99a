"""A column whose rows belong together, such as a patient's visits, so that shuffling flatters."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Floats, Ints
from woodgrain._base.seeds import generator
from woodgrain.data.copies import equal_rows
from woodgrain.data.kinds.category import CategoryKind
from woodgrain.data.problem import Problem
from woodgrain.diagnosis.finding import Finding, flag_value
from woodgrain.diagnosis.findings.context import FEWEST_ROWS, Context
from woodgrain.diagnosis.findings.drop import Drop
from woodgrain.reading.names import suggests_identifier

_SCREENED_ROWS = 60_000
_FEWEST_GROUPS = 15
_LARGEST_GROUP = 0.2  # of the rows
_IN_COMPANY = 0.3  # of the rows, at least, follow another of their group
_ALIKE = 0.06  # the least correlation of the target between two rows of a group
_MOST_TRIED = 2
# With fewer, new rows are likely to come from the same groups, as they do for regions or shops.
_MANY_GROUPS = 100
# A category such as a job title has a few common values and a long tail. Its effective number of
# groups (the inverse Simpson index) is then under this share of them, and new rows repeat old ones.
_LONG_TAILED = 0.25


def applies(context: Context) -> bool:
    return context.groups is None and len(context.table) >= FEWEST_ROWS


def find(context: Context) -> Iterator[Finding]:
    table = context.table
    if not applies(context):
        return
    # Exact copies make any column look like a group, and they have a finding of their own.
    kinds = equal_rows(table.columns.values, 0.01, pd.factorize(table.y)[0])
    if kinds is not None:
        table = table.take(np.flatnonzero(~pd.Series(kinds).duplicated()))
    screened = table.sample(max(_SCREENED_ROWS, 2 * len(table.classes)), 0)
    likeness = np.array([_likeness(screened, j) for j in range(table.columns.shape[1])])
    # Whatever is constant within a group is as alike as its name, which is the one to report.
    named = [suggests_identifier(name) for name in table.columns.names]
    ranked = np.argsort(-likeness * np.where(named, 1.5, 1), kind="stable")[:_MOST_TRIED]
    found = [_tried(context, table, j) for j in ranked if likeness[j] >= _ALIKE]
    yield from sorted(filter(None, found), key=lambda finding: finding.severity != "warning")[:1]


def _tried(context: Context, table: Problem, j: int) -> Finding | None:
    name, groups = table.columns.names[j], _groups(table.columns.values[:, j])
    if context.parted_by_time(table, groups):
        return None
    rows, count = context.whole_groups(groups), int(groups.max()) + 1
    part = table.take(rows)
    if table.columns.levels[j] is None:
        part = _with_category(part, groups[rows])
    shuffled, together = context.shuffled_and_together(part, groups[rows])
    drop = Drop.between(context.score, shuffled, together, groups[rows])
    if not drop.large:
        return None
    message = (
        f"Rows that share a value of {name!r} belong together: there are {count:,} such groups, "
        f"of {len(table) / count:,.1f} rows on average. A light model's {context.score.title} is "
        f"{context.quoted(shuffled)} on shuffled rows, but {context.quoted(together)} on groups "
        "that it has not seen."
    )
    action = f"If you will predict for new values of {name!r}, give --group {flag_value([name])}."
    evidence = {
        "groups": count,
        "score_shuffled": context.score(shuffled),
        "score_together": context.score(together),
    }
    effective = len(groups) ** 2 / np.sum(np.bincount(groups) ** 2.0)
    category = effective < _LONG_TAILED * count
    grave = not category and (count >= _MANY_GROUPS or drop.after > 2 * drop.before)
    grave = grave or suggests_identifier(name)
    return Finding("group", "warning" if grave else "note", (name,), message, action, evidence)


def _groups(cells: Floats) -> Ints:
    """A row with no value is a group of its own."""
    groups, values = pd.factorize(cells)
    return np.where(groups < 0, len(values) - 1 + np.cumsum(groups < 0), groups)


def _with_category(part: Problem, groups: Ints) -> Problem:
    """With the groups as a further column, so that a model can recall one named by a number."""
    columns, (codes, kept) = part.columns, pd.factorize(groups)
    wider = replace(
        columns,
        values=np.column_stack([columns.values, codes]),
        names=(*columns.names, ""),
        types=(*columns.types, CategoryKind.name),
        levels=(*columns.levels, tuple(map(str, kept))),
    )
    return replace(part, columns=wider)


def _likeness(table: Problem, j: int) -> float:
    """How much more the target agrees within a value of the column than it has reason to.

    For a quantity, such as an age, rows with the next value agree just as well.
    """
    cells, random = table.columns.values[:, j], generator(0, "findings")
    filled = random.permutation(np.flatnonzero(~np.isnan(cells)))
    kind = table.columns.kinds[j]
    if not (kind.plain or kind.coded) or (cells[filled] % 1).any():
        return 0.0
    _, codes, sizes = np.unique(cells[filled], return_inverse=True, return_counts=True)
    few = len(sizes) < _FEWEST_GROUPS or len(filled) - len(sizes) < _IN_COMPANY * len(table)
    if few or sizes.max() > _LARGEST_GROUP * len(table):
        return 0.0
    order = np.argsort(codes, kind="stable")
    rows, codes = filled[order], codes[order]
    follows = np.flatnonzero(codes[1:] == codes[:-1])
    within = _correlation(table, rows[follows], rows[follows + 1])
    if table.columns.levels[j] is not None or suggests_identifier(table.columns.names[j]):
        return within
    following = np.where(codes[follows] + 1 < len(sizes), codes[follows] + 1, len(sizes) - 2)
    others = (sizes.cumsum() - sizes)[following] + random.integers(sizes[following])
    return within - max(_correlation(table, rows[follows], rows[others]), 0)


def _correlation(table: Problem, first: Ints, second: Ints) -> float:
    """Of the targets of these pairs of rows: Cohen's kappa for classes, by rank for numbers."""
    if table.values is None:
        return float(
            1 - np.mean(table.y[first] != table.y[second]) / (1 - table.shares @ table.shares)
        )
    ranks = pd.Series(table.values).rank().to_numpy()
    return float(1 - np.mean((ranks[first] - ranks[second]) ** 2) / (2 * ranks.var() or 1))
