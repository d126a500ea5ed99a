"""A model as one self-contained page: how well it does, and what it relies on."""

from typing import Any

from woodgrain.evaluation.evaluate import Evaluation
from woodgrain.evaluation.scores import SCORES
from woodgrain.models.additive.model import Additive
from woodgrain.report.evaluation import wording as scores
from woodgrain.report.evaluation.figures import plots
from woodgrain.report.model import figures, readable, shapes, wording
from woodgrain.report.pages import render
from woodgrain.serving.contributions.effects import Effects

_MOST_BARS, _MOST_RECALLS = 20, 12


def model_page(
    name: str,
    model: Any = None,
    evaluation: Evaluation | None = None,
    effects: Effects | None = None,
) -> str:
    """It has a section for each part that is given, of which one is the model or the evaluation."""
    stored = getattr(model, "evaluation_", None)
    found = evaluation or (stored and stored.expected)
    return render(
        "model/page.html",
        name=name,
        model=model,
        evaluation=evaluation,
        effects=effects,
        found=found,
        **_terms(model),
        readable=readable,
        lines=scores.lines(found) if found else [],
        plots=plots(evaluation) if evaluation else [],
        thresholds=scores.some_thresholds(evaluation) if evaluation else [],
        recalls=sorted(evaluation.recalls.items(), key=lambda own: own[1]) if evaluation else [],
        say=wording,
        scores=scores,
        draw=figures,
        SCORES=SCORES,
        MOST_BARS=_MOST_BARS,
        MOST_RECALLS=_MOST_RECALLS,
    )


def _terms(model: Any) -> dict[str, Any]:
    """What an additive or a linear model shows of itself."""
    if not isinstance(model, Additive):
        listings = [] if model is None else readable.listings(model, model)
        return {"shapes": [], "pairs": [], "listings": listings}
    singles, pairs = shapes.drawn(model)
    return {
        "shapes": singles,
        "pairs": pairs,
        "labels": model._orientation[1][: shapes.MOST_CLASSES],
        "listings": readable.scorecard(model) if model._card and singles else [],
    }
