"""What is wrong with a table: one module for each kind of finding, each with a `find` function.

Those that check the table itself also say whether the check `applies` to it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from types import ModuleType

import pandas as pd

from woodgrain._base.deadline import OutOfTime
from woodgrain._base.progress import listening, tracked
from woodgrain.data.problem import Problem
from woodgrain.diagnosis.finding import Finding
from woodgrain.diagnosis.findings import duplicates, group, leak, outlier, time
from woodgrain.diagnosis.findings.context import Context
from woodgrain.evaluation.scores import Score

__all__ = ["Context", "Finding", "check_data", "checks_run", "find_all"]

_GRAVEST_FIRST = (leak, duplicates, group, time, outlier)
_SOUGHT = {duplicates: "copies", group: "repeated entities"}


def find_all(context: Context, others: Iterable[Finding] = ()) -> tuple[Finding, ...]:
    """Every check of the table, and then `others`, which come from a model's predictions."""
    return _warnings_first([*_run(_GRAVEST_FIRST, context), *others])


def checks_run(context: Context) -> tuple[str, ...]:
    """The kinds of fault that could be looked for in this table."""
    return tuple(_name(kind) for kind in _GRAVEST_FIRST if kind.applies(context))


def check_data(
    problem: Problem, score: Score, positive: int, seed: int, n_jobs: int | None
) -> tuple[Finding, ...]:
    """The checks that `fit` runs: for leaks, copies, repeated entities and wild targets.

    Their refits keep to a bounded sample. A model file holds the findings, so they name no rows.
    """
    names = pd.RangeIndex(problem.given)
    context = Context(problem, score, positive, names, seed=seed, n_jobs=n_jobs)
    found = _run((leak, duplicates, group), context)
    if problem.values is not None:
        odd = outlier.of_the_target(context, problem.values)
        found += [one for one in odd if one.severity == "warning"]
    return _warnings_first(replace(one, rows=()) for one in found)


def _run(kinds: Sequence[ModuleType], context: Context) -> list[Finding]:
    found: list[Finding] = []
    for kind in tracked("Checking the data", kinds, len(kinds)):
        try:
            with listening():
                found += kind.find(context)
        except OutOfTime:
            message = f"The time limit cut short the check for {_SOUGHT[kind]}."
            action = "Run analyze, or allow a longer time limit."
            found.append(Finding(_name(kind), "note", (), message, action, {}))
    return found


def _name(kind: ModuleType) -> str:
    return kind.__name__.rpartition(".")[2]


def _warnings_first(found: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(found, key=lambda finding: finding.severity != "warning"))
