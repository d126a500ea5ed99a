"""The adviser's grounds, in plain words."""

from woodgrain._base.words import percent
from woodgrain.advice import forecaster
from woodgrain.advice.atlas import BOOSTER, FOREST, LINEAR, TREE, method_name
from woodgrain.advice.forecaster import EDGE, Forecast, as_angle
from woodgrain.advice.meta_features import MetaFeatures
from woodgrain.advice.similarity import Similarity

_TITLES = {
    FOREST: "the oblique forest",
    BOOSTER: "the boosted forest",
    LINEAR: "logistic regression",
    "linear": "ridge regression",
    TREE: "a single tree",
}
_PROBES = {
    "probe_linear": "a linear discriminant",
    "probe_column_tree": "a tree of single-column cuts",
    "probe_nearest": "the nearest neighbour",
}


def reasons(
    meta: MetaFeatures, forecast: Forecast, alike: Similarity, task: str
) -> tuple[str, ...]:
    titles = {model: _TITLES[method_name(model, task)] for model in forecast.losses}
    loss = "RMSE" if task == "regression" else "log loss"
    found = [_unfamiliar(alike), _choice(forecast, titles, loss), _mixture(forecast, loss)]
    if task == "regression":
        found += [_landmarks(meta, titles)]
    else:
        found += [_probes(meta), _shape(meta), _baseline(meta) or _worth(forecast), _beyond(meta)]
    return tuple(filter(None, found))


def _choice(forecast: Forecast, titles: dict[str, str], loss: str) -> str:
    method, (_, *others) = titles[forecast.method], forecast.losses.items()
    if forecast.close:
        close = " or ".join(titles[model] for model in forecast.close)
        return (
            f"There are no firm grounds to prefer {method} to {close}: on tables like this it has "
            f"the lower {loss} by less than such a forecast usually misses."
        )
    behind = " and ".join(f"{ratio - 1:.0%} higher with {titles[m]}" for m, ratio in others)
    return f"On tables like this, {method} does best. The {loss} is about {behind}."


def _mixture(forecast: Forecast, loss: str) -> str:
    if forecast.mixture_gain < forecaster.WORTH_MIXING:
        return f"Mixing the models with auto is hardly worth its time: expect much the same {loss}."
    return (
        f"Mixing the models with auto is worth its time: it should lower the {loss} by about "
        f"{forecast.mixture_gain:.0%} more."
    )


def _landmarks(meta: MetaFeatures, titles: dict[str, str]) -> str:
    *first, last = (f"{title} {percent(meta[f'landmark_{m}'], 0)}" for m, title in titles.items())
    return (
        "Small versions of the models leave these shares of the target's variance unexplained on "
        f"held-out rows: {', '.join(first)} and {last}."
    )


def _unfamiliar(similarity: Similarity) -> str | None:
    if not similarity.oddities:
        return None
    return (
        f"This table is unlike the known problems: {', and '.join(similarity.oddities)}. Take the "
        "advice as a guess, and check it with compare."
    )


def _probes(meta: MetaFeatures) -> str:
    *first, last = (f"{words} {percent(meta[name])}" for name, words in _PROBES.items())
    return (
        f"Cheap classifiers get these shares of held-out rows wrong: {', '.join(first)} and "
        f"{last}. The best mixture of all that were tried gets {percent(meta['probe_blend'])}, "
        "and a forest usually lands near that."
    )


def _shape(meta: MetaFeatures) -> str:
    linear, tree, nearest = (as_angle(meta[name]) for name in _PROBES)
    if linear <= as_angle(meta["probe_blend"]) + 3 * EDGE:
        shape = "A flat boundary fits about as well as any"
    elif linear <= min(tree, nearest):
        shape = "The boundary is slanted and somewhat bent, which suits cuts that combine columns"
    elif tree <= nearest:
        shape = "Thresholds on single columns fit better than a flat boundary or nearby rows"
    else:
        shape = "The boundary is curved: nearby rows tell more than a flat cut or thresholds"
    return f"{shape}. {meta['N1']:.0%} of the rows lie next to another class."


def _worth(forecast: Forecast) -> str:
    errors = forecast.errors
    rivals = [f"{_TITLES[name]} ({percent(errors[name])} expected)" for name in (TREE, LINEAR)]
    beaten = [forecast.forest_beats(name) for name in (TREE, LINEAR)]
    if all(beaten):
        return f"A forest is worth it, over {rivals[0]} and over {rivals[1]}."
    if any(beaten):
        over, level = rivals if beaten[0] else rivals[::-1]
        return f"A forest is worth it over {over}, but hardly over {level}."
    return f"A forest is hardly worth it, over {rivals[0]} or over {rivals[1]}."


def _baseline(meta: MetaFeatures) -> str | None:
    if forecaster.signal(meta) > 0.5:
        return None
    return (
        f"Always answering with the largest class gets {percent(meta['baseline'])} wrong, and no "
        "cheap classifier clearly beats that. Either the columns say little, or what they say "
        "rarely outweighs that class's size. So no method will gain much in plain error."
    )


def _beyond(meta: MetaFeatures) -> str | None:
    if meta["rows"] == meta["examined"]:
        return None
    if forecaster.doublings(meta) <= forecaster.MOST_DOUBLINGS:
        return f"The error is carried over from the sample to all {meta['rows']:,} rows."
    return (
        "The error is carried over from the sample to about six times its size, which is as far "
        f"as its learning curve is followed. All {meta['rows']:,} rows should do no worse."
    )
