"""The rows of an analysis's tables, picked and worded for a reader."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from woodgrain.diagnosis.results import AnalysisResult
from woodgrain.evaluation.scores import SCORES
from woodgrain.report.evaluation.wording import span
from woodgrain.report.formats import number

_MOST_COLUMNS, MOST_RECALLS = 12, 50


class Line(NamedTuple):
    """An estimate with its interval. `places` has its low, value and high along a bar of 0 to 1."""

    name: str
    value: str
    interval: str
    remark: str
    strong: bool
    places: tuple[float, ...]


def leaderboard(analysis: AnalysisResult) -> list[Line]:
    board, score = analysis.leaderboard, SCORES[analysis.verdict.scoring]
    places = _places(board[["low", "score", "high"]])
    chosen = "best" if board["method"].iloc[0] == analysis.verdict.best else "chosen"
    return [
        Line(
            row.method,
            score.text(row.score),
            span(score.name, row.low, row.high),
            chosen if row.method == analysis.verdict.best else "tied" if row.tied else "behind",
            row.method == analysis.verdict.best,
            place,
        )
        for row, place in zip(board.itertuples(), places, strict=True)
    ]


def baselines(analysis: AnalysisResult) -> list[tuple[str, str]]:
    """The answers that need no model, each with its score."""
    found = analysis.over_time.naive if analysis.over_time else {}
    found = found | {"a constant answer": analysis.verdict.baseline}
    return [(name, SCORES[analysis.verdict.scoring].text(own)) for name, own in found.items()]


def importances(analysis: AnalysisResult) -> list[Line]:
    """The largest, on a bar that starts from zero."""
    shown, score = analysis.importances.head(_MOST_COLUMNS), SCORES[analysis.verdict.scoring]
    places = _places(shown[["low", "importance", "high"]].clip(lower=0), start=0)
    text = score.text if score.is_share else number
    return [
        Line(
            row.column,
            text(row.importance),
            f"{text(row.low)} to {text(row.high)}",
            "",
            row.low > 0,
            place,
        )
        for row, place in zip(shown.itertuples(), places, strict=True)
    ]


def _places(frame: pd.DataFrame, start: float | None = None) -> list[tuple[float, ...]]:
    """Empty for a row that is not all finite."""
    values = frame.to_numpy(float)
    finite = np.isfinite(values).all(axis=1)
    if finite.any():
        start = values[finite].min() if start is None else start
        values = (values - start) / (values[finite].max() - start or 1)
    return [tuple(row) if ok else () for row, ok in zip(values.tolist(), finite, strict=True)]


def recalled_classes(analysis: AnalysisResult) -> list[tuple[Any, int]]:
    """Each tested class and its rows. Of very many, those with the most rows missed."""
    recalls, classes = analysis.evaluation.recalls, analysis.profile.classes
    tested = [c for c in zip(classes["class"], classes["rows"], strict=True) if c[0] in recalls]
    if len(tested) > MOST_RECALLS:
        tested.sort(key=lambda c: (recalls[c[0]] - 1) * c[1])
    return tested[:MOST_RECALLS]
