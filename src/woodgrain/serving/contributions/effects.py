"""Which columns matter to a model, and the shape of each one's effect, from its contributions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Floats
from woodgrain._base.errors import InputError
from woodgrain._base.seeds import generator
from woodgrain.data.columns import Columns
from woodgrain.data.dates import Zone
from woodgrain.data.text.features import text_models
from woodgrain.data.text.telling import telling_words
from woodgrain.serving.chunks import sample_of_file
from woodgrain.serving.contributions.explainer import Explainer
from woodgrain.serving.typical import UNKNOWN, typical_rows

MISSING, OTHER = "(missing)", "(other)"
_ROWS, _MOST_SHAPES, _MOST_CLASSES = 1000, 12, 4
_BINS, _FEWEST_IN_BIN, _MOST_LEVELS = 20, 12, 7
_FEWEST = 3  # rows, for a mean to be shown
_NEGLIGIBLE = 0.01  # of the strongest column's size


@dataclass(frozen=True, eq=False)
class Shape:
    """One column's mean contribution by its value, with a frame for each class, or just one.

    A frame has `value`, `mean`, and `low` and `high`, between which the middle 80% of rows lie. Its
    values are numbers, with NaN for missing ones, or for a category the levels' names.
    """

    column: str
    type: str
    zone: Zone | None
    curves: list[pd.DataFrame]


@dataclass(frozen=True, eq=False)
class Effects:
    sizes: pd.Series  # each column's mean absolute contribution, largest first
    shapes: list[Shape]  # of the strongest columns
    labels: list[Any]  # the classes whose log-odds are explained; none for numbers
    rows: int
    made_up: bool  # whether the rows were drawn from the model's summary
    words: pd.DataFrame  # as `telling_words` gives them, in place of a shape for each text


def effects_of(model: Any, X: Any = None) -> Effects:
    """On a sample of `X`, or without one on typical rows."""
    explainer, columns = Explainer(model), _rows(model, X)
    labels: list[Any] = []
    if hasattr(model, "classes_") and len(model.classes_) == 2:
        labels = [model.classes_[explainer.positions(columns.take(slice(1)))[0]]]
    elif hasattr(model, "classes_"):
        shares = model.predict_proba(columns).mean(axis=0)
        labels = list(model.classes_[np.sort(np.argsort(-shares, kind="stable")[:_MOST_CLASSES])])
    parts = np.stack([Explainer(model, c)(columns).to_numpy()[:, :-1] for c in labels or [None]])
    sizes = np.abs(parts).mean(axis=(0, 1))
    order = np.argsort(-sizes, kind="stable")
    shapes = [
        Shape(
            columns.names[j],
            model._encoder.types[j],
            model._encoder.schema.zones.get(j),
            [_curve(columns, j, amounts) for amounts in parts[:, :, j]],
        )
        for j in order[:_MOST_SHAPES].tolist()
        if sizes[j] > _NEGLIGIBLE * sizes.max() and not columns.kinds[j].worded
    ]
    by_name = pd.Series(sizes, columns.names).iloc[order]
    words = telling_words(
        text_models(model._encoder.steps), columns.names, getattr(model, "classes_", ())
    )
    return Effects(by_name, shapes, labels, len(columns), X is None, words)


def effects_of_file(model: Any, path: str | None) -> Effects:
    """As `effects_of`, on an even sample of a file of any length."""
    return effects_of(model, None if path is None else sample_of_file(model, path, _ROWS)[0])


def _rows(model: Any, X: Any) -> Columns:
    if X is not None:
        columns = model._matcher.match(X)
        return columns.take(np.sort(generator(0, "effects").permutation(len(columns))[:_ROWS]))
    if model._summary is None:
        raise InputError("This model file has no summary of its columns. Give rows with --table.")
    return typical_rows(model._encoder, model._summary, _ROWS)


def _binned(cells: pd.Series) -> pd.Series:
    """Each cell as its bin's median. A common value, such as 0, stays, and takes no bins' room."""
    rest = cells[cells.map(cells.value_counts()) < cells.count() / _BINS]
    count = np.clip(len(rest) // _FEWEST_IN_BIN, 1, _BINS)
    medians = rest.groupby(rest.rank() * count // (len(rest) + 1)).transform("median")
    return medians.reindex(cells.index).fillna(cells)


def _curve(columns: Columns, j: int, amounts: Floats) -> pd.DataFrame:
    cells, levels = pd.Series(columns.values[:, j]), columns.levels[j]
    if levels is None:
        values = cells if cells.nunique() <= _BINS else _binned(cells)
    else:
        names = [OTHER if level == UNKNOWN else level or MISSING for level in levels]
        values = cells.map(dict(enumerate(names))).fillna(MISSING)
        common = values.value_counts().index[:_MOST_LEVELS]
        values = values.where(values.isin(common), OTHER)
    by_value = pd.Series(amounts).groupby(values.rename("value"), dropna=False)
    curve = {"mean": by_value.mean(), "low": by_value.quantile(0.1), "high": by_value.quantile(0.9)}
    enough = by_value.size() >= min(_FEWEST, by_value.size().max())
    return pd.DataFrame(curve)[enough].reset_index()
