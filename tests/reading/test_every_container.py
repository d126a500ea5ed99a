"""One table, in every format and container, gives the same model and the same predictions."""

import gzip

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import woodgrain as wg
from tests.reading.saving import csv, excel, parquet, saved
from woodgrain.serving.predicting import Scorer


def random_table(seed, rows=150):
    random = np.random.default_rng(seed)
    days = pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(0, 700, rows), "D")
    frame = pd.DataFrame(
        {
            "size": random.normal(0, 10.0 ** random.integers(0, 5), rows).round(2),
            "count": random.integers(-3, 40, rows),
            "soil": random.choice(["clay", "dry, sandy", "lœss", "NA"], rows),
            "code": random.choice(["1", "01", "001"], rows),
            "day": days,
            "seen": days + pd.to_timedelta(random.integers(0, 1440, rows), "min"),
        }
    )
    score = (frame["size"] > 0) * 1 + (frame["code"] == "01") + (days.day_of_week > 4)
    frame = frame.mask(random.random(frame.shape) < 0.05)[random.permutation(frame.columns)]
    return frame.assign(label=np.where(score + random.random(rows) > 1.5, "yes", "no"))


def typed_arff(frame):
    kinds = {"f": "numeric", "i": "integer", "M": "date 'yyyy-MM-dd HH:mm:ss'"}
    lines = [f"@attribute {n} {kinds.get(c.dtype.kind, 'string')}" for n, c in frame.items()]
    for row in frame.to_numpy(object):
        lines.append(",".join("?" if pd.isna(cell) else repr(str(cell)) for cell in row))
    lines.insert(frame.shape[1], "@data")
    return "\n".join(["@relation r", *lines])


FORMATS = {
    "csv": csv,
    "german csv": lambda f: csv(f, sep=";", decimal=",", date_format="%d.%m.%Y %H:%M"),
    "american csv": lambda f: gzip.compress(csv(f, date_format="%m/%d/%Y %I:%M %p").encode()),
    "parquet": parquet,
    "excel": excel,
    "arff": typed_arff,
}


def containers(frame):
    polars = pytest.importorskip("polars")
    texts = [name for name in ("soil", "code") if name in frame]
    yield frame
    yield frame.astype(dict.fromkeys(texts, "category"))
    yield frame.astype(dict.fromkeys(texts, object)).astype({"day": "M8[s]", "seen": "M8[ns]"})
    yield frame.convert_dtypes(dtype_backend="pyarrow")
    yield pa.Table.from_pandas(frame, preserve_index=False)
    yield polars.from_pandas(frame)


def fitted(X, y):
    return wg.ObliqueForestClassifier(n_estimators=8, random_state=0, n_jobs=1).fit(X, y)


@pytest.mark.parametrize("seed", range(3))
def test_the_same_predictions(tmp_path, seed):
    frame, new = random_table(seed), random_table(seed + 100).drop(columns="label")
    X, y = frame.drop(columns="label"), frame["label"]
    model = fitted(X, y)
    expected = model.predict_proba(new)
    for old_rows, new_rows in zip(containers(X), containers(new), strict=True):
        assert np.array_equal(fitted(old_rows, y).predict_proba(new), expected)
        assert np.array_equal(model.predict_proba(new_rows), expected)
    for form, save in FORMATS.items():
        table = wg.read_table(saved(tmp_path, save(frame)))
        assert np.array_equal(fitted(table.X, table.y).predict_proba(new), expected), form
        model._notation = table._notation
        for rows in (len(new), 1):
            found = pd.concat(Scorer(model, str(saved(tmp_path, save(new[:rows])))).frames())
            assert np.array_equal(found.iloc[:, 1:].map(float), expected[:rows]), form


@pytest.mark.parametrize("rule", ["day_of_week", "month"])
def test_the_weekday_and_the_season_are_learnt_from_a_csv_file(tmp_path, rule):
    days = pd.date_range("2020-01-01", periods=1400)
    frame = pd.DataFrame({"day": days, "label": np.isin(getattr(days, rule), [5, 6])})
    table = wg.read_table(saved(tmp_path, csv(frame)))
    assert fitted(table.X[::3], table.y[::3]).score(table.X[1::3], table.y[1::3]) > 0.97
