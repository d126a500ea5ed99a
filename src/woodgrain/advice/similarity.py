"""Which known problems a table resembles, and in what it is unlike all of them."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from woodgrain.advice.atlas import BOOSTER, LINEAR, MODELS, method_name
from woodgrain.advice.forecaster import as_angle, relative_landmark
from woodgrain.advice.meta_features import MetaFeatures

_SHOWN = 5
_ABOUT = ["family", "dataset", "class_a", "class_b", "rows", "dimensions", "classes"]
_SIZES = {"examined": "rows", "dimensions": "encoded columns", "classes": "classes"}


class Similarity(NamedTuple):
    similar: pd.DataFrame
    oddities: list[str]  # empty for a familiar table


def similarity(meta: MetaFeatures, splits: pd.DataFrame, model: str, task: str) -> Similarity:
    """The nearest table of each of the nearest families, with `model`'s error there.

    For numbers, the error is the RMSE as a share of the mean's.
    """
    atlas = splits.groupby(["family", "dataset"], as_index=False, sort=False).mean()
    counts = ["rows", *_SIZES]
    atlas[counts] = atlas[counts].round().astype(int)
    known, own = _places(atlas), _places(pd.DataFrame([meta]))
    own = own.fillna(known.median())
    unit = known.std().to_numpy()
    distances = cdist(own / unit, known / unit)[0]
    score = "error" if task == "classification" else "loss"
    errors = pd.DataFrame({method_name(m, task): atlas[f"{score}_{m}"] for m in MODELS})
    found = atlas.assign(class_a=None, class_b=None)[_ABOUT].assign(
        distance=distances,
        error=atlas[f"{score}_{model}"],
        best=errors.idxmin(axis=1),
        best_error=errors.min(axis=1),
    )
    similar = found.sort_values("distance", kind="stable").drop_duplicates("family")

    oddities = []
    for trait, noun in _SIZES.items():
        least, most = atlas[trait].min(), atlas[trait].max()
        if meta[trait] < least:
            oddities.append(f"none has fewer than {least:,} {noun}")
        elif meta[trait] > most and trait != "examined":
            oddities.append(f"none has more than {most:,} {noun}")
    between = cdist(known / unit, known / unit)
    families = atlas["family"].to_numpy(str)
    between[families[:, None] == families] = np.inf
    if not oddities and distances.min() > np.quantile(between.min(axis=1), 0.99):
        oddities.append("none comes near its mix of size and of cheap models' errors")
    return Similarity(similar.drop(columns="family").head(_SHOWN).reset_index(drop=True), oddities)


def _places(meta: pd.DataFrame) -> pd.DataFrame:
    if not meta["classes"].any():
        relative = {model: relative_landmark(meta, model) for model in (BOOSTER, LINEAR)}
        sizes = np.log(meta[["examined", "dimensions"]])
        return sizes.assign(**relative, left=meta[f"landmark_{BOOSTER}"])
    blend = as_angle(meta["probe_blend"])
    relative = as_angle(meta[["probe_column_tree", "probe_nearest", "probe_linear"]])
    parts = [np.log(meta[list(_SIZES)]), meta[["N2", "F1"]], as_angle(meta["N1"]), blend]
    return pd.concat([*parts, relative.sub(blend, axis=0)], axis=1)
