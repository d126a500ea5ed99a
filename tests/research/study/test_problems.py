import gzip
import json
from dataclasses import fields, replace

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from typer.testing import CliRunner

import woodgrain as wg
from tests.research.study.tables import blobs, write
from woodgrain.cli.app import app
from woodgrain.cli.commands.study import Folder
from woodgrain.research.study.collection import cases_of, collect
from woodgrain.research.study.design import design_of
from woodgrain.research.study.jobs import runner_for
from woodgrain.research.study.running import run_study
from woodgrain.research.study.store import Store
from woodgrain.research.study.study import study

QUICK = {"methods": ["tree"], "measures": ["boundary"], "n_jobs": 1}


def test_a_row_holds_what_measure_and_compare_give_for_that_pair():
    X, y = blobs(0)
    found = study({"t": (X, y)}, subspace_sizes=[0.4], random_state=3, n_jobs=2).problems
    pairs = wg.measure(X, y, random_state=3).pairs.drop(columns="reason")
    assert found[pairs.columns].to_numpy().tolist() == pairs.to_numpy().tolist()
    assert found["separable"].tolist() == [False, True, True]
    assert found.loc[1:, ["error_tree", "error_bagging", "group"]].isna().all(axis=None)

    row, pair = found.iloc[0], y != "c2"
    direct = wg.compare(X[pair], y[pair], random_state=3)
    assert {m: row[f"error_{m}"] for m in direct.errors} == direct.errors
    assert (row["group"], row["corrected_group"]) == (direct.group, direct.corrected_group)
    assert row["baseline"] == direct.baseline
    assert row["balanced_error_tree"] == direct.balanced_errors["tree"]
    assert [row["recall_a_tree"], row["recall_b_tree"]] == [*direct.recalls["tree"].values()]

    narrow = wg.make_classifier("subspace", max_features=0.4)
    methods = {"tree": "tree", "bagging": "bagging", "subspace": narrow}
    direct = wg.compare(X[pair], y[pair], methods=methods, random_state=3)
    assert (row["error_subspace_0.4"], row["group_0.4"]) == (
        direct.errors["subspace"],
        direct.group,
    )


def test_a_winner_must_beat_every_other_method():
    random = np.random.default_rng(0)
    X = random.uniform(-1, 1, (200, 2))
    tables = {"xor": (X, X[:, 0] * X[:, 1] > 0)}
    near = KNeighborsClassifier(3)
    alone = study(tables, **QUICK | {"methods": {"bayes": GaussianNB(), "near": near}})
    assert alone.problems.loc[0, ["winner", "corrected_winner"]].tolist() == ["near", "near"]
    assert alone.groups is None and "tree, bagging and subspace" in alone.undefined["groups"]
    twins = study(tables, **QUICK | {"methods": {"bayes": GaussianNB(), "a": near, "b": near}})
    assert twins.problems["winner"].isna().all()


def test_separable_pairs_are_compared_on_request():
    tables = {"t": blobs(0, classes=2)}
    skipped = study(tables, **QUICK)
    assert skipped.counts == {"problems": 1, "separable": 1, "compared": 0}
    assert "--compare-separable" in skipped.notes[0] and "0 compared" in skipped.to_html()
    assert study(tables, compare_separable=True, **QUICK).problems["error_tree"].tolist() == [0]


def test_a_method_that_fails_on_one_problem_loses_only_its_own_error():
    tables = {"large": blobs(0, 2, 40, far=False), "small": blobs(1, 2, 20, far=False)}
    settings = QUICK | {"methods": {"tree": "tree", "near": KNeighborsClassifier(30)}}
    found = study(tables, **settings)
    assert found.problems["error_near"].isna().tolist() == [False, True]
    assert found.problems["error_tree"].notna().all()
    assert "n_neighbors" in found.problems.loc[1, "note"] and "1 problem" in found.notes[0]
    assert found.methods["error"].tolist() == [*found.problems.loc[0, ["error_tree", "error_near"]]]
    with pytest.raises(wg.InputError, match="'near' failed on every problem"):
        study({"small": tables["small"]}, **settings)


def test_the_preset_caps_each_class_at_random_and_max_rows_keeps_the_shares():
    y = np.repeat([0, 1], [3000, 1000])
    tables = {"t": (np.arange(4000.0)[:, None], y)}

    def only_problem(design):
        (case,) = cases_of(collect(tables, design), design)
        return case.problem()

    capped = only_problem(design_of("ho2002"))
    assert capped.counts.tolist() == capped.given_counts.tolist() == [2000, 1000]
    assert 0.45 < (capped.rows[:2000] < 1500).mean() < 0.55
    assert only_problem(design_of(max_rows=400)).counts.tolist() == [300, 100]


def test_a_design_may_pick_whole_tables_and_some_pairs():
    X, y = blobs(0)
    design = replace(design_of(methods=["tree"]), picks=lambda _: [None, (0, 1)])
    with runner_for(None, 1) as runner:
        found = run_study(collect({"t": (X, y)}, design), design, Store(), runner)
    assert found["class_a"].tolist() == [None, "c0"] and found["rows"].tolist() == [72, 48]
    assert found.loc[0, "boundary"] == wg.measure(X, y).values["boundary"]
    assert found.loc[0, "error_tree"] == wg.compare(X, y, methods=["tree"]).errors["tree"]


def test_the_command_reports_an_unreadable_table_and_studies_the_rest(tmp_path):
    X, y = blobs(0)
    folder = write(tmp_path / "in", good=(X, y.replace("c0", "=1+1")), lone=(X, y.str[0]))
    (folder / "packed.csv.gz").write_bytes(gzip.compress((folder / "good.csv").read_bytes()))
    (folder / "good.data").write_bytes(b"\0\1\2")
    for other in ("index.csv", "README.txt", "notes.md", ".hidden"):
        (folder / other).write_text("name,family\na,b\nc,d\n")
    flags = ["--out", str(tmp_path / "out"), "--methods", "tree", "--measures", "N1", "--json"]
    result = CliRunner().invoke(app, ["study", str(folder), *flags])

    assert result.exit_code == 0, result.output
    printed = json.loads(result.stdout)
    assert list(printed["unread"]) == ["good.data", "lone"] and "Left out lone" in result.stderr
    assert str(tmp_path) not in result.stdout
    written = pd.read_csv(tmp_path / "out" / "problems.csv")
    assert list(written)[:9] == [
        *("dataset", "class_a", "class_b", "rows", "dimensions", "separable"),
        *("N1", "error_tree", "group"),
    ]
    assert written["dataset"].unique().tolist() == ["good.csv", "packed"]
    assert (written.loc[0, "class_a"], printed["problems"][0]["class_a"]) == ("'=1+1", "=1+1")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"preset": "ho"}, "ho2002"),
        ({"methods": ["trea"]}, "Did you mean 'tree'"),
        ({"measures": "boundry"}, "Did you mean 'boundary'"),
        ({"scale": "unit"}, "range, standard, none"),
        ({"max_rows": 1}, "at least 4"),
        ({"random_state": -1}, "seed"),
        ({"subspace_sizes": [8]}, "from 0.001 to 1"),
        ({"subspace_sizes": [0.5], "methods": ["tree"]}, "must include"),
        ({"scheduler": " "}, "must be an address"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_written(tmp_path, settings, words):
    with pytest.raises(wg.InputError, match=words):
        study({"t": blobs(0)}, out=tmp_path / "out", **settings)
    assert not (tmp_path / "out").exists()


def test_bad_folders_are_refused_and_left_alone(tmp_path):
    folder = write(tmp_path / "in", t=blobs(0))
    (tmp_path / "empty").mkdir()
    (tmp_path / "report.html").write_text("mine")
    for tables, out, words in [
        (tmp_path / "absent", None, "No such file"),
        (folder / "t.csv", None, "Not a directory"),
        (tmp_path / "empty", None, "no table in the folder"),
        ([folder], None, "not a list"),
        ({"t": 3}, None, "must be a path"),
        (folder, folder, "holds the tables"),
        (folder, tmp_path, "no study wrote"),
        (folder, folder / "t.csv", "Cannot make the folder"),
    ]:
        with pytest.raises(wg.InputError, match=words):
            study(tables, out=out, **QUICK)
    assert (tmp_path / "report.html").read_text() == "mine"


def test_guessed_labels_and_subfolders_are_told_and_reading_flags_apply(tmp_path):
    X, y = blobs(0)
    folder = write(tmp_path / "in", named=(X, y), bare=(X, y.rename("colour")))
    for path in folder.iterdir():
        path.write_text("u v\n" + path.read_text().replace(",", "|"))
    (folder / "more").mkdir()
    out = folder / "out" / "first"
    flags = (
        "--methods tree --measures boundary --separator | --skip-rows 1 --header --categorical kind"
    )
    result = CliRunner().invoke(app, ["study", str(folder), "--out", str(out), *flags.split()])
    assert result.exit_code == 0, result.output
    assert "the last is taken: 'colour' in bare. If" in result.stderr
    assert "Subfolders are not read: 'more'." in result.stderr
    assert "wins, corrected" in result.stdout
    assert "&#39;colour&#39; in bare" in (out / "report.html").read_text().partition("<nav>")[0]
    again = study(folder, out=out, separator="|", skip_rows=1, target=5, **QUICK)
    assert again.notes == ("Subfolders are not read: 'more'.",)
    with pytest.raises(wg.InputError, match="Did you mean 'separator'"):
        study(folder, seperator="|")


def test_any_failure_of_a_classifier_leaves_only_its_cell_empty():
    class Fussy(GaussianNB):
        def fit(self, X, y):
            if len(X) < 20:
                raise RuntimeError("too few")
            return super().fit(X, y)

    tables = {"large": blobs(0, 2, far=False), "small": blobs(0, 2, 12, far=False)}
    found = study(tables, **QUICK | {"methods": [Fussy()]}, compare_separable=True).problems
    assert found["error_Fussy"].isna().tolist() == [False, True]
    assert "RuntimeError: too few" in found.loc[1, "note"]


def test_a_study_takes_every_flag_for_reading_that_its_command_offers(tmp_path):
    flags = {field.name: None for field in fields(Folder)[1:]}
    flags |= {
        "drop": (),
        "categorical": (),
        "use": (),
        "missing": (),
        "text": (),
        "read_share": 1.0,
    }
    assert list(study(write(tmp_path / "in", good=blobs(0)), **QUICK, **flags).unread) == []


def test_a_table_of_whole_prices_is_left_out_and_not_studied_pair_by_pair(tmp_path):
    X, y = blobs(0)
    folder = write(tmp_path / "in", good=(X, y), prices=(X, pd.Series(10 * y.index, name=y.name)))
    assert "regression target" in study(folder, **QUICK).unread["prices"]
