"""Which column is the label, and what its classes are."""

import numpy as np
import pandas as pd
import pytest

from tests.reading.saving import csv, parquet, plants, said, saved
from woodgrain import InputError, read_table
from woodgrain.data.problem import as_problem
from woodgrain.reading.labels import choose_task


def labelled(tmp_path, labels, **options):
    frame = plants().assign(kind=np.resize(np.array(labels, dtype=object), 60))
    return read_table(saved(tmp_path, csv(frame)), "kind", **options)


@pytest.mark.parametrize("target", ["soil", "Soil", 4, "4", np.int64(4)])
def test_a_name_or_a_position(tmp_path, target):
    assert read_table(saved(tmp_path, csv(plants())), target).y.name == "soil"


@pytest.mark.parametrize(
    ("target", "message"),
    [("kinds", "Did you mean 'kind'"), (0, "from 1 to 5"), (6, "from 1 to 5"), (1.5, "position")],
)
def test_a_column_that_is_not_there(tmp_path, target, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(tmp_path, csv(plants())), target)


def test_a_name_of_digits_beats_the_position(tmp_path):
    path = saved(tmp_path, csv(plants().rename(columns={"kind": "4"})))
    assert read_table(path, "4").y.name == "4"
    assert read_table(path, 4).y.name == "soil"


@pytest.mark.parametrize(
    ("names", "label", "note"),
    [
        ({}, "kind", "last column"),
        ({"soil": "Class"}, "Class", "by its name"),
        ({"soil": "y"}, "y", "by its name"),
        ({"soil": "y", "mass": "x"}, "kind", "last column"),
        ({"mass": "outcome"}, "kind", "last column"),
    ],
)
def test_the_default_label(tmp_path, names, label, note):
    table = read_table(saved(tmp_path, csv(plants().rename(columns=names))))
    assert table.y.name == label and said(table, note, repr(label))


@pytest.mark.parametrize("spelling", ["NA", "None", "null", "nan"])
def test_a_class_spelled_like_a_gap_is_kept(tmp_path, spelling):
    table = labelled(tmp_path, ["EU", spelling])
    assert set(table.y) == {"EU", spelling} and said(table, spelling, "--missing")
    assert len(labelled(tmp_path, ["EU", "AS", spelling], missing=[spelling]).y) == 40


def test_na_among_numbered_classes_is_no_label(tmp_path):
    table = labelled(tmp_path, [0, 1, "NA"])
    assert set(table.y) == {0, 1} and said(table, "'NA'") and said(table, "20 rows with no label")
    assert set(labelled(tmp_path, [0, 1, "NA"], categorical="kind").y) == {"0", "1", "NA"}


def test_spellings_of_one_label(tmp_path):
    labels = ["Yes", "Yes", "yes ", "YES", "Yes.", "No", "No", "no"]
    table = labelled(tmp_path, labels)
    assert set(table.y) == {"Yes", "No"} and said(table, "'YES'", "'yes'", "one class")
    assert labelled(tmp_path, labels, categorical="kind").y.nunique() == 6


def test_short_codes_keep_their_case(tmp_path):
    table = labelled(tmp_path, ["AA", "Aa", "aa"])
    assert table.y.nunique() == 3 and said(table, "kept apart")


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["+1", "-1"], [-1, 1]),
        (["1", "1.0", "2"], [1, 2]),
        (["3", "3.5"], [3.0, 3.5]),
        (["01", "1"], ["01", "1"]),
        (["1.0", "1.1", "1.10"], ["1.0", "1.1", "1.10"]),
        (["hid", "hId", "hAd"], ["hAd", "hId", "hid"]),
        (["+", "-"], ["+", "-"]),
        (["true", "false"], ["false", "true"]),
        (["=1+1", "<script>"], ["<script>", "=1+1"]),
    ],
)
def test_labels_are_numbers_only_if_nothing_is_lost(tmp_path, labels, classes):
    assert repr(sorted(labelled(tmp_path, labels).y.unique().tolist())) == repr(classes)


def test_rows_stay_aligned_when_some_have_no_label(tmp_path):
    table = labelled(tmp_path, ["a", "", "b", "?"], group="soil")
    expected = plants()[::2]
    assert list(table.X["seeds"]) == list(expected["seeds"])
    assert list(table.groups) == list(expected["soil"]) and "soil" not in table.X
    assert all(part.index.equals(expected.index) for part in (table.X, table.y, table.groups))


def test_what_cannot_be_a_label(tmp_path):
    with pytest.raises(InputError, match=r"'mass' .* --task regression"):
        read_table(saved(tmp_path, csv(plants(400))), "mass", task="classification")
    with pytest.raises(InputError, match=r"'kind' .* identifier"):
        labelled(tmp_path, [f"n{i}" for i in range(60)])
    with pytest.raises(InputError, match="holds no labels"):
        labelled(tmp_path, [""])
    with pytest.raises(InputError, match="is the --target"):
        labelled(tmp_path, ["a", "b"], drop=["kind"])


def test_a_tiny_class_is_kept_and_named(tmp_path):
    table = labelled(tmp_path, ["a", "b"] * 29 + ["a", "rare"])
    assert len(table.y) == 60 and said(table, "'rare'", "fewer than 5")


PRICES = [f"{price:.2f}" for price in np.linspace(1, 90, 60)]


def test_a_numeric_target_leaves_out_the_rows_without_one(tmp_path):
    table = labelled(tmp_path, ["", "n/a", "$1,200.50", "1.1", "1.10", *PRICES[5:]])
    assert list(table.y) == [1200.5, 1.1, 1.1, *map(float, PRICES[5:])]
    assert said(table, "2 rows with no label", "line 2") and not said(table, "class")


@pytest.mark.parametrize("marks", [["-999"], ["9999", "9999"]])
def test_a_stand_in_for_no_target_is_not_learnt_from(tmp_path, marks):
    labels = [*marks, *PRICES[len(marks) :]]
    with pytest.raises(InputError, match=f"--missing={marks[0]}"):
        labelled(tmp_path, labels)
    assert len(labelled(tmp_path, labels, missing=marks).y) == 60 - len(marks)
    assert labelled(tmp_path, labels, use="kind").y[0] == float(marks[0])


def test_a_few_numbers_are_a_quantity_if_asked(tmp_path):
    table = labelled(tmp_path, ["01", "2"] * 29 + ["2", "3"], task="regression")
    assert (set(table.y), table.task) == ({1, 2, 3}, "regression") and not said(table, "class")
    with pytest.raises(InputError, match="Unknown task"):
        labelled(tmp_path, [1, 2], task="ranking")


@pytest.mark.parametrize("task", [None, "regression"])
def test_text_or_infinity_in_a_numeric_target_is_named(tmp_path, task):
    with pytest.raises(InputError, match="line 3 has 'call us', line 4 has 'inf'"):
        labelled(tmp_path, ["5", "call us", "inf", *PRICES[3:]], task=task)


def test_many_numbered_classes_beside_a_word_stay_classes(tmp_path):
    assert labelled(tmp_path, [*range(25), "other"]).y.nunique() == 26


def of_any_length(tmp_path, labels):
    return read_table(saved(tmp_path, csv(plants(len(labels)).assign(kind=labels))), "kind")


def test_hundreds_of_numbered_classes_beside_a_word_stay_classes(tmp_path):
    assert of_any_length(tmp_path, [*range(150), "other"] * 20).y.nunique() == 151


def test_a_word_among_hundreds_of_whole_prices_is_named(tmp_path):
    with pytest.raises(InputError, match="line 2 has 'call us'"):
        of_any_length(tmp_path, ["call us", *[*range(0, 1500, 10)] * 4])


@pytest.mark.parametrize(
    ("labels", "task"),
    [
        (np.arange(15) + 0.5, "regression"),
        (np.arange(30) % 10 / 2 + 0.5, "classification"),
        (np.arange(60) % 31, "regression"),
        (np.arange(60) % 30, "classification"),
        (np.arange(600) % 150, "classification"),
    ],
)
def test_the_reader_speaks_of_classes_only_where_the_task_has_them(tmp_path, labels, task):
    table = of_any_length(tmp_path, labels)
    assert as_problem(table.X, table.y).task == task
    assert bool(said(table, "fewer than 5 rows")) == (task == "classification")


RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("name", "values", "task"),
    [
        ("y", RANDOM.normal(45, 12, 600).round(), "regression"),
        ("y", RANDOM.integers(18, 66, 3000), "regression"),
        ("y", RANDOM.poisson(8, 600), "regression"),
        ("y", RANDOM.geometric(0.3, 50_000).clip(max=20) - 1, "regression"),
        ("y", RANDOM.integers(0, 11, 600) * 10, "regression"),
        ("age", RANDOM.integers(0, 90, 3000), "regression"),
        ("n_claims", RANDOM.poisson(1, 600), "regression"),
        ("age_group", RANDOM.integers(1, 7, 600), "classification"),
        ("y", RANDOM.integers(1, 6, 600), "classification"),
        ("y", RANDOM.binomial(10, 0.5, 9000), "classification"),
        ("y", RANDOM.integers(0, 26, 900), "classification"),
        (
            "y",
            np.repeat(range(12), [90, 8, 200, 30, 5, 120, 60, 9, 150, 20, 88, 7]),
            "classification",
        ),
        ("product_class", RANDOM.poisson(30, 600) * 7, "classification"),
    ],
)
def test_a_file_and_a_frame_get_the_same_task(tmp_path, name, values, task):
    frame = pd.DataFrame({"x": np.arange(len(values)) % 7 / 3, name: values})
    table = read_table(saved(tmp_path, csv(frame)), name)
    assert choose_task(table.y) == choose_task(frame[name]) == task
    assert bool(said(table, "as a quantity")) == (task == "regression")


def test_numbers_that_are_declared_as_classes_stay_classes(tmp_path):
    frame = plants(600).assign(kind=np.random.default_rng(0).poisson(30, 600))
    for table in (
        read_table(saved(tmp_path, parquet(frame.astype({"kind": "category"})))),
        read_table(saved(tmp_path, csv(frame)), task="classification"),
    ):
        assert as_problem(table.X, table.y).classes.tolist() == sorted(set(frame["kind"]))


@pytest.mark.parametrize("extreme", [1e300, -3.4e38, np.inf])
@pytest.mark.parametrize("values", [np.arange(60) / 7, np.arange(60.0) * 3], ids=["real", "whole"])
def test_an_extreme_target_is_refused_by_its_row(tmp_path, values, extreme):
    values = np.where(np.arange(60) == 4, extreme, values)
    with pytest.raises(InputError, match="line 6 has"):
        labelled(tmp_path, values)
    with pytest.raises(InputError, match="in row 5"):
        as_problem(plants(), values)


def test_a_target_that_hardly_varies_is_refused():
    with pytest.raises(InputError, match="smaller unit"):
        as_problem(plants(), np.arange(60) * 1e-300)
