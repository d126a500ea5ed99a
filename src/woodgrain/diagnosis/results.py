"""Everything that an analysis finds, as plain data for the report."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from woodgrain._base.results import Result, plain
from woodgrain.advice.rules import RuleCheck
from woodgrain.complexity.profile import Profile
from woodgrain.complexity.projection import Projection
from woodgrain.diagnosis.complexity import HardPair
from woodgrain.diagnosis.conflicts import Conflicts
from woodgrain.diagnosis.findings import Finding
from woodgrain.diagnosis.over_time import OverTime
from woodgrain.diagnosis.shapes import Effect
from woodgrain.diagnosis.verdict import Verdict
from woodgrain.evaluation.comparison import Comparison
from woodgrain.evaluation.evaluate import Evaluation


@dataclass(frozen=True)
class TableOrigin:
    """Where the table came from: its name, and the command-line words that read it again.

    `keywords` are those that the caller gave to `analyze` and that `fit` needs too, as code.
    """

    name: str = "Your table"
    arguments: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class AnalysisResult(Result):
    """The parts of an analysis. Those marked * are None or empty for a numeric target.

    Attributes:
        task: "classification" or "regression".
        target: the target's name, if it has one.
        verdict: how hard the problem is, why, and which method to use.
        budget: the linear model's loss in three parts, by which it is indexed: ``loss, share, low,
            high``. A loss is the headline score's distance from perfect. `boundary` is what the
            best model gains, `rows` what sixteen times the rows would gain next, and `overlap`
            what would be left. `low` and `high` bound `loss` at 90%. None if unknown.
        budget_segments: ``part, rule, row_share, share, gain``: rules for rows that hold far more
            than their share of `rows` or of `overlap`. `gain` is the share of the whole loss that
            would go if they were predicted as well as the rest.
        next_steps: ``step, gain, rows, subject``, by their gain in the headline score: collect so
            many "rows", use "all rows" of a sampled table, find "columns" for a segment, check
            "labels", or use a "simpler" method that is tied.
        findings: what is wrong with the data, gravest first.
        checks: the kinds of fault that were looked for in the table itself. A check is skipped
            where there are too few rows or no dates, or where `groups` or `time` settles it.
        left_out: the columns that no model learnt from, such as identifiers.
        evaluation: the scores of `verdict.best` on rows that it did not learn from.
        leaderboard: ``method, score, low, high, tied``, best first. `tied` is whether the
            corrected test cannot tell a method from the first.
        learning_curve: ``rows, score, low, high`` of a light version of `curve_method`.
        curve_method: the forest that the curve and the importances come from.
        outlook: ``rows, score, low, high`` of the best model, at the rows given and at 2, 4, 8 and
            16 times as many.
        ceiling: low and high bounds on the best headline score that any model could reach with
            these columns and endless rows; None if unknown.
        conflicts*: the rows that have equal cells but different labels, and whether they matter.
        importances: ``column, importance, low, high``: how far the score of `curve_method`
            worsens on held-out rows when a column is shuffled.
        words: ``column, toward, word, rows``: in each column of text that helps, the words that
            most point toward each class, or toward a "higher" and a "lower" target.
        profile: the complexity measures. For classes they are the paper's, for each pair.
        percentiles*: for each measure, the share of the paper's problems that lie below this one.
        comparison*: the paper's three methods on the whole problem.
        rule*: what the paper's rules expect from the measures, and whether the comparison agrees.
        hard_pairs*: the hardest few class pairs, hardest first.
        hard_rows: up to ten rows whose target may be wrong, with some columns of `hardness`.
        leaking_columns: those of the leak finding, if it tells the target all but perfectly.
        rows, given_rows: the rows that the leaderboard used, and those in the table.
        kept_together: how many `groups` were each kept in one fold; None without them.
        by_time: whether each test was on rows later than those learnt from.
        over_time: with a time, the naive forecasts, the score by distance, and what has changed.
        undefined: why the budget, the outlook or the ceiling is unknown, if it is.
        notes: all that was sampled, assumed or found odd.
    """

    task: str
    target: str | None
    verdict: Verdict
    budget: pd.DataFrame | None
    budget_segments: pd.DataFrame
    next_steps: pd.DataFrame
    findings: list[Finding]
    checks: tuple[str, ...]
    left_out: tuple[str, ...]
    evaluation: Evaluation
    leaderboard: pd.DataFrame
    learning_curve: pd.DataFrame
    curve_method: str
    outlook: pd.DataFrame
    ceiling: tuple[float, float] | None
    conflicts: Conflicts | None
    importances: pd.DataFrame
    words: pd.DataFrame
    profile: Profile
    percentiles: dict[str, float]
    comparison: Comparison | None
    rule: RuleCheck | None
    hard_pairs: tuple[HardPair, ...]
    hard_rows: pd.DataFrame
    leaking_columns: tuple[str, ...]
    rows: int
    given_rows: int
    kept_together: int | None
    by_time: bool
    over_time: OverTime | None
    undefined: dict[str, str]
    notes: tuple[str, ...]
    _view: Projection | None
    _distribution: pd.DataFrame
    _confusion: pd.DataFrame | None
    _effects: tuple[Effect, ...]
    _origin: TableOrigin

    def to_dict(self) -> dict[str, Any]:
        """Each row of the budget names its `part`."""
        budget = None if self.budget is None else plain(self.budget.reset_index())
        return super().to_dict() | {"budget": budget}
