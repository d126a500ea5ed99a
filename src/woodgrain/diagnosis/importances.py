"""Permutation importances: how far a score worsens when one whole column is shuffled."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Ints
from woodgrain._base.progress import tracked
from woodgrain._base.seeds import generator
from woodgrain._base.threads import in_threads
from woodgrain.data.columns import Columns
from woodgrain.diagnosis.experiment import Experiment
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.intervals import margin

MOST_COLUMNS = 60
_MOST_ROWS = 2000


def permutation_importances(
    experiment: Experiment, models: Sequence[tuple[Any, Ints]]
) -> pd.DataFrame:
    """``column, importance, low, high``, largest first, in the units of the experiment's score.

    Each model comes with rows that it did not learn from. A category is shuffled as one column,
    so its number of levels gives it no edge. Of a wide table, only the columns that the models use
    most are shuffled.
    """
    problem, random = experiment.problem, generator(experiment.seed, "importances")
    # Rare classes keep their rows, since a score's noise comes mostly from them.
    tested = random.permutation(np.concatenate([rows for _, rows in models]))
    turns = pd.Series(tested).groupby(problem.labels[tested]).cumcount().to_numpy()
    rows = tested[np.argsort(turns, kind="stable")[:_MOST_ROWS]]
    kept = np.bincount(problem.labels[rows], minlength=len(problem.counts))
    weights = (problem.given_counts / np.maximum(kept, 1))[problem.labels[rows]]
    structure = problem.structure.take(rows)
    weights = weights if structure.weights is None else weights * structure.weights
    exposure = np.ones(len(rows)) if structure.exposure is None else structure.exposure
    homes = [(model, np.flatnonzero(np.isin(rows, own))) for model, own in models]
    columns = problem.columns.take(rows)
    # The shuffled values come from all the tested rows, in which no class is over-represented.
    donors = problem.columns.values[random.permutation(tested)[: len(rows)]]

    def predictions(table: Columns) -> HeldOut:
        output = np.zeros((len(rows), len(problem.classes)) if problem.classes.size else len(rows))
        for model, own in homes:
            if len(own) and problem.classes.size:
                output[np.ix_(own, model.classes_)] = model.predict_proba(table.take(own))
            elif len(own):
                output[own] = model.predict(table.take(own)) * exposure[own]
        return replace(experiment.held_out(rows, output), weights=weights)

    score, clusters = experiment.score, experiment.clusters_of(rows)
    whole = score.estimate(predictions(columns))

    def worsening(j: int) -> tuple[str, float, float, float]:
        values = columns.values.copy()
        values[:, j] = donors[:, j]
        found = score.estimate(predictions(replace(columns, values=values)))
        change = score.loss(found.value) - score.loss(whole.value)
        half = margin(found.influence - whole.influence, clusters)
        return columns.names[j], change, change - half, change + half

    used = np.zeros(len(columns.names))
    for model, _ in models:
        used += getattr(model, "feature_importances_", 0)
    chosen = np.sort(np.argsort(-used, kind="stable")[:MOST_COLUMNS]).tolist()
    found = tracked(
        "Shuffling columns", in_threads(worsening, chosen, experiment.n_jobs), len(chosen)
    )
    frame = pd.DataFrame(found, columns=["column", "importance", "low", "high"])
    return frame.sort_values("importance", ascending=False, kind="stable", ignore_index=True)
