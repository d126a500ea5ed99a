"""A new cell is read as it is plainly meant, or refused, and alike from a file and in Python."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from typer.testing import CliRunner

import woodgrain as wg
from woodgrain.cli.app import app
from woodgrain.serving.chunks import chunks_for

NAN, REFUSED = np.nan, None
DAYS = pd.date_range("2024-01-01", periods=60, freq="5D")
TRAINING = pd.DataFrame(
    {
        "weight (kg)": np.linspace(40, 120, 60).round(1),
        "amount": np.linspace(500, 9000, 60).astype(int),
        "owed": np.arange(60) * 150,
        "price": [f"${k}.25" for k in range(60)],
        "rate": [f"{k}.5%" for k in range(60)],
        "share": np.linspace(0, 1, 60).round(2),
        "member": ["true", "false"] * 30,
        "smoker": ["yes", "no", "no"] * 20,
        "city": ["Oslo", "Zürich", "Rome", "Rome", "ROME"] * 12,
        "sold": [*["pending"] * 3, "soon", *DAYS[4:].strftime("%d/%m/%Y")],
        "y": np.arange(60) + 0.5,
    }
)
MARCH_2 = pd.Timestamp("2024-03-02").timestamp()


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    TRAINING.to_csv(folder / "t.csv", index=False)
    table = wg.read_table(folder / "t.csv", target="y")
    wg.save(wg.make_regressor("linear").fit(table.X, table.y), folder / "m.wg")
    return wg.load(folder / "m.wg")


def new_rows(name, cell):
    """Two rows that show no decimal mark, of which the second has this cell."""
    plain = ["70", "800", "0", "5", "5", "1", "true", "no", "Oslo", "2024-02-01"]
    rows = pd.DataFrame([plain, plain], columns=TRAINING.columns[:-1])
    rows.loc[1, name] = cell
    return rows


def read(model, rows, name):
    is_file = not isinstance(rows, pd.DataFrame)
    columns = next(chunks_for(model, rows)).columns if is_file else model._matcher.match(rows)
    value, levels = columns.values[-1, j := columns.names.index(name)], columns.levels[j]
    return value if levels is None or np.isnan(value) else levels[int(value)]


@pytest.mark.parametrize(
    ("name", "cell", "meaning"),
    [
        ("weight (kg)", "95 kg", 95),
        ("weight (kg)", "95 lb", REFUSED),
        ("weight (kg)", "95,5", 95.5),
        ("weight (kg)", "95.125", 95.125),
        ("weight (kg)", "true", REFUSED),
        ("weight (kg)", "inf", REFUSED),
        ("weight (kg)", "2024-03-02", REFUSED),
        ("weight (kg)", "#DIV/0!", NAN),
        ("weight (kg)", "$95", REFUSED),
        ("weight (kg)", "95%", REFUSED),
        ("amount", "€800", REFUSED),
        ("amount", "8.000", 8000),
        ("amount", "8,000", 8000),
        ("amount", "8 000", 8000),
        ("amount", "8,000.00", 8000),
        ("amount", "about 800", REFUSED),
        ("owed", "1.250", 1250),
        ("owed", "8.000", REFUSED),
        ("price", "$12.50", 12.5),
        ("price", "€12.50", REFUSED),
        ("price", "12%", REFUSED),
        ("rate", "45 %", 45),
        ("rate", "$45", REFUSED),
        ("share", "45%", 0.45),
        ("member", "Yes", 1),
        ("member", "NO", 0),
        ("member", "perhaps", REFUSED),
        ("smoker", "TRUE", "yes"),
        ("smoker", "No", "no"),
        ("city", " OSLO\t", "Oslo"),
        ("city", "ZÜRICH", "Zürich"),
        ("city", "Oslo.", "Oslo"),
        ("city", "\uff2f\uff53\uff4c\uff4f", "Oslo"),
        ("city", "ROME ", "ROME"),
        ("city", "rome", "Rome"),
        ("city", "#N/A", NAN),
        ("sold", "02/03/2024", MARCH_2),
        ("sold", "45353", MARCH_2),
        ("sold", "20240302", MARCH_2),
        ("sold", "pending", NAN),
        ("sold", "soon", REFUSED),
        ("sold", "2024", REFUSED),
        ("sold", "2024-02-31", REFUSED),
    ],
)
def test_a_cell(model, tmp_path, name, cell, meaning):
    rows = new_rows(name, cell)
    rows.to_csv(tmp_path / "new.csv", sep=";", index=False)
    for source, where in ((rows, "row 2"), (tmp_path / "new.csv", "line 3")):
        if meaning is REFUSED:
            with pytest.raises(wg.InputError) as refusal:
                read(model, source, name)
            assert repr(name) in str(refusal.value) and f"{where} has {cell!r}" in str(
                refusal.value
            )
        else:
            assert read(model, source, name) == pytest.approx(meaning, nan_ok=True)


@pytest.mark.parametrize(("name", "meaning"), [("rate", 45), ("share", 0.45), ("owed", 0.45)])
def test_a_number_format_in_a_sheet(model, tmp_path, name, meaning):
    rows, book = new_rows(name, "0"), openpyxl.Workbook()
    book.active.append(list(rows))
    book.active.append([0.45 if column == name else rows.at[0, column] for column in rows])
    book.active.cell(2, list(rows).index(name) + 1).number_format = (
        "$0.00" if name == "owed" else "0%"
    )
    book.save(tmp_path / "new.xlsx")
    assert read(model, tmp_path / "new.xlsx", name) == pytest.approx(meaning)


@pytest.mark.parametrize(("name", "cell"), [("cost_usd", "$7"), ("cost (€)", "7 €"), ("pct", "7%")])
def test_a_sign_that_the_name_has(name, cell):
    model = wg.make_regressor("linear").fit(pd.DataFrame({name: np.arange(60.0)}), TRAINING["y"])
    assert read(model, pd.DataFrame({name: [cell]}), name) == 7


def test_the_command_stops_or_marks_the_rows_and_never_shifts_them(model, tmp_path):
    wg.save(model, tmp_path / "m.wg")
    rows = pd.concat([new_rows("amount", "lots"), new_rows("price", "€5")], ignore_index=True)
    rows.loc[3, "sold"] = "soon"
    rows.insert(0, "id", [*"abcd"])
    rows.loc[4] = ["Total", "280", "", *[""] * 8]
    rows.to_csv(tmp_path / "new.csv", index=False)
    command = ["predict", str(tmp_path / "new.csv"), "--model", str(tmp_path / "m.wg")]
    stopped = CliRunner().invoke(app, command)
    assert stopped.exit_code == 2 and not stopped.stdout and "--mark-unreadable" in stopped.stderr
    found = pd.read_csv(
        io.StringIO(CliRunner().invoke(app, [*command, "--mark-unreadable"]).stdout)
    )
    assert found["unreadable"].fillna("").tolist() == ["", "amount", "", "price; sold", ""]
    assert found["prediction"].isna().tolist() == [False] * 4 + [True]
    assert found["prediction"][1] == pytest.approx(model.predict(new_rows("amount", ""))[1])


def test_error_cells_in_a_csv_file_are_missing_values_with_a_note(tmp_path):
    errors = ["#DIV/0!", "#N/A", "#VALUE!", "#REF!"] * 5
    frame = TRAINING[["amount", "city", "y"]].assign(day=DAYS.strftime("%Y-%m-%d")).astype(object)
    frame.loc[10:29, ["amount", "city", "day"]] = np.column_stack([errors] * 3)
    frame.to_csv(tmp_path / "t.csv", index=False)
    table = wg.read_table(tmp_path / "t.csv", target="y")
    assert [dtype.kind for dtype in table.X.dtypes] == ["f", "O", "M"]
    assert table.X.isna().sum().tolist() == [20] * 3
    assert all(any(name in n and "#REF!" in n for n in table.notes) for name in ("amount", "city"))


def test_a_point_among_whole_numbers_is_not_guessed_at_fit(tmp_path):
    (tmp_path / "t.csv").write_text("amount;class\n8.000;p\n800;q\n1.250;p\n")
    with pytest.raises(wg.InputError, match=r"'8.000' among whole numbers.*--decimal"):
        wg.read_table(tmp_path / "t.csv")
    assert wg.read_table(tmp_path / "t.csv", decimal=",").X["amount"].tolist() == [8000, 800, 1250]


def test_measurements_with_words_or_units_are_not_left_out_as_free_text(tmp_path):
    levels = ["<0.5", "trace", ">100"] * 5 + [f"{k}.25" for k in range(45)]
    TRAINING[["y"]].assign(level=levels).to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(wg.InputError, match=r"'level' holds numbers, but line 2 has '<0\.5'"):
        wg.read_table(tmp_path / "t.csv", target="y")
    TRAINING[["y"]].assign(mass=[f"{k}.5 kg" for k in range(60)]).to_parquet(tmp_path / "t.parquet")
    with pytest.raises(wg.InputError, match="'mass' has cells such as"):
        wg.read_table(tmp_path / "t.parquet", target="y")


def test_numbers_that_one_mark_turned_into_a_frames_text_are_numbers():
    X = pd.DataFrame({"age": ["?", *map(str, range(20, 80, 1))] * 3})
    model = wg.make_classifier("cart").fit(X, X["age"].between("50", "99"))
    assert model.predict(pd.DataFrame({"age": [19, 95]})).tolist() == [False, True]


def test_many_dates_as_a_frames_text_are_dates():
    X = pd.DataFrame({"sold": DAYS.strftime("%d/%m/%Y")})
    model = wg.make_classifier("cart").fit(X, DAYS.month > 6)
    assert model.predict(pd.DataFrame({"sold": ["08/02/2024", "02/08/2024"]})).tolist() == [0, 1]
