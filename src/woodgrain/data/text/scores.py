"""A text's scores: ridge regressions of the target on its n-grams, cross-fitted like any statistic.

The model that gets a score as a column brings it to its own objective. A logistic loss here, and
one regression on all the columns together, each did no better.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Array, Bools, Floats, Ints
from woodgrain._base.seeds import generator
from woodgrain.data.columns import Columns
from woodgrain.data.steps import Step
from woodgrain.data.structure import Structure
from woodgrain.data.text.features import Corpus, TextFeatures, TextModel, directions, text_models
from woodgrain.data.text.pretrained import Embedding, as_vectors, sentence_encoder
from woodgrain.data.text.vocabulary import Vectors
from woodgrain.reading.notation import ColumnFormat

_FOLDS, _FOLDS_IN_TIME = 5, 10
_PENALTIES = (30, 10, 4, 1.6, 0.6, 0.25)  # for vectors of about unit length
_MOST_STEPS, _TOLERANCE = 60, 1e-3  # of conjugate gradients, and of their squared residual
_LEAST_Z = 2.0  # standard errors by which held-out scores must go with the target
_MOST_CLASSES = 50  # the commonest get a score each
_HEAVY_TAILED = 6.0  # kurtosis; a few rows would then decide a regression on the values
_TAIL = 0.02  # of the rows at each end, which are then pulled in


def with_text_scores(
    columns: Columns,
    y: Array,
    classes: Array | None,
    weights: Floats,
    structure: Structure,
    kept: Sequence[Step] = (),
) -> Columns:
    """These training rows with their `texts`. `y` holds positions in `classes`, if any.

    Text that tells nothing of held-out rows gives only its length. A warm start has steps that are
    `kept`, whose scores alone are cross-fitted anew.
    """
    worded = [j for j, kind in enumerate(columns.kinds) if kind.worded]
    if columns.texts or not worded:
        return columns
    task = _Task(_targets(y, classes, weights), weights, *_parts(structure, len(y)))
    found = {j: _features(columns, j, task) for j in worded}
    if kept:
        found = {j: _under(old, found[j], columns, j) for j, old in text_models(kept).items()}
    return replace(columns, texts=found)


class _Task(NamedTuple):
    """See `_targets` and `_parts`."""

    targets: dict[str, Floats]
    weights: Floats
    parts: Ints
    learnt: Bools

    def fitted(
        self, vectors: Vectors, rows: Ints, outputs: Callable[[Array, Bools], Floats]
    ) -> tuple[Array, Floats] | None:
        """The weights of the directions and scores, and all rows' cross-fitted `outputs`.

        The `vectors` are those of some `rows`. If they are no use, there is no result.
        """
        Y, parts = np.column_stack([*self.targets.values()]), self.parts
        fits = _cross_fitted(vectors, Y[rows], self.weights[rows], parts[rows], self.learnt[rows])
        if fits is None:
            return None
        axes = directions(vectors)
        by_part = [outputs(np.hstack([axes, fits[:, k]]), parts == k) for k in np.unique(parts)]
        values = np.vstack(by_part)[np.argsort(parts, kind="stable").argsort()]
        return np.hstack([axes, fits[:, -1]]), values


def _features(columns: Columns, j: int, task: _Task) -> TextFeatures:
    corpus, scored, embedding = Corpus(columns, j), tuple(task.targets), None
    none = np.zeros((len(corpus.vocabulary), 0))
    found = task.fitted(corpus.vectors, corpus.rows, corpus.outputs)
    weights, values = found or (none, corpus.outputs(none))
    if name := columns.formats.get(columns.names[j], ColumnFormat()).encoder:
        encoder = sentence_encoder(name, download=True)
        embedded = encoder(columns.strings(j))
        embedded -= (centre := embedded.mean(axis=0))
        if more := task.fitted(
            as_vectors(embedded[corpus.rows]),
            corpus.rows,
            lambda weights, rows: as_vectors(embedded[rows]).sums(weights),
        ):
            embedding = Embedding(name, encoder.digest, centre, more[0], scored)
            values = np.hstack([values, more[1]])
    return corpus.features(weights, values, scored if found else (), embedding)


def _under(old: TextModel, new: TextFeatures, columns: Columns, j: int) -> TextFeatures:
    values = old.outputs(columns, j).copy()
    for role, column in zip(new.model.roles, new.values.T, strict=True):
        if role.kind == "score" and role in old.roles:
            values[:, old.roles.index(role)] = column
    return TextFeatures(old, values)


def _targets(y: Array, classes: Array | None, weights: Floats) -> dict[str, Floats]:
    """By `TextModel.scored`. Each has a mean of 0, so no fold's own mean shows in its scores."""
    if classes is not None:
        counts = np.bincount(y)
        commonest = np.sort(
            np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)][:_MOST_CLASSES]
        )
        chosen = commonest[-1:] if len(commonest) <= 2 else commonest
        return {str(classes[c]): (y == c) - np.average(y == c, weights=weights) for c in chosen}

    def standard(values: Floats) -> Floats:
        values = values / (np.abs(values).max() or 1)  # so that no square overflows
        values = values - np.average(values, weights=weights)
        return values / (np.sqrt(np.average(values**2, weights=weights)) or 1)

    if np.average(standard(y) ** 4, weights=weights) <= _HEAVY_TAILED:
        return {"": standard(y)}
    ranks, clipped = pd.Series(y).rank().to_numpy(), y.clip(*np.quantile(y, [_TAIL, 1 - _TAIL]))
    return {"": standard(clipped if np.ptp(clipped) else y), "rank": standard(ranks)}


def _parts(structure: Structure, rows: int) -> tuple[Ints, Bools]:
    """Each row's part, and rows × parts of those that each part learns from. A last one has all.

    With a time, the later half of the rows is tested, so it learns only from earlier rows.
    """
    count = _FOLDS if structure.time is None else _FOLDS_IN_TIME
    parts, each = structure.partition(rows, generator(0, "text"), count), np.arange(count + 1)
    learnt = parts[:, None] != each
    if structure.time is not None:
        learnt &= parts[:, None] < np.maximum(each, count // 2)
    if structure.time is not None and structure.groups is not None:
        for part in range(count):
            learnt[:, part] &= ~np.isin(structure.groups, structure.groups[parts == part])
    return parts, learnt


def _cross_fitted(
    X: Vectors, Y: Floats, weights: Floats, parts: Ints, learnt: Bools
) -> Array | None:
    """N-grams × parts × targets, with the best penalty on held-out rows. None if no use."""
    weights, count, rows = weights / weights.mean(), learnt.shape[1], np.arange(len(Y))
    roots = np.sqrt(weights[:, None] * learnt).repeat(Y.shape[1], axis=1).astype(np.float32)
    wanted = roots * np.tile(Y, count).astype(np.float32)
    dual, least, best = np.zeros_like(wanted), np.inf, None
    for penalty in _PENALTIES:
        dual = _ridge(X, roots, wanted, penalty, dual)
        fits = X.transposed_times(roots * dual)
        held = X.times(fits).reshape(len(Y), count, -1)[rows, parts]
        if (loss := weights @ ((Y - held) ** 2).sum(axis=1)) >= least:
            break
        least, agreement = loss, weights * (Y * held).sum(axis=1)
        useful = agreement.sum() > _LEAST_Z * np.sqrt((agreement**2).sum())
        best = fits.reshape(-1, count, Y.shape[1]) if useful else None
    return best


def _ridge(X: Vectors, roots: Array, wanted: Array, penalty: float, dual: Array) -> Array:
    """Solve (roots X Xᵀ roots + penalty) dual = wanted by conjugate gradients, from a start.

    Each column is a problem of its own, and one pass over X serves all. scikit-learn's solvers
    would need X whole, and a pass for each.
    """

    def applied(vectors: Array) -> Array:
        return roots * X.times(X.transposed_times(roots * vectors)) + penalty * vectors

    def dots(first: Array, second: Array) -> Array:
        return np.einsum("ij,ij->j", first, second)

    direction = residual = wanted - applied(dual)
    size, limit = dots(residual, residual), _TOLERANCE * dots(wanted, wanted)
    for _ in range(_MOST_STEPS):
        if (size <= limit).all():
            break
        change = applied(direction)
        step = size / np.maximum(dots(direction, change), 1e-30)
        dual, residual = dual + step * direction, residual - step * change
        last, size = size, dots(residual, residual)
        direction = residual + size / np.maximum(last, 1e-30) * direction
    return dual
