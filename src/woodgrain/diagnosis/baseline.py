"""Whether a model has found anything that a constant answer has not."""

import math

from woodgrain.evaluation.evaluate import Evaluation
from woodgrain.evaluation.intervals import CROSS_VALIDATED
from woodgrain.evaluation.scores import SCORES


def beats_baseline(evaluation: Evaluation, scoring: str | None = None) -> bool:
    """Whether a cross-validated score is clearly better than the constant answer's.

    For classes, the default is the score that notices the faintest pattern. Where there is none,
    the folds share their chance patterns, which can double the variance of one fixed model's score.
    """
    faintest = "roc_auc" if evaluation.task == "classification" else evaluation.scoring
    score = SCORES[scoring or faintest]
    worst = max(map(score.loss, evaluation.intervals[score.name]))
    loss = score.loss(evaluation.scores[score.name])
    doubt = math.sqrt(2) / CROSS_VALIDATED * (worst - loss)
    return bool(loss + doubt < score.loss(evaluation.baselines[score.name]))
