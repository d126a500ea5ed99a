"""A cut as a question in the user's own column names and units."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from woodgrain._base.arrays import Array, Floats
from woodgrain._kernels.trees.structures import BALL, BOX, KERNEL, LEVELS, LINEAR, POLYTOPE
from woodgrain.data.dates import DAY
from woodgrain.data.encoder import Encoder
from woodgrain.data.kinds.base import Kind
from woodgrain.data.steps import (
    Calendar,
    Filled,
    Indicators,
    Number,
    Ordinal,
    Step,
    quoted,
    quoted_level,
)
from woodgrain.tree.round_cuts import without_allowance
from woodgrain.tree.trees import levels_in

_NAMES = {
    "weekday": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
    "month": "January February March April May June July August September "
    "October November December",
}
_ANY_NUMBER = 1e300  # the threshold of a booster's cut that only sets missing values apart


@dataclass(frozen=True)
class Wording:
    """Words for the cuts of one model. Without `digits`, every number reads back exactly."""

    encoder: Encoder
    terms: Sequence[str]  # one for each column that a cut may use
    digits: int | None = None

    def question(
        self, kind: int, columns: Array, params: Floats, threshold: float
    ) -> tuple[str, bool]:
        """The question, and whether "yes" leads to the left child."""
        if kind == LEVELS:
            return self._of_levels(columns[0], levels_in(params)), True
        if kind == LINEAR and self.encoder.keeps_missing and params.tolist() == [-1]:
            text, _ = self.question(kind, columns, -params, -np.nextafter(threshold, np.inf))
            return f"{text} or is missing", False
        threshold = without_allowance(threshold)
        if kind == LINEAR and self.encoder.keeps_missing and threshold >= _ANY_NUMBER:
            return f"{self._score(kind, columns, params)} is not missing", True
        if kind == LINEAR and (values := self._category_values(columns, params, threshold)):
            name = quoted(self.encoder.names[self.encoder.sources[columns[0]]])
            return f"{name} is {' or '.join(values)}", False
        if kind == LINEAR and any(self._time(c) or self._names(c) for c in columns):
            return self._of_times(columns, params, threshold)
        return f"{self._score(kind, columns, params)} <= {self.number(threshold)}", True

    def number(self, value: float) -> str:
        if self.digits is not None:
            value = float(f"{value:.{self.digits}g}")
        return repr(float(value) + 0.0).removesuffix(".0")

    def cell(self, column: int, value: float) -> str:
        """A column and one of its values: "age = 3", "sold = 2024-03-01"."""
        if levels := self._levels(column):
            known = 0 <= value < len(levels)
            return (
                f"{self.terms[column]} = {quoted_level(levels[int(value)]) if known else 'unknown'}"
            )
        if np.isnan(value):
            return f"{self.terms[column]} is missing"
        if self._names(column) and value % 1:  # a median may lie between two months
            return f"{self.terms[column]} = {self.number(value)}"
        return " = ".join(self._term_and_value(column, value))

    def footnotes(self, columns: Array) -> list[str]:
        """How to read cuts on these columns."""
        encoder, notes = self.encoder, []
        if columns.max(initial=0) >= encoder.width:  # a derived column may use any of the others
            columns = np.arange(encoder.width)
        steps = {column: encoder.step_of[column] for column in columns.tolist()}
        if any(isinstance(step, Indicators) for step in steps.values()):
            notes.append("In a sum, [a is b] counts 1 where it holds, and 0 where it does not.")
        if any(encoder.schema.kinds[step.sources[0]].dated for step in steps.values()):
            notes.append(
                "In a sum, weekday counts from Monday as 1, and seconds(a date) from 1970. An hour "
                "of 9.5 is half past nine."
            )
        if fills := [
            self.cell(column, step.fill)
            for column, step in steps.items()
            if isinstance(step, Filled) and step.may_be_missing and not np.isnan(step.fill)
        ]:
            notes.append(f"A missing number counts as: {', '.join(fills)}.")
        if any(
            isinstance(s, Filled) and s.may_be_missing and np.isnan(s.fill) for s in steps.values()
        ):
            notes.append('A missing number answers no, unless the question says "or is missing".')
        return notes

    def _step(self, column: int) -> Step | None:
        """None for a column that the model derives from the encoded ones."""
        return self.encoder.step_of[column] if column < self.encoder.width else None

    def _levels(self, column: int) -> Sequence[str]:
        """The levels whose positions a column holds, if it does."""
        step = self._step(column)
        return (self.encoder.levels[step.source] or ()) if isinstance(step, Ordinal) else ()

    def _of_levels(self, column: int, codes: Array) -> str:
        levels = self._levels(column)
        values = (quoted_level(levels[c]) if c < len(levels) else str(c) for c in codes.tolist())
        return f"{self.terms[column]} is {' or '.join(values)}"

    def _time(self, column: int) -> Kind | None:
        """The kind of a column whose numbers print as something else, such as dates."""
        step = self._step(column)
        kind = self.encoder.schema.kinds[step.source] if isinstance(step, Number) else None
        return None if kind is None or kind.plain else kind

    def _names(self, column: int) -> list[str]:
        """Those of a column's values from 1 on, if it holds weekdays or months."""
        step = self._step(column)
        return _NAMES.get(step.part, "").split() if isinstance(step, Calendar) else []

    def _term_and_value(self, column: int, value: float) -> tuple[str, str]:
        if 1 <= value < len(names := self._names(column)) + 1:
            return self.terms[column], names[int(value) - 1]
        if (kind := self._time(column)) is None or not np.isfinite(value):
            return self.terms[column], self.number(value)
        source, schema = self.encoder.sources[column], self.encoder.schema
        if self.digits is not None and abs(value) >= DAY:
            value = 60 * (value // 60)
        return quoted(schema.names[source]), kind.text(value, schema.zones.get(source))

    def _of_times(self, columns: Array, weights: Floats, threshold: float) -> tuple[str, bool]:
        """A date stands alone as itself, and in a sum as the days since a date in its range."""
        if len(columns) == 1 and weights[0] != 0:
            term, value = self._term_and_value(columns[0], threshold / weights[0])
            return f"{term} <= {value}", bool(weights[0] > 0)
        terms, weights = [self.terms[column] for column in columns], weights.copy()
        for i, column in enumerate(columns):
            if (kind := self._time(column)) and kind.dated:
                origin = DAY * (
                    np.nan_to_num(getattr(self.encoder.step_of[column], "fill", 0)) // DAY
                )
                terms[i] = f"days({' - '.join(self._term_and_value(column, origin))})"
                threshold -= weights[i] * origin
                weights[i] *= DAY
        return f"{self.sum(weights, terms)} <= {self.number(threshold)}", True

    def _category_values(self, columns: Array, weights: Floats, threshold: float) -> list[str]:
        """The values listed by a cut that only asks which value one column has, or if any."""
        encoder = self.encoder
        if columns.max() >= encoder.width or (weights != 1).any() or not 0 <= threshold < 1:
            return []
        step, *others = {encoder.step_of[column] for column in columns}
        if others or not isinstance(step, Indicators):
            return []
        levels, start = step.levels(encoder.schema), encoder.span(step).start
        return [quoted_level(levels[column - start]) for column in np.sort(columns)]

    def _score(self, kind: int, columns: Array, params: Floats) -> str:
        k, terms = len(columns), [self.terms[column] for column in columns]
        if kind == LINEAR:
            return self.sum(params, terms)
        if kind == BOX:
            lows, highs = zip(terms, params[:k], strict=True), zip(terms, params[k:], strict=True)
            steps = [f"{self.number(low)} - {term}" for term, low in lows if low > -np.inf]
            steps += [self.less(term, high) for term, high in highs if high < np.inf]
            return _extreme("max", steps)
        if kind == POLYTOPE:
            faces = params.reshape(-1, k + 1)
            return _extreme("max", [self.less(self.sum(f[:k], terms), f[k]) for f in faces])
        if kind == BALL:
            return self._distance(terms, params[:k], params[k:])
        points = params[k:].reshape(-1, k + 1)
        distances = np.array([self._distance(terms, params[:k], point[:k]) for point in points])
        if kind == KERNEL:
            return self.sum(points[:, k], [f"exp(-({distance}))" for distance in distances])
        left = points[:, k] < 0
        return f"{_extreme('min', distances[left])} - {_extreme('min', distances[~left])}"

    def sum(self, weights: Floats, terms: Sequence[str]) -> str:
        text = ""
        for weight, term in zip(weights, terms, strict=True):
            factor = "" if abs(weight) == 1 else f"{self.number(abs(weight))} * "
            text += f" {'-' if weight < 0 else '+'} {factor}{term}"
        return text[3:] if text[1] == "+" else f"-{text[3:]}"

    def linear(self, weights: Floats, intercept: float) -> str:
        """A linear function of the scaled columns, in the columns' own units."""
        own = weights / self.encoder.coded_unit
        shift = float(own @ self.encoder.coded_offset)
        return self.less(self.sum(own, self.terms), shift - intercept)

    def less(self, term: str, value: float) -> str:
        return f"{term} {'+' if value < 0 else '-'} {self.number(abs(value))}"

    def _distance(self, terms: Sequence[str], units: Floats, point: Floats) -> str:
        return " + ".join(
            f"(({self.less(term, place)}) / {self.number(unit)})**2"
            for term, unit, place in zip(terms, units, point, strict=True)
        )


def _extreme(which: str, parts: Sequence[str] | Array) -> str:
    return f"{which if len(parts) > 1 else ''}({', '.join(parts)})"
