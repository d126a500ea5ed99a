"""The class pairs that are taken for each other, and the columns that best tell two apart."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from woodgrain.data.encoder import Encoder
from woodgrain.data.problem import Problem

_MOST_PAIRS = 3


class ConfusedPair(NamedTuple):
    class_a: object
    class_b: object
    share: float  # of the pair's rows: those whose likeliest class is the other of the two
    columns: pd.DataFrame  # as from `separating_columns`


def confused_pairs(problem: Problem, frame: pd.DataFrame) -> list[ConfusedPair]:
    """The pairs most often taken for each other. `frame` has a row per row of `problem`."""
    likeliest = pd.Index(problem.classes).get_indexer(frame["likeliest"])
    swaps = np.sort([problem.labels, likeliest], axis=0)[:, problem.labels != likeliest]
    pairs, counts = np.unique(swaps.T, axis=0, return_counts=True)
    shares = counts / problem.counts[pairs].sum(axis=1)
    worst = np.argsort(-shares, kind="stable")[:_MOST_PAIRS]
    return [
        ConfusedPair(
            problem.classes[a], problem.classes[b], float(share), separating_columns(problem, a, b)
        )
        for (a, b), share in zip(pairs[worst], shares[worst], strict=True)
    ]


def separating_columns(problem: Problem, a: int, b: int, most: int = 3) -> pd.DataFrame:
    """The `most` best columns for classes `a` and `b`: ``column, auc, higher_in``.

    `auc` is the chance that a random row of the class `higher_in` exceeds a random row of the
    other in that column, with ties counted half: 0.5 tells nothing, and 1 parts the classes. A
    category appears once, as ``name=value`` for its most telling value.
    """
    pair = problem.pair(min(a, b), max(a, b))
    encoder = Encoder.learn(problem.columns, "none")  # in a pair, many levels may pass for few
    ranks = rankdata(encoder.apply(pair.columns), axis=0)
    first, second = pair.counts
    above = (ranks[pair.labels == 1].mean(axis=0) - (second + 1) / 2) / first
    found = pd.DataFrame(
        {
            "column": encoder.coded_names,
            "auc": np.maximum(above, 1 - above).round(12),
            "higher_in": pair.classes[(above > 0.5).astype(int)],
            "source": encoder.sources,
        }
    )
    best = found[found["auc"] > 0.5].sort_values("auc", ascending=False, kind="stable")
    return best.drop_duplicates("source").drop(columns="source").head(most).reset_index(drop=True)
