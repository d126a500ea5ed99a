"""Dates and durations as features, and in printed rules."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import woodgrain as wg
from woodgrain.data.columns import as_columns
from woodgrain.data.encoder import Encoder

DAYS = pd.Series(pd.date_range("2019-01-01", periods=1400))
FEW = [datetime.date(1969, 12, 31), datetime.date(2024, 2, 29), None]


def encoded(cells):
    columns = as_columns(pd.DataFrame({"t": cells}))
    encoder = Encoder.learn(columns, "none")
    return pd.DataFrame(encoder.apply(columns), columns=encoder.coded_names)


@pytest.mark.parametrize(
    "X",
    [
        *(np.array(FEW, f"datetime64[{unit}]")[:, None] for unit in ("D", "s", "ms", "ns")),
        *(pa.table({"t": pa.array(FEW, kind)}) for kind in (pa.date32(), pa.date64())),
        pd.DataFrame({"t": FEW}),
        pd.DataFrame({"t": pd.PeriodIndex(FEW, freq="D")}),
        pd.DataFrame({"t": pd.array(FEW, pd.ArrowDtype(pa.date32()))}),
        pl.DataFrame({"t": FEW}),
        [[day] for day in FEW],
    ],
)
def test_a_date_is_the_same_seconds_in_any_container_and_unit(X):
    columns = as_columns(X)
    assert columns.types == ("date",)
    np.testing.assert_array_equal(columns.values[:, 0], [-86_400, 1_709_164_800, np.nan])


@pytest.mark.parametrize("frame", [pd.DataFrame, pa.table, pl.DataFrame])
@pytest.mark.parametrize("cell", [datetime.timedelta(hours=9.5), datetime.time(9, 30)])
def test_a_duration_or_a_time_of_day_is_seconds(frame, cell):
    columns = as_columns(frame({"t": [cell, None]}))
    assert columns.types == ("duration",)
    np.testing.assert_array_equal(columns.values[:, 0], [34_200, np.nan])


def test_dates_far_from_now_are_kept():
    days = [datetime.date(1, 1, 1), datetime.date(9999, 12, 31)]
    assert encoded(days)[["month(t)", "day(t)"]].to_numpy().tolist() == [[1, 1], [12, 31]]


@pytest.mark.parametrize("zone", [None, "UTC", "America/New_York", "Australia/Lord_Howe", "+05:30"])
def test_calendar_parts_are_those_of_the_zones_own_clock(zone):
    seconds = np.random.default_rng(0).integers(-(10**9), 2 * 10**9, 3000)
    changes = np.arange(1_710_050_400, 1_710_057_600, 60)  # as New York's clocks go forward
    times = pd.to_datetime([*seconds, *changes], unit="s", utc=True).tz_convert(zone)
    hours = times.hour + times.minute / 60 + times.second / 3600
    expected = np.column_stack([times.month, times.day, times.day_of_week + 1, hours])
    np.testing.assert_allclose(encoded(times).iloc[:, 1:], expected, atol=1e-9)


def test_only_parts_that_vary_are_features():
    assert list(encoded(DAYS[:20])) == ["t", "day(t)", "weekday(t)"]
    assert list(encoded(DAYS[::7])) == ["t", "month(t)", "day(t)"]


def test_new_times_are_put_in_the_models_zone():
    local = DAYS[::30].dt.tz_localize("America/New_York")
    encoder = Encoder.learn(as_columns(local.to_frame("t")), "none")
    expected = encoder.matcher().match(local.to_frame("t")).values
    for cells in (local.dt.tz_convert("Asia/Tokyo"), DAYS[::30]):
        for new in (cells, cells.astype(str), cells.astype(object)):
            np.testing.assert_array_equal(
                encoder.matcher().match(new.to_frame("t")).values, expected
            )


@pytest.mark.parametrize("source", ["frame", "zoned", "csv"])
@pytest.mark.parametrize(
    "label", [DAYS.dt.day_of_week >= 5, DAYS.dt.month.isin([6, 7, 8])], ids=["weekend", "summer"]
)
def test_the_weekday_and_the_season_are_learnt_for_a_later_year(label, source, tmp_path):
    days = DAYS.dt.tz_localize("Asia/Tokyo") if source == "zoned" else DAYS
    X = pd.DataFrame({"day": days, "noise": np.random.default_rng(0).random(len(days))})
    if source == "csv":
        X.assign(label=label).to_csv(tmp_path / "t.csv", index=False)
        X = wg.read_table(tmp_path / "t.csv").X
    model = wg.ObliqueForestClassifier(20, random_state=0).fit(X[:1000], label[:1000])
    wg.save(model, tmp_path / "m.wg")
    assert wg.load(tmp_path / "m.wg").score(X[1000:], label[1000:]) > 0.98


@pytest.mark.parametrize(
    ("cells", "label", "question"),
    [
        (DAYS, DAYS > "2020-03-01", "t <= 2020-03-01 12:00 ?"),
        (DAYS.dt.tz_localize("Europe/Paris"), DAYS > "2020-07-01", "t <= 2020-07-01 12:00+02:00 ?"),
        (DAYS, DAYS.dt.day_of_week >= 5, "weekday(t) <= Friday ?"),
        (DAYS, DAYS.dt.month > 3, "month(t) <= March ?"),
        (DAYS - DAYS[0], DAYS > "2019-01-03", "t <= 2 days, 12:00:00 ?"),
    ],
)
def test_rules_show_dates_as_dates(cells, label, question):
    X = cells.to_frame("t")
    model = wg.make_classifier("cart", max_depth=1).fit(X, label)
    assert model.to_text().splitlines()[0] == question
    assert model.explain_row(X[:1]).startswith(question)


def test_a_date_in_a_sum_counts_days_from_a_date():
    x = np.random.default_rng(0).normal(size=200)
    X = pd.DataFrame({"t": pd.date_range("2024-01-01", periods=200), "x": x})
    model = wg.ObliqueTreeClassifier(max_depth=1).fit(X, x + np.arange(200) / 60 > 1.5)
    question = model.to_text().splitlines()[0].removesuffix(" ?")
    assert "days(t - 2024-04-09)" in question
    parts = {"month": X.t.dt.month, "day": X.t.dt.day, "weekday": X.t.dt.day_of_week + 1}
    for part in parts:
        question = question.replace(f"{part}(t)", part)
    cells = parts | {"x": x, "since": (X.t - pd.Timestamp("2024-04-09")).dt.days}
    yes = eval(question.replace("days(t - 2024-04-09)", "since"), cells)
    assert (yes == (model.apply(X) == 1)).all()
