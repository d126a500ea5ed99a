"""A model's scores, calibration and error rates within each value of one column."""

import math
from typing import Any

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Ints
from woodgrain._base.errors import InputError
from woodgrain._base.words import counted
from woodgrain.data.columns import as_block
from woodgrain.data.row_arguments import named_column
from woodgrain.evaluation.curves import calibration_of, predicted_and_observed
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.intervals import interval
from woodgrain.evaluation.scores import SCORES, Score

MISSING, OTHER = "(missing)", "(other)"
FEWEST_ROWS, FEWEST_OF_A_CLASS = 100, 10  # with fewer, a subgroup's figures are uncertain
_MOST_GROUPS, _MOST_NUMBERS, _RANGES = 200, 60, 5
_HEADLINE = {"score": "", "low": "_low", "high": "_high"}


def values_of(by: Any, X: Any, rows: int) -> tuple[pd.Series, str | None]:
    """`by` as a value for each row, and its name."""
    if isinstance(by, str):
        by = named_column(as_block(X), "by", by)
    if np.shape(by) != (rows,):
        raise InputError(f"by must name one column, or have a value for each of {rows:,} rows.")
    name = getattr(by, "name", None)
    values = by if isinstance(by, pd.Series | pd.Categorical) else np.asarray(by, object)
    return pd.Series(values).infer_objects(), None if name is None else str(name)


def subgroups(
    held: HeldOut, values: pd.Series, scores: list[Score], clusters: Ints | None, notes: list[str]
) -> pd.DataFrame:
    """`values` has one for each row of `held`. The first of the `scores` is the headline."""
    codes, labels = _groups(values, notes)
    lines = []
    for code, label in enumerate(labels):
        own = held.take(codes == code)
        rarest = np.bincount(own.y, minlength=2).min() if own.classes == 2 else math.inf
        few = len(own) < FEWEST_ROWS or rarest < FEWEST_OF_A_CLASS
        line = {"group": label, "rows": len(own), "uncertain": bool(few)}
        for score in scores:
            line |= _estimated(score.name, score, own, clusters)
        line |= {k: line[f"{scores[0].name}{end}"] for k, end in _HEADLINE.items()}
        predicted, observed = (
            np.average(v, weights=own.weights) for v in predicted_and_observed(own)
        )
        line |= {"predicted": predicted, "observed": observed, **calibration_of(own)}
        lines.append(line | (_rates(own, clusters) if own.classes == 2 else {}))
    return pd.DataFrame(lines, index=pd.Index(labels, dtype=object, tupleize_cols=False))


def _estimated(name: str, score: Score, held: HeldOut, clusters: Ints | None) -> dict[str, float]:
    found = (score(held), *interval(score, held, clusters)) if len(held) else (math.nan,) * 3
    return {f"{name}{end}": value for end, value in zip(_HEADLINE.values(), found, strict=True)}


def _rates(held: HeldOut, clusters: Ints | None) -> dict[str, float]:
    """By the model's own answers, and so at its threshold."""
    positive, error = held.y == held.positive, SCORES["error"]
    return {
        "flagged": float(np.average(held.predicted == held.positive, weights=held.weights)),
        **_estimated("false_positive_rate", error, held.take(~positive), clusters),
        **_estimated("false_negative_rate", error, held.take(positive), clusters),
    }


def _groups(values: pd.Series, notes: list[str]) -> tuple[Ints, list[Any]]:
    """In the values' own order, and then the rest and the missing."""
    if values.dtype.kind in "iufmM" and values.nunique() > _MOST_NUMBERS:
        ordered = values.dropna().sort_values()
        cuts = ordered.iloc[len(ordered) * np.arange(1, _RANGES) // _RANGES].drop_duplicates()
        places = pd.Series(cuts.searchsorted(values, side="right"), values.index).mask(
            values.isna()
        )
        ends = values.groupby(places).agg(["min", "max"]).map(_spelt)
        names = [low if low == high else f"{low} to {high}" for low, high in ends.to_numpy()]
        notes.append(f"The subgroups are {len(names)} ranges, since the column has many values.")
        values = places.astype("category").cat.rename_categories(names)
    try:
        codes, distinct = pd.factorize(values, sort=True)
    except TypeError:  # values that have no order
        codes, distinct = pd.factorize(values.map(str, na_action="ignore"), sort=True)
    labels = distinct.tolist()
    if len(labels) > _MOST_GROUPS:
        counts = np.bincount(codes[codes >= 0])
        kept = np.sort(np.argsort(-counts, kind="stable")[:_MOST_GROUPS])
        rest = counted(len(labels) - len(kept), "rarest value")
        notes.append(f"The {rest} are one subgroup, {OTHER}.")
        codes = np.where(
            codes < 0, -1, np.where(np.isin(codes, kept), kept.searchsorted(codes), len(kept))
        )
        labels = [*(labels[k] for k in kept), OTHER]
    return np.where(codes < 0, len(labels), codes), labels + [MISSING] * bool((codes < 0).any())


def _spelt(value: Any) -> str:
    return str(value).removesuffix(".0").removesuffix(" 00:00:00")
