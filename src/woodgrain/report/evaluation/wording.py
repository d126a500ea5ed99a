"""An evaluation in words and cells, for the terminal and the page alike."""

from typing import Any, NamedTuple

from woodgrain._base.words import UNDEFINED
from woodgrain.evaluation.evaluate import Evaluation
from woodgrain.evaluation.expected import Expected
from woodgrain.evaluation.scores import SCORES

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


def some_thresholds(evaluation: Evaluation) -> list[Any]:
    """The highest threshold that reaches each of a few recalls."""
    table = evaluation.thresholds
    reaching = (table.index[table["recall"] >= recall] for recall in _RECALLS)
    return [*table.loc[[*dict.fromkeys(own[-1] for own in reaching if len(own))]].itertuples()]


def span(name: str, low: float, high: float) -> str:
    return UNDEFINED if low != low else f"{SCORES[name].text(low)} to {SCORES[name].text(high)}"
