"""Notes on what would make a figure mislead."""

import numpy as np
import pandas as pd
import pytest

import woodgrain as wg
from woodgrain.data.copies import copy_notes


def noise(rows):
    return np.random.default_rng(0).random((rows, 3)), np.arange(rows) % 2


def test_copies_get_a_note_in_the_measures_and_are_held_out_together_in_a_comparison():
    X, y = (np.concatenate([part, part]) for part in noise(50))
    (note,) = wg.measure(X, y).notes
    assert note.startswith("50 of the 100 rows are exact copies")
    assert wg.hardness(X, y).attrs["notes"] == (note,)
    found = wg.compare(X, y, methods="tree")
    assert "held out together" in found.notes[0] and found.errors["tree"] > 0.3


@pytest.mark.parametrize("values", [2, 3, 5, 8, 40])
def test_copies_are_counted_as_pandas_counts_them(values):
    X = np.random.default_rng(values).integers(values, size=(200, 3)).astype(float)
    X[X == 1], y = np.nan, np.arange(200) % 2
    copies = pd.DataFrame(X).assign(y=y).duplicated().sum()
    counts = [int(note.split()[0]) for note in copy_notes(X, y)]
    assert counts == ([copies] if copies >= 20 else [])


def test_a_samples_floor_moves_neither_c1_nor_c2():
    X, y = noise(5000)[0], np.arange(5000) < 15
    whole = wg.measure(X, y, measures="C1,C2")
    sampled = wg.measure(X, y, measures="C1,C2,N3", max_rows=300)
    assert whole.values.items() <= sampled.values.items()
    assert "but C1 and C2 are of the sample as drawn" in sampled.notes[1]
    assert len(wg.measure(*noise(5000), measures="N3", max_rows=300).notes) == 1


def test_more_neighbours_than_rows_are_noted():
    X, y = noise(20)
    (note,) = wg.measure(X, y, measures="kDN", neighbours=20).notes
    assert "from 20 to 19" in note
    assert wg.hardness(X, y, neighbours=20).attrs["notes"] == (note,)
    assert not wg.measure(X, y, measures="kDN", neighbours=19).notes
    assert not wg.measure(X, y, measures="N3", neighbours=20).notes


@pytest.mark.parametrize(("second", "noted"), [(60, True), (300, False)])
def test_suspects_in_a_rare_class_get_a_caution(second, noted):
    y = np.arange(600) < second
    X = np.random.default_rng(0).normal(size=(600, 3)) + y[:, None] * 6
    X[:6] -= 6  # these lie deep inside the other class
    notes = wg.hardness(X, y).attrs["notes"]
    assert any("A rare class that overlaps" in note for note in notes) == noted
