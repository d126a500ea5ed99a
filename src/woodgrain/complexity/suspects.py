"""Which labels or targets are likely wrong, by out-of-sample predictions.

`suspect_labels` and `suspect_targets` return each row's suspicion, from 0 to 1, and whether the
row is a suspect. A suspect's suspicion is over one half.
"""

from itertools import product

import numpy as np
from scipy.special import logsumexp, softmax

from woodgrain._base.arrays import Array, Bools, Floats, Ints

_SMALLEST_CLASS = 5  # rows: a smaller class looks mislabelled as a whole
_LEAST_PROBABILITY = 1e-3  # no model is surer than this of a class's absence
_POWERS = (1.0, 1.25, 1.5)
_CLEAR = 0.4  # the R² of the probabilities, under which overlap can pass for flips
_BANDS = (0, 1 / 8, 1 / 2)  # of the rows without a label, from the one least likely to have it
# The priors of `_flip_rates`. The values of a grid are equally likely.
_WRONG_SHARES = np.geomspace(0.02, 0.25, 16)  # of all labels
_BY_SHARE = 0.2  # the chance that mistakes favour the larger classes
_OWN_FACTORS = {0.5: 0.1, 1.0: 0.8, 2.0: 0.1}  # on one label's rate, and the chance of each
_OVERLAPS = np.geomspace(0.012, 2, 20)  # a label's honest rate in the second band, over its share
_FADES = (1.5, 3, 10)  # times its honest rate in the first band
_CERTAIN = 0.85  # a probability that nine in ten of a class's rows reach, if it is all but certain
_TELLING = 0.2  # a probability for its label that marks a row of a class with no other doubts
_ROWS_A_BAND = 100  # of like predictions, whose errors show what is usual
_FEWEST_APART = 3  # rows off the commonest target, for them to be a population of their own
_FAR = 6.0  # times the usual error, which is over four standard deviations of a normal error


def worst_first(y: Array, output: Floats) -> Ints:
    """The positions of the suspects, given each row's probabilities or predicted number."""
    if output.ndim == 2:
        suspicion, suspect = suspect_labels(y, output)
    else:
        suspicion, suspect = suspect_targets(y, output, usual_errors(y, output))
    return np.flatnonzero(suspect)[np.argsort(-suspicion[suspect], kind="stable")]


def suspect_labels(labels: Ints, proba: Floats) -> tuple[Floats, Bools]:
    """Score each label by how much of its probability wrong labels would explain.

    If a share t of the other classes is labelled a, even a row that is surely not of class a has a
    probability of t for that label. So a label is suspect where its probability is under twice
    what such flips give it: it is then more likely wrong than right. A rare class that merely
    overlaps another has few suspects, because hardly any of its rows lie deep inside the other.
    Where the probabilities say little, overlap is the likelier cause, and t is lowered.
    """
    counts = np.bincount(labels, minlength=proba.shape[1])
    rows, least = np.arange(len(labels)), _LEAST_PROBABILITY / len(counts)
    own, sharp = proba[rows, labels], _sharpened(labels, proba)[rows, labels]
    by_chance = counts @ counts / len(labels) ** 2
    r2 = (own.mean() - by_chance) / max(1 - by_chance, least)
    rates = _flip_rates(labels, proba, counts) * np.sqrt(np.clip(r2 / _CLEAR, 0.01, 1))
    odds = 2 * (1 - sharp) * rates[labels] / (sharp + least)
    # Wrong labels support each other a little. In a class whose other rows are all but certain,
    # a low probability is telling even so.
    low = np.array([np.quantile(own[labels == c], 0.1) if n else 0 for c, n in enumerate(counts)])
    low[low < _CERTAIN] = 0
    odds = np.maximum(odds, _TELLING * low[labels] ** 2 / (own + least))
    suspicion = odds / (1 + odds)
    outvoted = proba.argmax(axis=1) != labels
    return suspicion, (suspicion > 0.5) & outvoted & (counts[labels] >= _SMALLEST_CLASS)


def _sharpened(labels: Ints, proba: Floats) -> Floats:
    """Forests are often less sure than they could be, so take the power that fits best."""

    def raised(power: float) -> Floats:
        weights = proba**power
        return weights / weights.sum(axis=1, keepdims=True)

    def likelihood(power: float) -> float:
        own = raised(power)[np.arange(len(labels)), labels]
        return float(np.log(own + _WRONG_SHARES[0] / proba.shape[1]).sum())

    return raised(max(_POWERS, key=likelihood))


def _flip_rates(labels: Ints, proba: Floats, counts: Ints) -> Floats:
    """For each label, the share of the other classes' rows that get it by mistake.

    The evidence is how often it is seen on the rows that are least likely to have it, like the
    anchor points of Liu and Tao (2016). Overlap also puts it there, but overlap fades as the rows
    get surer, while flips stay as common. A mistake is taken to pick any other class alike, or else
    each by its share, and one label's rate may be off by a factor. The result is the posterior mean
    of each rate's logarithm.
    """
    shares, ends = counts / len(labels), np.outer(len(labels) - counts, _BANDS).astype(np.int64)
    seen = np.zeros(ends.shape)
    for label, own in enumerate(ends):
        has_it = labels[np.argsort(proba[:, label], kind="stable")] == label
        seen[label] = np.append(0, has_it.cumsum())[own]
    seen, sizes = np.diff(seen), np.diff(ends)  # labels × bands

    alike = np.full(len(counts), 1 / max(int(np.count_nonzero(counts)) - 1, 1))
    by_share = np.maximum(shares, 1e-9) / max(1 - shares @ shares, 1e-9)
    forms = (alike, 1 - _BY_SHARE), (by_share, _BY_SHARE)
    by_band = np.array([(overlap / fade, overlap) for overlap in _OVERLAPS for fade in _FADES])
    overlaps = by_band[:, None] * np.minimum(shares, 0.499)[:, None]  # overlaps × labels × bands
    factors, priors = np.array([*_OWN_FACTORS.items()]).T[:, :, None]
    fits, log_rates = [], []
    for (form, prior), wrong in product(forms, _WRONG_SHARES):
        rates = np.minimum(wrong * form * factors, 0.5)  # factors × labels
        chances = 1 - (1 - rates[:, None, :, None]) * (1 - overlaps)
        by_overlap = (seen * np.log(chances) + (sizes - seen) * np.log1p(-chances)).sum(axis=3)
        by_factor = np.log(priors) + logsumexp(by_overlap, axis=1)
        fits.append(np.log(prior) + logsumexp(by_factor, axis=0).sum())
        log_rates.append((softmax(by_factor, axis=0) * np.log(rates)).sum(axis=0))
    return np.exp(softmax(fits) @ log_rates)


def suspect_targets(y: Floats, predicted: Floats, usual: Floats) -> tuple[Floats, Bools]:
    """Score each target by its error, against the `usual` error of rows like it."""
    error = np.abs(y - predicted)
    suspicion = np.divide(error, error + _FAR * usual, out=np.zeros(len(y)), where=error > 0)
    return suspicion, suspicion > 0.5


def usual_errors(y: Floats, predicted: Floats) -> Floats:
    """The mean error among rows of like prediction, which the largest errors do not sway.

    Where most targets have one value, such as a spend of 0, a model may miss all the others by far.
    Each of those is then compared with the rest of them.
    """
    usual = _banded_errors(y, predicted)
    minority = y != np.median(y)
    if _FEWEST_APART <= minority.sum() <= len(y) / 2:
        own = _banded_errors(y[minority], predicted[minority])
        usual[minority] = np.maximum(usual[minority], own)
    return usual


def _banded_errors(y: Floats, predicted: Floats) -> Floats:
    order, errors = np.argsort(predicted, kind="stable"), np.abs(y - predicted)
    usual = np.empty(len(y))
    for band in np.array_split(order, max(1, min(len(y) // _ROWS_A_BAND, 20))):
        usual[band] = np.minimum(errors[band], np.quantile(errors[band], 0.9)).mean()
    return np.maximum(usual, usual.mean() / 10)  # or any error would stand out in a run of zeros
