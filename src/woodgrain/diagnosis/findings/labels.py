"""Labels or targets that are likely wrong, by the rule that `hardness` uses."""

from collections.abc import Iterable, Iterator

import numpy as np

from woodgrain._base.arrays import Ints
from woodgrain._base.words import counted, listed, percent
from woodgrain.complexity.suspects import worst_first
from woodgrain.data.problem import Problem
from woodgrain.diagnosis.finding import Finding
from woodgrain.diagnosis.findings.context import Context
from woodgrain.evaluation.held_out import HeldOut

# Any table has a few rows that a model is sure and wrong about.
_FEWEST, _NOTABLE = 3, 0.003
_ONE_SIDED = 0.8
_REJECTED = 2.0  # times the probability of a label, which a model gives to another


def suspects(held: HeldOut, rivals: Iterable[HeldOut] = ()) -> Ints:
    """Positions in `held`, worst first. `rivals` are other models' predictions for the same rows.

    Every one of them must reject a label too, as in Brodley and Friedl's consensus filter. Where
    they differ, the row is merely hard for one kind of model.
    """
    worst = worst_first(held.y, held.probabilities if held.classes else held.predicted)
    for rival in rivals if held.classes else ():
        proba = rival.probabilities
        worst = worst[proba[worst].max(axis=1) >= _REJECTED * proba[worst, held.y[worst]]]
    return worst


def find(context: Context, problem: Problem, held: HeldOut, worst: Ints) -> Iterator[Finding]:
    """`held` has predictions for `problem`, a sample of the table, and `worst` its `suspects`."""
    if (count := len(worst)) < max(_FEWEST, _NOTABLE * len(held)):
        return
    if held.classes:
        what, why = (
            "label",
            _commonest_swap(problem, held, held.y[worst], held.probabilities[worst].argmax(axis=1)),
        )
    else:
        what, why = "target", "Each is missed by many times the usual error of rows like it."
        if abs(np.sign(held.y[worst] - held.predicted[worst]).mean()) >= _ONE_SIDED:
            why += " Nearly all lie on one side, so a cause that no column records may be at work."
    message = (
        f"{counted(count, what)} of the {len(held):,} tested ({percent(count / len(held))}) may be "
        f"wrong. {why}"
    )
    action = (
        "Check the first of them against their source, and change none unseen: an unusual row "
        "looks the same. The hardness command ranks every row by a forest, for a second opinion."
    )
    rows = context.named(problem, held.rows[worst])
    yield Finding("labels", "note", (), message, action, {"suspects": count}, rows)


def find_strays(context: Context, given: Problem) -> Iterator[Finding]:
    """`given` is the table before the rows with stray labels were left out."""
    if len(rows := given.strays):
        message = (
            f"Only {counted(len(rows), 'row is', 'rows are')} labelled "
            f"{listed(np.unique(given.target[rows]))}, beside far larger classes. That looks like "
            "a slip, so the analysis leaves such rows out."
        )
        action = "Correct the label. If it is a true class, it needs more rows to be learnt."
        named = context.named(given, rows)
        yield Finding("labels", "note", (), message, action, {"strays": len(rows)}, named)


def _commonest_swap(problem: Problem, held: HeldOut, given: Ints, likelier: Ints) -> str:
    swaps, counts = np.unique(np.column_stack([given, likelier]), axis=0, return_counts=True)
    label, other = map(str, problem.classes[swaps[counts.argmax()]])
    some = "All" if len(counts) == 1 else f"Of these, {counts.max():,}"
    words = f"{some} are labelled {label!r} but lie among rows of {other!r}."
    if held.recalls[swaps[counts.argmax(), 0]] < 0.5:
        words += f" The model misses most of {label!r}, so many may be true, surprising cases."
    return words
