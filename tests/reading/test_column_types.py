"""What each column is taken to be."""

import numpy as np
import pandas as pd
import pytest

from tests.reading.saving import cells, csv, plants, said, saved
from woodgrain import InputError, read_table

SHUFFLED = np.random.default_rng(1).permutation(60)
DECIMALS = list(SHUFFLED / 8 + 0.01)


def with_column(tmp_path, name, values, **options):
    frame = plants()
    frame.insert(0, name, np.resize(np.array(values, dtype=object), 60))
    return read_table(saved(tmp_path, csv(frame)), "kind", **options)


@pytest.mark.parametrize(
    ("name", "values", "taken_as"),
    [
        ("id", SHUFFLED, "identifier"),
        ("PassengerId", SHUFFLED + 1000, "identifier"),
        ("Unnamed: 0", range(60), "identifier"),
        ("Sample No.", range(60), "identifier"),
        ("ref", [f"A-{i}" for i in SHUFFLED], "identifier"),
        ("ticket", [i if i % 3 else f"PC {i}" for i in SHUFFLED], "identifier"),
        ("home", [f"{i + 1} Elm Street" for i in SHUFFLED], "addresses"),
    ],
)
def test_columns_that_are_left_out(tmp_path, name, values, taken_as):
    table = with_column(tmp_path, name, list(values))
    assert name not in table.X and said(table, repr(name), taken_as, "--use")
    assert name in with_column(tmp_path, name, list(values), use=[name]).X


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("income", SHUFFLED * 1013),
        ("lipid", SHUFFLED),
        ("index", [1, 2, 3]),
        ("index", DECIMALS),
        ("constant", [7]),
        ("days since date", SHUFFLED),
    ],
)
def test_measurements_that_resemble_identifiers_are_kept(tmp_path, name, values):
    assert name in with_column(tmp_path, name, values).X


def test_doubtful_numbers_are_kept_with_a_note(tmp_path):
    assert said(with_column(tmp_path, "t", range(60)), "Kept 't'", "counts the rows")
    assert said(with_column(tmp_path, "site_id", [3, 8]), "'site_id'", "--categorical")


def test_values_that_look_alike_stay_apart_with_a_note(tmp_path):
    table = with_column(tmp_path, "c", ["red", "red."])
    assert table.X["c"].nunique() == 2 and said(table, "'c'", "look alike")


def test_an_empty_column(tmp_path):
    assert said(with_column(tmp_path, "c", [""]), "Left out 'c'", "no cell")


def test_used_iso_dates_are_seconds(tmp_path):
    table = with_column(tmp_path, "c", ["1970-01-02", "", "1970-01-01T01:00:00+01:00"], use="c")
    assert cells(table.X[["c"]])[:3] == [[86400], [None], [0]]


def test_numbers_as_categories(tmp_path):
    table = with_column(tmp_path, "zip", ["007", "7", "7.0"], categorical=["zip"])
    assert list(table.X["zip"].cat.categories) == ["007", "7"]


@pytest.mark.parametrize("drop", [["mass", 3], "mass,seeds", ("2", "3")])
def test_dropping(tmp_path, drop):
    table = read_table(saved(tmp_path, csv(plants())), drop=drop)
    assert list(table.X.columns) == ["größe", "soil"]


def test_nothing_left_to_learn_from(tmp_path):
    with pytest.raises(InputError, match=r"No column is left.*'id'"):
        with_column(tmp_path, "id", SHUFFLED, drop=[2, 3, 4, 5])


@pytest.mark.parametrize("mark", ["?", "n/a", "NA", "NaN", "null", "-", " "])
def test_missing_values_among_numbers(tmp_path, mark):
    table = with_column(tmp_path, "c", [1.5, mark, 2])
    assert cells(table.X[["c"]])[:3] == [[1.5], [None], [2]]
    assert mark in "? " or said(table, repr(mark), "missing")


@pytest.mark.parametrize("value", ["NA", "None", "null"])
def test_a_category_spelled_like_a_gap(tmp_path, value):
    assert list(with_column(tmp_path, "c", ["EU", value]).X["c"][:2]) == ["EU", value]


@pytest.mark.parametrize("word", ["oops", "####", "inf", "1e999", "1_0", "2,5"])
@pytest.mark.parametrize("numbers", [DECIMALS, [0.5, 1.5] * 30], ids=["many", "few"])
def test_a_stray_word_is_named_with_its_line(tmp_path, numbers, word):
    with pytest.raises(InputError, match=f"'c' holds numbers, but line 11 has '{word}'"):
        with_column(tmp_path, "c", [*numbers[:9], word, *numbers[10:]])


def test_a_few_numerals_beside_a_word_are_a_category(tmp_path):
    table = with_column(tmp_path, "doors", [2, 4, "more"])
    assert list(table.X["doors"].cat.categories) == ["2", "4", "more"]
    assert said(table, "'doors'", "category")


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["$1,234.50", "-$2"], [1234.5, -2]),
        (["12.5%", "3 %"], [12.5, 3]),
        (["−1.5", "1E3"], [-1.5, 1000]),
        (["1\u00a0234.5", "1,000"], [1234.5, 1000]),
        (["\uff18\uff0e\uff11", "2"], [8.1, 2]),
        (["TRUE", "false"], [1, 0]),
    ],
)
def test_numbers_as_people_write_them(tmp_path, texts, numbers):
    assert list(with_column(tmp_path, "c", texts).X["c"][:2]) == numbers


@pytest.mark.parametrize(
    ("texts", "message"),
    [(["$1", "€2"], r"mixes \$ and €"), ([f"{v} kg" for v in DECIMALS], "kg'. Make them plain")],
)
def test_numbers_that_would_be_misread_are_refused(tmp_path, texts, message):
    with pytest.raises(InputError, match=message):
        with_column(tmp_path, "c", texts)


def test_a_comma_that_could_mean_two_things(tmp_path):
    path = saved(tmp_path, "a;class\n1,250;p\n2,500;q\n7;p\n")
    with pytest.raises(InputError, match=r"'1,250'.*--decimal"):
        read_table(path)
    assert list(read_table(path, decimal=",").X["a"]) == [1.25, 2.5, 7]


def test_a_point_that_could_mean_two_things(tmp_path):
    table = read_table(saved(tmp_path, "a;class\n1.250;p\n2.500;q\n7;p\n"))
    assert list(table.X["a"]) == [1.25, 2.5, 7] and said(table, "'1.250'", "--decimal")


def test_decimal_points_among_decimal_commas(tmp_path):
    text = csv(plants().assign(seeds=["1.5", "2.5"] * 30), sep=";", decimal=",")
    with pytest.raises(InputError, match=r"'seeds' has '1.5'.*--decimal"):
        read_table(saved(tmp_path, text))


def test_a_mistaken_separator_is_no_silent_misread(tmp_path):
    text = csv(
        pd.DataFrame({"a": DECIMALS, "b": DECIMALS[::-1], "c": [0, 1] * 30}),
        sep=" ",
        decimal=",",
        header=False,
    )
    with pytest.raises(InputError, match="--separator"):
        read_table(saved(tmp_path, text), separator=",")


@pytest.mark.parametrize("codes", [("A", "B", "C"), (1, 2, 3)])
def test_a_column_that_gives_the_label_away_is_kept_and_named(tmp_path, codes):
    leak = plants()["kind"].map(dict(zip(["élm", "oak", "ash"], codes, strict=True)))
    table = with_column(tmp_path, "c", list(leak))
    assert "c" in table.X
    assert not said(with_column(tmp_path, "c", list(leak[::-1])), "away")


def test_an_accountants_negative_sums_are_named_and_not_dropped_as_text(tmp_path):
    sums = [f"(${i},000.00)" if i % 3 else f"${i},454.45" for i in range(1, 60)]
    lines = [f'"{text}",{i % 7},{i % 2}' for i, text in enumerate(sums)]
    (tmp_path / "t.csv").write_text("\n".join(["income,x,label", *lines]))
    with pytest.raises(InputError, match=r"'income' has cells such as '\(\$"):
        read_table(tmp_path / "t.csv")


def test_codes_with_a_decimal_comma_are_the_same_codes(tmp_path):
    (tmp_path / "t.csv").write_text("code;x;label\n2,0;1,5;a\n2;2,5;b\n3,5;0,5;a\n")
    assert read_table(tmp_path / "t.csv", categorical="code").X["code"].tolist() == [
        "2",
        "2",
        "3.5",
    ]


@pytest.mark.parametrize(
    ("name", "codes"),
    [
        ("c", ["1", "01", "001"]),
        ("c", [str(2**53 + k) for k in range(3)]),
        ("zip", ["02134", "90210"]),
    ],
)
def test_codes_that_numbers_would_spoil(tmp_path, name, codes):
    table = with_column(tmp_path, name, codes)
    assert list(table.X[name][: len(codes)]) == codes and said(table, "codes")


def test_a_measurement_padded_with_zeros(tmp_path):
    assert list(with_column(tmp_path, "c", ["00202", "00043"]).X["c"][:2]) == [202, 43]


@pytest.mark.parametrize("rows", [4000, 60_000])
def test_a_category_of_thousands_of_values_is_kept_and_an_identifier_is_not(tmp_path, rows):
    shops = np.random.default_rng(0).integers(0, rows, rows)
    frame = plants(rows).assign(shop=[f"s{n}" for n in shops], ref=[f"r{n}" for n in range(rows)])
    table = read_table(saved(tmp_path, csv(frame)), "kind")
    assert table.X["shop"].nunique() == len(set(shops)) > rows / 2
    assert "ref" not in table.X and said(table, "Left out 'ref'")


@pytest.mark.parametrize("mark", [-999, 99999, -99])
def test_a_number_that_may_stand_for_a_gap(tmp_path, mark):
    values = [mark, *DECIMALS[1:]]
    assert said(with_column(tmp_path, "c", values), "'c'", f"--missing={mark}")
    table = with_column(tmp_path, "c", values, missing=[mark])
    assert table.X["c"].isna().sum() == 1 and not said(table, "--missing")


def test_nines_among_their_neighbours_are_just_numbers(tmp_path):
    assert not said(with_column(tmp_path, "c", [999, -99, *(SHUFFLED * 17 - 90)]), "--missing")


def test_diagnoses_of_which_a_few_start_with_a_letter(tmp_path):
    codes = [f"{250 + n % 90}.{n % 3 + 1}" for n in range(285)] + [f"V{n}" for n in range(15)]
    table = read_table(saved(tmp_path, csv(plants(300).assign(diagnosis=codes))), "kind")
    assert list(table.X["diagnosis"]) == codes
