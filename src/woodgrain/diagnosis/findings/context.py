"""What a finding is given, and the refits that it may ask for."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from woodgrain._base import deadline
from woodgrain._base.arrays import Ints
from woodgrain._base.seeds import generator
from woodgrain.data.problem import Problem
from woodgrain.data.structure import Structure
from woodgrain.evaluation.estimators import bind_light
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.loop import cross_predict
from woodgrain.evaluation.scores import Score
from woodgrain.evaluation.splits import seeded
from woodgrain.models.auto.members import BOOSTER, FOREST, MOST_CLASSES_TO_BOOST

FOLDS = 3
REFIT_ROWS = 9000
FEWEST_ROWS = 60  # for a comparison of two refits to say anything
MOST_NAMED = 100  # rows, in one finding
_SELDOM_SEEN = 0.05  # of the tested rows


@dataclass(frozen=True, eq=False)
class Context:
    """A table to check. No model of the user's has a part in it, so none can change a warning."""

    table: Problem  # every row, in the order given
    score: Score  # the headline score, in which evidence is quoted
    positive: int
    names: pd.Index  # of the input's rows
    seed: int = 0
    n_jobs: int | None = None

    @cached_property
    def sample(self) -> Problem:
        """The rows that are refitted, unless a finding needs whole groups."""
        return self.table.sample(max(REFIT_ROWS, 2 * len(self.table.classes)), self.seed)

    @cached_property
    def shuffled(self) -> HeldOut:
        """The light model's predictions for `sample`."""
        return self.cross_validate(self.sample)

    @property
    def groups(self) -> Ints | None:
        """For each row of `table`, if the user gave them."""
        return None if self.table.structure.copies else self.table.structure.groups

    def parted_by_time(self, part: Problem, groups: Ints) -> bool:
        """Whether the user's time already keeps these groups of its rows on one side of a split."""
        if (time := part.structure.time) is None:
            return False
        if not np.ptp(time):
            return True
        folds = Structure(time=time).folds(part.labels, generator(self.seed, "findings"))
        seen = np.concatenate([np.isin(groups[test], groups[train]) for train, test in folds])
        return bool(seen.mean() < _SELDOM_SEEN)

    def cross_validate(self, part: Problem, groups: Ints | None = None) -> HeldOut:
        """Refit on shuffled folds of `part` that keep `groups` together, or else its own groups."""
        kept = part.structure.groups if groups is None else groups
        if kept is not None:
            kept = pd.factorize(kept)[0] if np.ptp(kept) else None
        part = replace(part, structure=replace(part.structure, groups=kept, time=None))
        return self.refit(part, part.folds(generator(self.seed, "findings"), FOLDS))

    def shuffled_and_together(self, part: Problem, groups: Ints) -> tuple[HeldOut, HeldOut]:
        """The predictions for `part` on shuffled folds, and with `groups` kept together."""
        whole = part.columns.shape == self.sample.columns.shape == self.table.columns.shape
        shuffled = self.shuffled if whole else self.cross_validate(part)
        return shuffled, self.cross_validate(part, groups)

    def refit(self, part: Problem, pairs: Iterable[tuple[Ints, Ints]]) -> HeldOut:
        """A light model's predictions for the test rows of each pair, in the order of rows."""
        method = BOOSTER if len(part.classes) <= MOST_CLASSES_TO_BOOST else FOREST
        light = replace(bind_light(method, part, self.score.name), nested=True)
        splits = seeded(pairs, generator(self.seed, "findings"))
        fits = cross_predict([light], splits, n_jobs=self.n_jobs)[method]
        deadline.check_unhurried()  # a hurried fit would lose a comparison unfairly
        held = self.score.decided(HeldOut.of(part, fits, self.positive))
        return held.take(np.argsort(held.rows))

    def whole_groups(self, groups: Ints) -> Ints:
        """The positions of a sample of the table's rows that takes all of a group or none."""
        if len(groups) <= REFIT_ROWS:
            return np.arange(len(groups))
        random, sizes = generator(self.seed, "findings"), np.bincount(groups)
        # Large groups are thinned, so that the sample holds many.
        most = max(REFIT_ROWS // len(sizes), 30)
        rows = np.flatnonzero(random.random(len(groups)) * sizes[groups] < most)
        chosen = random.random(len(sizes)) * len(rows) < REFIT_ROWS
        return rows[chosen[groups[rows]]]

    def named(self, part: Problem, rows: Ints) -> tuple[Any, ...]:
        """The user's names for the first of these rows of `part`."""
        return tuple(self.names[part.rows[rows[:MOST_NAMED]]].tolist())

    def quoted(self, held: HeldOut) -> str:
        return self.score.text(self.score(held))
