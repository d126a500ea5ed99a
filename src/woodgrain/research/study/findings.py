"""All that a study finds, as plain data."""

from dataclasses import dataclass, fields
from typing import Any

import pandas as pd

from woodgrain._base.pages import Paged
from woodgrain._base.results import Result
from woodgrain._base.words import counted, listed
from woodgrain.advice.rules import RULES
from woodgrain.complexity.catalogue import SETS
from woodgrain.research.study import claims, groups, paper
from woodgrain.research.study.claims import (
    NoiseSample,
    noise_samples,
    scorecard,
    separable_by_density,
)
from woodgrain.research.study.collection import Collection
from woodgrain.research.study.design import PRESETS, Design
from woodgrain.research.study.wins import compared, method_means, regions

_SETTINGS = ("preset", "scale", "stratify", "class_rows", "max_rows", "compare_separable", "seed")
_OF_GROUPS = ("groups", "variations", "easy_cases")
_OF_THE_SEVEN = ("rules", "reductions", "predictors")


@dataclass(frozen=True, eq=False, repr=False)
class Study(Result, Paged):
    """The measures and errors of many problems, and what they show. Errors are fractions.

    In a notebook it shows as a page.

    Attributes:
        settings: the methods' labels, the measures and the other choices.
        counts: how many problems there are, are separable, and were compared by every method.
        problems: a row for each class pair, as in problems.csv.
        datasets: a row for each table, with its counts of problems and its mean errors.
        methods: a row for each method, with its mean errors, mean rank and wins.
        regions: for each method that wins often, the cut on one measure that best holds its wins.
        separability: how many problems are separable, by rows for each column.
        groups: the paper's Table 1, the means in each of its four groups.
        variations: the groups' sizes by each test and each subspace size.
        easy_cases: the paper's Table 2.
        rules: how many problems each of the paper's rules covers, and how often it holds.
        reductions: subspace's improvement on dense problems with a short boundary.
        predictors: how well each two measures predict a forest's gain.
        unread: the reason for each table that was left out.
        undefined: the reason for each of the fields above that is None.
        notes: what a reader should know of the study as a whole.
    """

    settings: dict[str, Any]
    counts: dict[str, int]
    problems: pd.DataFrame
    datasets: pd.DataFrame
    methods: pd.DataFrame
    regions: pd.DataFrame
    separability: pd.DataFrame
    groups: pd.DataFrame | None
    variations: pd.DataFrame | None
    easy_cases: pd.DataFrame | None
    rules: pd.DataFrame | None
    reductions: pd.DataFrame | None
    predictors: pd.DataFrame | None
    unread: dict[str, str]
    undefined: dict[str, str]
    notes: tuple[str, ...]
    _noise: list[NoiseSample]  # for the paper's Figure 1
    _folder = "study"

    def __repr__(self) -> str:
        return self._report("summary").plain_summary(self)


def findings_of(problems: pd.DataFrame, collection: Collection, design: Design) -> Study:
    labels = list(design.methods)
    found = compared(problems, labels)
    parts, undefined = _the_papers_parts(problems, design)
    return Study(
        settings={"methods": labels, "measures": list(design.measures)}
        | {name: getattr(design, name) for name in _SETTINGS}
        | {"subspace_sizes": list(design.subspace_sizes)},
        counts=_counts(problems, labels),
        problems=problems,
        datasets=_datasets(problems, collection, labels),
        methods=method_means(found, design),
        regions=regions(found, design),
        separability=separable_by_density(problems),
        **{name: parts.get(name) for name in (*_OF_GROUPS, *_OF_THE_SEVEN)},
        unread=collection.unread,
        undefined=undefined,
        notes=tuple(_notes(problems, collection, design)),
        _noise=noise_samples(design.seed),
    )


def _counts(problems: pd.DataFrame, labels: list[str]) -> dict[str, int]:
    return {
        "problems": len(problems),
        "separable": int(problems["separable"].sum()),
        "compared": len(compared(problems, labels)),
    }


def _datasets(problems: pd.DataFrame, collection: Collection, labels: list[str]) -> pd.DataFrame:
    rows = []
    for dataset in collection.datasets:
        own = problems[problems["dataset"] == dataset.name]
        rows.append(
            {"dataset": dataset.name, "rows": len(dataset.problem)}
            | {"dimensions": dataset.encoder.width, "classes": len(dataset.problem.classes)}
            | _counts(own, labels)
            | {f"error_{m}": compared(own, labels)[f"error_{m}"].mean() for m in labels}
            | groups.group_sizes(own["group"])
            | {"notes": dataset.notes}
        )
    return pd.DataFrame(rows)


def _the_papers_parts(
    problems: pd.DataFrame, design: Design
) -> tuple[dict[str, pd.DataFrame], dict[str, str]]:
    """The parts that the study has the means for, and the reason for each of the others."""
    every = (*_OF_GROUPS, *_OF_THE_SEVEN)
    if not design.has_groups:
        return {}, dict.fromkeys(every, "The paper's groups need tree, bagging and subspace.")
    found = groups.grouped(problems)
    if found.empty:
        return {}, dict.fromkeys(every, "No problem was compared.")
    parts = {
        "groups": groups.group_means(found, design),
        "variations": groups.variations(found, design),
    }
    undefined = {}
    if design.preset and len(cases := groups.easy_cases(found)):
        parts["easy_cases"] = cases
    else:
        undefined["easy_cases"] = "Table 2 needs the preset, and car, kr-vs-kp, nursery or splice."
    if not set(SETS["ho"]) <= set(design.measures):
        return parts, undefined | dict.fromkeys(
            _OF_THE_SEVEN, "It needs the paper's seven measures."
        )

    (dense,) = next(rule for rule in RULES if rule.name == "dense").conditions
    parts |= {"rules": scorecard(found), "reductions": claims.reductions(found, dense.threshold)}
    if (predictors := claims.predictors(found, SETS["ho"])) is not None:
        parts["predictors"] = predictors
    else:
        undefined["predictors"] = (
            f"It needs more than {2 * claims.NEIGHBOURS} compared problems, some where a forest "
            "gains and some where none does."
        )
    return parts, undefined


def _notes(problems: pd.DataFrame, collection: Collection, design: Design) -> list[str]:
    notes = list(collection.notes)
    counts = _counts(problems, list(design.methods))
    skipped = 0 if design.compare_separable else counts["separable"]
    if failed := counts["problems"] - skipped - counts["compared"]:
        notes.append(
            f"A method or a measure failed on {counted(failed, 'problem')}, which the methods' "
            "means leave out. The problems' column `note` has the reasons."
        )
    elif not counts["compared"]:
        notes.append(
            "Every problem is linearly separable, so none was compared. To compare them all the "
            "same, give compare_separable (--compare-separable)."
        )
    if design.max_rows is not None:
        notes.append(
            f"Each problem of more than {design.max_rows:,} rows was sampled down to that many, "
            "keeping the class shares."
        )
    if design.preset is None:
        return notes
    if {dataset.name for dataset in collection.datasets} != set(paper.DATASETS):
        notes.append("These are not the paper's 14 data sets, so its figures are only a guide.")
    base, free = PRESETS[design.preset], ("seed", "subspace_sizes")
    names = [field.name for field in fields(design) if field.name not in free]
    if changed := [name for name in names if getattr(design, name) != getattr(base, name)]:
        notes.append(f"This study departs from the preset in {listed(changed)}.")
    return notes
