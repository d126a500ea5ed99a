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


def test_analyze_and_auto_count_their_steps():
    with listening(heard := Totals()):
        wg.analyze(X, X[:, 0] * X[:, 1], n_jobs=1)
    assert sum(heard.done["Analysing"]) == heard.totals["Analysing"] - 1  # the last ends the task
    assert sum(heard.done["Fitting candidates"]) == heard.totals["Fitting candidates"]
