"""``fit`` with its aims, ``evaluate``, and the model's page."""

import io
import json
import os
import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy.special import expit, logit

import woodgrain as wg
from tests.serving.tables import fitted, table
from tests.serving.test_contributions import RELEASED
from tests.store.test_commands import woodgrain
from tests.trees.samples import mixed_table
from woodgrain.cli.progress import _Bars
from woodgrain.evaluation.decisions import for_cost_ratio
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.serving.contributions.effects import effects_of

FEW_TREES = ("--method", "oblique-forest", "--trees", 15, "--jobs", 1)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def claims(path, rows=1000, seed=0, sign=1):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 2)), columns=["x", "noise"])
    fraud = random.random(rows) < expit(2 * sign * frame["x"] - 3)
    frame.insert(0, "outcome", np.where(fraud, "fraud", "honest"))
    frame.to_csv(path, index=False)
    return frame


def fit(*flags, code=0):
    return woodgrain("fit", "t.csv", "--target", "outcome", "--model", "m", *flags, code=code)


def said(text):
    return " ".join(text.split())


@pytest.mark.parametrize("method", ["oblique-forest", "bagging"])
def test_a_threshold_changes_the_labels_everywhere_and_the_probabilities_nowhere(method):
    rows = claims("t.csv", 300)
    fit("--method", method, *FEW_TREES)
    proba = wg.load("m").predict_proba(rows)
    assert "'fraud' when that has a probability of 0.1 or" in said(
        fit("--method", method, "--threshold", 0.1, *FEW_TREES).stdout
    )
    model, wanted = wg.load("m"), np.where(proba[:, 0] >= 0.1, "fraud", "honest").tolist()
    assert np.array_equal(model.predict_proba(rows), proba)
    assert model.predict(rows).tolist() == wanted != model.classes_[proba.argmax(axis=1)].tolist()
    written = pd.read_csv(io.StringIO(woodgrain("predict", "t.csv", "--model", "m").stdout))
    assert written["prediction"].tolist() == wanted
    error = wg.evaluate(model, rows, rows["outcome"]).scores["error"]
    assert error == pytest.approx((rows["outcome"] != wanted).mean())
    assert model.fit(rows[["x"]], rows["outcome"])._threshold is None


def test_the_positive_class_is_the_models_own_from_then_on():
    rows = claims("t.csv", 300)
    fit("--method", "logistic", "--positive", "honest", "--threshold", 0.95)
    model = wg.load("m")
    proba = model.predict_proba(rows)[:, 1]
    assert np.array_equal(model.predict(rows) == "honest", proba >= 0.95)
    assert wg.contributions(model, rows).sum(axis=1).to_numpy() == pytest.approx(logit(proba))
    assert wg.evaluate(model, rows, rows["outcome"]).positive == "honest"


@pytest.mark.parametrize(("shift", "slope"), [(0, 1), (1.5, 1), (0, 0.5), (-1, 2)])
def test_the_cheapest_threshold_undoes_a_distortion_of_the_probabilities(shift, slope):
    random = np.random.default_rng(0)
    odds = random.normal(-2, 1.2, 20_000)
    y, shown = 1 * (random.random(len(odds)) < expit(odds)), expit(shift + slope * odds)
    held = HeldOut(y, y, y, np.column_stack([1 - shown, shown]), np.ones(len(y)), 2)
    assert (logit(for_cost_ratio(9, held).cuts[0]) - shift) / slope == pytest.approx(
        -np.log(9), abs=0.1
    )


def test_a_cost_ratio_costs_about_the_least_even_with_balanced_classes():
    claims("t.csv", 2000)
    new = claims("new.csv", 20_000, seed=1)
    fraud, chance = new["outcome"] == "fraud", expit(2 * new["x"] - 3)

    def cost(flagged):
        return 8 * (fraud & ~flagged).sum() + (~fraud & flagged).sum()

    for flags in ([], ["--balance"]):
        notes = fit("--method", "logistic", "--cost-ratio", 8, *flags).stderr
        assert cost(wg.load("m").predict(new) == "fraud") < 1.03 * cost(chance > 1 / 9)
    assert re.search(r"'fraud' gets 3\d\.\d% on average, and is 1\d\.\d%.*--cost-ratio", notes)


def test_the_least_balanced_error_is_a_rule_for_any_number_of_classes():
    share = (claims("t.csv")["outcome"] == "fraud").mean()
    assert "--balance" not in fit("--method", "logistic", "--scoring", "balanced_error").stderr
    assert wg.load("m")._threshold == pytest.approx(share, abs=0.03)
    flags = "--method", "logistic", "--scoring", "balanced_accuracy", "--model", "m"
    woodgrain("fit", "demo:wine", *flags)
    assert wg.load("m")._decision.values == pytest.approx(178 / np.array([59, 71, 48]))


@pytest.mark.parametrize(
    ("source", "flags", "message"),
    [
        ("rings", "--threshold 0.2 --cost-ratio 3", "not both"),
        ("rings", "--threshold 20", "from 0 to 1"),
        ("rings", "--threshold nan", "from 0 to 1"),
        ("rings", "--cost-ratio 0", "above 0"),
        ("rings", "--positive middle", "'inner' and 'outer'"),
        ("rings", "--scoring rmse --task classification", "a score for regression"),
        ("iris", "--cost-ratio 3", "the target has 3 classes"),
        ("rents", "--threshold 0.5", "the target has numbers"),
        ("rents", "--balance", "the target has numbers"),
        ("rents", "--method logistic", "Unknown regression method"),
    ],
)
def test_aims_that_do_not_fit_the_table_are_refused(source, flags, message, tmp_path):
    done = woodgrain("fit", f"demo:{source}", "--model", "m", *flags.split(), code=2)
    assert message in said(done.stderr) and not list(tmp_path.iterdir())


@pytest.mark.parametrize("flags", [FEW_TREES, ("--method", "boosted-forest", "--jobs", 1)], ids=str)
def test_groups_and_time_keep_the_expected_score_honest(flags):
    random, person = np.random.default_rng(0), np.arange(280) // 7
    traits, outcome = random.normal(size=(40, 2))[person], random.permutation(40)[person] % 2
    rows = pd.DataFrame(traits + random.normal(0, 0.001, traits.shape), columns=["a", "b"])
    rows.assign(person=person, outcome=outcome).to_csv("t.csv", index=False)
    for flag, words, honest in [
        ("--drop", "Out of bag|On held-out rows", False),
        ("--group", "On held-out groups", True),
        ("--time", "On later rows", True),
    ]:
        assert re.search(words, fit(flag, "person", *flags).stdout)
        assert (wg.load("m").evaluation_.expected.scores["roc_auc"] < 0.8) == honest


@pytest.mark.parametrize("method", ["oblique-forest", "boosted-forest", "auto", "cart"])
@pytest.mark.parametrize("rows", [4, 11])
def test_a_tiny_table_still_gets_a_model_and_a_rule(method, rows):
    pd.DataFrame({"x": np.arange(rows) / 2, "outcome": ["a"] + ["b"] * (rows - 1)}).to_csv(
        "t.csv", index=False
    )
    fit("--method", method, "--cost-ratio", 3, "--jobs", 1)
    assert 0 < wg.load("m")._threshold < 1
    woodgrain("evaluate", "t.csv", "--model", "m")


def test_evaluate_sets_the_score_beside_the_one_expected():
    claims("t.csv")
    fit("--method", "logistic", "--scoring", "log_loss")
    for sign, change, words in [(1, "same", "as expected"), (-1, "worse", "woodgrain drift")]:
        rows = claims("new.csv", seed=2, sign=sign)
        rows.assign(remark=1).to_csv("new.csv", index=False)  # the label is known by its name
        assert words in said(woodgrain("evaluate", "new.csv", "--model", "m").stdout)
        found = json.loads(woodgrain("evaluate", "new.csv", "--model", "m", "--json").stdout)
        assert (found["scoring"], found["change"]) == ("log_loss", change)
        assert found["expected"]["rows"] == 1000
        assert found["scores"] == pytest.approx(
            wg.evaluate(wg.load("m"), rows, rows["outcome"]).scores
        )
    flags = "--model", "m", "--json", "--positive", "honest", "--scoring", "average_precision"
    assert json.loads(woodgrain("evaluate", "new.csv", *flags).stdout)["change"] is None


def test_a_regressor_goes_through_every_command(tmp_path):
    out = woodgrain("fit", "demo:rents", "--model", "m", "--max-rows", 400, *FEW_TREES).stdout
    assert "predicts 'rent'" in out and "RMSE" in out
    assert "The top of tree 0" in woodgrain("explain", "--model", "m").stdout
    assert "RMSE" in woodgrain("evaluate", "demo:rents", "--model", "m", "--html", "p.html").stdout
    page = (tmp_path / "p.html").read_text("utf-8")
    assert "Residuals against predicted" in page and "Effect 1: area" in page


def test_a_file_of_the_release_is_evaluated_and_needs_rows_for_its_page(tmp_path):
    X, y = mixed_table(60, seed=1)
    X.assign(label=y).to_csv("new.csv", index=False)
    model = "--model", RELEASED / "auto.wg"
    assert "no expected scores" in woodgrain("evaluate", "new.csv", *model).stdout
    assert "--table" in woodgrain("explain", *model, "--html", "p.html", code=2).stderr
    woodgrain("explain", *model, "--html", "p.html", "--table", "new.csv")
    assert "60 rows of the table" in (tmp_path / "p.html").read_text("utf-8")


@pytest.mark.parametrize("command", ["evaluate demo:iris", "explain"])
def test_a_model_without_contributions_still_has_a_page_of_scores(tmp_path, command):
    woodgrain("fit", "demo:iris", "--model", "m", "--method", "histogram")
    woodgrain(*command.split(), "--model", "m", "--html", "p.html")
    page = (tmp_path / "p.html").read_text("utf-8")
    assert "How well does it do?" in page and "Which columns matter?" not in page


def test_the_page_of_a_model_alone_leads_with_its_stored_score(tmp_path):
    woodgrain("fit", "demo:iris", "--model", "m", "--method", "logistic")
    woodgrain("explain", "--model", "m", "--html", "p.html")
    page = (tmp_path / "p.html").read_text("utf-8")
    assert re.search(r"<h1>Error \d\.\d%</h1>", page) and "drawn from the model" in page


@pytest.mark.parametrize("rows", [table(600, seed=2)[0], None], ids=["real", "made up"])
def test_the_effects_have_the_shapes_of_the_truth(rows):
    effects = effects_of(fitted("linear", "number"), rows)
    curves = {shape.column: shape.curves[0].set_index("value")["mean"] for shape in effects.shapes}
    assert effects.sizes.index[0] == "a" and effects.sizes["noise"] < 0.1
    assert np.polyfit(curves["a"].index, curves["a"], 1)[0] == pytest.approx(2, abs=0.15)
    assert curves["size"]["large"] - curves["size"]["small"] == pytest.approx(1, abs=0.25)
    assert "(missing)" in curves["size"] and "(other)" in curves["shop"]
    assert curves["b"].index.isna().sum() == 1


def test_evaluate_never_takes_a_spare_column_for_the_target():
    rows = pd.DataFrame({"id": np.arange(40) + 100, "x": np.arange(40) % 9})
    rows.assign(price=rows["x"] + np.arange(40) / 99).to_csv("t.csv", index=False)
    woodgrain("fit", "t.csv", "--model", "m", "--method", "linear")
    rows.to_csv("new.csv", index=False)
    assert "lacks 'price'" in woodgrain("evaluate", "new.csv", "--model", "m", code=2).stderr
    for name in ("Price", "target"):
        rows.assign(**{name: rows["x"] + 0.2}, z=7).to_csv("new.csv", index=False)
        found = json.loads(woodgrain("evaluate", "new.csv", "--model", "m", "--json").stdout)
        assert found["scores"]["rmse"] < 0.5


@pytest.mark.parametrize("rows", [1, 3])
def test_a_few_lucky_rows_are_not_better_than_expected(rows):
    x = np.arange(200) % 9
    noise = np.random.default_rng(0).normal(size=200)
    pd.DataFrame({"x": x, "outcome": x + noise}).to_csv("t.csv", index=False)
    fit("--method", "linear")
    pd.DataFrame({"x": x, "outcome": x + 0.5})[:rows].to_csv("new.csv", index=False)
    flags = "--model", "m", "--json", "--html", "p.html"
    found = json.loads(woodgrain("evaluate", "new.csv", *flags).stdout)
    assert found["change"] == "same"
    assert (found["intervals"]["rmse"] == [None, None]) == (rows == 1)


def test_answers_are_written_in_the_format_of_the_suffix():
    claims("t.csv", rows=100)
    assert "for class 'fraud'" in said(fit("--method", "logistic").stdout)
    for name in ("p.csv", "p.parquet", "p.xlsx") * 2:
        assert (
            "Wrote 100 rows" in woodgrain("predict", "t.csv", "--model", "m", "--out", name).stderr
        )
    pd.testing.assert_frame_equal(pd.read_parquet("p.parquet"), pd.read_csv("p.csv"))
    pd.testing.assert_frame_equal(pd.read_excel("p.xlsx"), pd.read_csv("p.csv"))


def test_explain_prints_a_linear_regression_in_the_columns_units():
    X = pd.DataFrame({"area": np.arange(60) * 7 % 60 + 40.5, "age": np.arange(60) % 11})
    X.assign(rent=12 * X["area"] - 3.5 * X["age"] + 200).to_csv("t.csv", index=False)
    woodgrain("fit", "t.csv", "--model", "m", "--method", "linear")
    printed = woodgrain("explain", "--model", "m", "--digits", 4).stdout
    assert printed.endswith("The prediction is\n12 * area - 3.5 * age + 200\n")


@pytest.mark.parametrize("command", ["predict demo:iris --model m", "hardness demo:iris"])
def test_standard_output_needs_no_folder_to_write_in(command, monkeypatch):
    woodgrain("fit", "demo:iris", "--model", "m", "--method", "logistic")
    monkeypatch.setattr("os.access", lambda _, mode, **__: mode != os.W_OK)
    result = woodgrain(*command.split(), "--out", "-")
    assert len(result.stdout.splitlines()) == 151 and "Wrote" not in result.stderr


def test_evaluate_says_how_to_get_expected_scores():
    rows = claims("t.csv", 100)
    wg.save(wg.make_classifier("logistic").fit(rows[["x", "noise"]], rows["outcome"]), "m")
    shown = woodgrain("evaluate", "t.csv", "--model", "m").stdout
    assert "Fit it with woodgrain fit to store them." in said(shown)


def test_a_plot_is_rounded_to_the_digits_asked_for(monkeypatch):
    claims("t.csv", 200)
    fit("--max-cut-columns", 1, "--max-depth", 1, *FEW_TREES)
    drawn = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: drawn.append(figure))
    for flags in ((), ("--digits", 6)):
        woodgrain("explain", "--model", "m", "--plot", "t.svg", *flags)
    roots = [figure.axes[0].texts[-1].get_text() for figure in drawn]
    short, long = (len(re.sub(r"\D", "", root).lstrip("0")) for root in roots)
    assert short <= 3 and long == 6


def test_a_plots_suffix_is_checked_before_any_work(tmp_path):
    claims("t.csv", 200)
    fit("--method", "cart")
    done = woodgrain("explain", "--model", "m", "--html", "m.html", "--plot", "t.gif", code=2)
    assert "gif" in done.stderr and not (tmp_path / "m.html").exists()


@pytest.mark.parametrize("method", ["linear", "boosted-forest"])
def test_with_time_the_interval_allows_for_good_and_bad_spells(method):
    random, day = np.random.default_rng(0), np.arange(1000)
    x, noise = random.normal(size=(2, 1000))
    outcome = x + noise * np.where(day // 100 % 2, 3, 1)
    pd.DataFrame({"x": x, "day": day, "outcome": outcome}).to_csv("t.csv", index=False)
    fit("--time", "day", "--method", method, "--jobs", 1)
    low, high = wg.load("m").evaluation_.expected.intervals["mae"]
    assert high / low > 1.7  # 500 unrelated rows would give about 1.15


@pytest.mark.parametrize("save", ["to_csv", "to_parquet"])
def test_evaluate_widens_its_intervals_for_groups(save):
    claims("t.csv", 200)
    fit("--method", "logistic")
    rows = claims("new", 60, seed=1).rename_axis("person").reset_index()
    rows = rows.loc[rows.index.repeat(10)].reset_index(drop=True)
    getattr(rows, save)("new", index=False)
    command = "evaluate", "new", "--model", "m", "--json"
    plain, grouped = (
        json.loads(woodgrain(*command, *flags).stdout)["intervals"]["brier"]
        for flags in ((), ("--group", "person"))
    )
    wanted = wg.evaluate(wg.load("m"), rows, rows["outcome"], groups=rows["person"])
    assert grouped == pytest.approx(wanted.intervals["brier"])
    assert np.ptp(grouped) > 2 * np.ptp(plain)

    getattr(rows.assign(person=rows["person"].mask(rows.index == 4)), save)("new", index=False)
    for column, message in [("person", "missing in 1 row"), ("outcome", "is the --target")]:
        assert message in said(woodgrain(*command, "--group", column, code=2).stderr)


def test_the_default_score_changes_no_answer_and_says_so():
    rows = claims("t.csv", 300)
    rows.assign(outcome=rows["outcome"].mask(rows.index < 10, "unsure")).to_csv(
        "t.csv", index=False
    )
    assert "give --scoring balanced_error" in said(fit("--method", "logistic").stderr)
    default = wg.load("m").predict_proba(rows)
    assert "likeliest" not in fit("--method", "logistic", "--scoring", "error").stderr
    assert np.array_equal(wg.load("m").predict_proba(rows), default)


def test_a_bar_stays_up_from_fitting_to_testing(monkeypatch):
    claims("t.csv", 100)
    closed = []
    monkeypatch.setattr(_Bars, "close", lambda _: closed.append(1))
    counts = []
    for method in ("logistic", "oblique-forest"):
        closed.clear()
        fit("--method", method, "--time", "noise")
        counts.append(len(closed))
    assert counts[0] == counts[1]  # the forest's own tasks never leave the terminal empty
