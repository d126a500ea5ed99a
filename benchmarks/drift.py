"""False alarms of drift, and how often a planted change is named first.

    python -m benchmarks.drift FOLDER

A model learns from at most 14,000 random rows of each table. Batches of 50 to 5,000 rows are drawn
from the others. A change is planted in one column, drawn from all those that it can apply to.
Batches that must raise no alarm are also stored as float32, and made of five copies of each row.

Generated tables then try what the public ones lack: many rare levels, groups, copies among the
training rows, and weights. There the planted change moves one column's mean by some deviations.
"""

import argparse
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import woodgrain as wg
from benchmarks.tables import read_index, read_whole

SIZES = (50, 200, 1000, 5000)
FACTORS = (0.001, 0.01, 0.3048, 2.2, 60, 100, 1000)  # as between cents, feet, pounds and minutes
# People in training and now, the rows of each, and how much those differ.
GENERATED = {
    "rare levels": (400, 400, 1, 0),
    "weights": (1000, 400, 1, 0),
    "copies": (200, 60, 5, 0),
    "groups": (100, 30, 10, 0.3),
    "groups, not told at drift": (100, 30, 10, 0.3),
    "groups, not told in training": (100, 30, 10, 0.3),
    "loose groups": (100, 30, 10, 3),
    "few large groups": (8, 4, 100, 1),
    "one row of each person": (100, 30, 1, 0.3),
}


def planted(batch: pd.DataFrame, random: np.random.Generator) -> Iterator[tuple[str, str, object]]:
    """Each kind of change, its column, and the column's new cells. All change some cell."""
    filled = [name for name in batch if batch[name].notna().any()]
    words = [name for name in filled if batch[name].dtype == "category"]
    numbers = [name for name in filled if name not in words and batch[name].fillna(0).any()]
    yield "blanked", random.choice(filled), np.nan
    if numbers:
        name = random.choice(numbers)
        yield "unit", name, batch[name] * random.choice(FACTORS)
    if words:
        name = random.choice(words)
        yield "renamed", name, batch[name].cat.rename_categories(lambda level: f"new {level}")
        counts = batch[name].value_counts()
        if len(lesser := counts.index[(counts > 0) & (counts < len(batch) / 2)]):
            yield "stuck", name, random.choice(lesser)
    flags = [name for name in filled if batch[name].nunique() == 2]
    if flags := [n for n in flags if 0.03 < (batch[n] != batch[n].mode()[0]).mean() < 0.1]:
        name = random.choice(flags)
        yield "rare flag dies", name, batch[name].mode()[0]


def warns(model: object, X: pd.DataFrame) -> bool:
    with warnings.catch_warnings(record=True, action="always") as heard:
        model.predict(X)
    return any(w.category is wg.DriftWarning for w in heard)


def people(random: np.random.Generator, count: int, size: int = 1, noise: float = 0.3) -> tuple:
    """About `size` rows of each person, which differ by `noise`, and each row's person."""
    person = np.repeat(np.arange(count), 1 + random.poisson(size - 1, count))
    own = random.normal(size=(count, 3))[person] + noise * random.normal(size=(len(person), 3))
    X = pd.DataFrame(own, columns=["a", "b", "c"]).assign(
        town=random.integers(0, 150, count).astype(str)[person],
        shop=random.zipf(1.3, count).astype(str)[person],
        flag=(random.random(count) < 0.07)[person],
    )
    X["b"] = X["b"].mask((random.random(count) < 0.05)[person])
    return X.astype({"town": "category", "shop": "category"}), person


def generated(kind: str, random: np.random.Generator) -> tuple[object, pd.DataFrame, object]:
    """A model, fresh rows from the population that it learnt from, and their groups if told."""
    old, new, size, noise = GENERATED[kind]
    (X, person), (fresh, groups) = (people(random, count, size, noise) for count in (old, new))
    options = {"groups": person} if "groups" in kind and "in training" not in kind else {}
    if kind == "weights":  # half of the population is sampled at a tenth of the rate
        X = X[(X["c"] > 0) | (random.random(len(X)) < 0.1)]
        options = {"sample_weight": np.where(X["c"] > 0, 1, 10)}
    model = wg.make_regressor("cart", max_depth=1).fit(X, random.normal(size=len(X)), **options)
    return model, fresh, groups if "groups" in kind and "at drift" not in kind else None


def generated_trials(kind: str, seed: int) -> dict[str, bool]:
    model, X, groups = generated(kind, np.random.default_rng(seed))
    found = {"false alarm": wg.drift(model, X, groups).drifted, "false warning": warns(model, X)}
    for shift in (0.5, 1, 2):
        first = wg.drift(model, X.assign(a=X["a"] + shift), groups).columns.iloc[0]
        found[f"{shift} sd"] = first["drifted"] and first["column"] == "a"
    return found


def trials(X: pd.DataFrame, y: pd.Series, repeats: int) -> Iterator[tuple[str, int, bool]]:
    random = np.random.default_rng(0)
    learnt, fresh = np.split(random.permutation(len(X)), [min(14_000, len(X) // 2)])
    model = wg.make_classifier("cart", max_depth=1).fit(X.iloc[learnt], y.iloc[learnt])
    for size in SIZES * repeats:
        batch = X.iloc[random.choice(fresh, min(size, len(fresh)), replace=False)]
        rounded = batch.astype(dict.fromkeys(batch.select_dtypes("number"), "float32"))
        copied = pd.concat([batch[: len(batch) // 5]] * 5)
        for kind, rows in {"": batch, ", float32": rounded, ", copies": copied}.items():
            yield f"false alarm{kind}", size, wg.drift(model, rows).drifted
            yield f"false warning{kind}", size, warns(model, rows)
        for kind, name, cells in planted(batch, random):
            first = wg.drift(model, batch.assign(**{name: cells})).columns.iloc[0]
            yield kind, size, first["drifted"] and first["column"] == name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=3, help="batches of each size and table")
    parser.add_argument("--tuning", action="store_true", help="skip the families set aside")
    parser.add_argument("--generated", type=int, default=100, help="tables of each kind")
    options = parser.parse_args()
    index = read_index(options.folder)
    results = pd.DataFrame(
        [
            ("set aside" if held_out else "tuned on", *trial)
            for name, held_out in index["held_out"].items()
            if not (held_out and options.tuning)
            for trial in trials(*read_whole(options.folder, name), options.repeats)
        ],
        columns=["families", "trial", "rows", "found"],
    )
    for families, part in results.groupby("families"):
        shares = part.pivot_table("found", "trial", "rows", margins=True).map("{:.1%}".format)
        print(f"{families}:\n{shares.drop('All').assign(trials=part['trial'].value_counts())}\n")
    for kind in GENERATED:
        found = pd.DataFrame(generated_trials(kind, seed) for seed in range(options.generated))
        print(f"{kind}:", *(f"{name} {share:.0%};" for name, share in found.mean().items()))
    print("Goals: false alarms in at most 2% of batches, and each change named first in 95%.")


if __name__ == "__main__":
    main()
