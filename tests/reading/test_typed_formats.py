"""Parquet, Excel and ARFF keep what they declare, as their own specifications mean it."""

import datetime
import decimal
import io
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.reading.saving import (
    arff,
    cells,
    excel,
    json_lines,
    parquet,
    plants,
    said,
    saved,
    zipped,
)
from woodgrain import InputError, read_table

PLANTS = plants()


@pytest.mark.parametrize("save", [parquet, excel, arff])
@pytest.mark.parametrize("codes", [["1", "01", "001"], ["1.1", "1.10", "1.0"]], ids=str)
def test_text_stays_as_it_differs(tmp_path, save, codes):
    table = read_table(saved(tmp_path, save(PLANTS.assign(soil=codes * 20, kind=codes * 20))))
    assert list(table.X["soil"]) == list(table.y) == codes * 20


@pytest.mark.parametrize("save", [parquet, excel, arff])
def test_numbers_do_not_depend_on_other_columns(tmp_path, save):
    frame = PLANTS.assign(mass=[1.125, 2.375, 3.625] * 20, soil=["1,2", "2,3", "1,4"] * 20)
    assert cells(read_table(saved(tmp_path, save(frame))).X) == cells(frame.iloc[:, :-1])


def test_numbers_stored_as_text_are_read_as_numbers_if_asked(tmp_path):
    path = saved(tmp_path, parquet(PLANTS.assign(mass=["1.5", "2.5"] * 30)))
    assert said(read_table(path), "'mass' as text", "--use")
    assert list(read_table(path).X["mass"][:2]) == ["1.5", "2.5"]
    assert list(read_table(path, use="mass").X["mass"][:2]) == [1.5, 2.5]


@pytest.mark.parametrize("save", [parquet, excel])
def test_measurements_and_dates_stored_as_text_are_not_lost(tmp_path, save):
    frame = PLANTS.assign(soil=pd.date_range("2024-01-01", periods=60))
    keys = [f"{n:04}" for n in range(60)]
    table = read_table(
        saved(tmp_path, save(frame.astype({"größe": str, "soil": str}).assign(key=keys))), "kind"
    )
    assert cells(table.X) == cells(frame.iloc[:, :-1])
    assert save is excel or said(table, "stored as text")


@pytest.mark.parametrize(("save", "classes"), [(parquet, 3), (arff, 3), (excel, 2)])
def test_only_labels_that_were_typed_by_hand_merge(tmp_path, save, classes):
    frame = PLANTS.assign(kind=["Yes", "YES", "no"] * 20)
    assert read_table(saved(tmp_path, save(frame))).y.nunique() == classes


def test_measurements_with_a_unit_in_a_sheet_are_not_taken_for_text(tmp_path):
    frame = PLANTS.assign(mass=[f"{n / 4} kg" for n in range(60)])
    with pytest.raises(InputError, match="'mass' has cells such as"):
        read_table(saved(tmp_path, excel(frame)))


def test_decimal_commas_typed_into_a_sheet(tmp_path):
    rows = [[f"{n},5", n + 0.25 if n else "7,75", "ab"[n % 2]] for n in range(20)]
    assert cells(workbook(tmp_path, [["p", "q", "kind"], *rows]).X)[:2] == [
        [0.5, 7.75],
        [1.5, 1.25],
    ]


@pytest.mark.parametrize("name", [None, "plot"])
def test_a_stored_index_is_no_column_unless_asked_for(tmp_path, name):
    path = saved(tmp_path, parquet(PLANTS.set_axis(pd.Index(np.arange(60) % 7, name=name))))
    table = read_table(path)
    assert [*table.X, table.y.name] == list(PLANTS) and said(table, "index")
    assert name is None or read_table(path, group=name).groups.nunique() == 7


def test_every_kind_of_parquet_column(tmp_path):
    usable = {
        "price": pa.array([decimal.Decimal("1.10"), None] * 30),
        "flag": pa.array([True, False] * 30),
        "small": pa.array([1, 255] * 30, pa.uint8()),
        "half": pa.array(np.array([0.5, 1.5] * 30, np.float16)),
        "long": pa.array(["a", "b"] * 30, pa.large_string()),
        "big": pa.array([2**60, 2**60 + 1] * 30),
    }
    unusable = {
        "nothing": pa.nulls(60),
        "key": pa.array([bytes([n, 255]) * 8 for n in range(60)], pa.binary(16)),
        "blob": pa.array([b"\xff"] * 60),
        "list": pa.array([[1, 2]] * 60),
        "record": pa.array([{"a": "b"}] * 60),
    }
    pq.write_table(pa.table({**usable, "kind": PLANTS["kind"], **unusable}), tmp_path / "t")
    table = read_table(tmp_path / "t", "kind")
    assert cells(table.X)[0] == [1.1, 1, 1, 0.5, "a", str(2**60)]
    assert all(said(table, "Left out", repr(name)) for name in unusable)


def test_a_pandas_category_of_numbers(tmp_path):
    X = read_table(saved(tmp_path, parquet(PLANTS.assign(seeds=pd.Categorical([3, 1] * 30))))).X
    assert list(X["seeds"][:2]) == ["3", "1"]


def test_a_partitioned_folder(tmp_path):
    for part in range(12):
        (folder := tmp_path / f"plot={part}").mkdir()
        PLANTS[5 * part : 5 * part + 5].to_parquet(folder / "part.parquet", index=False)
    (tmp_path / "_SUCCESS").touch()
    expected = pd.concat([pd.Series(np.arange(60) // 5), PLANTS.iloc[:, :-1]], axis=1)
    assert cells(read_table(tmp_path).X) == cells(expected)
    PLANTS.iloc[:, 1:].to_parquet(tmp_path / "plot=3" / "stray.parquet")
    with pytest.raises(InputError, match=r"stray\.parquet has other columns"):
        read_table(tmp_path)


@pytest.mark.parametrize("step", [1, -1])
def test_parts_as_hive_and_spark_write_them(tmp_path, step):
    frame = PLANTS.assign(ends=np.array(["2020-05-01", "9999-12-31"] * 30, "M8[us]"))
    table = pa.Table.from_pandas(frame).replace_schema_metadata()
    kinds = [pa.string(), pa.large_string(), pa.dictionary(pa.int8(), pa.string()), pa.binary()]
    encodings = ["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY", "PLAIN", "PLAIN"]
    for part, (kind, encoding) in enumerate(zip(kinds[::step], encodings, strict=True)):
        rows = table.slice(15 * part, 15)
        pq.write_table(
            rows.set_column(3, "soil", rows["soil"].cast(pa.string()).cast(kind)),
            tmp_path / f"00000{part}_0",
            use_deprecated_int96_timestamps=True,
            use_dictionary=False,
            column_encoding={"kind": encoding, "mass": "BYTE_STREAM_SPLIT"},
        )
    for name, content in {"000004_0": "", "README": "Plants", ".000000_0.crc": "1"}.items():
        (tmp_path / name).write_text(content)
    assert cells(read_table(tmp_path, "kind").X) == cells(frame.drop(columns="kind"))
    (tmp_path / "000004_0").write_text("damaged")
    with pytest.raises(InputError, match="not a readable Parquet"):
        read_table(tmp_path)


@pytest.mark.parametrize(
    ("log", "name"),
    [
        ("_delta_log/0.json", "Delta"),
        ("metadata/v1.metadata.json", "Iceberg"),
        (".hoodie/x", "Hudi"),
    ],
)
@pytest.mark.parametrize("opened", [".", "table", "table/data/year=1"])
def test_a_table_that_keeps_its_deleted_rows_is_refused(tmp_path, log, name, opened):
    for path in (log, "data/year=1/part.parquet"):
        (file := tmp_path / "table" / path).parent.mkdir(parents=True)
        file.write_bytes(parquet(PLANTS))
    with pytest.raises(InputError, match=f"{name} table"):
        read_table(tmp_path / opened)


def test_the_text_of_json_is_typed_as_that_of_csv(tmp_path):
    days = pd.date_range("2024-01-01", periods=3).repeat(20)
    frame = PLANTS.assign(soil=days)
    path = saved(tmp_path, json_lines(frame.astype({"seeds": str})))
    assert cells(read_table(path).X) == cells(frame.iloc[:, :-1])


@pytest.mark.parametrize("written", ["$1,000.50", "1.000,50 €"])
def test_the_decimal_mark_of_quoted_json_amounts_is_found(tmp_path, written):
    amounts = np.resize([written, written.replace("50", "25")], len(PLANTS))
    frame = PLANTS.assign(soil=amounts)
    assert set(read_table(saved(tmp_path, json_lines(frame))).X["soil"]) == {1000.5, 1000.25}


def test_odd_records_of_json_do_not_change_the_last_column(tmp_path):
    text = '{"kind": "oak", "mass": NaN, "soil": "NaN"}\n' + json_lines(PLANTS) + '{"late": 1}\n'
    table = read_table(saved(tmp_path, text))
    assert table.y.name == "kind" and cells(table.X[["mass", "soil"]])[0] == [None, "NaN"]


def workbook(tmp_path, rows, merged=(), change=lambda book: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for span in merged:
        book.active.merge_cells(span)
    change(book)
    book.save(content := io.BytesIO())
    return read_table(saved(tmp_path, content.getvalue()))


def test_merged_cells_hold_what_a_person_sees(tmp_path):
    rows = [["Plants"], ["size", None, "kind"], ["low", "high", None]]
    rows += [[n, n + 0.5, "ab"[n // 10]] for n in range(20)] + [["Measured in May"]]
    table = workbook(
        tmp_path, rows, ["A1:C1", "A2:B2", "C2:C3", "C4:C13", "C14:C23", "A5:B5", "A24:C24"]
    )
    assert [*table.X, table.y.name] == ["low", "high", "kind"]
    assert list(table.y) == ["a"] * 10 + ["b"] * 10
    assert cells(table.X)[:2] == [[0, 0.5], [1, 1]]


def test_error_cells_are_gaps(tmp_path):
    rows = [["x", "soil", "kind"]] + [[n / 2, "clay", "ab"[n % 2]] for n in range(20)]
    rows[3][0], rows[4][0], rows[5][1], rows[6][2] = "#DIV/0!", "#N/A", "#REF!", "#VALUE!"
    table = workbook(tmp_path, rows)
    assert len(table.X) == 19 and list(table.X.isna().sum()) == [2, 1]
    assert said(table, "4 errors", "#DIV/0! in A4")


def test_numbers_that_a_sheet_stores_as_text(tmp_path):
    rows = [[str(n % 4), str(n % 3) if n else "n/a", f"0{n % 3}", "ab"[n % 2]] for n in range(40)]
    X = workbook(tmp_path, [["count", "size", "code", "kind"], *rows]).X
    assert cells(X)[:2] == [[0, None, "00"], [1, 1, "01"]]


def test_a_sheet_reads_as_the_csv_that_it_shows(tmp_path):
    formats = ["0.0%", '0.0"%"', "[$€-407] #,##0.00", "[$-409]0.00"]

    def formatted(book):
        for row in book.active.iter_rows(min_row=3):
            for cell, format in zip(row, formats, strict=False):
                cell.number_format = format

    rows = [[*"pqrs", "kind"]] + [[n / 100] * 4 + ["ab"[n % 2]] for n in range(7, 27)]
    table = workbook(tmp_path, rows, change=formatted)
    assert cells(table.X)[:2] == [[7, 0.07, 0.07, 0.07], [8, 0.08, 0.08, 0.08]]


def test_a_formula_that_was_never_calculated(tmp_path):
    rows = [["x", "twice", "kind"]] + [[n / 2, n, "ab"[n % 2]] for n in range(20)]
    for totals in (["Total", "=SUM(B2:B21)"], [None, "=SUM(B2:B21)"]):
        assert len(workbook(tmp_path, [*rows, totals]).X) == 20
    rows[5][1] = "=2*A6"
    with pytest.raises(InputError, match="B6 was never calculated"):
        workbook(tmp_path, rows)
    assert list(read_table(tmp_path / "table", drop="twice").X) == ["x"]

    with zipfile.ZipFile(tmp_path / "table") as book:
        files = {name: book.read(name) for name in book.namelist()}

    def with_value(value):
        filled = {n: re.sub(rb"<v ?/>|<v></v>", b"<v>%d</v>" % value, f) for n, f in files.items()}
        return read_table(saved(tmp_path, zipped(filled)))

    assert with_value(4).X["twice"][4] == 4
    with pytest.raises(InputError, match="never calculated"):
        with_value(0)  # beside the request to calculate on opening


def test_a_column_whose_cells_differ_in_type(tmp_path):
    rows = [[n / 2, datetime.datetime(2024, 1, n + 1), "ab"[n % 2]] for n in range(20)]
    rows[0][:2], rows[1][:2] = ["n/a", "n/a"], ["7.5", "2024-02-01"]
    X = workbook(tmp_path, [["x", "day", "kind"], *rows]).X
    assert cells(X)[:3] == [[None, None], [7.5, pd.Timestamp("2024-02-01")], rows[2][:2]]


@pytest.mark.parametrize("hide", [False, True])
def test_the_sheet_that_a_person_sees(tmp_path, hide):
    def add_a_sheet(book):
        sheet = book.create_sheet("current")
        for row in [["new", "kind"]] + [[n / 2, "ab"[n % 2]] for n in range(10 if hide else 30)]:
            sheet.append(row)
        book.active = 1
        book.worksheets[0].sheet_state = "hidden" if hide else "visible"

    rows = [["old", "kind"]] + [[n / 2, "ab"[n % 2]] for n in range(40)]
    assert list(workbook(tmp_path, rows, change=add_a_sheet).X) == ["new"]


HEADER = "@relation r\n@attribute x numeric % cm\n@attribute kind {a,'b c'} % two\n@data\n"


@pytest.mark.parametrize(
    "row",
    [
        "{x}\t{y}",
        "{x}  {y}",
        "{x},{y} % it's checked",
        "{x},{y},",
        "{x},{y},{{2}}",
        "{{0 {x},1 {y}}}, {{2}}",
    ],
)
def test_rows_as_weka_reads_them(tmp_path, row):
    rows = "".join(row.format(x=x, y=y) + "\n" for x, y in [(1.5, "a"), (2, "'b c'")])
    table = read_table(saved(tmp_path, HEADER + rows))
    assert (cells(table.X), list(table.y)) == ([[1.5], [2]], ["a", "b c"])
    assert list(table.weights) == [2, 2] if "{{2}}" in row else table.weights is None


def test_weights_stay_with_their_rows(tmp_path):
    table = read_table(saved(tmp_path, HEADER + "1,a\n2,?,{9}\n% no\n3,'b c',{0.5}\n4,a,{0}\n"))
    assert table.weights.to_dict() == {0: 1, 2: 0.5, 3: 0}
    with pytest.raises(InputError, match=r"Line 6 .* weight .* not -1"):
        read_table(saved(tmp_path, HEADER + "1,a\n2,a,{-1}\n"))


def test_arff_strings_dates_and_relations(tmp_path):
    text = (
        "@relation r\n@attribute code string\n@attribute day date \"dd/MM/yy 'at' HH\"\n"
        "@attribute iso DATE\n@attribute bag relational\n@attribute code real\n@end bag\n"
        "@attribute kind {a,b}\n@data\n"
        "01,'01/02/24 at 13',2024-01-31T10:00:00,'1\\n2',a\n'50% it\\'s',?,?,'3',b\n"
    )
    table = read_table(saved(tmp_path, text))
    days = [pd.Timestamp("2024-02-01 13:00"), pd.Timestamp("2024-01-31 10:00")]
    assert cells(table.X) == [["01", *days], ["50% it's", None, None]]
    assert said(table, "'bag'", "nested")


def test_a_word_in_a_numeric_attribute(tmp_path):
    with pytest.raises(InputError, match=r"Line 6 .* 'x' is numeric and cannot hold two"):
        read_table(saved(tmp_path, HEADER + "1,a\ntwo,a\n"))


def test_keel_inputs_and_outputs(tmp_path):
    text = (
        "@relation r\n@attribute kind {dark red, blue}\n@attribute x real[0.0,9.0]\n"
        "@attribute spare integer [1, 2]\n@attribute other {p,q}\n@inputs x\n"
        "@outputs kind, other\n@data\ndark red, 1.5, 1, p\nblue, <null>, 2, q\n"
    )
    table = read_table(saved(tmp_path, text))
    assert (cells(table.X), list(table.y)) == ([[1.5], [None]], ["dark red", "blue"])
    assert said(table, "'spare' and 'other'", "@inputs")
