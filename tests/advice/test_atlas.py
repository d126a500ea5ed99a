"""The shipped atlas: that it repeats the paper, and is what today's code computes."""

import math

import numpy as np
import pytest

from scripts.ho_atlas import as_shipped, build_atlas
from tests.research.study.tables import blobs, write
from woodgrain import InputError
from woodgrain.advice.atlas import atlas, every_problem, percentiles
from woodgrain.complexity.catalogue import SETS
from woodgrain.data.encoder import SCALES
from woodgrain.research.study import paper
from woodgrain.research.study import study as studies


@pytest.mark.parametrize("scale", SCALES)
def test_each_scaling_has_the_papers_problems(scale):
    every, compared = every_problem(scale), atlas(scale)
    assert (len(every), every["separable"].sum(), len(compared)) == (844, 452, 392)
    assert compared.notna().all(axis=None)


def test_the_unscaled_atlas_is_near_the_papers_table_1():
    found, sizes = atlas("none"), paper.TABLE_1["problems"]
    printed = paper.TABLE_1.apply(np.average, weights=sizes)
    for name in SETS["ho"]:
        assert found[name].mean() == pytest.approx(printed[name], rel=0.05), name
    for name in ("error_tree", "error_bagging", "error_subspace"):
        assert found[name].mean() == pytest.approx(printed[name], abs=0.005), name
    assert (found["group"].value_counts() - sizes).abs().max() <= 12


@pytest.mark.parametrize("scale", SCALES)
def test_the_atlas_is_what_the_preset_computes_today(public_data, scale):
    """If this fails, a result has changed: rebuild the atlas with scripts/ho_atlas.py."""
    tables = {name: public_data / "uci14" / f"{name}.csv" for name in ("car", "pima")}
    fresh = as_shipped(studies.study(tables, preset="ho2002", scale=scale).problems)
    shipped = every_problem(scale).query("dataset in @tables")
    for name in (*SETS["ho"], "error_tree", "error_bagging", "error_subspace"):
        np.testing.assert_allclose(fresh[name], shipped[name], rtol=1e-3, err_msg=name)


def test_a_percentile_is_the_share_of_the_atlas_below():
    ordered = np.sort(atlas("range")["nn_ratio"])
    values = {"nn_ratio": ordered[97:99].mean(), "boundary": -1, "fisher": math.inf, "N1": 0.3}
    assert percentiles(values, "range") == {"nn_ratio": 98 / 392, "boundary": 0, "fisher": 1}
    whole = (atlas("range")["adherence"] == 1).mean()
    assert percentiles({"adherence": 1}, "range")["adherence"] == pytest.approx(1 - whole / 2)
    assert math.isnan(percentiles({"fisher": math.nan}, "range")["fisher"])


def test_the_atlas_is_built_from_the_papers_tables_alone(tmp_path):
    folder = write(tmp_path / "in", mine=blobs(0))
    with pytest.raises(InputError, match="14 data sets"):
        build_atlas(folder, "range", tmp_path / "out", None, runner=None)
    assert not (tmp_path / "out").exists()
