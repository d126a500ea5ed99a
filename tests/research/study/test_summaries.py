"""The summaries, on tables of problems whose answers are known by construction."""

import numpy as np
import pandas as pd
import pytest

from woodgrain.complexity.catalogue import SETS
from woodgrain.report.study.summary import region_text
from woodgrain.research.study import claims, groups, wins
from woodgrain.research.study.claims import noise_samples, scorecard, separable_by_density
from woodgrain.research.study.design import design_of

PLAIN = {  # no rule covers this problem
    "dataset": "a",
    "boundary": 0.2,
    "adherence": 0.9,
    "fisher": 1.0,
    "nn_ratio": 0.6,
    "points_per_dimension": 10.0,
    "nn_nonlinearity": 0.2,
    "linear_nonlinearity": 0.2,
    "error_tree": 0.2,
    "error_bagging": 0.1,
    "error_subspace": 0.15,
    "group": 3,
    "corrected_group": 1,
}


def problems(*changes):
    return groups.grouped(pd.DataFrame([PLAIN | change for change in changes]))


def test_group_means_leave_out_what_is_not_finite_and_stand_beside_the_papers():
    found = problems({}, {"fisher": 3.0}, {"fisher": np.inf}, {"group": 4, "fisher": 8.0})
    table = groups.group_means(found, design_of("ho2002")).set_index("statistic")
    assert table.loc["problems", "value"].tolist() == [0, 0, 3, 1, 4]
    assert table.loc["fisher", "value"].tolist()[2:] == [2, 8, 4]
    assert table.loc["problems", "paper"].tolist() == [49, 78, 66, 199, 392]
    assert table.loc["boundary", "paper"].iloc[-1] == pytest.approx(0.1498, abs=5e-5)
    assert groups.group_means(found, design_of())["paper"].isna().all()


def test_improvement_is_undefined_where_the_tree_makes_no_error():
    found = problems({}, {"error_tree": 0.0}, {"group": None})
    assert found["improvement_bagging"].tolist() == pytest.approx([0.5, np.nan], nan_ok=True)


def test_variations_count_the_problems_that_move():
    half = {"error_subspace_0.5": 0.3, "corrected_group_0.5": 3}
    found = problems(half | {"group_0.5": 3}, half | {"group_0.5": 4})
    table = groups.variations(found, design_of(subspace_sizes=[0.5]))
    assert table[
        ["subspace_size", "test", "group_3", "moved", "error_subspace"]
    ].values.tolist() == [
        [0.8, "paper", 2, 0, 0.15],
        [0.5, "paper", 1, 1, 0.3],
        [0.8, "corrected", 0, 2, 0.15],
        [0.5, "corrected", 2, 0, 0.3],
    ]


def test_a_rule_covers_more_problems_than_it_decides():
    long = {"boundary": 0.5}
    found = problems(
        {}, long, long | {"adherence": 0.5}, long | {"dataset": "b", "group": 4}, {"group": 1}
    )
    card = scorecard(found).set_index("rule").drop(columns="group").fillna("all")
    assert card.loc["long"].values.tolist() == [
        # dataset, covers, holds, decides, holds where deciding, base rate
        ["all", 3, 2, 2, 1, 0.6],
        ["a", 2, 2, 1, 1, 0.75],
        ["b", 1, 0, 1, 0, 0.0],
    ]
    assert card.loc["mixed"].tolist() == ["all", 0, 0, 0, 0, 0.2]


def test_the_reduction_is_taken_on_dense_problems_with_a_short_boundary():
    dense = {"points_per_dimension": 90.0, "boundary": 0.015}
    found = problems(dense, dense | {"group": 4, "error_subspace": 0.05}, {"boundary": 0.001})
    table = claims.reductions(found, 60).set_index("boundary_below")
    assert table["problems"].tolist() == [0, 2, 2, 2]
    assert table.loc[0.02, ["improvement", "improvement_where_won"]].tolist() == [0.5, 0.75]


def test_the_two_measures_that_decide_a_gain_come_first():
    values = pd.DataFrame(np.random.default_rng(0).random((300, 7)), columns=SETS["ho"])
    gains = (values["fisher"] > 0.5) ^ (values["adherence"] > 0.5)
    values["group"], values["error_bagging"] = np.where(gains, 3, 1), np.where(gains, 0.1, 0.2)
    found = problems(*values.to_dict("records"))
    table = claims.predictors(found, SETS["ho"])
    assert table.iloc[0][["measure_a", "measure_b", "r2_rank"]].tolist() == [
        "adherence",
        "fisher",
        1,
    ]
    assert table["auc"][0] > 0.95 and table["auc"][1] < 0.65  # no problem foretells itself
    assert claims.predictors(found[gains], SETS["ho"]) is None


def test_a_region_is_the_cut_that_holds_a_methods_wins():
    found = problems(
        *({"fisher": float(i), "winner": "tree" if i > 15 else None} for i in range(21))
    ).assign(corrected_winner=["tree" if i > 18 else None for i in range(21)])
    (region,) = wins.regions(found, design_of()).itertuples()
    assert region_text(region) == (
        "By the paper's test, tree wins 5 of the 5 problems where fisher > 15, and 0 of the other "
        "16. By the corrected test it wins 2 and 0."
    )
    assert wins.regions(found, design_of()).values.tolist() == [
        ["tree", "fisher", ">", 15, 5, 5, 16, 0, 2, 0]
    ]
    lead = wins.lead(found, "subspace", ["tree", "bagging", "subspace"])
    assert lead[0] == pytest.approx(-0.05)


def test_smaller_samples_of_noise_look_simpler():
    large, middling, small = noise_samples(0)
    assert large.leaves > 2 * middling.leaves > 4 * small.leaves
    assert (small.points == large.points[:8]).all()
    table = pd.DataFrame({"rows": [4, 5, 9, 500], "dimensions": 5, "separable": [1, 1, 0, 0]})
    assert separable_by_density(table).values.tolist() == [
        [0, 1, 1, 1],
        [1, 3, 2, 1],
        [100, np.inf, 1, 0],
    ]
