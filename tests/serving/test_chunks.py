"""Reading for a fitted model: a row out for each row in, whatever chunk it falls in."""

import pandas as pd
import pytest

from tests.reading.saving import FORMS, cells, csv, kinds, parquet, plants, read_chunks, saved
from woodgrain import InputError, read_table
from woodgrain.reading.notation import Notation


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr("woodgrain.reading.formats.layout._LOOKED_AT_CELLS", 1)
    monkeypatch.setattr("woodgrain.reading.formats.delimited._BLOCK_CHARACTERS", 1000)


def rows(path, columns, **options):
    return [row for chunk in read_chunks(path, columns, **options) for row in cells(chunk.X)]


@pytest.mark.parametrize(
    "form", sorted(set(FORMS) - {"empty rows", "totals", "remarks", "two files joined"})
)
def test_chunks_hold_what_read_table_gives(tmp_path, form):
    path = saved(tmp_path, FORMS[form](plants()))
    X = read_table(path).X
    assert rows(path, kinds(X)) == cells(X)


def test_spellings_survive_in_every_chunk(tmp_path):
    frame = pd.DataFrame({"key": ["007", "1.50"] * 1000, "doors": ["02"] * 1999 + ["more"]})
    chunks = list(read_chunks(saved(tmp_path, csv(frame)), {"doors": "category"}, ["key"]))
    assert len(chunks) > 3
    assert [cell for chunk in chunks for cell in chunk.kept["key"]] == list(frame["key"])
    assert [cell for chunk in chunks for cell in chunk.X["doors"]] == list(frame["doors"])


def test_a_row_of_missing_values_is_a_row(tmp_path):
    path = saved(tmp_path, "b,a\n1,2\n,\n\n3,4\n,\n")
    assert rows(path, {"a": "number", "b": "number"}) == [[2, 1], *[[None, None]] * 2, [4, 3]]


def test_a_value_that_the_model_did_not_learn_is_named_once(tmp_path, monkeypatch):
    notes = []
    monkeypatch.setattr("woodgrain._base.progress.say", notes.append)
    path = saved(tmp_path, "a,soil\n1,clay\n2,\n" + "3,loam\n" * 30)
    rows(path, {"a": "number", "soil": "category"}, learnt=[None, ("clay", "sand")])
    assert notes == ["In 'soil', the model has learnt nothing of values such as 'loam' (line 4)."]


def test_a_single_column(tmp_path):
    assert rows(saved(tmp_path, 'a\n1.5\n""\n2\n'), {"a": "number"}) == [[1.5], [None], [2]]


def test_without_a_header_the_label_may_be_there_or_not(tmp_path):
    columns = {"x2": "number", "x3": "number"}
    assert rows(saved(tmp_path, "a,1,2\na,3,4\n"), columns) == [[1, 2], [3, 4]]
    assert rows(saved(tmp_path, "1,2\n3,4\n"), columns) == [[1, 2], [3, 4]]


def test_libsvm_may_omit_its_last_columns(tmp_path):
    columns = dict.fromkeys(["x1", "x2", "x3"], "number")
    assert rows(saved(tmp_path, "0 2:5\n0 1:4\n"), columns) == [[0, 5, 0], [4, 0, 0]]


@pytest.mark.parametrize("kind", ["number", "date", "duration"])
def test_a_cell_that_cannot_be_converted_is_refused_or_marked(tmp_path, kind):
    good = {"number": "2", "date": "2024-01-31", "duration": "1:30"}[kind]
    path = saved(tmp_path, "a,b\n" + f"1,{good}\n" * 400 + "1,two\n")
    with pytest.raises(InputError, match=f"'b' holds a {kind} .* line 402 has 'two'"):
        rows(path, {"a": "number", "b": kind})
    *_, last = read_chunks(path, {"a": "number", "b": kind}, strict=False)
    assert last.rows[last.unreadable["b"]].tolist() == [402] and cells(last.X)[-1] == [1, None]


def test_one_row_is_read_as_the_model_knows_it(tmp_path):
    path = saved(tmp_path, "day;code;size\n01/02/2024;01;1,250\n")
    columns = {"size": "number", "code": "category", "id": "unused", "day": "date"}
    [row] = rows(path, columns, notation=Notation(",", (), day_first=True))
    assert row == [1.25, "01", None, pd.Timestamp("2024-02-01")]
    with pytest.raises(InputError, match=r"'day', '01/02/2024' .* --day-first"):
        rows(path, columns, decimal=",")


def test_dates_that_change_their_order_after_the_first_chunk(tmp_path):
    path = saved(tmp_path, "a,day\n" + "1,01/02/2024\n" * 900 + "1,01/13/2024\n")
    with pytest.raises(InputError, match=r"Later dates in column 'day'.*--month-first"):
        rows(path, {"day": "date"}, notation=Notation(day_first=True))


@pytest.mark.parametrize("save", [csv, parquet])
def test_a_date_that_the_model_knows_as_seconds(tmp_path, save):
    frame = pd.DataFrame({"a": [1, 2], "day": pd.to_datetime(["1970-01-02", None])})
    assert rows(saved(tmp_path, save(frame)), {"day": "number"}) == [[86400], [None]]


@pytest.mark.parametrize("save", [csv, parquet])
def test_a_value_takes_the_spelling_that_the_model_learnt(tmp_path, save):
    frame = pd.DataFrame({"code": ["1.0", "2.0"], "flag": [True, False]})
    learnt = [("1", "2.0"), ("False", "True")]
    found = rows(saved(tmp_path, save(frame)), dict.fromkeys(frame, "category"), learnt=learnt)
    assert found == [["1", "True"], ["2.0", "False"]]


def test_empty_rows_across_chunks_count_only_if_data_follows(tmp_path):
    path = saved(tmp_path, "a,b\n" + ("1,2\n" * 20 + ",\n" * 3000) * 2)
    assert rows(path, {"a": "number"}) == [[1]] * 20 + [[None]] * 3000 + [[1]] * 20


def test_faults_name_the_file_and_the_line(tmp_path):
    path = saved(tmp_path, "a;b\n" + "1;2\n" * 40 + "1;1,250\n", "new.csv")
    with pytest.raises(InputError, match=r"new.csv: .*line 42 has '1,250'.*--decimal"):
        rows(path, {"b": "number"})
    with pytest.raises(InputError, match="lacks 'c'"):
        rows(path, {"c": "number"})
    with pytest.raises(InputError, match="no rows"):
        rows(saved(tmp_path, "a,b\n"), {"a": "number"})


def test_typed_cells_are_kept_as_a_person_writes_them(tmp_path):
    times = ["2024-03-01", "2024-03-01 09:30:00", "2024-03-01 09:30:00.250000"]
    at = pd.to_datetime(times, format="ISO8601").as_unit("us")
    frame = pd.DataFrame({"id": [12345678901, None, 0.5], "at": at, "x": 1})
    (chunk,) = read_chunks(saved(tmp_path, parquet(frame)), {"x": "number"}, ["id", "at"])
    assert chunk.kept.to_dict("list") == {"id": ["12345678901", "", "0.5"], "at": times}
