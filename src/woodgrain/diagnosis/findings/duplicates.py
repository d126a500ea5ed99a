"""Copies of a row, which vouch for each other if they land on both sides of a split.

A problem holds its exact copies out together. Those that differ in a row number escape that.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Floats
from woodgrain._base.words import listed, percent
from woodgrain.data.copies import equal_rows, exact_copies
from woodgrain.data.problem import Problem
from woodgrain.diagnosis.finding import Finding, flag_value
from woodgrain.diagnosis.findings.context import FEWEST_ROWS, Context
from woodgrain.diagnosis.findings.drop import Drop, relative_losses
from woodgrain.diagnosis.findings.words import near_copies

_NOTABLE = 0.02  # of the rows
_MOST_COUNTERS = 2
_MOST_TEXTS = 50_000  # rows, from the first
_FLATTERING = 0.035  # of the rows; with their originals, a model can recall twice as many
_NEARLY_PERFECT = 0.01  # of the constant answer's error


def applies(context: Context) -> bool:
    return len(context.table) >= FEWEST_ROWS


def find(context: Context) -> Iterator[Finding]:
    """The gravest that is found, since copies of a row are copies of its text too."""
    found = [*_of_rows(context)]
    if applies(context) and not any(one.severity == "warning" for one in found):
        worded = [j for j, kind in enumerate(context.table.columns.kinds) if kind.worded]
        found += filter(None, (_of_text(context, j) for j in worded))
    yield from sorted(found, key=lambda one: one.severity != "warning")[:1]


def _of_text(context: Context, j: int) -> Finding | None:
    table = context.table.take(np.arange(min(len(context.table), _MOST_TEXTS)))
    kinds, name = near_copies(table.columns.strings(j)), table.columns.names[j]
    repeats = pd.Series(kinds).duplicated().to_numpy()
    if (groups := table.structure.groups) is not None:
        repeats = repeats & ~pd.DataFrame({"a": kinds, "b": groups}).duplicated().to_numpy()
    if (copies := int(repeats.sum())) < _NOTABLE * len(table) or context.parted_by_time(
        table, kinds
    ):
        return None
    part = table.take(rows := context.whole_groups(kinds))
    shuffled, together = context.shuffled_and_together(part, kinds[rows])
    flatter = (
        copies >= _FLATTERING * len(table) and Drop.between(context.score, shuffled, together).sure
    )
    message = (
        f"In {copies:,} of {len(table):,} rows ({percent(copies / len(table))}), {name!r} is a "
        f"copy or a near copy of an earlier text. A light model's {context.score.title} is "
        f"{context.quoted(shuffled)} on shuffled rows, and {context.quoted(together)} when those "
        "are kept together."
    )
    action = "If they repeat one observation, keep one row of each, or tie them with --group."
    evidence = {
        "copies": copies,
        "score_shuffled": context.score(shuffled),
        "score_together": context.score(together),
    }
    severity, named = (
        "warning" if flatter else "note",
        context.named(table, np.flatnonzero(repeats)),
    )
    return Finding("duplicates", severity, (name,), message, action, evidence, named)


def _of_rows(context: Context) -> Iterator[Finding]:
    table, kept = context.table, context.table.structure.copies
    cells, counters = _compared_cells(table)
    kinds = equal_rows(cells, _NOTABLE)
    if kinds is None or not applies(context) or context.parted_by_time(table, kinds):
        return
    # A copy within its own group is already kept with it.
    repeats = pd.Series(kinds).duplicated().to_numpy()
    if context.groups is not None:
        repeats = repeats & ~pd.DataFrame({"a": kinds, "b": context.groups}).duplicated().to_numpy()
    if (copies := int(repeats.sum())) < _NOTABLE * len(table):
        return
    apart = f", apart from {listed(counters)}" if counters else ""
    share = percent(copies / len(table))
    message = f"{copies:,} of the {len(table):,} rows ({share}) repeat an earlier row{apart}."
    action = "If they repeat one observation, keep one row of each."
    evidence: dict[str, float] = {"copies": copies}
    severity = "note"
    compared = [j for j, name in enumerate(table.columns.names) if name not in counters]
    if kept:
        message += " Copies are held out together, so they do not flatter the score."
    elif exact_copies(table.columns.select(compared), table.y) is not None:
        rows = context.whole_groups(kinds)
        part = table.take(rows)
        shuffled, together = context.shuffled_and_together(part, kinds[rows])
        message += (
            f" A model is then tested on rows that it has learnt. A light model's "
            f"{context.score.title} is {context.quoted(shuffled)} on shuffled rows, and "
            f"{context.quoted(together)} when copies are kept together. A larger model "
            "recalls more, and is flattered more."
        )
        if counters:
            action += f" With --drop {flag_value(counters)}, copies are held out together."
        evidence["score_shuffled"] = context.score(shuffled)
        evidence["score_together"] = context.score(together)
        left = relative_losses(context.score, together)[0].mean()
        if copies >= _FLATTERING * len(table) and left >= _NEARLY_PERFECT:
            severity = "warning"
    elif counters:
        return
    else:
        message += " They seem to be separate cases that are alike, which do not flatter the score."
        action = "Keep them, since new rows will repeat in the same way."
    named = context.named(table, np.flatnonzero(repeats))
    yield Finding("duplicates", severity, counters, message, action, evidence, named)


def _compared_cells(table: Problem) -> tuple[Floats, tuple[str, ...]]:
    """The cells, less a row number or a time of entry, which would make every copy differ."""
    columns = table.columns
    whole = (columns.values[:1000] % 1 == 0).all(axis=0) | [kind.dated for kind in columns.kinds]
    whole &= [not kind.worded for kind in columns.kinds]
    counters = [j for j in np.flatnonzero(whole) if pd.Series(columns.values[:, j]).is_unique]
    if not 0 < len(counters) <= min(_MOST_COUNTERS, columns.shape[1] - 1):
        return columns.values, ()
    return np.delete(columns.values, counters, axis=1), tuple(columns.names[j] for j in counters)
