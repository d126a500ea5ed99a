"""How far the targets of near neighbours differ, and how far they would among denser rows.

Half the mean squared difference between a row's target and its neighbour's falls towards the noise
as the two come closer. As in the Gamma test, that line is followed to a shorter distance.
"""

import numpy as np
import scipy
from sklearn.metrics import euclidean_distances

from woodgrain._base.seeds import generator
from woodgrain._base.threads import spans
from woodgrain.data.encoder import Encoder
from woodgrain.diagnosis.budget import TIMES
from woodgrain.diagnosis.experiment import Experiment
from woodgrain.evaluation.held_out import HeldOut

_MOST_ROWS, _MOST_TESTED, _BLOCK = 10_000, 1000, 250
_LEAST_LEFT = 0.2  # of the nearest neighbour's difference, however steep the line


def squared_errors(experiment: Experiment, held: HeldOut) -> tuple[float, float]:
    """That of `held`, and the one that neighbours point to with sixteen times the rows.

    A row's neighbours come from its fold's training rows, so never from its own group or from a
    later time. Columns count by their ranks. The unit is arbitrary.
    """
    problem, ranks = experiment.problem, np.arange(TIMES[-1])
    kept = generator(experiment.seed, "variogram").permutation(len(problem))[:_MOST_ROWS]
    columns, y = problem.columns.take(kept), problem.y[kept]
    points = scipy.stats.rankdata(Encoder.learn(columns, "none").apply(columns), axis=0)
    tested = np.flatnonzero(np.isin(kept, held.rows))[:_MOST_TESTED]
    queries, neighbours, distances = [], [], []
    for fold in experiment.folds:
        own = tested[np.isin(kept[tested], fold.test)]
        train = np.flatnonzero(np.isin(kept, fold.train))
        for block in spans(len(own), _BLOCK) if len(train) >= len(ranks) and points.size else ():
            apart = euclidean_distances(points[own[block]], points[train])
            nearest = np.argpartition(apart, ranks, axis=1)[:, ranks]
            queries.append(own[block])
            neighbours.append(train[nearest])
            distances.append(np.take_along_axis(apart, nearest, axis=1))
    if not queries:
        return 0.0, 0.0

    rows = np.concatenate(queries)
    held = held.take(np.argsort(held.rows))
    held = held.take(np.searchsorted(held.rows, kept[rows]))
    others = y[np.concatenate(neighbours)]
    if held.classes:
        errors = ((held.output - (held.y[:, None] == np.arange(held.classes))) ** 2).sum(axis=1)
        halves = 1.0 * (others != held.y[:, None])
    else:
        unit = np.abs(y).max() or 1.0  # so that no square overflows
        errors = ((held.output - held.y) / unit) ** 2
        halves = ((others - held.y[:, None]) / unit) ** 2 / 2
    error, half, distance = (
        np.average(own, axis=0, weights=held.weights)
        for own in (errors, halves, np.concatenate(distances))
    )
    if distance[-1] <= distance[0]:
        return float(error), float(half.mean())
    # From the 16th neighbour to the first the distance shrinks as sixteen times the rows would.
    line = np.polyfit(distance, half, 1, w=(1 + ranks) ** -0.5)
    denser = np.polyval(line, distance[0] ** 2 / distance[-1])
    return float(error), float(max(denser, _LEAST_LEFT * half[0]))
