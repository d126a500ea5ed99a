"""The tables behind the precision-recall, ROC and calibration plots."""

import numpy as np
import pandas as pd

from woodgrain.evaluation.estimates import weights_by_rank
from woodgrain.evaluation.held_out import HeldOut

THRESHOLD_COLUMNS = ["threshold", "flagged", "precision", "recall", "lift"]
CALIBRATION_COLUMNS = ["predicted", "observed", "rows"]
_STEPS = np.linspace(0, 1, 51)
_BINS, _FEWEST_IN_BIN = 10, 20


def threshold_table(held: HeldOut) -> pd.DataFrame:
    """What flagging the rows with at least each probability of the positive class would do.

    The thresholds step evenly through all rows, and through the positive ones. The table is empty
    unless there are two classes, both with rows.
    """
    if held.classes != 2 or not held.class_weights.all():
        return pd.DataFrame(columns=[*THRESHOLD_COLUMNS, "false_positive_rate"], dtype=float)
    proba, hit = held.probabilities[:, held.positive], held.y == held.positive
    values, ranks, *weights = weights_by_rank(proba, hit, held.weights)
    hits, others = (side[::-1].cumsum()[::-1] for side in weights)
    shown = np.union1d(*(np.quantile(r, _STEPS, method="nearest") for r in (ranks, ranks[hit])))
    precision = hits / (hits + others)
    table = {
        "threshold": values,
        "flagged": (hits + others) / (hits[0] + others[0]),
        "precision": precision,
        "recall": hits / hits[0],
        "lift": precision / precision[0],
        "false_positive_rate": others / others[0],
    }
    return pd.DataFrame({name: column[shown] for name, column in table.items()})


def calibration_table(held: HeldOut) -> pd.DataFrame:
    """The mean prediction beside what happened, in up to ten equal bins of the prediction.

    That is the positive class's probability for two classes, and the likeliest class's for more.
    """
    if held.classes == 0:
        predicted, observed = held.predicted, held.y
    elif held.classes == 2:
        predicted, observed = held.probabilities[:, held.positive], held.y == held.positive
    else:
        predicted = held.probabilities.max(axis=1)
        observed = held.y == held.probabilities.argmax(axis=1)
    count = int(np.clip(len(held) // _FEWEST_IN_BIN, 2, _BINS))
    # Equal predictions share their mean rank, and so a bin.
    ranks = pd.Series(predicted).rank().to_numpy() - 1
    _, bins = np.unique(ranks * count // len(held), return_inverse=True)
    mass = np.bincount(bins, held.weights)
    return pd.DataFrame(
        {
            "predicted": np.bincount(bins, held.weights * predicted) / mass,
            "observed": np.bincount(bins, held.weights * observed) / mass,
            "rows": np.bincount(bins),
        }
    )
