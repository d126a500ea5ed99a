"""What `hardness` learns from the rows: one scorer for classes, and one for a numeric target.

Each puts the rows in order of content, so that their given order changes nothing.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from woodgrain._base import progress
from woodgrain._base.arrays import Array, Floats
from woodgrain._base.threads import in_threads
from woodgrain.complexity import row_measures
from woodgrain.complexity.catalogue import chosen
from woodgrain.complexity.engine.cost import warn_if_slow
from woodgrain.complexity.engine.encoded import EncodedProblem, Settings
from woodgrain.complexity.engine.rows import order_rows
from woodgrain.complexity.suspects import suspect_labels, suspect_targets, usual_errors
from woodgrain.data.problem import Problem
from woodgrain.registry import make_classifier, make_regressor

# Small bags leave each row out of many trees, and put any one wrong label in few.
_FOREST = {"n_estimators": 200, "max_samples": 0.5, "oob_score": True}


def _forest_settings(settings: Settings) -> dict[str, Any]:
    given = {"scale": settings.scale, "random_state": settings.seed, "n_jobs": settings.n_jobs}
    return _FOREST | given


class LabelScorer:
    def __init__(self, problem: Problem, settings: Settings) -> None:
        rows = order_rows(problem, settings.seed)
        self.places, by_content = rows.precedence, np.argsort(rows.precedence)
        ordered = problem.take(np.concatenate([rows.classes[label].rows for label in by_content]))
        self.problem = replace(
            ordered,
            labels=self.places[ordered.labels],
            classes=problem.classes[by_content],
            given_counts=problem.given_counts[by_content],
        )
        self.metric = settings.metric or "gower"
        self.data = EncodedProblem(
            self.problem, replace(settings, most_neighbours=settings.neighbours)
        )
        warn_if_slow(self.data, chosen(["kDN", "LSC", "Clust"]))  # they cost the same passes

    def scores(self, others: Problem) -> dict[str, Array]:
        """For its own rows, and then for some `others`."""
        problem = self.problem
        forest = make_classifier("oblique-forest", **_forest_settings(self.data.settings))
        proba = forest.fit(
            problem.columns, problem.labels, problem.sampling_weights
        ).oob_decision_function_
        if len(others):
            proba = np.vstack([proba, forest.predict_proba(others.columns)])
        labels = np.append(problem.labels, self.places[others.labels])
        suspicion, suspect = suspect_labels(labels, proba)
        return {
            "label": problem.classes[labels],
            "hardness": np.clip(1 - proba[np.arange(len(labels)), labels], 0, 1),
            "likeliest": problem.classes[proba.argmax(axis=1)],
            "suspect": suspect,
            "suspicion": suspicion,
        }

    def nearest(self) -> tuple[str, str, Array]:
        """The names of two columns, and the row that they show for each of its own rows."""
        near = self.data.whole.near(self.metric)
        return "nearest_enemy", "enemy_label", near.in_given_order(near.positions[near.enemies])

    def measures(self) -> dict[str, Floats]:
        families = (
            row_measures.of_ranges,
            row_measures.of_likelihoods,
            row_measures.of_trees,
            row_measures.of_classes,
        )
        found = row_measures.of_neighbours(self.data.whole.near(self.metric))
        parts = in_threads(lambda family: family(self.data), families, self.data.workers.threads)
        for part in progress.tracked("Measuring rows", parts, len(families)):
            found |= part
        return found


class TargetScorer:
    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.problem = problem.take(order_rows(problem, settings.seed).order)
        self.metric = settings.metric or "gower"
        self.data = EncodedProblem(
            self.problem, replace(settings, most_neighbours=settings.neighbours)
        )
        warn_if_slow(self.data, chosen("S1", "regression"))

    def scores(self, others: Problem) -> dict[str, Array]:
        """For its own rows, and then for some `others`.

        A wild target spoils the predictions around it, so a first forest, which sees only the
        targets' ranks, finds the wild ones. A second does without them.
        """
        own, y = len(self.problem), np.append(self.problem.y, others.y)
        trusted = np.arange(len(y)) < own
        ordered = np.sort(y)
        ranks = self._predicted(np.searchsorted(ordered, y), trusted, others, n_estimators=50)
        first = np.interp(ranks, np.arange(len(y)), ordered)
        trusted &= ~suspect_targets(y, first, usual_errors(y, first))[1]
        predicted = self._predicted(y, trusted, others)
        usual = usual_errors(y, predicted)
        hardness, suspect = suspect_targets(y, predicted, usual)
        return {
            "target": y,
            "hardness": hardness,
            "predicted": predicted,
            "suspect": suspect,
            "usual_error": usual,
        }

    def nearest(self) -> tuple[str, str, Array]:
        near = self.data.whole.near(self.metric)
        rows = near.in_given_order(near.positions[near.nearest(1)[:, 0]])
        return "nearest_row", "nearest_target", rows

    def measures(self) -> dict[str, Floats]:
        return row_measures.of_targets(self.data, self.data.whole.near(self.metric))

    def _predicted(self, y: Array, learnt: Array, others: Problem, **options: int) -> Floats:
        """Each row's prediction by trees that did not see it, of a forest on the `learnt` rows."""
        columns, own = self.problem.columns, len(self.problem)
        forest = make_regressor("oblique-forest", **_forest_settings(self.data.settings) | options)
        kept, left = np.flatnonzero(learnt), np.flatnonzero(~learnt[:own])
        found = np.full(len(y), float(y[kept[0]]))
        if np.ptp(y[kept]) == 0:
            return found
        found[kept] = forest.fit(columns.take(kept), y[kept]).oob_prediction_
        if len(left):
            found[left] = forest.predict(columns.take(left))
        if len(others):
            found[own:] = forest.predict(others.columns)
        return found
