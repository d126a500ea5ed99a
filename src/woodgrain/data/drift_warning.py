"""The warning at predict, on changes so gross that a glance at a few rows shows them."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy.special import rel_entr

from woodgrain._base.arrays import Bools, Floats
from woodgrain._base.seeds import generator
from woodgrain._base.words import listed, percent
from woodgrain.data.cells import MISSING
from woodgrain.data.columns import Columns
from woodgrain.data.design_effects import Design, g_test
from woodgrain.data.encoder import Encoder
from woodgrain.data.schema import Schema
from woodgrain.data.summary import AT, BELOW, BLANK, FROM_LAST_EDGE, SHARES, Summary, comparable
from woodgrain.data.text.features import text_models

_FEWEST_ROWS = 10
_MOST_ROWS = 256
_NEARLY_ALL = 0.9
_SURPRISE = np.log(1000)  # in nats, of most values being unknown
_GREAT_SURPRISE = np.log(100_000)  # of a change that related rows could also bring about


def drift_note(encoder: Encoder, summary: Summary | None, columns: Columns) -> str | None:
    whole, schema = columns, encoder.schema
    if len(columns) > _MOST_ROWS:  # even steps could keep time with a pattern in the rows
        columns = columns.take(generator(0, "drift").choice(len(columns), _MOST_ROWS, False))
    changes = [*_unknown_values(schema, summary, columns)]
    if summary is not None and min(len(columns), summary.rows) >= _FEWEST_ROWS:
        glance = _SmallBatch(schema, summary, columns)
        changes += [*glance.blank(), *glance.moved(), *glance.stuck(whole)]
        changes += _unknown_words(encoder, columns)
    lead = "The new rows differ from those that the model learnt from."
    return " ".join([lead, *changes[:5]]) if changes else None


def _unknown_values(schema: Schema, summary: Summary | None, columns: Columns) -> Iterator[str]:
    for j, known in schema.positions.items():
        levels = columns.levels[j] or ()
        if len(levels) <= _MOST_ROWS and all(map(known.__contains__, levels)):
            continue
        cells = columns.values[:, j]
        values = [levels[code] for code in cells[~np.isnan(cells)].astype(int).tolist()]
        strange = [value for value in values if value not in known]
        share, rows = len(strange) / max(len(values), 1), float(len(values))
        # With no summary, only a category of many levels is likely to have had more.
        expected = 0.5 if len(known) >= 256 else 0.01
        if summary is not None:
            filled = summary.counts[j, -1]
            expected = (summary.unknown(j) * filled + 1) / (filled + 2)
        if share <= (1 + expected) / 2 or set(known) == {MISSING}:
            continue
        if summary is not None:
            rows *= _SmallBatch(schema, summary, columns).worth(j, FROM_LAST_EDGE)[1] / len(columns)
        if rows * (rel_entr(share, expected) + rel_entr(1 - share, 1 - expected)) > _SURPRISE:
            yield (
                f"Most values of {schema.names[j]!r} are unknown to it, such as "
                f"{listed([value[:60] for value in [*dict.fromkeys(strange)][:2]])}."
            )


def _unknown_words(encoder: Encoder, columns: Columns) -> Iterator[str]:
    """As in text of another language."""
    for j, model in text_models(encoder.steps).items():
        lengths, unknown, words = model.novelty(columns.strings(j))
        unknown, usual = unknown[lengths > 0], model.usual[:, -1].mean()
        if len(unknown) >= _FEWEST_ROWS and usual < 0.5 and unknown.mean() > (2 + usual) / 3:
            examples = listed([word[:30] for word in words[:2]])
            yield f"Most words in {columns.names[j]!r} are unknown to it, such as {examples}."


class _SmallBatch:
    """A few new rows. Each check is quick until it finds something, and then weighs that."""

    def __init__(self, schema: Schema, summary: Summary, columns: Columns) -> None:
        self.schema, self.summary, self.columns = schema, summary, columns
        self.filled = (~np.isnan(columns.values)).sum(axis=0)

    def blank(self) -> Iterator[str]:
        before = self.summary.blanks
        blank = (before < 0.5) & (self.filled <= 0.05 * len(self.columns))
        for j in np.flatnonzero(blank).tolist():
            if self.schema.kinds[j].used and before[j] ** self.worth(j, BLANK)[1] < 1e-9:
                name, filled = self.schema.names[j], percent(1 - before[j], 0)
                yield f"Column {name!r} is blank, where {filled} was filled."

    def moved(self) -> Iterator[str]:
        summary, schema = self.summary, self.schema
        numbers = np.array([not kind.coded for kind in schema.kinds])
        numbers &= summary.counts[:, -1] >= _FEWEST_ROWS
        far = self._mostly_outside(summary.far_limits(schema), 0.5)
        unusual = self._mostly_outside(summary.usual_limits(schema), _NEARLY_ALL)
        for j in np.flatnonzero(numbers & (far | (unusual & ~summary.times(schema)))).tolist():
            if far[j] or self.worth(j, BELOW)[1] >= _FEWEST_ROWS / 2:
                yield f"Most values of {schema.names[j]!r} are outside its usual range."

    def stuck(self, whole: Columns) -> Iterator[str]:
        """A category or a flag that has one known value throughout the `whole` table."""
        values, summary = self.columns.values, self.summary
        value = np.fmin.reduce(values)
        same = (value == np.fmax.reduce(values)) & (self.filled >= _FEWEST_ROWS)
        for j in np.flatnonzero(same & (summary.counts[:, -1] >= _FEWEST_ROWS)).tolist():
            edges, before, cells = summary.edges[j], summary.counts[j], whole.values[:, j]
            if np.fmin.reduce(cells) < np.fmax.reduce(cells):
                continue
            if j in self.schema.positions:
                level = (self.columns.levels[j] or ())[int(value[j])]
                if (code := self.schema.positions[j].get(level)) is None:
                    continue
                shown, count = repr(level[:60]), summary.level_count(j, code)
            elif j != summary.time and value[j] in edges and len(np.unique(edges)) == 2:
                shown, count = f"{value[j]:g}", np.diff(before)[::2][edges == value[j]][0]
            else:
                continue
            old, new = self.worth(j, AT)
            old, new = (
                old * before[-1] / summary.rows,
                new * np.sum(cells == value[j]) / len(values),
            )
            if g_test(count / before[-1], old, 1.0, new) > _GREAT_SURPRISE:
                yield f"Column {self.schema.names[j]!r} is {shown} in every row."

    def worth(self, j: int, shares: slice) -> tuple[float, float]:
        """The training rows and these, as independent rows. These may be grouped as those were."""
        old, rows = self.summary.design, len(self.columns)
        correlations, size = old.correlations(j), old.group_size
        before = old.effect(j, correlations, size, old.by_chance(old))
        now = self._design.effect(
            j, correlations, min(size / old.copies, rows), self._design.by_chance(old)
        )
        before, now = (np.broadcast_to(own, SHARES)[shares].max() for own in (before, now))
        return float(self.summary.rows / before), float(rows / now)

    @cached_property
    def _design(self) -> Design:
        cells = comparable(self.schema, self.columns)
        return Design.of(cells, np.ones(len(self.columns)), None)

    def _mostly_outside(self, limits: Floats, share: float) -> Bools:
        values = self.columns.values
        outside = ((values < limits[:, 0]) | (values > limits[:, 1])).sum(axis=0)
        return (outside >= _FEWEST_ROWS / 2) & (outside > share * self.filled)
