"""Name the columns in which new rows differ from those that a model learnt from, and say how.

Each column is compared by a few dozen shares of its rows: those that are blank, those below each of
the training quantiles, those between two of them, those of each common level, and so on. A share
has drifted if its change is both too large to be chance and large enough to matter.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import rel_entr
from sklearn.utils.validation import check_is_fitted

from woodgrain._base.arrays import Bools, Floats, Ints
from woodgrain._base.errors import InputError
from woodgrain._base.results import Result
from woodgrain._base.text import printable
from woodgrain._base.words import counted, listed, percent
from woodgrain.data.columns import Columns
from woodgrain.data.dates import date_text, duration_text
from woodgrain.data.estimator import TableEstimator
from woodgrain.data.schema import Schema
from woodgrain.data.summary import Summary, comparable, count
from woodgrain.serving.predicting import chunks_for

# Shared among the columns. The bound behind it is loose, so false alarms are rarer than this.
_FALSE_ALARMS = 0.01
_TESTS_A_COLUMN = 5  # its shares overlap, so they act as about this many separate tests
_LEAST_CHANGE = 0.1
_LEAST_NOVELTY = 0.02  # this is change enough where it multiplies a share by ten
_KEPT_ROWS = 1000  # of each batch, to tell a change of unit by


@dataclass(frozen=True, eq=False, repr=False)
class Drift(Result):
    """How some new rows differ from those that a model learnt from.

    Attributes
    ----------
    drifted : whether any column has drifted.
    columns : a row for each column that the model uses, worst first. `distance` is the largest
        change in a share of its rows, from 0 to 1. `drifted` says whether it has drifted, and
        `message` how.
    rows : the number of new rows.
    """

    drifted: bool
    columns: pd.DataFrame
    rows: int

    def __repr__(self) -> str:
        moved = self.columns[self.columns["drifted"]]
        heading = f"{len(moved):,} of {counted(len(self.columns), 'column')}"
        lines = (printable(f"  {one.column}: {one.message}") for one in moved.itertuples())
        return "\n".join([f"Drift in {heading}, on {counted(self.rows, 'new row')}", *lines])


def drift(model: Any, X: Any) -> Drift:
    """Compare the rows of `X` with the summary that `model` keeps of its training rows."""
    return _drift(model, [X])


def drift_of_file(model: Any, path: str, **reading: Any) -> Drift:
    """As `drift`, for a file of any length. `reading` has the options for its format."""
    return _drift(model, (chunk.X for chunk in chunks_for(model, path, **reading)))


def _drift(model: Any, batches: Iterable[Any]) -> Drift:
    summary = _summary_of(model)
    tally = _Tally(model._encoder.schema, summary)
    for batch in batches:
        tally.add(model._encoder.match(batch, type(model).__name__, model._notation))
    used = [j for j, kind in enumerate(tally.schema.types) if kind != "unused"]
    needed = np.log(len(used) * _TESTS_A_COLUMN / _FALSE_ALARMS)
    found = pd.DataFrame(
        [_Column(tally, j, needed).verdict() for j in used],
        columns=["column", "distance", "drifted", "message"],
    ).sort_values(["drifted", "distance"], ascending=False, kind="stable", ignore_index=True)
    return Drift(bool(found["drifted"].any()), found, tally.rows)


def _summary_of(model: Any) -> Summary:
    if not isinstance(model, TableEstimator):
        raise InputError(f"drift takes one of woodgrain's models, not a {type(model).__name__}.")
    check_is_fitted(model)
    if model._summary is None:
        raise InputError(
            "This model has no summary of its training columns, as model file format 1 keeps none. "
            "Fit and save it again to check for drift."
        )
    return model._summary


class _Tally:
    """The new rows, counted about the summary's edges."""

    def __init__(self, schema: Schema, summary: Summary) -> None:
        self.schema, self.summary, self.rows = schema, summary, 0
        self.counts = np.zeros_like(summary.counts)
        self.far = np.zeros(len(schema.names), np.int64)
        self.kept: list[Floats] = []
        self.unknown: dict[int, list[str]] = {j: [] for j in schema.positions}

    def add(self, columns: Columns) -> None:
        cells, far = comparable(self.schema, columns), self.summary.far_limits(self.schema)
        cells.sort(axis=1)
        self.rows += len(columns)
        self.counts += count(cells, self.summary.edges)
        self.far += ((cells < far[:, :1]) | (cells > far[:, 1:])).sum(axis=1)
        self.kept.append(cells[:, :: len(columns) // _KEPT_ROWS + 1].copy())
        for j, examples in self.unknown.items():
            values, levels = columns.values[:, j], columns.levels[j] or ()
            times = np.bincount(values[~np.isnan(values)].astype(int))
            seen = (levels[code] for code in np.argsort(-times)[: np.count_nonzero(times)])
            examples += [v[:60] for v in seen if v not in self.schema.positions[j]][:3]


class _Shares(NamedTuple):
    """Some shares of a column's rows, in training and now, and which of them have drifted."""

    old: Floats
    new: Floats
    drifted: Bools

    @property
    def distance(self) -> float:
        return float(np.abs(self.new - self.old).max())

    @property
    def worst(self) -> int:
        """The one that has drifted most, and among those a share that has grown."""
        change = self.new - self.old
        return int(np.argmax(self.drifted * (np.abs(change) + 1e-9 * (change > 0))))

    def words(self, which: int = 0) -> str:
        new, old = percent(self.new[which], 0), percent(self.old[which], 0)
        return f"{new} of the rows, against {old} in training"


class _Column:
    """The comparison of one column. `needed` is the evidence that a change needs, in nats."""

    def __init__(self, tally: _Tally, j: int, needed: float) -> None:
        self.tally, self.j, self.needed = tally, j, needed
        self.kind, self.edges = tally.schema.types[j], tally.summary.edges[j]
        self.old, self.new = tally.summary.counts[j], tally.counts[j]

    def verdict(self) -> tuple[str, float, bool, str]:
        rows = self.tally.summary.rows, self.tally.rows
        gaps = self._compare(rows[0] - self.old[-1:], rows[1] - self.new[-1:], *rows)
        findings = [(gaps, f"It is blank in {gaps.words()}.")]
        if self.old[-1] and self.new[-1]:
            methods = {"category": self._of_levels, "date": self._of_dates}
            findings += methods.get(self.kind, self._of_numbers)()
        distance = max(shares.distance for shares, _ in findings)
        drifted = [(shares, words) for shares, words in findings if shares.drifted.any()]
        # The findings come plainest first, so the first that explains much of it is told.
        largest = max((shares.distance for shares, _ in drifted), default=0)
        told = (words for shares, words in drifted if 2 * shares.distance >= largest)
        return self.tally.schema.names[self.j], distance, bool(drifted), next(told, "No drift.")

    def _of_levels(self) -> list[tuple[_Shares, str]]:
        common = self._of_filled(lambda counts: counts[1:-2:2] - counts[:-3:2])
        unknown = self._of_filled(lambda counts: counts[-1:] - counts[-3])
        level = (self.tally.schema.levels[self.j] or ())[int(self.edges[common.worst])]
        examples = listed([*dict.fromkeys(self.tally.unknown[self.j])][:3])
        findings = [(common, f"It is {level[:60]!r} in {common.words(common.worst)}.")]
        if unknown.new[0] > unknown.old[0]:
            new = f"It has new values, such as {examples}, in {percent(unknown.new[0], 0)}"
            findings.insert(0, (unknown, f"{new} of the rows."))
        return findings

    def _of_dates(self) -> list[tuple[_Shares, str]]:
        far = self._compare(np.zeros(1), self.tally.far[[self.j]], self.old[-1], self.new[-1])
        return [(far, f"It is over ten years outside {self._range()} in {far.words()}.")]

    def _of_numbers(self) -> list[tuple[_Shares, str]]:
        outside = self._of_filled(lambda counts: counts[:1] + counts[-1] - counts[-2])
        below = self._of_filled(lambda counts: counts[:-1])
        between = self._of_filled(lambda counts: np.maximum(counts[2:-1:2] - counts[1:-2:2], 0))
        edge, gap = below.worst, between.worst
        side = f"{'at most' if edge % 2 else 'below'} {self._value(self.edges[edge // 2])}"
        bounds = " and ".join(map(self._value, self.edges[gap : gap + 2]))
        findings = [
            (
                outside,
                f"It is outside {self._range()} in {percent(outside.new[0], 0)} of the rows.",
            ),
            (below, f"It is {side} in {below.words(edge)}."),
            (between, f"It is between {bounds} in {between.words(gap)}."),
        ]
        if any(shares.drifted.any() for shares, _ in findings) and (factor := self._factor()):
            size = f"{float(f'{max(factor, 1 / factor):.2g}'):,g} times"
            words = f"Its values are about {size} {'as large as' if factor > 1 else 'smaller than'}"
            return [
                (shares, f"{words} in training. Has its unit changed?") for shares, _ in findings
            ]
        return findings

    def _factor(self) -> float | None:
        """What all the quantiles have been multiplied by, if they agree on a factor."""
        cells = np.concatenate([kept[self.j] for kept in self.tally.kept])
        if not len(cells := cells[~np.isnan(cells)]):
            return None
        ranks = (self.old[:-1:2] + self.old[1::2]) / (2 * self.old[-1])
        now = np.quantile(cells, ranks, method="nearest")
        alike = np.sign(now) * np.sign(self.edges) > 0
        if 2 * alike.sum() <= np.count_nonzero(self.edges):
            return None
        logs = np.log(np.abs(now[alike])) - np.log(np.abs(self.edges[alike]))
        low, middle, high = np.quantile(logs, [0.25, 0.5, 0.75])
        agreed = np.log(1.5) < abs(middle) < 700 and high - low < abs(middle) / 4
        return float(np.exp(middle)) if agreed else None

    def _of_filled(self, events: Any) -> _Shares:
        return self._compare(events(self.old), events(self.new), self.old[-1], self.new[-1])

    def _compare(self, old: Floats | Ints, new: Ints, old_rows: int, new_rows: int) -> _Shares:
        """By the G-test of each pair of counts."""
        before, now, pooled = old / old_rows, new / new_rows, (old + new) / (old_rows + new_rows)
        evidence = sum(
            rows * (rel_entr(share, pooled) + rel_entr(1 - share, 1 - pooled))
            for rows, share in ((old_rows, before), (new_rows, now))
        )
        novel = (now - before >= _LEAST_NOVELTY) & (now >= 10 * before)
        large = novel | (np.abs(now - before) >= _LEAST_CHANGE)
        return _Shares(before, now, large & (evidence > self.needed))

    def _range(self) -> str:
        return f"its range in training, {' to '.join(map(self._value, self.edges[[0, -1]]))},"

    def _value(self, value: float) -> str:
        if self.kind == "date":
            return date_text(value)[:10]
        return duration_text(value) if self.kind == "duration" else f"{value:,.6g}"
