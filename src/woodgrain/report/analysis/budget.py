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

_HELD = {
    "rows": "the disagreement between forests that learnt from different rows",
    "overlap": "the error that forests make whichever rows they learn from",
}
_SLIGHT = 0.002  # of the constant answer's loss: a step that gains less is not worth naming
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
    outcome: str  # what it would do for the score, or else why it is worth taking
    detail: str = ""


def loss_name(score: Score) -> str:
    return f"1 − {score.title}" if score.higher_is_better else score.title


def amount(score: Score, loss: float) -> str:
    """A loss or a gain, in the units of the score."""
    if score.format is percent:
        return percent(loss)
    if score.higher_is_better:
        return f"{loss:.3f}" if loss >= 0.01 else f"{loss:.4f}"
    return number(loss)


def rough(score: Score, *values: float) -> str:
    """A forecast score, or the ends of its band, with no more digits than it deserves."""
    text = score.text if score.is_share or score.higher_is_better else number
    return " to ".join(dict.fromkeys(map(text, values)))


def titles(analysis: AnalysisResult) -> dict[str, str]:
    curved, left = ("shape", "Noise") if analysis.task == "regression" else ("boundary", "Overlap")
    if analysis.over_time and analysis.over_time.change:
        left += " and change"
    return {"boundary": f"A curved {curved}", "rows": "Too few rows", "overlap": left}


def parts(analysis: AnalysisResult) -> list[Part]:
    if (budget := analysis.budget) is None or not analysis.verdict.cause:
        return []
    score = SCORES[analysis.verdict.scoring]
    whole, left = budget["loss"].sum(), budget["loss"]["overlap"]
    linear, best, later = (
        rough(score, value)
        for value in (score.loss(whole), analysis.verdict.score, score.loss(left))
    )
    gained = f"A linear model scores {linear}, and {analysis.verdict.best} {best}."
    meanings = {
        "boundary": gained if budget["loss"]["boundary"] else "A linear model does as well.",
        "rows": f"Sixteen times the rows should give {later}.",
        "overlap": "What those rows would still leave.",
    }
    return [
        Part(
            row.Index,
            titles(analysis)[row.Index],
            meanings[row.Index],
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
    best = score.loss(verdict.score)
    if ADDITIVE in board and best < score.loss(board[ADDITIVE]) < whole:
        found["An additive model"] = score.loss(board[ADDITIVE])
    found[f"{verdict.best}, the model to use"] = best
    found[last := "With 16× the rows (forecast)"] = left["loss"]
    width = max(min(np.nanmax([*found.values()]), _LONGEST * whole), whole, left["high"])
    order = ["overlap", "rows", "boundary"]
    ends = np.array([0, *losses["loss"][order].cumsum(), width])
    return [
        Stage(
            name,
            rough(score, score.loss(loss)),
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
    slight = _SLIGHT * SCORES[verdict.scoring].loss(verdict.baseline)
    easy, rows = verdict.difficulty == "easy", table["step"] == "rows"
    shown = (table["gain"] > slight) & ~(rows & (easy and not verdict.more_rows_help))
    # Where the target changes, the worst segment is merely where it has changed most.
    changing = bool(analysis.over_time and analysis.over_time.change)
    shown &= ~((table["step"] == "columns") & changing)
    table = table[shown | (rows & (verdict.cause == "rows"))]
    found = [_step(analysis, one) for one in table.itertuples()]
    unplaced = "columns" not in table["step"].tolist() and not easy
    if unplaced and not changing and verdict.cause in ("overlap", "noise"):
        anywhere = Step("Look for new columns.", "More rows would leave most of the loss.")
        # Its gain is unknown, so it goes before only those that are known to be small.
        found.insert(len(found) if verdict.more_rows_help else 0, anywhere)
    return found


def _step(analysis: AnalysisResult, one: Any) -> Step:
    score, now = SCORES[analysis.verdict.scoring], analysis.verdict.score
    if one.step == "rows":  # they come on top of any that the sample left out
        now = analysis.outlook["score"].iloc[0]
    before, after = rough(score, now), rough(score, score.loss(score.loss(now) - one.gain))
    expected = f"That should take the {score.title} from {before} to about {after}."
    at_best = f"At best, that takes the {score.title} from {before} to {after}."
    if one.step == "rows":
        most = rough(score, analysis.outlook["score"].iloc[-1])
        detail = f"The table would be four times as large. Sixteen times should give about {most}."
        return Step(f"Collect {one.rows:,} more rows.", expected, detail)
    if one.step == "all rows":
        detail = f"The analysis used a sample of {analysis.rows:,}."
        return Step(f"Learn from all {one.rows:,} rows.", expected, detail)
    if one.step == "columns":
        detail = f"That is if these {one.rows:,} rows become as predictable as the rest."
        return Step(f"Find new columns for the rows where {one.subject}.", at_best, detail)
    what = counted(one.rows, f"doubtful {'target' if analysis.task == 'regression' else 'label'}")
    return Step(f"Check {what}.", at_best, "That is if each one is wrong.")
