"""From the loop's predictions to the figures of a `Comparison`."""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Floats, Ints
from woodgrain.data.problem import Problem
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.loop import Prediction
from woodgrain.evaluation.scores import Score
from woodgrain.evaluation.significance import PAPER_METHODS, pairwise_tests, paper_group, untested
from woodgrain.evaluation.splits import (
    Split,
)


class Design(NamedTuple):
    problem: Problem
    splits: list[Split]
    shape: tuple[int, int]  # of the splits: halvings × halves, or blocks of time × 1
    overlap: float  # test rows for each training row
    testable: bool


def error_fields(
    design: Design,
    found: dict[str, list[Prediction]],
    roles: dict[str, str],
    undefined: dict[str, str],
) -> dict[str, Any]:
    """The fields of a comparison that count wrong labels."""
    problem, labels = design.problem, design.problem.labels

    own = np.ones(len(problem)) if problem.structure.weights is None else problem.structure.weights

    def by_class(rows: list[Ints]) -> Floats:
        counts = [np.bincount(labels[some], own[some], len(problem.classes)) for some in rows]
        return np.reshape(counts, (*design.shape, -1))

    tested = by_class([split.test for split in design.splits])
    misses = {
        name: by_class([fit.rows[fit.predicted != labels[fit.rows]] for fit in fits])
        for name, fits in found.items()
    }
    # Each row stands for this many of the input's, which undoes a sample's floor.
    weights = problem.given_counts / problem.counts
    sizes, counts = (tested * weights).sum(axis=2), tested.sum(axis=(0, 1))
    wrong = {name: (missed * weights).sum(axis=2) for name, missed in misses.items()}
    halvings = {name: w.sum(axis=1) / sizes.sum(axis=1) for name, w in wrong.items()}
    errors = {name: float(w.sum() / sizes.sum()) for name, w in wrong.items()}
    seen = counts > 0  # with `time`, a class may have no later rows
    recalls = {name: 1 - m.sum(axis=(0, 1))[seen] / counts[seen] for name, m in misses.items()}
    halves = {name: w / sizes for name, w in wrong.items()}
    tests = _tests(design, halvings, halves, "tests", undefined)
    reference = roles.get("tree", next(iter(errors)))
    base = errors[reference]
    if len(set(roles.values())) < len(PAPER_METHODS):
        undefined["group"] = "The paper's groups need tree, bagging and subspace."
    elif not design.testable:
        undefined["group"] = undefined["tests"]
    if base == 0:
        undefined["improvements"] = f"{reference!r} makes no error, so none can improve on it."
    grouped = "group" not in undefined
    return {
        "errors": errors,
        "error_stds": {name: _std(ten) for name, ten in halvings.items()},
        "balanced_errors": {name: float(1 - recall.mean()) for name, recall in recalls.items()},
        "recalls": {
            name: dict(zip(problem.classes[seen].tolist(), recall.tolist(), strict=True))
            for name, recall in recalls.items()
        },
        "baseline": float(1 - (counts * weights).max() / sizes.sum()),
        "balanced_baseline": float(1 - 1 / seen.sum()),
        "best": min(errors, key=errors.__getitem__),
        "reference": reference,
        "improvements": {
            name: (base - e) / base if base else math.nan for name, e in errors.items()
        },
        "halvings": {name: ten.tolist() for name, ten in halvings.items()},
        "tests": tests,
        "group": paper_group(tests, *roles.values()) if grouped else None,
        "corrected_group": paper_group(tests, *roles.values(), corrected=True) if grouped else None,
        "_halves": halves,
    }


def empty_error_fields(by_score: dict[str, Any], undefined: dict[str, str]) -> dict[str, Any]:
    missing = ("baseline", "balanced_baseline", "group")
    undefined |= dict.fromkeys(missing, "A numeric target has no wrong labels to count.")
    empty = (
        "errors",
        "error_stds",
        "balanced_errors",
        "recalls",
        "improvements",
        "halvings",
        "_halves",
    )
    return {
        **{name: {} for name in empty},
        "baseline": math.nan,
        "balanced_baseline": math.nan,
        "best": by_score["ranking"][0],
        "reference": next(iter(by_score["scores"])),
        "tests": by_score["score_tests"],
        "group": None,
        "corrected_group": None,
    }


def score_fields(
    design: Design,
    found: dict[str, list[Prediction]],
    score: Score,
    positive: int,
    by_error: dict[str, Any] | None,
    undefined: dict[str, str],
) -> dict[str, Any]:
    """The fields of a comparison that follow the headline score."""
    if by_error and score.name == "error":
        scores, stds = by_error["errors"], by_error["error_stds"]
        baseline, tests = by_error["baseline"], by_error["tests"]
    else:
        held = {
            name: [HeldOut.of(design.problem, [fit], positive) for fit in fits]
            for name, fits in found.items()
        }
        first = next(iter(held.values()))
        sizes = np.reshape([part.weights.sum() for part in first], design.shape)
        halves = {
            name: np.reshape(list(map(score, parts)), design.shape) for name, parts in held.items()
        }
        halvings = {name: _average(values, sizes, axis=1) for name, values in halves.items()}
        scores = {name: float(_average(values, sizes)) for name, values in halves.items()}
        stds = {name: _std(ten) for name, ten in halvings.items()}
        baseline = float(
            _average(np.reshape(list(map(score.baseline, first)), design.shape), sizes)
        )
        losses = [{name: score.loss(v) for name, v in each.items()} for each in (halvings, halves)]
        tests = _tests(design, losses[0], losses[1], "score_tests", undefined)
        if by_error and score.name == "balanced_error":  # over all the rows, not half by half
            scores = {name: score(HeldOut.of(design.problem, fits)) for name, fits in found.items()}
            baseline = by_error["balanced_baseline"]
        if math.isnan(baseline):
            undefined["scores"] = "In every test, all the rows have the same target."
    return {
        "scoring": score.name,
        "scores": scores,
        "score_stds": stds,
        "score_baseline": baseline,
        "score_tests": tests,
        "ranking": tuple(sorted(scores, key=lambda name: score.loss(scores[name]))),
    }


def _tests(
    design: Design,
    halvings: dict[str, Floats],
    halves: dict[str, Floats],
    field: str,
    undefined: dict[str, str],
) -> pd.DataFrame:
    tests = pairwise_tests(halvings, halves, design.overlap)
    if not design.testable:
        undefined[field] = "The splits are all the same one, so nothing can be tested."
        return untested(tests)
    if np.isinf(tests[["t", "corrected_t"]].to_numpy(float)).any():
        undefined[field] = "t is infinite where two methods always differ by the same amount."
    return tests


def _average(values: Floats, sizes: Floats, axis: int | None = None) -> Any:
    """Over the tests where the score is defined."""
    total = np.where(np.isnan(values), 0, sizes).sum(axis)
    return np.nansum(values * sizes, axis) / np.where(total > 0, total, np.nan)


def _std(values: Floats) -> float:
    values = values[~np.isnan(values)]
    return float(values.std(ddof=1)) if len(values) > 1 else math.nan
