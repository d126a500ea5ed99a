"""An evaluation in words and cells, for the terminal and the page alike."""

from typing import Any, NamedTuple

from woodgrain._base.words import UNDEFINED
from woodgrain.evaluation.evaluate import Evaluation
from woodgrain.evaluation.expected import Expected
from woodgrain.evaluation.scores import SCORES
from woodgrain.evaluation.subgroups import FEWEST_OF_A_CLASS, FEWEST_ROWS
from woodgrain.report.formats import Listing, count, number, percent, shortened

_RECALLS = (0.1, 0.25, 0.5, 0.75, 0.9, 0.99)
_ADVICE = {
    "worse": "To see whether the columns have changed, run woodgrain drift on the same table.",
    "better": "Check that the model did not learn from these rows.",
}


class Line(NamedTuple):
    """One score."""

    title: str
    value: str
    interval: str
    baseline: str
    expected: str


def lines(found: Evaluation | Expected) -> list[Line]:
    """The headline score comes first."""
    expected = getattr(found, "expected", None)
    return [
        Line(
            SCORES[name].title,
            SCORES[name].text(found.scores[name]),
            span(name, *found.intervals[name]),
            SCORES[name].text(found.baselines[name]),
            SCORES[name].text(expected.scores[name])
            if expected and name in expected.scores
            else UNDEFINED,
        )
        for name in sorted(found.scores, key=lambda name: name != found.scoring)
    ]


def headline(found: Evaluation | Expected) -> str:
    """Such as "ROC AUC 0.845, as expected"."""
    first, change = lines(found)[0], found.change if isinstance(found, Evaluation) else None
    ending = {None: "", "same": ", as expected"}.get(change, f", {change} than expected")
    return f"{first.title[0].upper()}{first.title[1:]} {first.value}{ending}"


def beside_expected(evaluation: Evaluation) -> str:
    expected, name = evaluation.expected, evaluation.scoring
    if expected is None:
        return "The model holds no expected scores. Fit it with woodgrain fit to store them."
    if evaluation.change is None:
        return f"Its {SCORES[name].title} here cannot be set beside that at fitting."
    said = (
        f"{expected.held_out} it scored {SCORES[name].text(expected.scores[name])} "
        f"({span(name, *expected.intervals[name])}) when it was fitted."
    )
    return f"{said} {_ADVICE.get(evaluation.change, 'The difference is within chance.')}"


def calibration(evaluation: Evaluation) -> str | None:
    slope, error = evaluation.calibration_slope, evaluation.calibration_error
    if slope != slope:
        return None
    what, size = "its predictions", number(error)
    if evaluation.task == "classification":
        what, size = "its probabilities", f"{100 * error:.1f} percentage points"
    return (
        f"Its calibration slope is {number(slope)}, where 1 is best and less is overconfident. "
        f"In bins of equal size, {what} miss what happened by {size} on average."
    )


def subgroups(evaluation: Evaluation) -> list[Listing]:
    """The scores and the calibration, and for two classes the error rates."""
    assert evaluation.subgroups is not None
    score, by = SCORES[evaluation.scoring], shortened(evaluation.by or "subgroup")
    amount = percent if evaluation.task == "classification" else number
    scores, rates = [], []
    for own in evaluation.subgroups.to_dict("records"):
        label = shortened(str(own["group"]), 30) + " *" * own["uncertain"]
        cells = [score.text(own["score"]), span(score.name, own["low"], own["high"])]
        cells += [amount(own["predicted"]), amount(own["observed"])]
        scores.append([label, count(own["rows"]), *cells, number(own["calibration_slope"])])
        if "flagged" in own:
            rates.append([label, percent(own["flagged"])])
            for rate in ("false_positive_rate", "false_negative_rate"):
                rates[-1] += [
                    percent(own[rate]),
                    span("error", own[f"{rate}_low"], own[f"{rate}_high"]),
                ]
    few = f"* Uncertain: it has fewer than {FEWEST_ROWS} rows"
    few += f", or than {FEWEST_OF_A_CLASS} of one class." if rates else "."
    notes = (few,) * bool(evaluation.subgroups["uncertain"].any())
    of = f"the probability of {str(evaluation.positive)!r}" if rates else "the mean prediction"
    if evaluation.task == "classification" and not rates:
        of = "the likeliest class's probability"
    lead = f"Each subgroup's score, and {of} beside what happened, with the calibration slope:"
    headings = [by, "rows", score.title, "90% interval", "predicted", "observed", "slope"]
    if not rates:
        return [Listing(lead, headings, scores, 1, notes)]
    errors = (
        f"How often it flags a row as {str(evaluation.positive)!r}, flags the other rows (false "
        "positives), and misses the true ones (false negatives):"
    )
    names = [by, "flagged", "false pos.", "90% interval", "false neg.", "90% interval"]
    return [Listing(lead, headings, scores, 1), Listing(errors, names, rates, 1, notes)]


def some_thresholds(evaluation: Evaluation) -> list[Any]:
    """The highest threshold that reaches each of a few recalls."""
    table = evaluation.thresholds
    reaching = (table.index[table["recall"] >= recall] for recall in _RECALLS)
    return [*table.loc[[*dict.fromkeys(own[-1] for own in reaching if len(own))]].itertuples()]


def span(name: str, low: float, high: float) -> str:
    return UNDEFINED if low != low else f"{SCORES[name].text(low)} to {SCORES[name].text(high)}"
