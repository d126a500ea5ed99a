"""Seeded properties: a sound table reads back exactly, and a damaged one never crashes."""

import numpy as np
import pandas as pd
import pytest

import woodgrain as wg
from tests.reading.saving import FORMS, cells, csv, kinds, plants, read_chunks, saved
from woodgrain import InputError, read_table
from woodgrain.reading.formats import delimited, layout

WORDS = ["red", "dark red", "NA", "a,b", "p;q", 'say "hi"', "it's", "naïve", "=1+1", "<b>", "x|y"]
ODD = [*WORDS, "", "?", " ", "1", "2.5", "1,5", "1,000", "-0", "1e999", "1e308", "nan", "٣", "²"]
ODD += ["$", "5%", "2024-02-31", "#", "\n", "\t", '"', "'", "\\", "\x1b[2J", "{}", "id", "class"]


def sound_table(random):
    rows = int(random.integers(12, 80))
    kinds = [
        lambda: (random.normal(0, 10.0 ** random.integers(0, 5), rows)).round(2),
        lambda: random.normal(0, 1, rows) * 10.0 ** random.integers(-20, 20),
        lambda: random.integers(-3, 2000, rows),
        lambda: random.choice(random.choice(WORDS, 3, replace=False), rows),
    ]
    frame = pd.DataFrame({f"col {j}": random.choice(kinds)() for j in range(random.integers(1, 7))})
    gaps = random.random(frame.shape) < random.choice([0, 0.1])
    return frame.mask(gaps).assign(kind=np.resize(random.choice(WORDS, 2, replace=False), rows))


@pytest.mark.parametrize("seed", range(6))
def test_a_sound_table_reads_back_exactly(tmp_path, seed):
    random = np.random.default_rng(seed)
    for _ in range(25):
        frame = sound_table(random)
        text = csv(
            frame,
            sep=random.choice(list(",;\t|")),
            decimal=random.choice(list(".,")),
            quoting=int(random.choice([0, 0, 1])),
            header=bool(random.random() < 0.7),
            lineterminator=random.choice(["\n", "\r\n"]),
        )
        table = read_table(
            saved(tmp_path, text.encode(random.choice(["utf-8", "utf-16", "cp1252"])))
        )
        assert cells(table.X) == cells(frame.iloc[:, :-1]), text
        assert list(table.y) == list(frame["kind"]), text


def ends_well(path):
    """Whether the file gave a result. Anything but that or an `InputError` fails the test."""
    try:
        table = read_table(path)
        assert len(table.X) == len(table.y) > 0 and table.y.notna().all()
        assert table.X.columns.is_unique
        list(read_chunks(path, kinds(table.X)))
        wg.measure(table.X, table.y, measures=["C1", "fisher"], n_jobs=1).to_json()
    except InputError:
        return False
    return True


@pytest.mark.parametrize("seed", range(4))
def test_tables_of_odd_cells(tmp_path, seed):
    random = np.random.default_rng(seed)
    ends = set()
    for _ in range(50):
        pools = [random.choice(ODD, random.integers(1, 5)) for _ in range(random.integers(1, 6))]
        rows = [[str(random.choice(pool)) for pool in pools] for _ in range(random.integers(1, 25))]
        separator = random.choice(list(",;\t "))
        joined = "\n".join(separator.join(row) for row in rows)
        text = joined if random.random() < 0.4 else csv(pd.DataFrame(rows), sep=separator)
        ends.add(ends_well(saved(tmp_path, text)))
    assert ends == {True, False}


@pytest.mark.parametrize("form", FORMS)
def test_damaged_files(tmp_path, form):
    """A damaged file is refused by name, or gives the rows that the damage spared."""
    random = np.random.default_rng(list(form.encode()))
    path = saved(tmp_path, FORMS[form](plants(14)))
    whole, sound = path.read_bytes(), read_table(path)
    assert len(sound.X) == 14
    for _ in range(8):
        start = random.integers(len(whole))
        end = start + random.choice([0, 1, 1, 9, len(whole)])
        patch = random.choice([random.bytes(1), random.choice(ODD).encode(), b""])
        path.write_bytes(whole[:start] + bytes(patch) + whole[end:])
        try:
            table = read_table(path)
        except InputError as refusal:
            assert str(path) in str(refusal)
            continue
        rows, originals = (cells(t.X.assign(label=t.y)) for t in (table, sound))
        changed = [row for row in rows if row not in originals]
        assert len(changed) <= 2 or set(table.notes) - set(sound.notes)
        assert len(rows) >= 12 or end >= len(whole)


@pytest.mark.parametrize("form", [*FORMS][: [*FORMS].index("gzip")])
def test_arrow_and_the_csv_module_read_each_block_alike(tmp_path, monkeypatch, form):
    monkeypatch.setattr(layout, "_LOOKED_AT_CELLS", 200)
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 200)
    frame = plants(400).assign(kind=lambda f: f["kind"].mask(f.index == 333))
    path = saved(tmp_path, FORMS[form](frame))
    fast = read_table(path)
    monkeypatch.setattr(delimited, "_plain_block", lambda *_: None)
    slow = read_table(path)
    assert fast.X.equals(slow.X) and fast.y.equals(slow.y) and fast.notes == slow.notes
    assert cells(fast.X) == cells(frame.drop(333).iloc[:, :-1])


def test_a_word_long_after_a_column_was_taken_for_decimals(tmp_path, monkeypatch):
    monkeypatch.setattr(layout, "_LOOKED_AT_CELLS", 1500)
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 200)
    frame = plants(900)
    path = saved(tmp_path, csv(frame) + "unknown,1,2,clay,oak\n")
    with pytest.raises(InputError, match="line 902 has 'unknown'"):
        read_table(path)
    assert cells(read_table(path, missing="unknown").X[:900]) == cells(frame.iloc[:, :-1])
