"""A comparison on a terminal."""

import math
from typing import Any

import pandas as pd
from rich.console import Group, RenderableType
from rich.text import Text

from woodgrain.evaluation.comparison import Comparison
from woodgrain.evaluation.scores import SCORES, Score
from woodgrain.evaluation.significance import GROUPS
from woodgrain.report.formats import p_value, percent, shortened
from woodgrain.report.terminal import name, table, words

_MOST_RECALLS = 12


def comparison_summary(comparison: Comparison, title: str) -> RenderableType:
    parts: list[RenderableType] = [words(f"{title}: {comparison._design}", "bold")]
    title = SCORES[comparison.scoring].title
    if comparison.scoring != "error":
        parts += ["", _score_table(comparison)]
        if len(comparison.score_tests):
            parts += ["", _tests(comparison.score_tests, f"by {title}", SCORES[comparison.scoring])]
    if comparison.errors:
        parts += ["", error_table(comparison), "", _recalls(comparison)]
        if len(comparison.tests):
            parts += ["", _tests(comparison.tests, "by error", SCORES["error"])]
    if comparison.group and comparison.corrected_group:
        parts += [
            "",
            words(f"By the paper's test: group {comparison.group}, {GROUPS[comparison.group]}."),
            words(
                f"By the corrected test, which allows for reused rows: group "
                f"{comparison.corrected_group}, {GROUPS[comparison.corrected_group]}."
            ),
        ]
    return Group(*parts)


def _score_table(comparison: Comparison) -> RenderableType:
    score, first = SCORES[comparison.scoring], comparison.ranking[0]
    rows = [
        [
            words(method, "bold" if method == first else ""),
            words(score.text(comparison.scores[method]), "bold" if method == first else ""),
            f"± {score.text(comparison.score_stds[method])}",
        ]
        for method in comparison.ranking
    ]
    constant = ("the best constant answer", score.text(comparison.score_baseline))
    rows.append([words(cell, "dim") for cell in constant])
    of = (
        f" for {shortened(str(comparison.positive))}"
        if score.name == "average_precision" and comparison.positive is not None
        else ""
    )
    return table(["method", score.title + of, "spread"], rows, "lr")


def error_table(comparison: Comparison) -> RenderableType:
    """Each method's error, with the baseline and the balanced error beside it."""
    lowest = min(comparison.errors, key=comparison.errors.__getitem__)
    rows = [
        [
            words(method, "bold" if method == lowest else ""),
            words(percent(error), "bold" if method == lowest else ""),
            f"± {percent(comparison.error_stds[method])}",
            percent(comparison.balanced_errors[method]),
            "" if method == comparison.reference else percent(comparison.improvements[method], 0),
        ]
        for method, error in comparison.errors.items()
    ]
    guess = ["always the largest class", percent(comparison.baseline), ""]
    rows.append([words(cell, "dim") for cell in (*guess, percent(comparison.balanced_baseline))])
    headings = ["method", "error", "spread", "balanced error", f"gain on {comparison.reference}"]
    return table(headings, rows, "lr")


def lowest_recall(recalls: dict[Any, float]) -> str:
    """Such as "68%, for class 'opel'"."""
    worst = min(recalls, key=recalls.__getitem__)
    return f"{percent(recalls[worst], 0)}, for class {shortened(str(worst))!r}"


def claim(test: Any) -> str:
    """What a row of the tests puts to the test, with the better method first."""
    a, b = (test.method_a, test.method_b)[:: 1 if test.difference <= 0 else -1]
    return f"{a} beats {b}?"


def _recalls(comparison: Comparison) -> RenderableType:
    best = comparison.recalls[comparison.best]
    shown = list(best) if len(best) <= _MOST_RECALLS else sorted(best, key=best.__getitem__)
    rows = (
        [name(label), *(percent(recalls[label]) for recalls in comparison.recalls.values())]
        for label in shown[:_MOST_RECALLS]
    )
    recalls = table(["recall of class", *comparison.recalls], rows, "lr")
    if len(best) <= _MOST_RECALLS:
        return recalls
    rest = f"The {_MOST_RECALLS} lowest of {len(best):,} classes; --json has all."
    return Group(recalls, words(rest, "dim"))


def _tests(tests: pd.DataFrame, heading: str, score: Score) -> RenderableType:
    def outcome(significant: bool, p: float) -> Text:
        if math.isnan(p):
            return words("not tested")
        return words(f"{'yes' if significant else 'no':<4} p {p_value(p)}")

    rows = []
    for test in tests.itertuples():
        rows.append(
            [
                claim(test),
                score.text(abs(test.difference)),
                outcome(test.significant, test.p),
                outcome(test.corrected_significant, test.corrected_p),
            ]
        )
    return table([heading, "difference", "paper's test", "corrected test"], rows, "lrl")
