"""`hardness`: how hard each row is, and which labels or targets may be wrong."""

from typing import Any

import numpy as np
import pandas as pd

from woodgrain._base.seeds import Seed
from woodgrain._base.words import percent
from woodgrain.complexity.disagreement import error_shares
from woodgrain.complexity.engine.encoded import Settings
from woodgrain.complexity.scorers import LabelScorer, TargetScorer
from woodgrain.data.problem import Problem, as_problem

_FEWEST_IN_CLUSTER = 3


def hardness(
    X: Any,
    y: Any,
    *,
    task: str | None = None,
    metric: str | None = None,
    scale: str = "range",
    max_rows: int | None = None,
    neighbours: int = 5,
    random_state: Seed = 0,
    n_jobs: int | None = -1,
) -> pd.DataFrame:
    """Score how hard each row is to predict. The result has a row per row of `X`, and its index.

    ``hardness`` is 1 minus the probability that the row's ``label`` gets from the trees of an
    oblique forest that did not see the row; ``likeliest`` is the class that they favour.
    ``suspect`` marks the rows that may be mislabelled, and ``suspicion`` ranks them.
    ``nearest_enemy`` is the index of the nearest row of another class, and ``enemy_label`` its
    class. The other columns are published measures that tell why a row is hard: each runs from 0
    to 1, and higher is harder. ``attrs["notes"]`` says what was assumed or sampled.

    ``disagreement`` and ``irreducible`` split the table's squared error among its rows, and
    together add up to 1. The first is where two forests that learnt from different rows differ,
    which more rows would shrink. The second is the error that both make alike.

    For a numeric ``target``, ``predicted`` is those trees' answer, and ``usual_error`` is their
    error on similar predictions. ``hardness`` sets the row's error against that, and a ``suspect``
    is over six times as far off. ``nearest_row`` and ``nearest_target`` show its nearest row.

    Parameters
    ----------
    X, y
        An array or frame, which may have missing values, and a label or a number for each row.
    task
        "classification" or "regression". By default it is chosen from `y`.
    metric
        "gower" (the default), "euclidean" or "manhattan".
    scale
        "range", "standard" or "none". Gower's distance has its own.
    max_rows
        Learn from a random sample of at most this many rows. The others are scored, but get
        none of the measures.
    neighbours
        The k of ``kDN``, and of ``S3`` for a numeric target.
    random_state, n_jobs
        The seed, and the threads. The result does not depend on `n_jobs`.
    """
    whole = as_problem(X, y, task=task)
    settings = Settings.checked(scale, metric, neighbours, random_state, n_jobs)
    sample = whole.sample(max_rows, random_state)
    others = whole.take(np.flatnonzero(~np.isin(whole.rows, sample.rows)))
    index = row_names(X, y)
    frame, notes = _scored(sample, others, settings, index, shares=True)
    if len(others):
        notes.append("Rows outside the sample have a hardness, but none of the measures behind it.")
    frame = frame.reindex(range(len(index))).set_axis(index)  # with any rows that have no target
    frame["suspect"] = frame["suspect"].eq(True)
    frame.attrs["notes"] = (*notes, *_rare_class_notes(frame))
    return frame


def row_names(X: Any, y: Any) -> pd.Index:
    """The index of the checked input, or else the rows' positions."""
    given = X if isinstance(X, pd.DataFrame) else y
    return given.index if isinstance(given, pd.DataFrame | pd.Series) else pd.RangeIndex(len(y))


def row_hardness(
    problem: Problem,
    scores: pd.DataFrame | None = None,
    *,
    scale: str = "range",
    random_state: Seed = 0,
    n_jobs: int | None = -1,
) -> pd.DataFrame:
    """`hardness` for a checked problem. Rows are named by their positions in the input.

    Given another model's `scores` of some rows, it describes just those, and fits no forest.
    """
    settings = Settings.checked(scale, None, 5, random_state, n_jobs)
    none, names = problem.take(np.arange(0)), pd.RangeIndex(problem.rows.max() + 1)
    return _scored(problem, none, settings, names, scores=scores)[0].sort_index()


def suspects(frame: pd.DataFrame, most: int | None = 10) -> pd.DataFrame:
    """The rows of a hardness frame whose label or target is most likely wrong, worst first."""
    by = "suspicion" if "suspicion" in frame else "hardness"
    return frame[frame["suspect"]].sort_values(by, ascending=False, kind="stable").iloc[:most]


def _scored(
    sample: Problem,
    others: Problem,
    settings: Settings,
    names: pd.Index,
    shares: bool = False,
    scores: pd.DataFrame | None = None,
) -> tuple[pd.DataFrame, list[str]]:
    """The rows of both problems, by their positions in the input, and the notes."""
    scorer = (LabelScorer if sample.values is None else TargetScorer)(sample, settings)
    problem = scorer.problem
    if scores is None:
        scores = pd.DataFrame(scorer.scores(others), index=np.append(problem.rows, others.rows))
    row, target, nearest = scorer.nearest()
    shown = {
        row: names.to_flat_index().take(problem.rows[nearest]),
        target: problem.target[nearest],
    }
    split = error_shares(problem, settings.seed, settings.n_jobs) if shares else {}
    measures = pd.DataFrame(shown | scorer.measures() | split, index=problem.rows)
    if len(others) or sample.absent:  # a NaN would turn names and labels to floats
        measures = measures.astype(dict.fromkeys(shown if sample.values is None else [row], object))
    notes = scorer.data.notes({scorer.metric}) + scorer.data.neighbour_notes()
    return scores.join(measures), notes


def _rare_class_notes(frame: pd.DataFrame) -> list[str]:
    """A caution if half the suspects or more are of one class, of under half an even share."""
    if "label" not in frame or not frame["suspect"].any():
        return []
    doubted = frame["label"][frame["suspect"]].value_counts()
    label, count = doubted.index[0], int(doubted.iloc[0])
    share = float((frame["label"] == label).mean())
    rare = share < 0.5 / frame["label"].nunique()
    if not rare or count < max(_FEWEST_IN_CLUSTER, doubted.sum() / 2):
        return []
    return [
        f"{count:,} of the {doubted.sum():,} suspects are of class {str(label)!r}, which has only "
        f"{percent(share)} of the rows. A rare class that overlaps another looks like this even "
        "when every label is right."
    ]
