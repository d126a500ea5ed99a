"""The tables as frames, in the user's names and units."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Floats
from woodgrain.data.encoder import Encoder
from woodgrain.data.steps import Number
from woodgrain.evaluation.intervals import NORMAL_MARGIN
from woodgrain.models.additive.scorecard import MOST_BINS, few_bins
from woodgrain.models.additive.tables import Axis, Tables, Term

MISSING, OTHER = "(missing)", "(other)"
Z = NORMAL_MARGIN  # errors on each side of a band


def name_of(axis: Axis, encoder: Encoder) -> str:
    return encoder.coded_names[axis.column]


def cuts_of(axis: Axis) -> Floats:
    """Where each of a number's bins starts, but for the first."""
    assert axis.edges is not None
    return axis.edges[np.diff(axis.groups[1:]) > 0]


def text_of(axis: Axis, value: float, encoder: Encoder) -> str:
    if isinstance(step := encoder.step_of[axis.column], Number):
        return encoder.schema.kinds[step.source].text(value, encoder.schema.zones.get(step.source))
    return f"{value:.12g}"


def in_few_bins(term: Term) -> Term:
    """One column's table with like bins joined, by the output that it affects most."""
    (axis,), mass = term.axes, term.shares + 1e-12
    shape = term.values[:, (mass @ term.values**2).argmax()]
    shape = shape / (np.abs(shape).max() or 1)
    into = np.arange(axis.size)
    if axis.size > MOST_BINS + 1:
        into = few_bins(shape, mass, axis.edges is not None, 0.005 * float(mass @ shape**2))
    means = (into == np.arange(into.max() + 1)[:, None]) * mass
    means /= means.sum(axis=1, keepdims=True)
    errors = None if term.errors is None else means @ term.errors
    coarse = axis._replace(groups=into[axis.groups])
    return Term(
        (coarse,), means @ term.values, np.bincount(into, term.shares).astype(float), errors
    )


def bins_of(axis: Axis, encoder: Encoder) -> pd.DataFrame:
    """Each bin's label, and for a number its `start` and `stop`. Bin 0 comes last."""
    source, order = encoder.sources[axis.column], np.roll(np.arange(axis.size), -1)
    if axis.edges is None:
        names: list[list[str]] = [[] for _ in order]
        for level, group in zip(encoder.levels[source] or (), axis.groups[1:], strict=True):
            names[group].append(level or MISSING)
        return pd.DataFrame({"bin": [OTHER, *map(", ".join, names[1:])]}).loc[order]

    cuts = cuts_of(axis)
    texts = [text_of(axis, cut, encoder) for cut in cuts.tolist()]
    labels = [f"{low} to < {high}" for low, high in pairwise(texts)]
    labels = [f"< {texts[0]}", *labels, f">= {texts[-1]}"] if texts else ["any value"]
    ends = {"start": [np.nan, -np.inf, *cuts], "stop": [np.nan, *cuts, np.inf]}
    return pd.DataFrame({"bin": [MISSING, *labels], **ends}).loc[order]


def effects(
    tables: Tables, encoder: Encoder, sign: int, labels: list[Any]
) -> dict[str | tuple[str, str], pd.DataFrame]:
    """`labels` names the outputs, if there are several."""
    found: dict[Any, pd.DataFrame] = {}
    for term in tables.terms:
        names = tuple(name_of(axis, encoder) for axis in term.axes)
        parts = [_effect(term, encoder, sign, k) for k in range(len(tables.outputs))]
        for label, part in zip(labels, parts, strict=False):
            part.insert(0, "class", label)
        found[names if len(names) > 1 else names[0]] = pd.concat(parts, ignore_index=True)
    return found


def _effect(term: Term, encoder: Encoder, sign: int, output: int) -> pd.DataFrame:
    frame, *others = (bins_of(axis, encoder) for axis in term.axes)
    cells = frame.index.to_numpy()
    for other in others:
        cells = (cells[:, None] * len(other) + other.index.to_numpy()).ravel()
        frame = frame.merge(other.add_prefix("other_"), how="cross")
    effect = sign * term.values[cells, output] + 0.0
    margin = np.nan if term.errors is None else Z * term.errors[cells, output]
    return frame.assign(
        effect=effect, low=effect - margin, high=effect + margin, share=term.shares[cells]
    )


def points(tables: Tables, unit: float, encoder: Encoder, sign: int, shift: float) -> pd.DataFrame:
    """Each column's least is 0 points."""
    lines, base = [], sign * tables.intercept[tables.outputs[0]] + shift
    for term in tables.terms:
        (axis,), values = term.axes, sign * term.values[:, 0]
        base, whole = base + values.min(), np.round((values - values.min()) / unit)
        bins = bins_of(axis, encoder)["bin"]
        lines += [(name_of(axis, encoder), text, int(whole[k])) for k, text in bins.items()]
    frame = pd.DataFrame(lines, columns=["column", "bin", "points"])
    frame.attrs = {"base": float(base), "unit": unit}
    return frame
