"""Everything that an analysis finds, as plain data for the report."""

from dataclasses import dataclass

import pandas as pd

from woodgrain._base.results import Result
from woodgrain.advice.rules import RuleCheck
from woodgrain.complexity.profile import Profile
from woodgrain.complexity.projection import Projection
from woodgrain.diagnosis.ceiling import Conflicts
from woodgrain.diagnosis.complexity import HardPair
from woodgrain.diagnosis.findings import Finding
from woodgrain.diagnosis.over_time import OverTime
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
        verdict: how hard the problem is, why, and which method to use.
        findings: what is wrong with the data, gravest first.
        checks: the kinds of fault that were looked for in the table itself. A check is skipped
            where there are too few rows or no dates, or where `groups` or `time` settles it.
        left_out: the columns that no model learnt from, such as identifiers.
        evaluation: the scores of `verdict.best` on rows that it did not learn from.
        leaderboard: ``method, score, low, high, tied``, best first. `tied` is whether the
            corrected test cannot tell a method from the first.
        learning_curve: ``rows, score, low, high`` of a light version of `curve_method`.
        curve_method: the best method on the leaderboard other than `auto`.
        outlook: ``rows, score, low, high`` of the best model, at the rows given and at twice and
            four times as many.
        ceiling*: low and high bounds on the least error of any model; None if unknown.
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
        undefined: why the outlook or the ceiling is unknown, if it is.
        notes: all that was sampled, assumed or found odd.
    """

    task: str
    verdict: Verdict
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
    _origin: TableOrigin
