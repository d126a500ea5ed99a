"""How far the adviser can be trusted, with each family of data sets left out of its learning.

    python -m benchmarks.advice [--speed]

It also tries Ho's rules on ho_rules.csv. That holds the measures and the group that `study` gave,
on at most 2,000 rows, for two-class problems that are not separable and not from her data sets.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import woodgrain as wg
from benchmarks.timing import seconds, show
from woodgrain.advice.atlas import MIXTURE, MODELS, model_atlas
from woodgrain.advice.forecaster import WORTH_MIXING, Forecaster, family_weights, log_losses
from woodgrain.advice.rules import RULES


def outcomes(atlas, folds):
    """For each split, how a forecaster fares that learnt from the other folds.

    Regret is the logarithm of a pick's loss over the least of the three models' losses.
    """
    logs, rows = log_losses(atlas), {}
    best = logs[list(MODELS)].min(axis=1)
    for fold, own in atlas.groupby(folds):
        forecaster = Forecaster.learn(atlas[folds != fold])
        for i, split in own.iterrows():
            forecast = forecaster.forecast(split, split["examined"])
            method, (low, high) = forecast.method, forecast.interval
            picks = {"the adviser": method} | {f"always {m}": m for m in MODELS}
            gain = logs.at[i, method] - logs.at[i, MIXTURE]
            worth = forecast.mixture_gain >= WORTH_MIXING
            error = split[f"{'error' if split['classes'] else 'loss'}_{method}"]
            rows[i] = {f"regret, {who}": logs.at[i, m] - best[i] for who, m in picks.items()} | {
                "close call": bool(forecast.close),
                "right on a firm call": np.nan if forecast.close else logs.at[i, method] == best[i],
                "advises mixing": worth,
                "mixing gains, where advised": gain if worth else np.nan,
                "mixing gains, elsewhere": np.nan if worth else gain,
                "miss": abs(forecast.errors[method] - error),
                "covered": low <= error <= high,
            }
    return pd.DataFrame.from_dict(rows, orient="index").astype(float).loc[atlas.index]


def on_the_model_atlas(task):
    atlas = model_atlas(task)
    found, weights, means = outcomes(atlas, atlas["family"]), family_weights(atlas), {}
    held_out = atlas["family"].isin(sorted(set(atlas["family"]))[2::3])
    for title, part in (("all", held_out | True), ("the third set aside", held_out)):
        own = found[part].mul(weights[part], axis=0).sum()
        own /= found[part].notna().mul(weights[part], axis=0).sum()
        means[f"{title}: {atlas['family'][part].nunique()} families"] = own
    print(f"\nFor {task}, in percent:\n{(100 * pd.DataFrame(means)).round(1).to_string()}")


def ho_rules():
    found = pd.read_csv(Path(__file__).with_name("ho_rules.csv"))
    weights, rows = family_weights(found), {}
    for rule in RULES:
        covers = np.array([rule.applies(problem) for problem in found.to_dict("records")])
        holds = found["group"] == rule.group
        rows[rule.name] = {"covers": covers.sum()} | {
            name: 100 * np.average(holds[part], weights=weights[part])
            for name, part in (("holds", covers), ("holds elsewhere", ~covers))
        }
    print(f"\nHo's rules on {len(found)} problems, in percent by family:")
    print(pd.DataFrame(rows).T.round().to_string())


def speed():
    for name in ("wine", "tic-tac-toe", "breast-cancer"):
        table = wg.read_table(f"demo:{name}")
        advising = partial(wg.advise, table.X, table.y, n_jobs=1)
        comparing = partial(wg.compare, table.X, table.y, methods=MODELS, n_jobs=1)
        show(f"advise / compare, {name}", *seconds(advising, comparing, repeats=2), "at most 0.2")


if __name__ == "__main__":
    on_the_model_atlas("classification")
    on_the_model_atlas("regression")
    ho_rules()
    if "--speed" in sys.argv:
        speed()
