"""Tables are written in the format of their suffix, and no output destroys another file."""

from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import woodgrain as wg
from tests.store.test_commands import woodgrain
from woodgrain import InputError
from woodgrain.cli.output import check_output, write_table

TEXTS = ["=1+1", "@home", "#N/A", "007", " padded ", "two\nlines", "+44 20", "é"]
FRAME = pd.DataFrame({"=name": TEXTS, "prediction": np.arange(8) / 4, "count": range(8)})
MODEL = next((Path(__file__).parents[1] / "release" / "models").glob("*.wg"))


@pytest.fixture
def notes(monkeypatch):
    monkeypatch.setattr("woodgrain._base.progress.say", (said := []).append)
    return said


def test_parquet_keeps_text_and_types_across_frames(tmp_path, notes):
    empty = FRAME[:1].assign(**{"=name": None})
    assert write_table([empty, FRAME[:3], FRAME[3:]], tmp_path / "t.parquet") == 9
    found = pd.read_parquet(tmp_path / "t.parquet")
    assert found[1:].to_dict("list") == FRAME.to_dict("list") and not notes
    assert found["=name"].isna().sum() == 1


def test_excel_keeps_text_as_text(tmp_path, notes):
    odd = pd.DataFrame({"=name": ["\x1b"], "prediction": [np.nan], "count": [2**60 + 1]})
    write_table([FRAME, odd], tmp_path / "t.XLSX")
    with (tmp_path / "t.XLSX").open("rb") as file:
        sheet = openpyxl.load_workbook(file).active
    assert [list(row) for row in sheet.values] == [
        list(FRAME),
        *FRAME.to_numpy().tolist(),
        ["_x001B_", None, str(2**60 + 1)],
    ]
    assert {cell.data_type for cell in sheet["A"]} == {"s"} and not notes


def test_what_a_sheet_cannot_hold_is_refused(tmp_path):
    for frame in (pd.DataFrame({"a": ["x" * 40_000]}), pd.DataFrame({"a": range(2**20)})):
        with pytest.raises(InputError, match=r"as \.parquet or \.csv"):
            write_table([frame], tmp_path / "t.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("name", "separator"), [("t.csv", ","), ("t.tsv", "\t"), ("t.gz", ",")])
def test_csv_says_once_that_it_changed_a_cell(tmp_path, notes, name, separator):
    frame = FRAME.rename(columns={"=name": "name"})
    write_table([frame[2:6]], tmp_path / name)
    assert not notes
    write_table([frame[:1], frame[1:]], tmp_path / name)
    assert list(pd.read_csv(tmp_path / name, sep=separator)["name"][:2]) == ["'=1+1", "'@home"]
    assert len(notes) == 1 and "'=1+1'" in notes[0]


@pytest.mark.parametrize("classes", [(0, 1), (False, True), ("no", "yes")])
def test_rows_that_are_no_data_keep_their_place_in_each_format(tmp_path, monkeypatch, classes):
    monkeypatch.chdir(tmp_path)
    X = pd.DataFrame({"mass": np.arange(60) / 3, "size": np.arange(60) % 7})
    wg.save(wg.make_classifier("logistic").fit(X, np.repeat(classes, 30)), "m")
    Path("new.csv").write_text("id,mass,size\n,kg,m\na,1,2\n\nb,19,3\nTotal,20,5\n")
    lines = woodgrain("predict", "new.csv", "--model", "m").stdout.splitlines()
    assert [line.split(",")[0] for line in lines[1:]] == [
        "",
        f"{classes[0]}",
        "",
        f"{classes[1]}",
        "",
    ]
    for name, read in (("p.parquet", pd.read_parquet), ("p.xlsx", pd.read_excel)):
        woodgrain("predict", "new.csv", "--model", "m", "--out", name)
        found = read(name)["prediction"]
        assert (
            list(found.dropna().items()) == [(1, classes[0]), (3, classes[1])] and len(found) == 5
        )
    kept = woodgrain("predict", "new.csv", "--model", "m", "--keep", "id", "--keep", "mass").stdout
    assert kept.splitlines()[-1] == "Total,20,,,"


def test_a_format_that_is_not_written_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"not written as \.json"):
        check_output(tmp_path / "t.json", kind="table")


def test_an_output_replaces_only_its_own_kind(tmp_path):
    contents = {
        ("m.wg", "model"): MODEL.read_bytes(),
        ("p.html", "page"): b"<!DOCTYPE html>\n<html>",
        ("p.png", "picture"): b"\x89PNG\r\n",
        ("p.svg", "picture"): b'<?xml version="1.0"?>\n<!DOCTYPE svg>\n<svg>',
        ("g.onnx", "graph"): b"\x08\x09\x12\x09woodgrain",
    }
    for name in ("t.csv", "t.parquet", "t.xlsx"):
        write_table([FRAME], tmp_path / name)
        contents[name, "table"] = (tmp_path / name).read_bytes()
    for (name, kind), own in contents.items():
        for content in [b"", *contents.values()]:
            (tmp_path / name).write_bytes(content)
            if content in (b"", own):
                check_output(tmp_path / name, kind=kind)
            else:
                with pytest.raises(InputError, match="exists, and it is no"):
                    check_output(tmp_path / name, kind=kind)


def test_csv_under_another_suffix_replaces_only_earlier_answers(tmp_path):
    write_table([FRAME], path := tmp_path / "answers.txt")
    check_output(path, kind="table")
    path.write_text("Notes on the prediction, to keep\n")
    with pytest.raises(InputError, match="no CSV file"):
        check_output(path, kind="table")


def test_nothing_replaces_or_joins_the_parts_of_an_input_folder(tmp_path):
    (folder := tmp_path / "parts" / "year=1").mkdir(parents=True)
    for path in (folder / "a.parquet", folder / "000000_0", tmp_path / "linked.parquet"):
        FRAME.to_parquet(path)
    (folder / "b.parquet").hardlink_to(tmp_path / "linked.parquet")
    for path in (*folder.iterdir(), folder / "new.parquet", tmp_path / "linked.parquet"):
        with pytest.raises(InputError, match=r"input folder|no CSV file"):
            check_output(path, folder.parent, kind="table")
    check_output(folder / "answers.csv", folder.parent, kind="table")
