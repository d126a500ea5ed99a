"""Pass credit from the encoded columns back to the user's own."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from woodgrain._base.arrays import Floats
from woodgrain.data.columns import Columns
from woodgrain.data.encoder import Encoder
from woodgrain.data.schema import Schema
from woodgrain.data.steps import Inputs, Step, Sum
from woodgrain.serving.typical import typical_rows

# Columns share credit as their pushes d do their sum D. That ratio is wild where the pushes nearly
# cancel, so it is drawn towards the shares of their usual squares v: (dD + kv) / (D² + kV).
DAMPING = 0.25
_FEW, _MANY = 8, 256  # typical rows: to measure a push from, and to take a mean over


class Reference:
    """Typical rows, against which a row is measured. A model without a summary has none."""

    def __init__(self, model: Any) -> None:
        self._encoder, self._summary = model._encoder, model._summary

    @cached_property
    def few(self) -> Columns | None:
        return self._summary and typical_rows(self._encoder, self._summary, _FEW, missing=False)

    @cached_property
    def many(self) -> Columns | None:
        return self._summary and typical_rows(self._encoder, self._summary, _MANY)

    def inputs(self, encoder: Encoder) -> list[Inputs]:
        """Those of the few rows, and of some of the many."""
        if self.few is None or self.many is None:
            return []
        return [encoder.inputs(self.few), encoder.inputs(self.many.take(slice(64)))]

    def mean(self, encoder: Encoder) -> Floats:
        return np.zeros(encoder.width) if self.many is None else encoder.apply(self.many).mean(0)


class ColumnCredit:
    """A step of one column passes on all its credit. A step of several shares it by pushes."""

    def __init__(self, encoder: Encoder, reference: Reference) -> None:
        self._encoder, self._shared = encoder, {}
        fixed: list[tuple[int, int, float]] = []
        typical = reference.inputs(encoder)
        for place, step in enumerate(encoder.step_of):
            if len(step.sources) > 1 and typical:
                self._shared[place] = _Sharing(step, *typical)
            else:
                fixed += [(place, *pair) for pair in zip(step.sources, step.shares, strict=True)]
        places, sources, shares = zip(*fixed, strict=True) if fixed else ((), (), ())
        self._fixed = sparse.csr_array(
            (shares, (sources, places)), (len(encoder.names), encoder.width)
        )

    def credit(self, encoded: Floats, columns: Columns) -> Floats:
        credit = (self._fixed @ encoded.T).T
        inputs = self._encoder.inputs(columns) if self._shared else None
        for place, sharing in self._shared.items():
            if inputs is not None and encoded[:, place].any():
                credit[:, sharing.sources] += encoded[:, [place]] * sharing.shares(inputs)
        return credit


class _Sharing:
    """A source's push is the change that it makes in the step's value.

    That is the mean of two changes: from a typical row when it takes this row's cell, and to this
    row from one that has a typical cell there. For two sources, or a sum, it is the Shapley value.
    """

    def __init__(self, step: Step, few: Inputs, many: Inputs) -> None:
        self.sources, whole = list(step.sources), few.schema
        names, types, levels = zip(
            *((whole.names[j], whole.types[j], whole.levels[j]) for j in self.sources), strict=True
        )
        self._schema = Schema(names, types, levels, whole.named)
        self._step = replace(step, sources=tuple(range(len(self.sources))))  # type: ignore[type-var]
        self._typical = self._cells(few)
        self._start = self._values(self._typical)
        sizes = np.abs(self._pushes(self._cells(many))).mean(axis=0)
        self._unit = sizes.max() or 1.0
        self._sizes = DAMPING * ((sizes / self._unit) ** 2 + 1e-12)

    def shares(self, inputs: Inputs) -> Floats:
        cells = self._cells(inputs)
        with np.errstate(over="ignore"):
            pushes = np.clip(self._pushes(cells) / self._unit, -1e100, 1e100)
        shares = pushes * pushes.sum(axis=1, keepdims=True) + self._sizes
        # Where a missing cell leaves the step without a value, the credit is that cell's.
        missing = np.isnan(cells) & np.isnan(self._values(cells))[:, None]
        shares = np.where(missing.any(axis=1, keepdims=True), missing, shares)
        return shares / shares.sum(axis=1, keepdims=True)

    def _cells(self, inputs: Inputs) -> Floats:
        cells = [inputs.codes.get(j, inputs.values[:, j]) for j in self.sources]
        return np.column_stack(cells).astype(np.float64)

    def _values(self, cells: Floats) -> Floats:
        flat = cells.reshape(-1, len(self.sources))
        codes = {j: flat[:, j].astype(np.int64) for j in self._schema.positions}
        out = np.zeros((len(flat), 1))
        self._step.encode(Inputs(self._schema, flat, codes), out)
        return out.reshape(cells.shape[:-1])

    def _pushes(self, cells: Floats) -> Floats:
        if isinstance(step := self._step, Sum):  # the same, without a sum for each source
            new, old = (np.where(np.isnan(own), step.fills, own) for own in (cells, self._typical))
            with np.errstate(over="ignore", invalid="ignore"):
                pushes = step.weights * (new - old.mean(axis=0))
            return np.where(np.isfinite(pushes), pushes, 0)
        pushes, end = np.empty(cells.shape), self._values(cells)[:, None]
        for j, alone in enumerate(np.eye(len(self.sources), dtype=bool)):
            given = self._values(np.where(alone, cells[:, None], self._typical))
            withheld = self._values(np.where(alone, self._typical, cells[:, None]))
            with np.errstate(over="ignore", invalid="ignore"):
                changes = np.hstack([given - self._start, end - withheld])
            known = np.isfinite(changes)
            pushes[:, j] = (changes / changes.shape[1]).sum(axis=1, where=known)
        return pushes
