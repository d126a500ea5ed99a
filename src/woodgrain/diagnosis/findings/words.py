"""What the checks for leaks and for copies look for inside a column of text."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from woodgrain._base.arrays import Bools, Ints
from woodgrain._base.words import percent
from woodgrain.data.columns import Columns
from woodgrain.data.problem import Problem
from woodgrain.data.text.words import Words, incidence
from woodgrain.reading.text import UNSPACED

_FEWEST_ROWS = 20
# A word gives a class away if it is so pure, on so large a part of the class: less, for its name.
_PURE, _COVERS, _NAME_COVERS = 0.995, 0.6, 0.2
_LARGEST_CLASS = 0.9
_QUOTED = 0.5  # of the rows, beyond chance, whose text holds their own number
_SHINGLE = 3  # words
_FEWEST_SHARED, _LEAST_SHARED = 4, 0.5  # shingles, and their share of those in the longer text
_MOST_COPIES = 20  # a shingle in more texts is a stock phrase


class LeakingWord(NamedTuple):
    how: str  # the evidence in words
    covered: float  # the share of its class, or of all rows, that it gives away
    word: str | None = None
    rows: Bools | None = None  # that have the word


def leaking_word(sample: Problem, j: int) -> LeakingWord | None:
    """A word that only one class has, or for a numeric target, the number itself."""
    words = Words(sample.columns.strings(j))
    if sample.values is not None:
        return _quoted_target(words, [f"{abs(value):.0f}" for value in np.trunc(sample.values)])
    if not words.distinct:
        return None
    shape = len(sample.classes), len(sample)
    seen = incidence(sample.labels, np.arange(len(sample)), shape) @ words.presence
    labels, most = seen.argmax(axis=0), seen.max(axis=0).toarray()
    covered, totals = most / sample.counts[labels], seen.sum(axis=0)
    names = np.array([str(label).lower() for label in sample.classes], object)
    least = np.where(names[labels] == np.array(words.distinct, object), _NAME_COVERS, _COVERS)
    leaks = (most >= np.maximum(_FEWEST_ROWS, _PURE * totals)) & (covered >= least)
    if not (leaks := leaks & (sample.shares[labels] <= _LARGEST_CLASS)).any():
        return None
    k = int(np.argmax(leaks * covered))
    how = (
        f"{percent(most[k] / totals[k], 0)} of the rows with the word {words.distinct[k][:60]!r} "
        f"are of class {str(sample.classes[labels[k]])!r}, and {percent(covered[k], 0)} of that "
        "class have it"
    )
    rows = words.presence[:, [k]].toarray()[:, 0] > 0
    return LeakingWord(how, float(covered[k]), words.distinct[k], rows)


def without_word(columns: Columns, j: int, word: str) -> Columns:
    words = Words(columns.strings(j))
    kept = words.codes != words.distinct.index(word)
    tokens = pd.Series(np.array(words.distinct, object)[words.codes[kept]])
    texts = tokens.groupby(words.rows[kept]).agg(" ".join).reindex(range(len(columns)))
    (codes, own), values, levels = pd.factorize(texts), columns.values.copy(), [*columns.levels]
    values[:, j], levels[j] = np.where(codes < 0, np.nan, codes), tuple(own)
    return replace(columns, values=values, levels=tuple(levels))


def near_copies(texts: list[str]) -> Ints:
    """A number that near copies share: texts that have most of their runs of words in common."""
    words = Words([own if own.isascii() else UNSPACED.sub(r" \g<0> ", own) for own in texts])
    starts = np.flatnonzero(words.rows[_SHINGLE - 1 :] == words.rows[: 1 - _SHINGLE])
    keys, distinct = np.zeros(len(starts), np.int64), ()
    for k in range(_SHINGLE):
        keys, distinct = pd.factorize(keys * len(words.distinct) + words.codes[starts + k])
    shingles = incidence(words.rows[starts], keys, (len(texts), len(distinct)))
    sizes, times = np.diff(shingles.indptr), np.bincount(shingles.indices, minlength=len(distinct))
    rare = shingles[:, (times > 1) & (times <= _MOST_COPIES)]
    shared = (rare @ rare.T).tocoo()
    longer = np.maximum(sizes[shared.row], sizes[shared.col])
    near = shared.data >= np.maximum(_FEWEST_SHARED, _LEAST_SHARED * longer)
    links = sparse.coo_array(
        (shared.data[near], (shared.row[near], shared.col[near])), shared.shape
    )
    return connected_components(links, directed=False)[1].astype(np.int64)


def _quoted_target(words: Words, numbers: list[str]) -> LeakingWord | None:
    places = pd.Index(words.distinct, dtype=object).get_indexer(pd.Index(numbers, dtype=object))
    own, by_chance = (
        len(np.unique(words.rows[words.codes == wanted[words.rows]])) / words.count
        for wanted in (places, np.random.default_rng(0).permutation(places))
    )
    how = f"it holds the row's own target in {percent(own, 0)} of the rows"
    return LeakingWord(how, own) if own - by_chance >= _QUOTED else None
