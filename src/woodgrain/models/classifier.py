"""The base of the classifiers that take a `scoring`, and learn its rule on held-out rows."""

import numpy as np

from woodgrain._base.arrays import Floats
from woodgrain.data.estimator import TableClassifier, Training
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.scores import choose_score
from woodgrain.evaluation.testing import answered, cross_validated


class Classifier(TableClassifier):
    scoring: str | None

    def _learn(self, data: Training) -> Floats | None:
        score = choose_score(self.scoring, "classification", self.classes_, data.target.order)
        if score.decision is None or data.nested:
            return self._fit(data)
        held = self._fit(data := data._replace(tested=True))
        held = cross_validated(self, data) if held is None else held
        proba = held if answered(held).any() else self.predict_proba(data.columns)
        rows, weights = np.flatnonzero(answered(proba)), data.structure.weights
        weights = np.ones(len(rows)) if weights is None else weights[rows]
        y, proba = data.y[rows], proba[rows]
        found = HeldOut(rows, y, y, proba, weights, data.classes, self._positive or 0)
        self._decision = score.decision(found)
        return held
