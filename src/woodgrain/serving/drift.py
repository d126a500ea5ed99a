"""Name the columns in which new rows differ from those that a model learnt from, and say how.

Each column is compared by a few dozen shares of its rows: those that are blank, those below each of
the training quantiles, those between two of them, those of each common level, and so on. A share
has drifted if its change is both too large to be chance and large enough to matter. Chance
allows for weights, groups and exact copies, among the training rows and among the new.
"""

from contextvars import copy_context
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from woodgrain._base.arrays import Bools, Floats, Ints
from woodgrain._base.errors import InputError
from woodgrain._base.results import Result
from woodgrain._base.seeds import generator
from woodgrain._base.text import printable
from woodgrain._base.words import PLACES_IN_FILE, counted, listed, percent, which_rows
from woodgrain.data import summary as layout
from woodgrain.data.columns import Columns, as_block
from woodgrain.data.design_effects import g_test
from woodgrain.data.estimator import TableEstimator
from woodgrain.data.row_arguments import RowArguments
from woodgrain.data.schema import Schema
from woodgrain.data.summary import MOST_ROWS, SHARES, Summary, comparable, shares
from woodgrain.data.text.features import TextModel, text_models
from woodgrain.reading.names import find_column, tidy
from woodgrain.reading.numerals import parse_numbers
from woodgrain.reading.reader import TableReader
from woodgrain.serving.chunks import sample_of_file

# Shared among the columns. The bound behind it is loose, so false alarms are rarer than this.
_FALSE_ALARMS = 0.01
_TESTS_A_COLUMN = 5  # its shares overlap, so they act as about this many separate tests
_LEAST_CHANGE = 0.1
_LEAST_TENFOLD_CHANGE = 0.02  # this is change enough where a share grows or shrinks tenfold
_FEW_VALUES = 10
_FEWEST_DEGREES = 4  # of freedom; with fewer, no change at all could be told from chance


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
    ahead : a sentence on the rows that lie further ahead in time than any test, or None.
    """

    drifted: bool
    columns: pd.DataFrame
    rows: int
    ahead: str | None = None

    def __repr__(self) -> str:
        moved = self.columns[self.columns["drifted"]]
        heading = f"{len(moved):,} of {counted(len(self.columns), 'column')}"
        lines = (printable(f"  {one.column}: {one.message}") for one in moved.itertuples())
        title = f"Drift in {heading}, on {counted(self.rows, 'new row')}"
        return "\n".join([title, *lines, *([printable(self.ahead)] if self.ahead else [])])


def drift(model: Any, X: Any, groups: Any = None) -> Drift:
    """Compare the rows of `X` with the summary that `model` keeps of its training rows.

    `groups` says which rows belong together, such as one patient's: a value for each row, or the
    name of a column of `X`. Columns that `fit` named as its groups or weights serve here too, if
    `X` has them. With no groups, the rows are taken to be grouped as the training rows were.
    """
    summary, labels = _summary_of(model), [*map(str, getattr(X := as_block(X), "columns", ()))]
    named = {role: name for role, name in model._row_columns.items() if name in labels}
    given = RowArguments(**named | ({} if groups is None else {"groups": groups})).from_columns(X)[
        1
    ]
    columns = model._matcher.match(X)
    return _drift(model, summary, columns, given, len(columns))


def drift_of_file(model: Any, path: str, group: str | None = None, **reading: Any) -> Drift:
    """As `drift`, for a file of any length. `reading` has the options for its format."""
    summary, named, opened = _summary_of(model), dict[str, str](), []

    def kept(source: TableReader) -> list[str]:
        named.update((role, own) for role, own in model._row_columns.items() if own in source.names)
        if group is not None:
            named["groups"] = find_column(group, source.names, "--group")
        opened.append(source)
        return [*set(named.values())]

    X, cells, rows = sample_of_file(model, path, MOST_ROWS, kept, **reading)
    values = {role: cells[name].map(tidy) for role, name in named.items()}
    if "groups" in values:
        values["groups"] = values["groups"].replace("", None)
    if "sample_weight" in values:
        values["sample_weight"] = parse_numbers([*values["sample_weight"]], opened[0].decimal)[0]
    columns = model._matcher.match(X)
    context = copy_context()
    context.run(PLACES_IN_FILE.set, (opened[0].unit, X.index))
    return context.run(_drift, model, summary, columns, RowArguments(**values), rows)


def _drift(model: Any, summary: Summary, columns: Columns, given: RowArguments, rows: int) -> Drift:
    """`columns` are some of the new `rows`."""
    weights = given.weights(len(columns))
    chosen = np.flatnonzero(weights)
    if len(chosen) > MOST_ROWS:
        chosen = generator(0, "drift").choice(chosen, MOST_ROWS, replace=False)
    groups = None if given.groups is None else _groups(given.groups, len(columns))[chosen]
    both = _Samples(model._encoder.schema, summary, columns.take(chosen), weights[chosen], groups)
    texts = text_models(model._encoder.steps)
    found = pd.DataFrame(
        [_Column(both, j).verdict(texts.get(j)) for j in both.used],
        columns=["column", "distance", "drifted", "message"],
    ).sort_values(["drifted", "distance"], ascending=False, kind="stable", ignore_index=True)
    ahead = model._horizon and model._horizon.note(columns)
    return Drift(bool(found["drifted"].any()), found, rows, ahead)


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


def _groups(groups: Any, rows: int) -> Ints:
    if np.shape(groups) not in ((rows,), (rows, 1)):
        raise InputError(
            f"groups must hold a value for each of the {rows:,} rows, or name a column."
        )
    codes = pd.factorize(np.asarray(groups, dtype=object).ravel())[0]
    if (codes < 0).any():
        raise InputError(
            f"The group is missing in {which_rows([codes.argmin()])}. Give each row a group, or "
            "leave it out."
        )
    return codes


class _Samples:
    """The training rows and the new ones, counted about the same edges."""

    def __init__(
        self, schema: Schema, summary: Summary, new: Columns, weights: Floats, groups: Ints | None
    ) -> None:
        self.schema, self.summary, self.columns, self.rows = schema, summary, new, len(new)
        self.weights = weights / weights.mean()
        self.counts, self.design = summary.tally(schema, comparable(schema, new), weights, groups)
        self.used = [j for j, kind in enumerate(schema.kinds) if kind.used]
        self.times, self.far = summary.times(schema), summary.far_limits(schema)

    def effects(self, j: int) -> tuple[Floats, Floats]:
        """The design effects of a column's shares, in training and now."""
        designs = self.summary.design, self.design
        correlations = np.fmax(designs[0].correlations(j), designs[1].correlations(j))
        chances = (own.by_chance(designs[0]) if self._discrete else 0 for own in designs)
        old, new = (
            np.broadcast_to(design.effect(j, correlations, size, chance), SHARES)
            for design, size, chance in zip(designs, self._group_sizes, chances, strict=True)
        )
        return old, new

    @cached_property
    def needed(self) -> float:
        """The evidence that a change needs, in nats.

        Few groups give their variance only roughly, so they need more, as in Student's test.
        """
        needed = np.log(len(self.used) * _TESTS_A_COLUMN / _FALSE_ALARMS)
        sides = (self.summary.rows, self.summary.design), (self.rows, self.design)
        if groups := [rows / own.group_size for rows, own in sides if own.group_size >= 1.5]:
            degrees = max(sum(groups) - len(groups), _FEWEST_DEGREES)
            needed = degrees / 2 * np.expm1(2 * needed / degrees)
        return float(needed)

    @cached_property
    def _group_sizes(self) -> tuple[float, float]:
        """A side whose groups are not known is taken to have groups of the other's size.

        The training rows are still taken to have as many groups as the new ones.
        """
        old, new = self.summary.design, self.design
        lent = new.group_size * min(self.summary.rows / self.rows, 1)
        return old.group_size or lent, new.group_size or min(old.group_size / old.copies, self.rows)

    @cached_property
    def _discrete(self) -> bool:
        """Whether each column's training values are few or recur. A measurement's are neither."""
        old, new = (np.diff(own[self.used])[:, :-1:2] for own in (self.summary.counts, self.counts))
        numbers = np.array([not self.schema.kinds[j].coded for j in self.used])
        again = (old * new).sum(axis=1) / self.rows >= (old**2).sum(axis=1) / self.summary.rows / 20
        few = np.count_nonzero(np.diff(self.summary.edges[self.used]), axis=1) < _FEW_VALUES
        return bool((again | few)[numbers].all())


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


_Findings = list[tuple[_Shares, str]]  # each with its wording, plainest first


class _Column:
    """The comparison of one column."""

    def __init__(self, both: _Samples, j: int) -> None:
        self.both, self.j, self.summary = both, j, both.summary
        self.kind, self.edges = both.schema.kinds[j], both.summary.edges[j]
        self.old, self.old_rows = shares(both.summary.counts[j], both.summary.rows)
        self.new, self.new_rows = shares(both.counts[j], both.rows)
        self.effects, self.cells = both.effects(j), both.columns.values[:, j]

    def verdict(self, text: TextModel | None) -> tuple[str, float, bool, str]:
        blank = self._compare(layout.BLANK)
        findings = [(blank, f"It is blank in {blank.words()}.")]
        if self.old_rows[-1] and self.new_rows[-1]:
            of_values = self._of_times if self.both.times[self.j] else self._of_numbers
            findings += self._of_words(text) if text else []
            findings += self._of_levels() if self.kind.coded else of_values()
        distance = max(found.distance for found, _ in findings)
        drifted = [(found, words) for found, words in findings if found.drifted.any()]
        # The first finding that explains much of the change is told.
        largest = max((found.distance for found, _ in drifted), default=0)
        told = (words for found, words in drifted if 2 * found.distance >= largest)
        return self.both.schema.names[self.j], distance, bool(drifted), next(told, "No drift.")

    def _of_words(self, model: TextModel) -> _Findings:
        """The shares of texts that have many unknown words, and that are long or short."""
        lengths, unknown, words = model.novelty(self.both.columns.strings(self.j))
        weights = self.both.weights * (lengths > 0)
        weights *= self.new_rows[-1] / (weights.sum() or 1)

        def beyond(old: Floats, new: Floats, edge: float) -> _Shares:
            before = np.mean(old > edge) * self.old_rows[-1]
            return self._compare(layout.OFF_THE_EDGES, before, weights @ (new > edge))

        findings, usual, before = [], model.usual[:, -1], (model.usual[:, 0] ** 2).round()
        for edge in np.quantile(usual, [0.5, 0.9], method="lower"):
            if (novel := beyond(usual, unknown, edge)).new[0] > novel.old[0]:
                examples = listed([word[:30] for word in words[:3]])
                findings.append(
                    (novel, f"It has many new words, such as {examples}, in {novel.words()}.")
                )
        for edge in np.quantile(before, [0.5, 0.1, 0.9], method="lower"):
            long = beyond(before, lengths, edge)
            findings.append((long, f"Its length is over {edge:,.0f} letters in {long.words()}."))
        return findings

    def _of_levels(self) -> _Findings:
        levels, known = self.both.schema.levels[self.j] or (), self.both.schema.positions[self.j]
        common = self._compare(slice(layout.AT.start, layout.AT.stop - 1))
        level = levels[int(self.edges[common.worst])]
        findings = [(common, f"It is {level[:60]!r} in {common.words(common.worst)}.")]
        texts = pd.Series(self.cells).map(dict(enumerate(self.both.columns.levels[self.j] or ())))
        times = pd.Series(self.both.weights).groupby(texts).sum().sort_values(ascending=False)
        rare = times.drop([levels[int(code)] for code in self.edges[:-1]], errors="ignore")
        if len(rare):
            findings += self._of_rare_level(rare.index[0], rare.iloc[0], known)
        rest = [layout.OFF_THE_EDGES.start, layout.FROM_LAST_EDGE.start]
        expected = self.summary.unknown(self.j) * self.old_rows[-1]
        if not self.summary.design.group_size and self.both.design.group_size >= 1.5:
            # The summary took its rows as unrelated, and any level this small may be one group's.
            small = 2 * self.effects[0][layout.FROM_LAST_EDGE]
            counts = self.old[layout.AT][np.unique(self.edges[:-1], return_index=True)[1]]
            lesser_levels = self.old[rest].sum() * (counts.min() < 2 * small[0])
            expected = max(expected, lesser_levels + counts[counts <= small].sum())
        if self.new[rest[1]] / self.new_rows[-1] > expected / self.old_rows[-1]:
            # Good's estimate varies up to about twice as much as a count does.
            doubt = 2 if expected else 1
            unknown = self._compare(layout.FROM_LAST_EDGE, old=expected, doubt=doubt)
            examples = listed([text[:60] for text in rare.index if text not in known][:3])
            new = f"It has new values, such as {examples}, in {percent(unknown.new[0], 0)}"
            findings.insert(0, (unknown, f"{new} of the rows."))
        # Fresh rows have more of the lesser levels than the rows that ranked the levels had.
        if len(levels) >= len(self.edges):
            old = self.old[rest].sum() + self._selection_bias()
            lesser = self._compare(layout.OFF_THE_EDGES, old, self.new[rest].sum())
            if lesser.new[0] > lesser.old[0]:
                findings.append((lesser, f"It has one of its rarer values in {lesser.words()}."))
        return findings

    def _of_rare_level(self, level: str, times: float, known: dict[str, int]) -> _Findings:
        """The commonest new value that was not among the commonest in training."""
        most = self.summary.level_count(self.j, known.get(level, -1))
        # It is the best of many levels, of which there may be one for each `most` rows.
        tried = max(self.old_rows[-1] / max(most, 1), 1)
        one = self._compare(layout.OFF_THE_EDGES, most, times, tried=tried)
        words = one.words().replace("against", "against at most")
        return [(one, f"It is {level[:60]!r} in {words}.")] if one.new[0] > one.old[0] else []

    def _selection_bias(self) -> float:
        """The rows by which luck may have raised the commonest levels: 2 sd of the least, each."""
        counts = self.old[layout.AT][:-1]
        spread = np.sqrt(counts.min() * self.effects[0][layout.AT].min())
        return float(2 * spread * np.count_nonzero(counts <= counts.min() + 3 * spread))

    def _of_times(self) -> _Findings:
        low, high = self.both.far[self.j]
        far = self._compare(
            layout.OUTSIDE, 0, self.both.weights @ ((self.cells < low) | (self.cells > high))
        )
        how = "over ten years" if self.kind.dated else "far"
        return [(far, f"It is {how} outside {self._range()} in {far.words()}.")]

    def _of_numbers(self) -> _Findings:
        parts = layout.OUTSIDE, layout.BELOW, layout.AT, layout.BETWEEN
        outside, below, at, between = map(self._compare, parts)
        edge, low = below.worst, between.worst
        side = f"{'at most' if edge % 2 else 'below'} {self._value(self.edges[edge // 2])}"
        bounds = " and ".join(map(self._value, self.edges[low : low + 2]))
        beyond = percent(outside.new[0], 0)
        findings = [
            (outside, f"It is outside {self._range()} in {beyond} of the rows."),
            (at, f"It is {self._value(self.edges[at.worst])} in {at.words(at.worst)}."),
            (below, f"It is {side} in {below.words(edge)}."),
            (between, f"It is between {bounds} in {between.words(low)}."),
        ]
        if any(found.drifted.any() for found, _ in findings) and (factor := self._factor()):
            size = f"{float(f'{max(factor, 1 / factor):.2g}'):,g} times"
            words = f"Its values are about {size} {'as large as' if factor > 1 else 'smaller than'}"
            return [(found, f"{words} in training. Has its unit changed?") for found, _ in findings]
        return findings

    def _factor(self) -> float | None:
        """What all the quantiles have been multiplied by, if they agree on a factor."""
        ranks = self.old[layout.BELOW].reshape(-1, 2).mean(axis=1) / self.old_rows[-1]
        now = np.nanquantile(self.cells, ranks, method="nearest")
        alike = np.sign(now) * np.sign(self.edges) > 0
        if 2 * alike.sum() <= np.count_nonzero(self.edges):
            return None
        logs = np.log(np.abs(now[alike])) - np.log(np.abs(self.edges[alike]))
        low, middle, high = np.quantile(logs, [0.25, 0.5, 0.75])
        agreed = np.log(1.5) < abs(middle) < 700 and high - low < abs(middle) / 4
        return float(np.exp(middle)) if agreed else None

    def _compare(
        self, which: slice, old: Any = None, new: Any = None, doubt: float = 1, tried: float = 1
    ) -> _Shares:
        """Some shares, or these counts in their place, by the G-test of each.

        `doubt` multiplies the training share's variance, and `tried` divides the level of the test.
        """
        old_rows, new_rows = self.old_rows[which], self.new_rows[which]
        before = np.minimum((self.old[which] if old is None else old) / old_rows, 1)
        now = np.minimum((self.new[which] if new is None else new) / new_rows, 1)
        old_effect, new_effect = (effects[which] for effects in self.effects)
        # An edge is itself a training row, which could as well have fallen on either side.
        nearer = before + np.clip(now - before, -old_effect / old_rows, old_effect / old_rows)
        evidence = g_test(nearer, old_rows / old_effect / doubt, now, new_rows / new_effect)
        change, least = np.abs(now - before), np.min([before, now, 1 - before, 1 - now], axis=0)
        tenfold = (change >= _LEAST_TENFOLD_CHANGE) & (change >= 9 * least)
        large = tenfold | (change >= _LEAST_CHANGE)
        return _Shares(before, now, large & (evidence > self.both.needed + np.log(tried)))

    def _range(self) -> str:
        return f"its range in training, {' to '.join(map(self._value, self.edges[[0, -1]]))},"

    def _value(self, value: float) -> str:
        text = f"{value:,.6g}" if self.kind.plain else self.kind.text(value)
        return text[:10] if self.kind.dated else text
