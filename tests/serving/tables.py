"""A table with every type of column, and models of it that several tests share."""

from functools import cache

import numpy as np
import pandas as pd

import woodgrain as wg

SMALL = {
    "oblique-forest": {"n_estimators": 8},
    "boosted-forest": {"max_iter": 15, "n_folds": 2, "directions": True},
    "additive": {},
    "auto": {"n_estimators": 8},
}


def table(rows=400, seed=0):
    """The columns, and a number that depends on all of them but `noise` and `id`."""
    random = np.random.default_rng(seed)
    a, b, noise = random.normal(size=(3, rows))
    shop, size = random.integers(20, size=rows), random.integers(3, size=rows)
    when = pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(0, 700 * 24, rows), "h")
    X = pd.DataFrame(
        {
            "a": a,
            "b": np.where(random.random(rows) < 0.1, np.nan, 100 + 10 * b),
            "noise": noise,
            "shop": [f"shop {n}" for n in shop],
            "size": np.array(["small", "large", None])[size],
            "when": when.tz_localize("UTC").tz_convert("Europe/Paris"),
            "wait": pd.to_timedelta(random.integers(100, size=rows), "m"),
        }
    )
    y = 2 * a - b + 1.5 * (shop % 3 == 0) + (size == 1) + 2 * (X["when"].dt.day_of_week >= 5)
    return X, y.to_numpy() + 0.3 * random.normal(size=rows)


def fresh_rows(rows=150):
    """With gaps in every column, unknown categories, and dates of other centuries."""
    X, _ = table(rows, seed=1)
    for j, name in enumerate(X):
        X.loc[j::11, name] = None
    X.loc[3::17, ["shop", "size"]] = "new"
    X.loc[5::13, "when"] -= pd.Timedelta(days=45_000)
    return X


def target(y, kind):
    if kind in ("two", "three"):
        cuts = [2.5] if kind == "two" else [0, 2.5]
        return np.array(["c", "a", "b"])[np.digitize(y, cuts)]
    return np.exp(y / 2) if kind == "skewed" else y


@cache
def fitted(method, kind, **params):
    X, y = table()
    make = wg.make_classifier if kind in ("two", "three") else wg.make_regressor
    return make(method, random_state=0, **SMALL.get(method, {}) | params).fit(X, target(y, kind))


FEW = ("oblique-forest", "boosted-forest", "additive")
MODELS = [
    *((method, kind, {}) for method in FEW for kind in ("two", "three", "number")),
    ("boosted-forest", "skewed", {"loss": "tweedie"}),
    ("auto", "two", {}),
    ("auto", "number", {}),
    ("auto", "three", {"candidates": ("oblique-forest", "logistic")}),
    ("auto", "three", {"candidates": ("oblique-forest", "logistic", "cart"), "combine": "local"}),
    ("auto", "two", {"candidates": ("oblique-forest", "cart"), "combine": "best"}),
    ("logistic", "two", {}),
    ("linear", "number", {}),
    ("cart", "number", {}),
    ("tree", "three", {}),
    ("boosting", "three", {"n_estimators": 5}),
    ("random-forest", "two", {"n_estimators": 5}),
    ("subspace", "two", {"n_estimators": 5, "augment": True}),
]
