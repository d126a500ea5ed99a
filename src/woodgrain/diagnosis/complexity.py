"""The evidence for why a problem is hard: its measures, its hardest classes and rows, Ho's methods.

Their cost grows fast with the rows, so each works on a small sample.
"""

from dataclasses import dataclass, field
from itertools import islice
from math import comb
from typing import Any

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Ints
from woodgrain._base.errors import InputError
from woodgrain._base.seeds import generator
from woodgrain.advice.atlas import percentiles
from woodgrain.advice.rules import RuleCheck, check_rules
from woodgrain.complexity.confusion import separating_columns
from woodgrain.complexity.hardness import row_hardness, suspects
from woodgrain.complexity.measuring import boundary_rows, measure_problem
from woodgrain.complexity.profile import Profile
from woodgrain.complexity.projection import Projection, project
from woodgrain.data.encoder import Encoder
from woodgrain.data.problem import Problem
from woodgrain.diagnosis.experiment import Samples
from woodgrain.diagnosis.modelling import Modelling
from woodgrain.evaluation.compare import compare_problem
from woodgrain.evaluation.comparison import Comparison

MEASURED_ROWS, COMPARED_ROWS = 5000, 1000
_HARD_PAIRS, _MOST_CONFUSED, _MOST_DOUBTED = 3, 30, 20
# Any two tiny classes can look entangled, so pairs of larger ones go first.
_FAIR_CLASS = 20
_ROW_COLUMNS = ["row", "label", "likeliest", "hardness", "kDN", "nearest_enemy", "enemy_label"]


@dataclass(frozen=True, eq=False)
class HardPair:
    """Two classes with a long boundary, as a problem of their own.

    Attributes:
        values: the paper's seven measures.
        columns: those that best tell the two apart: ``column, auc, higher_in``.
    """

    class_a: Any
    class_b: Any
    values: dict[str, float]
    separable: bool
    columns: pd.DataFrame
    comparison: Comparison
    rule: RuleCheck
    _view: Projection


@dataclass(frozen=True, eq=False)
class Complexity:
    """The fields of an analysis that come from here. A numeric target has only the first two."""

    profile: Profile
    hard_rows: pd.DataFrame
    comparison: Comparison | None = None
    rule: RuleCheck | None = None
    percentiles: dict[str, float] = field(default_factory=dict)
    hard_pairs: tuple[HardPair, ...] = ()
    _view: Projection | None = None


def complexity(models: Modelling, scale: str) -> Complexity:
    samples, n_jobs = models.samples, models.experiment.n_jobs
    problem, few = samples.take(MEASURED_ROWS), samples.take(COMPARED_ROWS)
    steps = _Steps(samples, problem, Encoder.learn(problem.columns, scale), scale, n_jobs)
    profile = measure_problem(problem, encoder=steps.encoder, **steps.settings)
    hard_rows = steps.hard_rows(few, models)
    if problem.task == "regression":
        return Complexity(profile, hard_rows)
    comparison, view = steps.compare(few, "Comparing a tree and two forests"), steps.view(problem)
    return Complexity(
        profile,
        hard_rows,
        comparison,
        check_rules(profile.values, comparison.group),
        percentiles(profile.values, scale),
        steps.hard_pairs(steps.pairs(profile, models), list(profile.values), comparison, view),
        view,
    )


@dataclass(frozen=True, eq=False)
class _Steps:
    samples: Samples
    problem: Problem
    encoder: Encoder
    scale: str
    n_jobs: int | None

    @property
    def settings(self) -> dict[str, Any]:
        return {"scale": self.scale, "random_state": self.samples.seed, "n_jobs": self.n_jobs}

    def compare(self, part: Problem, label: str) -> Comparison:
        return compare_problem(part.with_copies(), label=label, **self.settings)

    def hard_rows(self, few: Problem, models: Modelling) -> pd.DataFrame:
        """The best model's suspects, which the findings name too, as `hardness` describes them.

        If every row can be described, the suspects of its own forest follow.
        """
        table, names = self.samples.table, models.names.to_flat_index()
        doubted, whole = models.suspects[:_MOST_DOUBTED], len(few) >= len(models.experiment.problem)
        rows = np.searchsorted(table.rows, np.union1d(few.rows, doubted.index))
        described = row_hardness(table.take(rows), None if whole else doubted, **self.settings)
        worst = described.loc[doubted.index].assign(**doubted)
        if whole:
            worst = pd.concat([worst, suspects(described.drop(doubted.index), None)])
        if self.problem.task == "regression":
            worst = worst.head(10)
            worst = worst.assign(nearest_row=names[worst["nearest_row"].to_numpy(np.int64)])
            worst = worst.drop(columns="suspect", errors="ignore")
            return worst.set_axis(names[worst.index]).reset_index(names="row")
        # At most half from one class, since a rare class that overlaps another could fill the list.
        worst = worst.groupby("label").head(5).head(10)
        enemies = names[worst["nearest_enemy"].to_numpy(np.int64)]
        named = worst.assign(row=names[worst.index], nearest_enemy=enemies)
        return named[_ROW_COLUMNS].reset_index(drop=True)

    def view(self, part: Problem) -> Projection:
        boundary = boundary_rows(part, encoder=self.encoder, **self.settings)
        return project(part, self.encoder, boundary, self.samples.seed)

    def pairs(self, profile: Profile, models: Modelling) -> pd.DataFrame:
        """A random sample of the pairs misses the hardest, so the most confused ones join it."""
        problem, held = self.problem, models.board.best
        if len(profile.pairs) == comb(len(problem.classes), 2):
            return profile.pairs
        places = pd.Index(problem.classes).get_indexer(models.experiment.problem.classes)
        ends = np.sort(places[np.column_stack([held.y, held.predicted])])
        ends = ends[(ends[:, 0] >= 0) & (ends[:, 0] != ends[:, 1])]
        pairs, confusions = np.unique(ends, axis=0, return_counts=True)
        most = pairs[np.argsort(-confusions, kind="stable")[:_MOST_CONFUSED]]
        parts = (problem.pair(*pair) for pair in most)
        more = (measure_problem(part, encoder=self.encoder, **self.settings) for part in parts)
        found = pd.concat([one.pairs for one in (profile, *more)])
        return found.drop_duplicates(["class_a", "class_b"])

    def hard_pairs(
        self, pairs: pd.DataFrame, measures: list[str], whole: Comparison, view: Projection
    ) -> tuple[HardPair, ...]:
        """The pairs with the longest boundaries. Two classes are their own pair."""
        problem, found = self.problem, []
        only = len(problem.classes) == 2
        ends = (pairs[end].to_numpy(problem.classes.dtype) for end in ("class_a", "class_b"))
        positions: Ints = np.column_stack([np.searchsorted(problem.classes, end) for end in ends])
        enough = min(_FAIR_CLASS, np.sort(problem.counts)[-2] / 2)
        fair = np.minimum(problem.counts[positions].min(axis=1), enough)
        ranked = np.lexsort((-pairs["boundary"].to_numpy(), -fair))
        parts = ((i, problem.pair(*positions[i])) for i in ranked)
        sampled = ((i, part, self.samples.take(COMPARED_ROWS, part)) for i, part in parts)
        usable = (one for one in sampled if only or _can_split(one[2]))
        for i, part, few in islice(usable, _HARD_PAIRS):
            measured = pairs.iloc[i]
            values = {name: float(measured[name]) for name in measures}
            comparison = whole if only else self.compare(few, "Comparing on a hard pair")
            class_a, class_b = part.classes.tolist()
            found.append(
                HardPair(
                    class_a=class_a,
                    class_b=class_b,
                    values=values,
                    separable=bool(measured["separable"]),
                    columns=separating_columns(problem, *positions[i]),
                    comparison=comparison,
                    rule=check_rules(values, comparison.group),
                    _view=view if only else self.view(part),
                )
            )
        return tuple(found)


def _can_split(part: Problem) -> bool:
    """Not if it lies within one group or one time."""
    try:
        return len(part.folds(generator(0, "any"))[0][0]) > 0
    except InputError:
        return False
