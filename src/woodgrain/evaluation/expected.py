"""What a model's held-out rows promised when it was fitted."""

import math
from dataclasses import dataclass, replace

from woodgrain.evaluation.scores import SCORES

_FEW_ROWS = 60


@dataclass(frozen=True)
class Expected:
    """The fields of an `Evaluation` that a model file keeps."""

    scoring: str
    scores: dict[str, float]
    intervals: dict[str, tuple[float, float]]
    baselines: dict[str, float]
    rows: int
    held_out: str  # which rows those were, to begin a sentence: "Out of bag", "On later rows"
    weighted: bool = False

    def change(
        self, name: str, value: float, interval: tuple[float, float], rows: int
    ) -> str | None:
        """Whether a new score is the "same", or "better" or "worse" than both intervals allow."""
        if math.isnan(difference := value - self.scores.get(name, math.nan)):
            return None
        up = bool(difference > 0)  # each interval counts on the side that faces the other
        old, new = abs(self.intervals[name][up] - self.scores[name]), abs(interval[not up] - value)
        # A few rows may agree by luck, so allow them the spread that the held-out rows showed.
        if rows < _FEW_ROWS:
            new = max(old * math.sqrt(self.rows / rows), new)
        if not abs(difference) > math.hypot(old, new):
            return "same"
        return "better" if up == SCORES[name].higher_is_better else "worse"

    def for_the_other_class(self) -> "Expected":
        """Only the average precision and F1 depend on which of two classes is positive."""
        moved = {"average_precision", "f1"} & set(self.scores)
        return replace(self, scores=self.scores | dict.fromkeys(moved, math.nan))
