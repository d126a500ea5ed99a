"""Rows of units, of totals and of nothing: left out to learn, and kept in place to predict."""

from contextlib import ExitStack

import numpy as np
import pandas as pd
import pytest

from tests.reading.saving import (
    cells,
    csv,
    excel,
    feather,
    json_lines,
    parquet,
    plants,
    said,
    saved,
)
from woodgrain import read_table
from woodgrain.reading.formats.base import ReadOptions
from woodgrain.reading.formats.opening import open_table
from woodgrain.reading.reader import TableReader

FRAME = plants(30).dropna().reset_index(drop=True)[["soil", "größe", "mass", "kind"]]
UNITS = pd.DataFrame([{"größe": "cm", "mass": "[g]"}])
TOTALS = pd.DataFrame([{"soil": "Total", "mass": 1}])
BLANK = pd.DataFrame(index=[0])
SAVERS = {
    "csv": csv,
    "blank lines": lambda f: csv(f).replace("\n,,,\n", "\n\n"),
    "excel": excel,
    **{s.__name__: lambda f, s=s: s(f.astype("string")) for s in (parquet, feather, json_lines)},
}


def stacked(*parts):
    return pd.concat(parts, ignore_index=True)[list(FRAME)]


def places(path, column="kind", **options):
    """For each row that `predict` answers, its cell; or False, if it is no data."""
    with ExitStack() as cleanup:
        source = TableReader(open_table(str(path), ReadOptions(), cleanup), ReadOptions())
        return [
            row not in source.no_data and cell
            for rows, columns in source.batches([column], (), empty_rows=True, **options)
            for row, cell in zip(rows, columns[column].to_pylist(), strict=True)
        ]


@pytest.mark.parametrize("form", SAVERS)
def test_every_format_treats_them_alike(tmp_path, form):
    path = saved(tmp_path, SAVERS[form](stacked(UNITS, FRAME[:9], BLANK, FRAME[9:], BLANK, TOTALS)))
    kinds = list(FRAME["kind"])
    assert places(path) == [False, *kinds[:9], False, *kinds[9:], False, False]
    table = read_table(path)
    assert cells(table.X) == cells(FRAME.iloc[:, :-1])
    assert said(table, "row of units") and said(table, "row of totals")


@pytest.mark.parametrize("rows", [5, 3000])
def test_line_breaks_in_cells_are_no_rows_but_remarks_and_headers_are(tmp_path, monkeypatch, rows):
    monkeypatch.setattr("woodgrain.reading.formats.layout._LOOKED_AT_CELLS", 1)
    monkeypatch.setattr("woodgrain.reading.formats.delimited._BLOCK_CHARACTERS", 100)
    body = '1,"a\n\nb"\n2,c\n\n3,d\n' * rows
    path = saved(tmp_path, f"x,kind\n{body}# joined\nx,kind\n{body}Sum,\n\n")
    some = ["a\n\nb", "c", False, "d"] * rows
    assert places(path) == [*some, False, False, *some, False]


def test_a_blank_line_after_every_row_is_no_row(tmp_path):
    path = saved(tmp_path, csv(FRAME).replace("\n", "\r\r\n"))
    assert places(path) == list(FRAME["kind"])


def test_a_blank_line_in_a_single_column_is_a_missing_value(tmp_path):
    assert places(saved(tmp_path, "kind\na\n\nb\n")) == ["a", None, "b"]


def test_sums_with_no_word_beside_them_are_totals(tmp_path):
    frame = FRAME[["größe", "mass"]]
    table = read_table(saved(tmp_path, csv(pd.concat([frame, frame.sum().round(2).to_frame().T]))))
    assert list(table.y) == list(frame["mass"]) and said(table, "row of totals")


@pytest.mark.parametrize(
    "text",
    [
        "x,kind\noops,a\n1,a\n2,b\n",
        "x,kind\n95 kg,\n1,a\n2,b\n",
        "x,kind\nNA,\n1,a\n2,b\n",
        "kind,x\nMean,1\nb,2\nMean,3\n",
    ],
)
def test_data_that_only_resembles_them_stays(tmp_path, text):
    found = places(saved(tmp_path, text), "x")
    assert len(found) == 3 and False not in found


def sales(rows=40):
    regions = ["East", "North", "South", "West"]
    return pd.DataFrame(
        {
            "region": [regions[4 * k // rows] for k in range(rows)],
            "shop": [f"s{k % 3}" for k in range(rows)],
            "units": [k * 7 % 11 + 1 for k in range(rows)],
            "takings": [k * 37 % 101 + 0.25 for k in range(rows)],
        }
    )


def total(part, label, how="sum", **cells):
    return pd.DataFrame([{"region": label, **part[["units", "takings"]].agg(how), **cells}])


def with_subtotals(frame, label):
    groups = frame.groupby("region")
    return [own for name, part in groups for own in (part, total(part, label.format(name) or None))]


REPORTS = {
    "footer": lambda f: [f, total(f, "Total"), pd.DataFrame([{"region": "Exported on Monday"}])],
    "average": lambda f: [f, total(f, "Total"), total(f, "Average", "mean")],
    "no label": lambda f: [f, total(f, None), pd.DataFrame([{"region": "Source: the tills"}])],
    "on top": lambda f: [total(f, "Grand Total"), f],
    "Excel's": lambda f: [*with_subtotals(f, "{} Total"), total(f, "Grand Total")],
    "repeated": lambda f: [*with_subtotals(f, "TOTAL"), total(f, "TOTAL")],
    "bare sums": lambda f: [*with_subtotals(f, ""), total(f, None)],
    "prefixed": lambda f: with_subtotals(f, "Total for {}"),
    "subtotal": lambda f: with_subtotals(f, "Sub-total"),
}


@pytest.mark.parametrize("save", [csv, excel, parquet])
@pytest.mark.parametrize("report", REPORTS)
def test_totals_are_no_data_wherever_they_stand(tmp_path, report, save):
    whole = pd.concat(REPORTS[report](frame := sales()), ignore_index=True)[list(frame)]
    table = read_table(path := saved(tmp_path, save(whole)), "takings")
    assert list(table.y) == list(frame["takings"]) and said(table, "row of totals")
    assert [bool(cell) for cell in places(path, "takings")] == list(whole["shop"].notna())


@pytest.mark.parametrize("label", ["Total", "Total loss", "Colgate Total", "Average"])
@pytest.mark.parametrize("rows", [[17], [3, 17, 18, 39]])
def test_a_value_that_only_sounds_like_totals_stays(tmp_path, label, rows):
    frame = sales()
    frame.loc[rows, "region"] = label
    frame.loc[rows[1:2], ["shop", "units"]] = None
    assert len(read_table(saved(tmp_path, csv(frame)), "takings").y) == len(frame)


def test_prose_that_adds_up_by_chance_stays(tmp_path):
    reviews = [f"total waste of {k} pounds" if k % 3 == 2 else f"fine {k}" for k in range(300)]
    frame = pd.DataFrame({"review": reviews, "stars": np.random.default_rng(0).integers(1, 6, 300)})
    assert len(read_table(saved(tmp_path, csv(frame)), text="review").y) == 300


def test_subtotals_of_groups_that_span_batches(tmp_path, monkeypatch):
    monkeypatch.setattr("woodgrain.reading.formats.layout._LOOKED_AT_CELLS", 1)
    monkeypatch.setattr("woodgrain.reading.formats.delimited._BLOCK_CHARACTERS", 2500)
    whole = pd.concat(REPORTS["Excel's"](frame := sales(400)))
    assert list(read_table(saved(tmp_path, csv(whole)), "takings").y) == list(frame["takings"])


def test_a_known_value_marks_no_totals(tmp_path):
    path = saved(tmp_path, "kind,x\nGood,1\nAverage,2\n")
    assert places(path) == ["Good", False]
    assert places(path, known={"Average"}) == ["Good", "Average"]
