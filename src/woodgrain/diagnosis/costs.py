"""What the steps of an analysis cost beside each other, for the estimate of the time left."""

from woodgrain._base.progress import Steps
from woodgrain.diagnosis.modelling import MOST_ROWS, Modelling


def analysis_steps(models: Modelling) -> Steps:
    """The leaderboard, the learning curve, the findings and the measures, roughly."""
    used, given = len(models.experiment.problem) / MOST_ROWS, len(models.samples.table) / MOST_ROWS
    # Some findings read the whole table. The measures keep to a small sample of it.
    measures = 8 + len(models.experiment.problem.classes) / 25
    return Steps.costing([4 + 20 * used, 2 + 5 * used, 1 + 0.3 * given, measures])
