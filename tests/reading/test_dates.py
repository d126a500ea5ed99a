"""Dates and durations, however they are spelt or stored."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from tests.reading.saving import csv, excel, parquet, plants, said, saved
from woodgrain import InputError, read_table
from woodgrain.reading.dates import parse_dates, parse_durations

DAYS = pd.date_range("2023-12-03", periods=60, freq="3D")
MOMENTS = DAYS + pd.to_timedelta(np.arange(60) * 47, "min")


def read(tmp_path, values, save=csv, name="sown", **options):
    return read_table(saved(tmp_path, save(plants().assign(**{name: values}))), "kind", **options)


@pytest.mark.parametrize(
    "form",
    [
        *["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%m/%d/%Y", "%d/%m/%y", "%d-%b-%y", "%B %d, %Y"],
        *["%A, %d %B %Y", "%Y年%m月%d日", "%Y-%m-%dT%H:%M:%S", "%Y%m%dT%H%M%S", " %Y-%m-%d %H:%M"],
        *["%m/%d/%Y %I:%M %p", "%d.%m.%Y %H:%M:%S,000", "%Y-%m-%d %H:%M:%S.000000000"],
    ],
)
def test_spellings(tmp_path, form):
    times = MOMENTS if "%M" in form else DAYS
    assert list(read(tmp_path, times.strftime(form)).X["sown"]) == list(times)


@pytest.mark.parametrize("form", ["%Y-%m", "%Y/%m", "%YM%m", "%b %Y", "%B %Y", "%b-%Y"])
def test_a_month_stands_for_its_first_day(tmp_path, form):
    months = pd.date_range("1998-11", periods=60, freq="MS")
    assert list(read(tmp_path, months.strftime(form)).X["sown"]) == list(months)
    assert list(read(tmp_path, months.strftime(form), time="sown").time) == list(months)


def test_seasons_are_no_months(tmp_path):
    seasons = [f"{year}-{year - 1999:02}" for year in range(2000, 2012)] * 5
    assert list(read(tmp_path, seasons).X["sown"]) == seasons


def test_any_day_agrees_with_pandas():
    times = pd.to_datetime(np.random.default_rng(0).integers(-5e9, 8e9, 2000), unit="s")
    seconds, unreadable = parse_dates(list(times.strftime("%d/%m/%Y %I:%M:%S %p")))
    assert list(pd.to_datetime(seconds, unit="s")) == list(times) and not unreadable.any()
    assert parse_dates(["2023-02-29", "2024-13-01", "2024-01-01 25:00", "1.2.10"])[1].all()


@pytest.mark.parametrize("save", [csv, parquet])
def test_a_zone_gives_the_true_instant(tmp_path, save):
    times = MOMENTS.tz_localize("UTC").tz_convert("Europe/Paris")
    assert list(read(tmp_path, times, save).X["sown"]) == list(times)


@pytest.mark.parametrize(
    "kind", [*map(pa.timestamp, ["s", "ms", "ns"]), pa.date32(), pa.date64()], ids=str
)
def test_any_stored_unit(tmp_path, kind):
    days = pd.array(pa.array(DAYS).cast(kind), pd.ArrowDtype(kind))
    assert list(read(tmp_path, days, parquet).X["sown"]) == list(DAYS)


@pytest.mark.parametrize("save", [csv, parquet, excel])
def test_dates_with_gaps(tmp_path, save):
    times = MOMENTS.where(np.arange(60) != 5)
    assert list(read(tmp_path, times, save).X["sown"]) == list(times)


@pytest.mark.parametrize("save", [csv, parquet])
def test_times_of_day(tmp_path, save):
    assert list(read(tmp_path, MOMENTS.time, save).X["sown"]) == list(MOMENTS - MOMENTS.normalize())


@pytest.mark.parametrize("save", [csv, parquet])
@pytest.mark.parametrize("spans", [MOMENTS - DAYS[9], DAYS - DAYS[9]], ids=["minutes", "days"])
def test_durations(tmp_path, save, spans):
    assert list(read(tmp_path, spans, save).X["sown"]) == list(spans)


def test_spellings_of_durations():
    texts = ["1 day, 2:00:00", "P1DT2H", "26:00", "-0:30:00", "1:05 pm", "soon"]
    seconds, unreadable = parse_durations(texts)
    assert list(seconds[:5]) == [93600, 93600, 93600, -1800, 47100] and list(unreadable) == [
        0
    ] * 5 + [1]


def test_an_order_that_the_column_does_not_settle(tmp_path):
    texts = ["01/02/2024", "03/04/2024"] * 30
    with pytest.raises(InputError, match=r"'sown', '01/02/2024' .* --day-first"):
        read(tmp_path, texts)
    for day_first, month in ((True, 2), (False, 1)):
        table = read(tmp_path, texts, day_first=day_first)
        assert (table.X["sown"][0].month, table._notation.day_first) == (month, day_first)
    with pytest.raises(InputError, match="--day-first"):
        read(tmp_path, texts, time="sown")
    with pytest.raises(InputError, match="one way"):
        read(tmp_path, ["13/01/2024", "01/13/2024"] * 30)


MONTHS = pd.date_range("2020-01-01", periods=60, freq="MS")
EARLY_DAYS = pd.DatetimeIndex([f"2024-{m}-{d}" for m in range(1, 11) for d in range(1, 12, 2)])


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y"])
@pytest.mark.parametrize(
    "days",
    [
        MONTHS[np.random.default_rng(0).permutation(60)],
        MONTHS + pd.Timedelta(days=4),
        MONTHS[:12:3].repeat(15),
        EARLY_DAYS,
        EARLY_DAYS[::-1],
    ],
    ids=["firsts", "fifths", "quarters", "sorted", "newest first"],
)
def test_an_order_that_the_columns_pattern_settles(tmp_path, days, form):
    table = read(tmp_path, days.strftime(form))
    assert list(table.X["sown"]) == list(days)
    assert table._notation.day_first == form.startswith("%d")


@pytest.mark.parametrize(
    "days",
    [
        EARLY_DAYS[np.random.default_rng(0).permutation(60)],
        pd.date_range("2024-03-01", periods=12).repeat(5),
        pd.date_range("2024-01-01", periods=6).repeat(10),
    ],
    ids=["shuffled", "twelve days", "a week"],
)
def test_a_pattern_that_both_orders_fit_settles_nothing(tmp_path, days):
    with pytest.raises(InputError, match="--day-first"):
        read(tmp_path, days.strftime("%d/%m/%Y"))


def test_a_short_year_that_may_come_first_is_not_guessed(tmp_path):
    with pytest.raises(InputError, match="'23-12-03' could have its year first"):
        read(tmp_path, DAYS.strftime("%y-%m-%d"))
    assert read(tmp_path, DAYS.strftime("%y-%m-%d"), day_first=True).X["sown"][0].year == 2003


def test_short_years_on_both_sides_of_1969_are_not_guessed(tmp_path):
    births = pd.date_range("1955-01-01", periods=60, freq="200D")
    with pytest.raises(InputError, match="century of '01/01/55'"):
        read(tmp_path, births.strftime("%d/%m/%y"))


def test_a_stray_cell_or_a_named_stand_in_is_a_gap(tmp_path):
    texts = ["unknown", "1900-01-01", *DAYS[2:].strftime("%Y-%m-%d")]
    table = read(tmp_path, texts, missing=["1900-01-01"])
    assert table.X["sown"].isna().sum() == 2 and said(table, "1 cell", "line 2 has 'unknown'")


@pytest.mark.parametrize(
    "numbers",
    [
        DAYS.strftime("%Y%m%d"),
        (DAYS - pd.Timestamp("1899-12-30")).days,
        (DAYS - pd.Timestamp(0)).total_seconds(),
        (DAYS - pd.Timestamp(0)).total_seconds() * 1000,
    ],
    ids=["digits", "spreadsheet", "unix", "milliseconds"],
)
def test_numbers_under_the_name_of_a_date(tmp_path, numbers):
    table = read(tmp_path, numbers, name="sowing date")
    assert list(table.X["sowing date"]) == list(DAYS) and said(table, "as dates")


@pytest.mark.parametrize("values", [DAYS, DAYS.strftime("%d %b %Y"), np.arange(60.0)])
@pytest.mark.parametrize("save", [csv, parquet])
def test_the_time_column(tmp_path, save, values):
    table = read(tmp_path, values, save, time="sown")
    assert list(table.time) == list(DAYS if values.dtype != float else values)
    assert table.X["sown"].equals(table.time) and table.time.index.equals(table.y.index)
    assert "sown" not in read(tmp_path, values, save, time="sown", drop="sown").X


def test_a_row_with_no_time(tmp_path):
    with pytest.raises(InputError, match=r"--time.*line 7 has ''"):
        read(tmp_path, DAYS.where(np.arange(60) != 5), time="sown")


def test_the_time_is_never_taken_for_the_target(tmp_path):
    frame = pd.DataFrame({"sales": np.arange(60) * 1.5, "day": DAYS})
    frame.to_csv(tmp_path / "t.csv", index=False)
    assert read_table(tmp_path / "t.csv", time="day").y.name == "sales"
