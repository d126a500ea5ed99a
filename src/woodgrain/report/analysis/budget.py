"""The error budget for a reader: its parts in words, its picture, and the steps that follow."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from woodgrain._base.words import counted
from woodgrain.diagnosis.leaderboard import ADDITIVE
from woodgrain.diagnosis.results import AnalysisResult
from woodgrain.evaluation.scores import SCORES, Score
from woodgrain.report.formats import number, percent

_MEANINGS = {
    "boundary": "What the best model gains over a linear one.",
    "rows": "What sixteen times the rows would gain next.",
    "overlap": "What would be left: these columns do not tell it.",
}
_HELD = {
    "rows": "the disagreement between two forests that learnt from different rows",
    "overlap": "the error that forests make alike whichever rows they learn from, which "
    "only new columns are likely to lower",
}
_LONGEST = 1.6  # times the linear model's loss; a longer bar is cut short, so that the parts show


class Part(NamedTuple):
    name: str  # in the budget's index
    title: str
    meaning: str
    share: float
    loss: str
    band: str
    largest: bool


class Stage(NamedTuple):
    """A bar of the picture. Lengths are shares of its width."""

    name: str
    score: str
    pieces: list[tuple[str, float]]  # of each part, and "beyond" the linear model's loss
    band: tuple[float, ...]
    cut: bool


class Step(NamedTuple):
    action: str
    gain: str
    detail: str


def loss_name(score: Score) -> str:
    return f"1 − {score.title}" if score.higher_is_better else score.title


def amount(score: Score, loss: float) -> str:
    """A loss or a gain, in the units of the score."""
    if score.format is percent:
        return percent(loss)
    if score.higher_is_better:
        return f"{loss:.3f}" if loss >= 0.01 else f"{loss:.4f}"
    return number(loss)


def titles(analysis: AnalysisResult) -> dict[str, str]:
    curved, left = ("shape", "Noise") if analysis.task == "regression" else ("boundary", "Overlap")
    if analysis.over_time and analysis.over_time.change:
        left += " and change"
    return {"boundary": f"A curved {curved}", "rows": "Too few rows", "overlap": left}


def parts(analysis: AnalysisResult) -> list[Part]:
    if (budget := analysis.budget) is None or not analysis.verdict.cause:
        return []
    score = SCORES[analysis.verdict.scoring]
    return [
        Part(
            row.Index,
            titles(analysis)[row.Index],
            _MEANINGS[row.Index],
            row.share,
            amount(score, row.loss),
            f"{amount(score, row.low)} to {amount(score, row.high)}",
            row.Index == budget["loss"].idxmax(),
        )
        for row in budget.itertuples()
    ]


def stages(analysis: AnalysisResult) -> list[Stage]:
    """From the constant answer, through ever freer models, to what more rows would give."""
    assert analysis.budget is not None
    score, verdict, losses = SCORES[analysis.verdict.scoring], analysis.verdict, analysis.budget
    board = dict(zip(analysis.leaderboard["method"], analysis.leaderboard["score"], strict=True))
    whole, left = losses["loss"].sum(), losses.loc["overlap"]
    found = {"A constant answer": score.loss(verdict.baseline), "A linear model": whole}
    if ADDITIVE in board and verdict.best != ADDITIVE:
        found["An additive model"] = score.loss(board[ADDITIVE])
    found[f"{verdict.best}, the model to use"] = score.loss(verdict.score)
    found[last := "With 16× the rows (forecast)"] = left["loss"]
    width = max(min(np.nanmax([*found.values()]), _LONGEST * whole), whole, left["high"])
    order = ["overlap", "rows", "boundary"]
    ends = np.array([0, *losses["loss"][order].cumsum(), width])
    return [
        Stage(
            name,
            score.text(score.loss(loss)),
            [*zip([*order, "beyond"], np.diff(np.minimum(ends, loss)) / width, strict=True)],
            tuple(left[["low", "high"]] / width) if name == last else (),
            loss > width,
        )
        for name, loss in found.items()
        if np.isfinite(loss)
    ]


def segments(analysis: AnalysisResult, part: str) -> Iterator[str]:
    found: pd.DataFrame = analysis.budget_segments
    for one in found[found["part"] == part].itertuples():
        yield (
            f"The {percent(one.row_share, 0)} of rows where {one.rule} hold "
            f"{percent(one.share, 0)} of {_HELD[part]}."
        )


def steps(analysis: AnalysisResult) -> list[Step]:
    """What would improve the score, by its gain. Fitting a model is not among them."""
    table, verdict = analysis.next_steps, analysis.verdict
    easy, table = verdict.difficulty == "easy", table[table["gain"] > 0]
    if easy and not verdict.more_rows_help:
        table = table[table["step"] != "rows"]
    found = [_step(analysis, one) for one in table.itertuples()]
    unplaced = "columns" not in table["step"].tolist() and not easy
    changing = analysis.over_time and analysis.over_time.change
    if unplaced and not changing and verdict.cause in ("overlap", "noise"):
        detail = "More rows would leave most of the loss, and no segment stands out."
        anywhere = Step("Look for new columns.", "", detail)
        # Its gain is unknown, so it goes before only those that are known to be small.
        found.insert(len(found) if verdict.more_rows_help else 0, anywhere)
    return found


def _step(analysis: AnalysisResult, one: Any) -> Step:
    score = SCORES[analysis.verdict.scoring]
    gain, now = amount(score, one.gain), score.loss(analysis.verdict.score)
    then = f"{score.title} {score.text(score.loss(now - one.gain))}"
    if one.step == "rows":
        _, _, four, _, most = analysis.outlook["score"]
        detail = (
            f"Four times the rows should give {score.title} {score.text(four)}, and sixteen times "
            f"{score.text(most)}."
        )
        return Step(f"Collect {one.rows:,} more rows.", f"about {gain}", detail)
    if one.step == "all rows":
        detail = f"The analysis used a sample. All of them should give {then}."
        return Step(f"Learn from all {one.rows:,} rows.", f"about {gain}", detail)
    if one.step == "columns":
        detail = f"If these {one.rows:,} were predicted as well as the rest, that gives {then}."
        return Step(f"Find columns for the rows where {one.subject}.", f"up to {gain}", detail)
    what = counted(one.rows, f"doubtful {'target' if analysis.task == 'regression' else 'label'}")
    return Step(f"Check {what}.", f"up to {gain}", f"If all are wrong, mending them gives {then}.")
