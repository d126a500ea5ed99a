"""A generated table of any length, with a target for each kind of fit."""

import numpy as np
import pandas as pd

WORDS, VOCABULARY = 30, 50_000


def mixed_table(rows: int, seed: int = 0) -> pd.DataFrame:
    """Six decimals, two counts, three categories, a date and a label. 5% of cells are missing."""
    random = np.random.default_rng(seed)

    def words(stem: str, count: int) -> pd.Index:
        return pd.Index([f"{stem} {n}" for n in range(count)]).take(random.integers(0, count, rows))

    columns = {f"size{j}": random.normal(0, 10**j, rows).round(4) for j in range(6)}
    columns |= {f"count{j}": pd.array(random.poisson(5 * 20**j, rows)) for j in range(2)}
    columns |= {"colour": words("colour", 5), "city": words("city", 200)}
    columns |= {"shop": words("shop", 5000)}
    columns["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(
        random.integers(0, 1500, rows), "D"
    )
    frame = pd.DataFrame(columns)
    label = np.where(frame["size0"] + random.normal(0, 1, rows) > 0, "yes", "no")
    return frame.mask(random.random(frame.shape) < 0.05).assign(label=label)


def with_targets(rows: int, seed: int = 0) -> pd.DataFrame:
    """`mixed_table` in time order, with targets that depend on products, levels and the season."""
    frame, random = mixed_table(rows, seed), np.random.default_rng([seed, 1])
    frame["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(rows) * 1500 // rows, "D")
    a, b, c, d = (frame[f"size{j}"].fillna(0) / 10**j for j in range(4))
    city = frame["city"].str.removeprefix("city ").astype(float).fillna(0)
    signal = a + b * c + np.sin(2 * d) + (frame["colour"] == "colour 1") + np.cos(city) / 2
    signal += np.sin(frame["day"].dt.dayofyear / 58) / 2 + random.normal(0, 0.5, rows)
    years = random.uniform(0.1, 2, rows).round(2)
    return frame.astype(dict.fromkeys(["colour", "city", "shop"], "category")).assign(
        count0=frame["count0"].astype(float),
        count1=frame["count1"].astype(float),
        label=np.where(signal > 0.8, "yes", "no"),
        grade=np.array(list("abcde"))[np.digitize(signal, [-1, 0, 1, 2])],
        price=np.exp(3 + signal / 3).round(2),
        years=years,
        claims=random.poisson(years * np.exp(signal / 3)),
        customer=random.integers(0, max(rows // 5, 1), rows),
    )


def comments(labels: pd.Series, seed: int = 0) -> list[str]:
    """Thirty words a row, drawn by Zipf's law. In a row labelled "yes", the first is commoner."""
    letters, spelling = list("etaoinshrdlucmfwypvbgk"), np.random.default_rng(0)
    sizes = spelling.integers(3, 10, VOCABULARY)
    words = np.array(["".join(spelling.choice(letters, size)) for size in sizes], object)
    shares = 1 / np.arange(1, VOCABULARY + 1)
    random = np.random.default_rng([seed, 2])
    drawn = random.choice(VOCABULARY, (len(labels), WORDS), p=shares / shares.sum())
    drawn[labels == "yes", 0] //= 8
    return [*map(" ".join, words[drawn].tolist())]
