"""Where the table starts, and whether its first row is a header."""

import numpy as np
import pandas as pd
import pytest

from tests.reading.saving import cells, csv, said, saved
from woodgrain import read_table

NUMBERS = "5.1,3.5,1.4,a\n4.9,3.0,1.6,b\n4.7,3.2,1.3,a\n4.6,3.1,1.5,b\n"
WORDS = "y,n,low\nn,n,high\ny,y,low\nn,y,high\n"


@pytest.mark.parametrize(
    ("first", "body", "is_header"),
    [
        ("p,q,r,s", NUMBERS, True),
        ("0,1,2,3", NUMBERS, True),
        ("400,410,420,kind", NUMBERS, True),
        ("7,3,5,class", NUMBERS, True),
        ("5.0,3.6,1.4,a", NUMBERS, False),
        ("5.0,3.6,1.4,rare", NUMBERS, False),
        ("?,n/a,1.4,a", NUMBERS, False),
        ("wet,windy,risk", WORDS, True),
        ("x,y,risk", WORDS, True),
        ("y,?,low", WORDS, False),
        ("y,maybe,low", WORDS, False),
    ],
)
def test_the_first_row(tmp_path, first, body, is_header):
    table = read_table(saved(tmp_path, f"{first}\n{body}"))
    assert len(table.X) == 5 - is_header
    assert is_header or said(table, "looks like data", "--header")


def test_a_doubtful_header_is_noted(tmp_path):
    assert said(read_table(saved(tmp_path, "0,1,2,3\n" + NUMBERS)), "--no-header")
    assert not said(read_table(saved(tmp_path, "p,q,r,s\n" + NUMBERS)), "header")


def test_a_first_row_of_missing_values_is_no_title(tmp_path):
    table = read_table(saved(tmp_path, ",,,a\n" + NUMBERS))
    assert cells(table.X)[0] == [None] * 3


def test_titles_are_noted_and_lines_keep_their_numbers(tmp_path):
    table = read_table(saved(tmp_path, f"Flowers\n\np,q,r,s\n{NUMBERS}1,2,3,\n"))
    assert said(table, "start at line 3", "--skip-rows")
    assert said(table, "1 row with no label", "line 8")


def test_doubled_tabs_are_missing_values_only_if_the_row_needs_them(tmp_path):
    text = NUMBERS.replace(",", "\t") + "1\t\t2\t3\ta\n1\t\t3\tb\n"
    table = read_table(saved(tmp_path, text))
    assert cells(table.X)[-2:] == [[1, 2, 3], [1, None, 3]]
    assert said(table, "Doubled tabs", "line 5")


def test_names_that_repeat_or_are_blank(tmp_path):
    table = read_table(saved(tmp_path, "p,,p,s\n" + NUMBERS))
    assert list(table.X.columns) == ["p", "x2", "p (x3)"]
    assert said(table, "also named 'p'")


def test_a_very_wide_table(tmp_path):
    X = np.random.default_rng(0).integers(0, 999, (20, 5000)) / 10
    table = read_table(
        saved(tmp_path, csv(pd.DataFrame(X).add_prefix("g").assign(kind=[0, 1] * 10)))
    )
    assert np.array_equal(table.X, X)
