"""The one evaluation loop: fit each estimator on each split, and predict the rows held out."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain._base.blas import one_blas_thread
from woodgrain._base.cluster import WorkerDied, connected, on_cluster
from woodgrain._base.errors import InputError
from woodgrain._base.progress import listening, tracked
from woodgrain._base.threads import in_threads
from woodgrain.evaluation.estimators import Estimator, is_own
from woodgrain.evaluation.splits import Split

Inspect = Callable[[Any, Any, Any], Any]  # of a fitted model, its training X and its test X


class Prediction(NamedTuple):
    """One fit's answers for the test rows of its split."""

    rows: Ints
    predicted: Array  # class numbers, or the target's numbers
    proba: Floats | None = None  # rows × classes
    inspected: Any = None


def cross_predict(
    estimators: Sequence[Estimator],
    splits: Sequence[Split],
    *,
    proba: bool = True,
    inspect: Inspect | None = None,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    label: str = "Fitting",
) -> dict[str, list[Prediction]]:
    """Each estimator's predictions, split by split. Threads and clusters give the same ones.

    Args:
        proba: whether probabilities are wanted. Without them, a forest can stop its vote early.
        inspect: looks at each fitted model before it is dropped.
        scheduler: the address of a dask scheduler, to use instead of `n_jobs` threads.
        label: what the progress bar says.
    """
    fits = [(estimator, split) for split in splits for estimator in estimators]
    work = partial(_fit_and_predict, proba=proba, inspect=inspect)

    def finished() -> Iterator[tuple[int, Prediction]]:
        if scheduler is None:
            yield from enumerate(in_threads(work, fits, n_jobs))
            return
        with connected(scheduler) as client:
            for position, result in on_cluster(client, work, fits):
                if isinstance(result, WorkerDied):
                    raise fits[position][0].failure(result)
                yield position, result

    with one_blas_thread:
        done = dict(tracked(label, finished(), len(fits)))
    return {
        estimator.name: [done[position] for position in range(first, len(fits), len(estimators))]
        for first, estimator in enumerate(estimators)
    }


def _fit_and_predict(
    fit: tuple[Estimator, Split], proba: bool, inspect: Inspect | None
) -> Prediction:
    estimator, (train, test, seed) = fit
    try:
        with listening(), one_blas_thread, estimator.thread_limit():
            X_train, X_test = estimator.inputs(train, test)
            model, seen, labels = estimator.fit(X_train, train, seed)
            shares = None
            predicted: Array
            if estimator.classes is None:
                predicted = numeric_answers(model, X_test, len(test))
                if (exposure := estimator.structure.exposure) is not None:
                    predicted = predicted * exposure[test]
            elif proba:
                positions, found = class_answers(model, X_test, labels, len(test))
                shares = np.zeros((*found.shape[:-1], len(estimator.classes)))
                predicted, shares[..., seen] = seen[positions], found
            else:
                predicted = seen[_positions(model.predict(X_test), labels, len(test))]
            inspected = inspect and inspect(model, X_train, X_test)
            return Prediction(test, predicted, shares, inspected)
    except MemoryError:
        raise
    except Exception as error:  # the user's code may fail in any way
        wraps = getattr(estimator.model, "estimator", None) is not None
        if is_own(estimator.model) and not wraps and not isinstance(error, InputError):
            raise  # a fault of ours, which must not pass for one in the input
        raise estimator.failure(error) from estimator.refusal or error


def class_answers(model: Any, X: Any, labels: Array, rows: int) -> tuple[Ints, Floats]:
    """Each row's answer as a position in `labels`, and its probability of each of them.

    Without `predict_proba`, those are the softmax of the decision function, or 1 for the answer.
    """
    if is_own(model):
        proba = model.predict_proba(X)
        decided = model._decide(proba) if hasattr(model, "_decide") else proba.argmax(axis=-1)
        return decided, proba
    positions = _positions(model.predict(X), labels, rows)
    if hasattr(model, "predict_proba"):
        return positions, np.asarray(model.predict_proba(X), dtype=np.float64)
    if hasattr(model, "decision_function"):
        margins = np.reshape(model.decision_function(X), (rows, -1))
        if margins.shape[1] == 1:
            margins = np.column_stack([np.zeros(rows), margins])
        if margins.shape[1] == len(labels):
            return positions, softmax(margins, axis=1)
    return positions, np.eye(len(labels))[positions]


def numeric_answers(model: Any, X: Any, rows: int) -> Floats:
    answers = _one_a_row(model.predict(X), rows).astype(np.float64)
    if not np.isfinite(answers).all():
        raise InputError("The model's predictions are not all finite numbers.")
    return answers


def _positions(answers: Any, labels: Array, rows: int) -> Ints:
    answers, order = _one_a_row(answers, rows), np.argsort(labels)
    positions = order[np.searchsorted(labels, answers, sorter=order).clip(max=len(labels) - 1)]
    if len(strange := answers[labels[positions] != answers]):
        raise InputError(f"The model answered {str(strange[0])!r}, which is not a class.")
    return positions


def _one_a_row(answers: Any, rows: int) -> Array:
    if np.size(answers) != rows:
        raise InputError(f"The model gave {np.size(answers):,} answers for {rows:,} rows.")
    return np.ravel(answers)
