"""A study's problems by the paper's four groups: its two tables, and what moves the groups."""

import math

import numpy as np
import pandas as pd

from woodgrain.evaluation.significance import GROUPS, PAPER_METHODS
from woodgrain.registry import described
from woodgrain.research.study import paper
from woodgrain.research.study.design import Design, sized

_TREE, *_FORESTS = PAPER_METHODS


def grouped(problems: pd.DataFrame) -> pd.DataFrame:
    """The problems that have a group, with each forest's improvement on the tree."""
    found = problems[problems["group"].notna()].astype({"group": int, "corrected_group": int})
    tree = found[f"error_{_TREE}"].where(lambda error: error > 0)
    return found.assign(**{f"improvement_{f}": 1 - found[f"error_{f}"] / tree for f in _FORESTS})


def group_sizes(groups: pd.Series) -> dict[str, int]:
    return {f"group_{group}": int((groups == group).sum()) for group in GROUPS}


def group_means(found: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Table 1, a row for each statistic and group; group None is all problems.

    Means leave out values that are undefined or infinite. `paper` is NaN without the preset.
    """
    wanted = [*design.measures, *(f"error_{label}" for label in design.methods)]
    names = dict.fromkeys([*(name for name in paper.TABLE_1 if name in wanted), *wanted])
    values = found[list(names)].replace([np.inf, -np.inf], np.nan)
    parts = {group: values[found["group"] == group] for group in GROUPS} | {None: values}
    rows = [
        (name, group, len(part) if name == "problems" else part[name].mean(), _printed(name, group))
        for name in ("problems", *names)
        for group, part in parts.items()
    ]
    table = pd.DataFrame(rows, columns=["statistic", "group", "value", "paper"])
    return table.astype({"group": "Int64"}).assign(
        paper=table["paper"] if design.preset else np.nan
    )


def _printed(name: str, group: int | None) -> float:
    """The paper's figure. For all problems, that is its group means weighted by group size."""
    if name not in paper.TABLE_1:
        return math.nan
    column, sizes = paper.TABLE_1[name], paper.TABLE_1["problems"]
    if group is not None:
        return float(column[group])
    return float(sizes.sum() if name == "problems" else np.average(column, weights=sizes))


def easy_cases(found: pd.DataFrame) -> pd.DataFrame:
    """Table 2, a row for each statistic of each of its four problems that the study has."""
    names = ["dataset", "class_a", "class_b"]
    rows = [
        (*case, statistic, float(problem[statistic]), float(printed))
        for _, problem in found.iterrows()
        if (case := tuple(problem[names])) in paper.TABLE_2.index
        for statistic, printed in paper.TABLE_2.loc[[case]].iloc[0].items()
        if statistic in found
    ]
    return pd.DataFrame(rows, columns=[*names, "statistic", "value", "paper"])


def variations(found: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The groups' sizes by each test and subspace size, and how many problems change group."""
    forest = design.methods["subspace"]
    model = described(forest) if isinstance(forest, str) else forest
    own = getattr(model, "max_features", 0)
    sizes = [(own if isinstance(own, float) else math.nan, "group", "error_subspace")]
    sizes += [(s, sized("group", s), sized("error_subspace", s)) for s in design.subspace_sizes]
    return pd.DataFrame(
        {
            "subspace_size": size,
            "test": test,
            **group_sizes(found[prefix + groups]),
            "moved": int((found[prefix + groups] != found["group"]).sum()),
            "error_subspace": found[errors].mean(),
        }
        for test, prefix in (("paper", ""), ("corrected", "corrected_"))
        for size, groups, errors in sizes
    )
