"""Which rows each fit learns from and is tested on: halvings, folds, and subsamples of them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Ints
from woodgrain._base.seeds import draw_seeds, generator
from woodgrain._base.words import counted, listed
from woodgrain.data.problem import Problem

HALVINGS = 10
_FEWEST_GROUPS = 4  # fewer have no quarter, so their rows are subsampled


class Split(NamedTuple):
    train: Ints
    test: Ints
    seed: int  # for an estimator that has none of its own


def seeded(pairs: Iterable[tuple[Ints, Ints]], random: np.random.Generator) -> list[Split]:
    """Pairs of training and test rows as splits, each with a seed of its own."""
    pairs = list(pairs)
    seeds = draw_seeds(random, len(pairs))
    return [Split(*pair, seed) for pair, seed in zip(pairs, seeds, strict=True)]


def draw_halvings(problem: Problem, stratify: bool, seed: int) -> list[Split]:
    """Ho's protocol: ten halvings, each followed by itself with the halves swapped."""
    strata, random = problem.labels * stratify, generator(seed, "halves")
    halvings = (problem.structure.folds(strata, random, 2)[::-1] for _ in range(HALVINGS))
    return seeded((half for halving in halvings for half in halving), generator(seed, "fits"))


def subsample(
    rows: Ints, labels: Ints, groups: Ints | None, share: float, random: np.random.Generator
) -> Ints:
    """A random `share` of each class among `rows`, rounded up; or that share of their groups.

    One seed's smaller shares lie in its larger.
    """
    if groups is not None and len(np.unique(groups[rows])) >= _FEWEST_GROUPS:
        present = random.permutation(np.unique(groups[rows]))
        return rows[np.isin(groups[rows], present[: int(np.ceil(share * len(present)))])]
    own = labels[rows]
    ranks = pd.Series(random.random(len(rows))).groupby(own).rank(method="first")
    return rows[ranks.to_numpy() <= np.ceil(share * np.bincount(own))[own]]


def lone_class_notes(problem: Problem) -> list[str]:
    """A note on the classes that cannot be both learnt from and tested, if there are any."""
    if problem.task == "regression":
        return []
    groups = problem.structure.groups
    units = np.arange(len(problem)) if groups is None else groups
    lone = pd.Series(units).groupby(problem.labels).nunique().to_numpy() == 1
    if not lone.any():
        return []
    return [
        f"No method can get {'class' if lone.sum() == 1 else 'classes'} "
        f"{listed(problem.classes[lone])} right: a class of one "
        f"{'row' if groups is None else 'group'} is never both learnt from and tested."
    ]


def halving_notes(problem: Problem, halvings: list[Split]) -> list[str]:
    """What these halvings cannot show, in plain words."""
    notes, groups = lone_class_notes(problem), problem.structure.groups
    distinct = distinct_halvings(halvings)
    if distinct <= HALVINGS // 2:
        outcome = "the spread is too narrow and neither test can be trusted"
        if distinct == 1:
            outcome = "the spread is too narrow and no difference can be tested"
        notes.append(
            f"So few {'rows' if groups is None else 'groups'} gave only "
            f"{counted(distinct, 'distinct halving')}, so {outcome}."
        )
    return notes


def distinct_halvings(halvings: list[Split]) -> int:
    return len({split.test.tobytes() for split in halvings}) // 2
