"""The result of a comparison."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from woodgrain._base.arrays import Floats
from woodgrain._base.results import Result
from woodgrain._base.words import percent
from woodgrain.evaluation.scores import SCORES
from woodgrain.evaluation.significance import GROUPS


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    """Scores over splits that all methods share. Errors and shares are fractions.

    The splits are ten random halvings or, with `time`, up to ten blocks of later rows. For a
    numeric target, what counts wrong labels is empty or NaN.

    Attributes:
        task: "classification" or "regression".
        scoring: the name of the headline score.
        scores: each method's mean of that score.
        score_stds: the standard deviation of its scores over the halvings.
        score_baseline: the score of the best constant answer.
        score_tests: as `tests`, for that score's distance from perfect.
        ranking: the methods by that score, best first.
        positive: the class of interest, if there are two.
        errors: each method's mean error.
        error_stds: the standard deviation of its ten errors.
        balanced_errors: the error of its own answers, if every class counted equally.
        recalls: for each method, the share of each class's rows that it got right.
        baseline: the error of always answering with the largest class.
        balanced_baseline: the balanced error of that.
        best: the method with the lowest mean error, or the best score if `scoring` was given or
            the target is a number. Among equals, it is the first.
        reference: the method that improvements are measured from: the tree, or else the first.
        improvements: (reference's error − method's error) / reference's error.
        halvings: each method's ten errors.
        tests: a row for each two methods. `difference` is a's error less b's; `t`, `p` and
            `significant` are the paper's test; `corrected_*` allow for the halvings' overlap.
        group: the paper's group, 1 to 4; None without its three methods, or without tests.
        corrected_group: the group by the corrected test.
        rows: how many rows were halved.
        kept_together: how many `groups` of rows were each kept in one half; None without them.
        by_time: whether each test was on rows later than those learnt from.
        undefined: the reason for each value that is NaN, infinite or None.
        notes: what was sampled or assumed.
    """

    task: str
    scoring: str
    scores: dict[str, float]
    score_stds: dict[str, float]
    score_baseline: float
    score_tests: pd.DataFrame
    ranking: tuple[str, ...]
    positive: Any
    errors: dict[str, float]
    error_stds: dict[str, float]
    balanced_errors: dict[str, float]
    recalls: dict[str, dict[Any, float]]
    baseline: float
    balanced_baseline: float
    best: str
    reference: str
    improvements: dict[str, float]
    halvings: dict[str, list[float]]
    tests: pd.DataFrame
    group: int | None
    corrected_group: int | None
    rows: int
    undefined: dict[str, str]
    notes: tuple[str, ...]
    _halves: dict[str, Floats]  # each method's error on each half of each halving
    kept_together: int | None = None
    by_time: bool = False

    @property
    def _design(self) -> str:
        splits = "tests on the later half" if self.by_time else "ten random halvings"
        kept = f", in {self.kept_together:,} groups kept together" if self.kept_together else ""
        return f"{splits} of {self.rows:,} rows{kept}"

    def to_frame(self) -> pd.DataFrame:
        """A row for each method: its error, spread, balanced error, improvement and score."""
        columns = {
            "error": self.errors,
            "spread": self.error_stds,
            "balanced_error": self.balanced_errors,
            "improvement": self.improvements,
            "score": self.scores,
            "score_std": self.score_stds,
        }
        return pd.DataFrame({name: column for name, column in columns.items() if column})

    def __repr__(self) -> str:
        score, frame = SCORES[self.scoring], self.to_frame()
        shown = frame.drop(columns=["score", "score_std"]).map(percent)
        shown[self.scoring] = frame["score"].map(score.text)
        lines = [f"Comparison over {self._design}", shown.to_string()]
        if self.errors:
            lines.append(f"Always answering with the largest class: {self.baseline:.1%} error")
        if self.scoring != "error":
            lines.append(
                f"The best constant answer: {score.title} {score.text(self.score_baseline)}"
            )
        for test, group in (("Paper's", self.group), ("Corrected", self.corrected_group)):
            if group is not None:
                lines.append(f"{test} test: group {group}, {GROUPS[group]}")
        return "\n".join([*lines, *(f"Note: {note}" for note in self.notes)])
