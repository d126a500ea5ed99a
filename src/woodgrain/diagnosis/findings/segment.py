"""Where the model does worst: the evaluation's weak segments, if far worse than the rest."""

from collections.abc import Iterator

import pandas as pd

from woodgrain.diagnosis.finding import Finding
from woodgrain.evaluation.scores import SCORES, Score

_WORSE = 1.5  # times the loss elsewhere
_MOST = 2


def find(segments: pd.DataFrame, score: Score) -> Iterator[Finding]:
    loss = SCORES[score.row_loss]
    weak = [
        (segment, columns)
        for segment, columns in zip(
            segments.itertuples(), segments.attrs.get("columns", ()), strict=True
        )
        if segment.loss >= _WORSE * segment.loss_elsewhere
    ]
    for segment, columns in weak[:_MOST]:
        message = (
            f"The model does badly on the {segment.rows:,} rows where {segment.rule}. Its "
            f"{loss.title} is {loss.text(segment.loss)} there, and "
            f"{loss.text(segment.loss_elsewhere)} elsewhere."
        )
        action = "Look for a column that tells these rows apart, or trust their predictions less."
        evidence = {
            "rows": segment.rows,
            "loss": segment.loss,
            "loss_elsewhere": segment.loss_elsewhere,
        }
        yield Finding("segment", "note", tuple(columns), message, action, evidence)
