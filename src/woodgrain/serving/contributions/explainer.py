"""`contributions`: each prediction as a base value, plus an amount for each column."""

from typing import Any

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Floats, Ints
from woodgrain._base.blas import one_blas_thread
from woodgrain._base.errors import InputError
from woodgrain._base.progress import tracked
from woodgrain._base.threads import in_threads, spans
from woodgrain._base.words import listed
from woodgrain.data.columns import Columns
from woodgrain.data.graph import graph_of
from woodgrain.data.text.features import text_models, with_text_outputs
from woodgrain.data.text.telling import words_behind
from woodgrain.evaluation.scores import class_positions
from woodgrain.serving.contributions.chain import Traced, secant, tracer
from woodgrain.serving.contributions.columns import Reference

BASE = "base"
_BLOCK = 512  # rows; fixed, so that any number of threads gives the same bits
_FOR_ZERO = 1e-6  # stands in for a probability of 0, which has no logarithm


def contributions(model: Any, X: Any, label: Any = None) -> pd.DataFrame:
    """How much each column adds to each row's prediction.

    Returns a frame with a column for each of the model's columns, and ``base``. Each row adds up to
    the prediction of a regressor, or to a classifier's log-odds of one class. A probability of
    exactly 0 counts as one in a million. A column of yours named ``base`` comes as ``base_``.

    A tree whose cuts each test one column gives exact Shapley values (path-dependent TreeSHAP). In
    any other tree, each cut on the row's path is credited with the change that it makes, and its
    columns share that by how far each pushes the row.

    Args:
        model: a fitted tree, forest, boosted forest, linear model or `auto`.
        X: rows, as `predict` takes them.
        label: the class whose log-odds are explained. By default it is the positive class of two,
            and each row's predicted class of more.
    """
    return Explainer(model, label)(X)


class Explainer:
    """`contributions` for one model, with the work that is the same for all rows done once."""

    def __init__(self, model: Any, label: Any = None) -> None:
        graph = graph_of(model, "explained")
        self._model, self._trace = model, tracer(graph, Reference(model))
        self._label = _position(model, label)
        self._names = list(model._encoder.names)
        if BASE in self._names:
            taken, free = self._names.index(BASE), BASE
            while free in self._names:
                free += "_"
            self._names[taken] = free

    def __call__(self, X: Any) -> pd.DataFrame:
        columns = with_text_outputs(self._model._columns(X), self._model._encoder.steps)
        blocks = [columns.take(rows) for rows in spans(len(columns), _BLOCK)]
        with one_blas_thread:
            parts = in_threads(self._explain, blocks, getattr(self._model, "n_jobs", None))
            amounts = np.concatenate([*tracked("Explaining", parts, len(blocks))])
        index = X.index if isinstance(X, pd.DataFrame) else None
        return pd.DataFrame(amounts, index, [*self._names, BASE])

    def positions(self, columns: Columns) -> Ints:
        """For a classifier, the class whose log-odds each row's contributions add up to."""
        return self._labels(self._trace(columns))

    def words(self, columns: Columns, j: int, amounts: Floats) -> list[str]:
        """For a column of text, the words in each row that push the way of its contribution."""
        labels = [""] * len(columns)
        if hasattr(self._model, "classes_"):
            labels = [*map(str, self._model.classes_[self.positions(columns)])]
        model = text_models(self._model._encoder.steps)[j]
        return words_behind(model, columns.strings(j), labels, np.sign(amounts))

    def _explain(self, columns: Columns) -> Floats:
        traced = self._trace(columns)
        if not hasattr(self._model, "classes_"):
            slopes, base = np.ones((len(columns), 1)), np.full(len(columns), traced.base[0])
        else:
            slopes, base = _log_odds(traced, self._labels(traced))
        return np.column_stack([traced.credit(slopes), base]) + 0.0  # which turns −0 into 0

    def _labels(self, traced: Traced) -> Ints:
        if self._label is not None:
            return np.full(len(traced.values), self._label)
        if len(traced.base) == 2:  # a file of version 1 does not say which class was the rarer
            return np.full(len(traced.values), int(traced.base[0] > 0.49))
        return traced.values.argmax(axis=1)


def strongest(parts: pd.DataFrame, count: int) -> Ints:
    """Rows × `count`: the positions of each row's largest contributions, of either sign."""
    return np.argsort(-np.abs(parts.to_numpy()[:, :-1]), axis=1, kind="stable")[:, :count]


def _position(model: Any, label: Any) -> int | None:
    if not hasattr(model, "classes_"):
        if label is not None:
            raise InputError(f"label={label!r} picks a class, but this model predicts numbers.")
        return None
    if label is None:
        return model._positive
    (position,) = class_positions([label], model.classes_)
    if position < 0:
        raise InputError(f"label is {label!r}, but the classes are {listed(model.classes_)}.")
    return int(position)


def _log_odds(traced: Traced, labels: Ints) -> tuple[Floats, Floats]:
    """The slope of each row's log-odds by each probability, and the log-odds at the base."""
    own = labels[:, None] == np.arange(len(traced.base))
    slopes, base = np.zeros(own.shape), np.zeros(len(own))
    for sign, classes in ((1, own), (-1, ~own)):
        now, start = (traced.values * classes).sum(axis=1), (traced.base * classes).sum(axis=1)
        log_now, log_start = (np.log(np.where(p > 1e-300, p, _FOR_ZERO)) for p in (now, start))
        slope = secant(log_now - log_start, now - start, np.exp(-log_start))
        slopes += sign * slope[:, None] * classes
        base += sign * log_start
    return slopes, base
