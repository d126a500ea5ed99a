"""A fitted model in sentences, for the terminal and the page alike."""

import math
from typing import Any

from woodgrain._base.words import counted, listed, percent
from woodgrain.data.kinds import UNNEEDED
from woodgrain.evaluation.evaluate import Evaluation
from woodgrain.models.additive.model import Additive
from woodgrain.models.output import Output
from woodgrain.registry import BY_TASK
from woodgrain.report.model import readable
from woodgrain.store.models import method_of


def made_of_trees(model: Any) -> bool:
    return hasattr(model, "_trees")


def title(model: Any) -> str:
    """Such as "oblique-forest: 100 trees of about 40 leaves"."""
    method = method_of(model)
    if hasattr(model, "members_"):
        size = ", ".join(f"{percent(share, 0)} {kept}" for kept, share in model.weights_.items())
    elif isinstance(model, Additive):
        size = readable.size_of(model)
    elif made_of_trees(model):
        trees = model._grown()
        leaves = counted(round(trees.n_leaves.mean()), "leaf", "leaves")
        size = leaves if len(trees) == 1 else f"{len(trees):,} trees of about {leaves}"
    else:
        size = BY_TASK["classification" if hasattr(model, "classes_") else "regression"][
            method
        ].summary
    return f"{method}: {size}"


def description(model: Any) -> list[str]:
    """What it reads and answers, and what it chose by itself."""
    if hasattr(model, "classes_"):
        answers = f"tells apart {listed(model.classes_)}"
    else:
        answers = f"predicts {repr(model._target_name) if model._target_name else 'a number'}"
    read = sum(kind is not UNNEEDED for kind in model._encoder.schema.kinds)
    said = [f"It reads {counted(read, 'column')}, and {answers}."]
    if hasattr(model, "n_iter_") and made_of_trees(model):
        loss = {"tweedie": "Tweedie's loss", "huber": "Huber's loss"}.get(
            getattr(model, "loss_", "")
        )
        said.append(
            f"It was boosted for {counted(model.n_iter_, 'round')}"
            f"{f' by {loss}, which suits this target' if loss else ''}."
        )
    if not hasattr(model, "classes_"):
        said += _last_steps(model._output)
    return [*said, *readable.constraints(model), *getattr(model, "reasons_", ())]


def _last_steps(output: Output) -> list[str]:
    """What stands between a regressor's printed rules and its answers."""
    said = []
    if output.log1p:
        said.append("It has learnt the logarithm of 1 plus the target.")
    if output.mean_exposure is not None:
        said.append("It has learnt a rate, for an exposure of 1.")
    if output.shift:
        said.append(f"It adds {output.shift:.4g}, to reach its quantile on held-out rows.")
    if 0 < abs(output.high) < math.inf or 0 < abs(output.low) < math.inf:
        said.append(f"Its answers are kept from {output.low:.4g} to {output.high:.4g}.")
    return said


def decision_rule(model: Any, evaluation: Evaluation | None = None) -> str | None:
    """With an evaluation, also what comes of the rule. None for a model that has no rule."""
    if getattr(model, "_threshold", None) is None:
        return None
    label = model.classes_.tolist()[model._positive]
    rule = (
        f"It answers {str(label)!r} when that has a probability of {model._threshold:.3g} or more."
    )
    if evaluation is None or len(evaluation.recalls) != 2 or label not in evaluation.recalls:
        return rule
    (spared,) = (recall for own, recall in evaluation.recalls.items() if own != label)
    return (
        f"{rule} That finds {percent(evaluation.recalls[label], 0)} of those rows, and flags "
        f"{percent(1 - spared, 0)} of the others."
    )
