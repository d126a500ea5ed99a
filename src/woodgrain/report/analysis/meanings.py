"""What the headline score and the complexity measures of an analysis mean, in plain words."""

import math
from collections.abc import Iterator

from woodgrain.diagnosis.leaderboard import LINEAR
from woodgrain.diagnosis.results import AnalysisResult
from woodgrain.evaluation.scores import SCORES
from woodgrain.report.analysis.answers import quoted
from woodgrain.report.analysis.budget import segments, titles
from woodgrain.report.formats import number, percent

_SCORES = {
    "error": "The error is the share of rows that get the wrong label.",
    "balanced_error": "The balanced error is the share of each class's rows that get the wrong "
    "label, averaged so that every class counts equally.",
    "log_loss": "Log loss judges the probabilities, and punishes confident mistakes most. "
    "Zero is perfect.",
    "brier": "The Brier score is the mean squared error of the probabilities. Zero is perfect.",
    "roc_auc": "ROC AUC is the chance that the model ranks a row of {positive} above a row of "
    "another class. Guessing gets 0.5, and 1 is perfect.",
    "average_precision": "Average precision is the share of flagged rows that belong to "
    "{positive}, averaged over thresholds. 1 is perfect.",
    "rmse": "RMSE is the typical size of a miss, in the target's units. Large misses count extra.",
    "mae": "MAE is the mean size of a miss, in the target's units.",
    "r2": "R² is the share of the target's variance that the model explains.",
    "f1": "F1 balances how much of {positive} is found against how many flags are right. "
    "1 is perfect.",
    "kappa": "Quadratic kappa is the agreement with the ordered classes, where far misses count "
    "extra. Guessing gets 0, and 1 is perfect.",
    "pinball": "The pinball loss judges a quantile, by weighing misses on each side unevenly.",
    "rmsle": "RMSLE is the typical miss on the scale of logarithms, so it measures ratios.",
    "mape": "MAPE is the mean size of a miss, as a share of the true value.",
}
_DEVIANCE = "A deviance judges a predicted mean, and expects larger misses of larger targets."
_WEAK_FISHER, _STRONG_FISHER = 0.3, 2.0  # the first is Ho's
_RARE, _LONG_BOUNDARY = 0.15, 0.2


def score_meaning(analysis: AnalysisResult) -> str:
    positive = analysis.evaluation.positive
    named = "a class" if positive is None else quoted(positive)
    name = analysis.verdict.scoring.partition(":")[0]
    return (_DEVIANCE if "deviance" in name else _SCORES.get(name, "")).format(positive=named)


def evidence(analysis: AnalysisResult) -> list[tuple[str, str, list[str]]]:
    """Each part of the budget, its title, and what the models and the measures say of it."""
    numeric = analysis.task == "regression"
    remarks = [
        *_linearity(analysis),
        *_curve(analysis),
        *(_of_numbers if numeric else _of_classes)(analysis),
        _density(analysis),
    ]
    return [
        (part, title, [*(text for own, text in remarks if own == part), *segments(analysis, part)])
        for part, title in reversed(titles(analysis).items())
    ]


def _curve(analysis: AnalysisResult) -> Iterator[tuple[str, str]]:
    text = SCORES[analysis.verdict.scoring].text
    first, _, last = analysis.learning_curve.itertuples()
    if math.isfinite(first.score + last.score):
        remark = (
            f"A light forest scores {text(first.score)} after learning from {first.rows:,} rows, "
            f"and {text(last.score)} after {last.rows:,}."
        )
        yield "rows", remark


def _of_classes(analysis: AnalysisResult) -> Iterator[tuple[str, str]]:
    values, sizes = analysis.profile.values, analysis.profile.classes["rows"]
    among = "In the average pair of classes, " if len(sizes) > 2 else ""
    remark = f"{among}{percent(values['boundary'], 0)} of the rows lie next to the other class."
    if len(sizes) == 2 and (rare := sizes.min() / sizes.sum()) < _RARE:
        remark += f" The rarer class has only {percent(rare)} of the rows, which keeps that low."
    if values["boundary"] > _LONG_BOUNDARY and analysis.verdict.difficulty == "easy":
        remark += " That counts all columns alike, where the model finds those that matter."
    yield "overlap", remark
    if math.isfinite(ratio := values["nn_ratio"]):
        remark = (
            f"A row's nearest neighbour in its own class is {number(ratio, 2)} times as far away "
            "as its nearest in the other. Near 0 is well apart, and near 1 is thoroughly mixed."
        )
        yield "overlap", remark
    if not math.isnan(fisher := values["fisher"]):
        how = "hardly" if fisher <= _WEAK_FISHER else "partly"
        how = "largely" if fisher >= _STRONG_FISHER else how
        parted = "the average pair" if among else "the classes"
        remark = (
            f"The best single column {how} separates {parted} (Fisher's ratio {number(fisher)})."
        )
        yield "boundary", remark


def _of_numbers(analysis: AnalysisResult) -> Iterator[tuple[str, str]]:
    values = analysis.profile.values
    if math.isfinite(values["C1"]):
        remark = (
            f"The best single column has a rank correlation of {values['C1']:.2f} with the "
            f"target, and the average column {values['C2']:.2f}."
        )
        yield "boundary", remark
    if math.isfinite(values["S1"]):
        difference = percent(values["S1"])
        yield "overlap", f"Neighbouring rows differ by {difference} of the target's range."


def _linearity(analysis: AnalysisResult) -> Iterator[tuple[str, str]]:
    board = analysis.leaderboard
    text = SCORES[analysis.verdict.scoring].text
    for place, linear in enumerate(board.itertuples()):
        if linear.method != LINEAR[analysis.task]:
            continue
        remark = "A linear model does as well as any, so curves and interactions add nothing here."
        if place:
            difference = (
                "Chance could explain the difference"
                if linear.tied
                else "Curves and interactions make the difference"
            )
            remark = (
                f"A linear model scores {text(linear.score)}, and the top method "
                f"{text(board['score'].iloc[0])}. {difference}."
            )
        yield "boundary", remark


def _density(analysis: AnalysisResult) -> tuple[str, str]:
    profile = analysis.profile
    coded = ", once its columns are encoded" * (profile.dimensions != profile.columns)
    rows = number(analysis.given_rows / max(profile.dimensions, 1), 2)
    sampled = " The measures below count only their sample." * (profile.rows < analysis.given_rows)
    return "rows", f"The table has {rows} rows for each column{coded}.{sampled}"
