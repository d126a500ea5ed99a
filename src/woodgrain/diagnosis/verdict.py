"""The few judgements that lead a report, each by a stated rule."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from woodgrain.diagnosis.baseline import beats_baseline
from woodgrain.diagnosis.budget import Cause, Outlook, largest_part
from woodgrain.diagnosis.complexity import Complexity
from woodgrain.diagnosis.modelling import Modelling
from woodgrain.evaluation.comparison import Comparison
from woodgrain.evaluation.evaluate import Evaluation
from woodgrain.evaluation.scores import SCORES, Score
from woodgrain.evaluation.significance import winner

Difficulty = Literal["easy", "moderate", "hard", "very hard"]
Evidence = Literal["clear", "weak", "none"]

# For each level, the most that may remain of the baseline's loss, and the most wrong labels.
_LEVELS: tuple[tuple[Difficulty, float, float], ...] = (
    ("easy", 0.2, 0.05),
    ("moderate", 0.5, 0.2),
    ("hard", 0.85, 1.0),
)
_OPENINGS = {
    "easy": "An easy problem",
    "moderate": "A moderately hard problem",
    "hard": "A hard problem",
    "very hard": "A very hard problem",
}
# More rows help if sixteen times as many remove this share of the loss. Half of it is enough for
# the scores that fall more slowly: roots, mean distances and logarithms.
_WORTHWHILE = 0.25


@dataclass(frozen=True)
class Verdict:
    """The answers for the whole problem. The last two are None for a numeric target.

    Attributes:
        difficulty: by how much of the baseline's distance from a perfect score remains.
        headline: the verdict in a sentence.
        scoring, score, baseline: the headline score's name, its value for the best model, and its
            value for the best constant answer.
        beats_baseline: whether the score is better than the baseline by more than chance.
        best: the method to use: `auto`, unless another beats it by the corrected test, or
            `additive` leads it by a standard error.
        more_rows_help: whether sixteen times the rows are forecast to remove a quarter of the
            score's distance from perfect, or an eighth of an amount such as the RMSE. None if
            there is no forecast, or no pattern has been found.
        cause: the largest part of the budget: "boundary", "rows", or "overlap", which is "noise"
            for numbers. None if there is no budget, or no loss to split.
        readable: whether the additive model, which people can read, is tied with `auto` or better.
            None if it was not tried.
        paper_method: the best of the paper's three, or the tree if no test tells them apart.
        forest_gain: the evidence that it beats the tree. "clear" passes the corrected test. "weak"
            passes only the paper's, which chance often does.
    """

    difficulty: Difficulty
    headline: str
    scoring: str
    score: float
    baseline: float
    beats_baseline: bool
    best: str
    more_rows_help: bool | None
    cause: Cause | None
    readable: bool | None = None
    paper_method: str | None = None
    forest_gain: Evidence | None = None


def make_verdict(models: Modelling, parts: Complexity) -> Verdict:
    evaluation, board = models.evaluation, models.board
    name, level = evaluation.scoring, difficulty(evaluation)
    verdict = Verdict(
        difficulty=level,
        headline=headline(level, evaluation),
        scoring=name,
        score=evaluation.scores[name],
        baseline=evaluation.baselines[name],
        beats_baseline=beats_baseline(evaluation, name),
        best=board.method,
        readable=board.readable,
        more_rows_help=more_rows_help(models.outlook),
        cause=largest_part(models.budget, evaluation.task),
    )
    if (comparison := parts.comparison) is None:
        return verdict
    forest_gain = evidence(comparison, comparison.best, comparison.reference)
    return replace(
        verdict,
        paper_method=comparison.reference if forest_gain == "none" else comparison.best,
        forest_gain=forest_gain,
    )


def difficulty(evaluation: Evaluation) -> Difficulty:
    # R² is judged as the RMSE that it stands for.
    score = SCORES["rmse" if evaluation.scoring == "r2" else evaluation.scoring]
    loss, baseline = (
        score.loss(each[score.name]) for each in (evaluation.scores, evaluation.baselines)
    )
    if "deviance" in score.name:  # which is a kind of square too
        loss, baseline = math.sqrt(max(loss, 0)), math.sqrt(baseline)
    wrong = loss
    if score.name not in ("error", "balanced_error"):
        # However well its rows are ranked, a problem with many wrong labels is not easy.
        wrong = min(evaluation.scores.get("error", 0), _LEVELS[1][2])
    levels = (level for level, share, most in _LEVELS if loss <= share * baseline and wrong <= most)
    return next(levels, "very hard") if beats_baseline(evaluation, score.name) else "very hard"


def headline(level: Difficulty, evaluation: Evaluation) -> str:
    score = SCORES[evaluation.scoring]
    value, constant = evaluation.scores[score.name], evaluation.baselines[score.name]
    if math.isnan(value):
        return f"The rows that could be tested do not define the {score.title}"
    is_error = score.name in ("error", "balanced_error")
    if _is_amount(score):
        value, constant = float(f"{value:.3g}"), float(f"{constant:.3g}")
    baseline = score.text(constant)
    found = f"about {score.text(value)} {score.title}"
    if not is_error:
        article = "an" if score.title.startswith(("a", "F1", "MAE", "RMS", "R²")) else "a"
        found = f"{article} {score.title} of about {score.text(value)}"
    against = "against" if beats_baseline(evaluation, score.name) else "not clearly better than"
    return f"{_OPENINGS[level]}: expect {found}, {against} {baseline} for a constant answer"


def _is_amount(score: Score) -> bool:
    return score.task == "regression" and not score.higher_is_better


def more_rows_help(outlook: Outlook) -> bool | None:
    if outlook.fall is None or math.isinf(outlook.fall.high):
        return None
    slow = outlook.score.name == "log_loss" or _is_amount(outlook.score)
    removed = -math.expm1(-outlook.fall.value)
    return outlook.loss.value > 0 and removed >= _WORTHWHILE / (2 if slow else 1)


def evidence(comparison: Comparison, a: str, b: str) -> Evidence:
    """How firmly method `a` beats method `b`."""
    if a == b or winner(comparison.tests, a, b) != a:
        return "none"
    return "clear" if winner(comparison.tests, a, b, corrected=True) == a else "weak"
