"""The same table reads the same in every form, and a file that cannot be read says why."""

import gzip
import io
import sys
import tarfile
from csv import field_size_limit

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import dump_svmlight_file

from tests.reading.saving import FORMS, arff, cells, csv, excel, plants, said, saved, zipped
from woodgrain import InputError, measure, read_table


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_table(tmp_path, form):
    frame = plants()
    table = read_table(saved(tmp_path, FORMS[form](frame)))
    assert cells(table.X) == cells(frame.iloc[:, :-1])
    assert list(table.y) == list(frame["kind"])
    assert table.X.index.identical(frame.index)
    assert [str(dtype) for dtype in table.X.dtypes] == ["float64"] * 3 + ["category"]
    if not form.startswith("no header"):
        assert [*table.X.columns, table.y.name] == list(frame.columns)


@pytest.fixture(scope="module")
def measures_of_plants():
    frame = plants()
    return measure(frame.iloc[:, :-1], frame["kind"], n_jobs=1).values


@pytest.mark.parametrize("form", ["decimal commas", "no header", "sparse arff", "parquet", "excel"])
def test_and_so_the_same_measures(tmp_path, form, measures_of_plants):
    table = read_table(saved(tmp_path, FORMS[form](plants())))
    assert measure(table.X, table.y, n_jobs=1).values == measures_of_plants


class Pipe(io.BytesIO):
    def seekable(self):
        return False

    def seek(self, *_):
        raise OSError("a pipe cannot seek")


@pytest.mark.parametrize(
    "form", ["commas", "utf-16", "gzip", "zip", "parquet", "excel", "keel", "feather", "json lines"]
)
def test_standard_input(tmp_path, monkeypatch, form):
    content = saved(tmp_path, FORMS[form](plants())).read_bytes()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(Pipe(content)))
    assert cells(read_table("-").X) == cells(plants().iloc[:, :-1])


@pytest.mark.parametrize("zero_based", [False, True])
def test_libsvm(tmp_path, zero_based):
    X = np.array([[0.5, 0, 3], [0, 0, 0], [1e-9, 2, 0], [4, 0, -1]])
    dump_svmlight_file(X, [1, -1, -1, 1], str(tmp_path / "t"), zero_based=zero_based, comment="hi")
    table = read_table(tmp_path / "t")
    assert table.X.to_numpy().tolist() == X.tolist()
    assert table.X.columns[0] == ("x0" if zero_based else "x1")
    assert list(table.y) == [1, -1, -1, 1]


def test_arff_declarations_decide(tmp_path):
    text = (
        "@relation r\n@attribute c{b,a}\n@attribute code {1,2}\n@attribute n integer\n"
        "@attribute day date yyyy-MM-dd\n@outputs c\n@data\n"
        "{2 1.5, 3 2024-01-31}\n{0 a, 1 2, 3 2024-02-01}\n"
    )
    table = read_table(saved(tmp_path, text))
    assert list(table.y) == ["b", "a"]  # an omitted nominal value is the first declared
    assert cells(table.X) == [
        ["1", 1.5, pd.Timestamp("2024-01-31")],
        ["2", 0, pd.Timestamp("2024-02-01")],
    ]


def test_an_unclosed_list_of_values_does_not_hang(tmp_path):
    values = ",".join(f"v{i}" for i in range(60))
    text = f"@relation r\n@attribute a real\n@attribute c {{{values}\n@data\n1,v1\n2,v2\n"
    assert list(read_table(saved(tmp_path, text)).y) == ["v1", "v2"]


def test_flags_override_each_guess(tmp_path):
    text = "junk: 1: 2\n1,250:7:Ж\n2,500:-9:Я\n"
    path = saved(tmp_path, text.encode("cp1251"))
    options = {"separator": ":", "encoding": "cp1251", "skip_rows": 1, "missing": ["-9"]}
    table = read_table(path, decimal=",", header=False, format="csv", **options)
    assert cells(table.X) == [[1.25, 7.0], [2.5, None]]
    assert list(table.y) == ["Ж", "Я"]
    assert cells(read_table(path, decimal=".", header=True, **options).X) == [[2500.0]]


def test_quotes_that_first_appear_late(tmp_path):
    text = csv(plants(300)) + '1,2,3,"wet, ""heavy""\nclay",oak\n'
    assert read_table(saved(tmp_path, text)).X["soil"].iloc[-1] == 'wet, "heavy"\nclay'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_terminal_codes_in_cells_are_text(tmp_path, encoding):
    frame = plants().assign(kind=["\x1b[31mred\x1b[0m", "\x1b]0;title\x07"] * 30)
    assert list(read_table(saved(tmp_path, csv(frame).encode(encoding))).y) == list(frame["kind"])


@pytest.mark.parametrize(
    "text", ["x" * 140_000, "so, it's " * 20_000, "a line\n" * 30_000], ids=len
)
@pytest.mark.parametrize("row", [0, 59])
def test_a_long_cell(tmp_path, text, row):
    frame, limit = plants(), field_size_limit()
    frame.loc[row, "soil"] = text.strip()
    assert cells(read_table(saved(tmp_path, csv(frame))).X) == cells(frame.iloc[:, :-1])
    assert field_size_limit() == limit


def test_apostrophes_are_not_quotes(tmp_path):
    frame = plants().assign(soil=["'tis", "O'Neil's", "5'"] * 20)
    assert cells(read_table(saved(tmp_path, csv(frame))).X) == cells(frame.iloc[:, :-1])


def test_a_workbook_of_several_sheets(tmp_path):
    pytest.importorskip("openpyxl")
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"About": ["Plants", "By"], "Is": ["a", "b"]}).to_excel(
            book, sheet_name="cover", index=False
        )
        plants(30).to_excel(book, sheet_name="north", index=False)
        plants(40).to_excel(book, sheet_name="south", index=False)
    first = read_table(tmp_path / "t.xlsx")
    assert len(first.X) == 30 and said(first, "'north'", "--sheet")
    assert len(read_table(tmp_path / "t.xlsx", sheet="south").X) == 40
    assert len(read_table(tmp_path / "t.xlsx", sheet=3).X) == 40
    with pytest.raises(InputError, match="cover, north, south"):
        read_table(tmp_path / "t.xlsx", sheet="west")


def test_a_zip_of_several_tables(tmp_path):
    path = saved(tmp_path, zipped({"train.csv": csv(plants(30)), "test.csv": csv(plants(40))}))
    with pytest.raises(InputError, match=r"'train.csv' and 'test.csv'.*--sheet"):
        read_table(path)
    assert len(read_table(path, sheet="test.csv").X) == 40


def test_a_missing_extra_says_what_to_install(tmp_path, monkeypatch):
    path = saved(tmp_path, excel(plants()))
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(InputError, match=r"need openpyxl.*\[formats\]"):
        read_table(path)


GOOD = csv(plants())
FAULTS = {
    "empty": (b"", "it is empty"),
    "blank": ("\n \n", "it is empty"),
    "header only": ("a,b,class\n", "no rows"),
    "one column": ("a\n1\n2\n", "only 1 column"),
    "cut off": (GOOD + "1.5,2", "Line 62 has 2 cells, but most have 5"),
    "a cell too many": (GOOD + "1,2,3,clay,oak,4\n", "Line 62 has 6 cells"),
    "a short first row": ("1,2,3\n" + "1,2,3,4,a\n" * 5, "Line 1 has 3 cells"),
    "open quote": (GOOD.replace("oak\n", '"oak\n', 1), "quotation mark"),
    "late change of encoding": (b"1,2,a\n" * 200_000 + b"1,2,\xe9\n", "--encoding"),
    "cut gzip": (gzip.compress(GOOD.encode())[:-30], "damaged"),
    "cut zip": (zipped({"t.csv": GOOD})[:-30], "damaged"),
    "picture": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9, "not text"),
    "old workbook": (b"\xd0\xcf\x11\xe0" + bytes(600), "Save it as .xlsx"),
    "arff value": (arff(plants()) + "1,2,3,mud,oak\n", "Line 70 .* does not declare"),
    "arff row": (arff(plants()) + "1,2\n", "Line 70 .* one value for each"),
    "json types": (
        '{"a": 1, "b": 1}\n{"a": "n/a", "b": 2}\n',
        "line 2, 'a' has another type",
    ),
    "cut json": ('{"a": 1, "b": 1}\n{"a": 2, ', "Line 2 is not one valid JSON"),
    "cut feather": (FORMS["feather"](plants())[:-30], "not a readable Feather"),
    "libsvm order": ("1 2:1 1:1\n0 1:1\n", "not valid LIBSVM"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_file_is_named_with_its_fault(tmp_path, fault):
    content, message = FAULTS[fault]
    with pytest.raises(InputError, match=f"bad.csv: .*{message}"):
        read_table(saved(tmp_path, content, "bad.csv"))


@pytest.mark.parametrize(
    ("content", "what"),
    [
        ("<!DOCTYPE html>\n<p>Not found</p>\n", "web page"),
        ('[\n  {"a": 1, "class": "x"}\n]\n', "JSON"),
        ('{"a": {"0": 1}, "class": {"0": "x"}}', "not JSON Lines"),
        (gzip.compress(tarfile.TarInfo("t.csv").tobuf()), "tar archive"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 12\n", "Git LFS"),
    ],
    ids=["page", "json", "json of columns", "tar", "pointer"],
)
def test_what_is_often_taken_for_a_table(tmp_path, content, what):
    with pytest.raises(InputError, match=what):
        read_table(saved(tmp_path, content))


def test_paths_that_hold_no_table(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="holds no Parquet"):
        read_table(tmp_path)
    with pytest.raises(InputError, match="not a DataFrame"):
        read_table(plants())


@pytest.mark.parametrize(
    "option",
    [
        {"format": "pdf"},
        {"separator": "ab"},
        {"decimal": ";"},
        {"encoding": "x"},
        {"skip_rows": -1},
    ],
    ids=str,
)
def test_a_bad_option_is_named(tmp_path, option):
    with pytest.raises(InputError, match=next(iter(option)).replace("_", "-")):
        read_table(saved(tmp_path, GOOD), **option)


def test_the_order_of_missing_marks_leaves_no_trace(tmp_path):
    path = saved(tmp_path, csv(plants()))
    for marks in (["x", "-9", "gap", "99"], ["99", "gap", "x", "-9", "x"]):
        assert read_table(path, missing=marks)._notation.missing == ("-9", "99", "gap", "x")
