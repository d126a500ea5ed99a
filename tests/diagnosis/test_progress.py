from contextlib import contextmanager

import numpy as np

import woodgrain as wg
from woodgrain._base.progress import Listener, listening

X = np.random.default_rng(0).normal(size=(250, 2))


class Totals(Listener):
    def __init__(self):
        self.totals, self.done = {}, {}

    @contextmanager
    def task(self, label, total):
        self.totals[label], self.done[label] = total, (steps := [])
        yield steps.append


def test_analyze_and_auto_give_their_steps_costs_and_boosting_a_bound():
    with listening(heard := Totals()):
        wg.analyze(X, X[:, 0] * X[:, 1], n_jobs=1)
    whole, candidates = heard.totals["Analysing"], heard.totals["Fitting candidates"]
    assert sum(heard.done["Analysing"]) == whole.total - 1  # the last step ends the task
    assert sum(heard.done["Fitting candidates"]) == candidates.total
    assert len(set(whole.costs)) > 1 and len(set(candidates.costs)) > 1
    assert candidates.at_most and heard.totals["Boosting"].at_most


def test_a_candidate_of_unknown_cost_leaves_a_plain_count():
    with listening(heard := Totals()):
        wg.AutoForestRegressor(candidates=["cart", "linear"]).fit(X, X[:, 0])
    assert heard.totals["Fitting candidates"] == 2
