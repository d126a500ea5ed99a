"""An evaluation on a terminal."""

from rich.console import Group, RenderableType

from woodgrain._base.words import counted
from woodgrain.evaluation.evaluate import Evaluation
from woodgrain.evaluation.expected import Expected
from woodgrain.evaluation.scores import SCORES
from woodgrain.report.comparison import lowest_recall
from woodgrain.report.evaluation.wording import (
    beside_expected,
    calibration,
    headline,
    lines,
    subgroups,
)
from woodgrain.report.formats import count
from woodgrain.report.terminal import listing_summary, table, words


def evaluation_summary(evaluation: Evaluation, title: str, rule: str | None) -> RenderableType:
    """`rule` says how the model decides, if that is not by the likeliest class."""
    parts: list[RenderableType] = [
        words(f"{title}, {counted(evaluation.rows, 'row')}: {headline(evaluation)}", "bold"),
        words(beside_expected(evaluation)),
        "",
        score_table(evaluation),
    ]
    if evaluation.recalls:
        said = [rule, f"Its lowest recall is {lowest_recall(evaluation.recalls)}."]
        if rule is None and evaluation.positive is not None:
            said[0] = f"The positive class is {str(evaluation.positive)!r}."
        parts += ["", words(" ".join(filter(None, said)))]
    if calibrated := calibration(evaluation):
        parts += ["", words(calibrated)]
    if evaluation.subgroups is not None:
        parts.append(listing_summary(subgroups(evaluation)))
    if len(evaluation.segments):
        loss = SCORES[evaluation.segment_loss]
        rows = (
            [own.rule, count(own.rows), loss.text(own.loss), loss.text(own.loss_elsewhere)]
            for own in evaluation.segments.itertuples()
        )
        parts += ["", table(["it does worst where", "rows", loss.title, "elsewhere"], rows, "lr")]
    return Group(*parts)


def score_table(found: Evaluation | Expected) -> RenderableType:
    headings = ["score", "value", "90% interval", "constant answer", "expected"]
    shown = 5 if getattr(found, "expected", None) else 4
    rows = (
        [words(cell, "" if place else "bold") for cell in line[:shown]]
        for place, line in enumerate(lines(found))
    )
    return table(headings[:shown], rows, "lr")
