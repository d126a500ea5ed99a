"""The class pairs that a hardness frame shows to be hard, and the columns that separate them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from woodgrain.complexity.separating import separating_columns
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
