"""The n-grams that a model knows, and texts as TF-IDF vectors over them.

A text's vector is the sum of its words' vectors, and a word's vector is itself plus its character
n-grams. So the matrix of texts × n-grams is kept as two factors, which are a tenth of its size, and
each distinct word is cut into n-grams once. scikit-learn's vectorisers do that at every occurrence.
"""

from dataclasses import dataclass, fields
from functools import cached_property
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain._base.stored import Fields, checked_array, checked_texts, form, require
from woodgrain.data.text.words import Words, grams, incidence
from woodgrain.reading.numerals import LEAST_ROWS

_MOST = 30_000  # words, and as many pairs and character n-grams
_GRAM_WEIGHT = 0.45  # beside a word's own: a word has many, and together they count about as much
_ROWS_AT_ONCE = 5000


class Vectors(NamedTuple):
    """Texts × n-grams, as `texts` @ `terms`. A term is a distinct word, or a known pair."""

    texts: sparse.csr_array
    terms: sparse.csr_array

    def times(self, weights: Array) -> Array:
        return self.texts @ (self.terms @ weights)

    def sums(self, weights: Array) -> Floats:
        """`times`, rounded. The order of a sum depends on the other texts, and no answer may."""
        return self.times(np.asarray(weights, float)).astype(np.float32).astype(float)

    def single(self) -> "Vectors":
        """In single precision, which halves the time of a solver."""
        return Vectors(self.texts.astype(np.float32), self.terms.astype(np.float32))

    def transposed_times(self, amounts: Array) -> Array:
        return self.terms.T @ (self.texts.T @ amounts)


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Words, pairs of words and character n-grams, each of at least `LEAST_ROWS` training rows."""

    words: tuple[str, ...]
    pairs: Ints  # rising keys: the first word's position × the number of words + the second's
    grams: tuple[str, ...]
    counts: Ints  # the rows with each word, then with each pair, and then with each of the `grams`
    rows: int
    cut: bool  # as `Words` takes it

    @classmethod
    def learn(cls, texts: Words) -> "Vocabulary":
        """From a text for each row."""
        presence, names = texts.presence, np.array(texts.distinct, object)
        word_counts = np.bincount(presence.indices, minlength=len(names))
        words = _commonest(names, word_counts)
        numbers = np.full(len(names), -1)
        numbers[words] = np.arange(len(words))

        rows, keys = texts.pairs(numbers, len(words))
        places, keys = pd.factorize(keys)
        found = incidence(rows, places, (texts.count, len(keys)))
        pair_counts = np.bincount(found.indices, minlength=len(keys))
        pairs = _commonest(keys, pair_counts)

        owners, flat = _all_grams(texts.distinct)
        places, distinct = pd.factorize(np.array(flat, object))
        parts, counts = (
            incidence(owners, places, (len(names), len(distinct))),
            np.zeros(len(distinct), np.int64),
        )
        for start in range(0, texts.count, _ROWS_AT_ONCE):
            found = presence[start : start + _ROWS_AT_ONCE] @ parts
            counts += np.bincount(found.indices, minlength=len(distinct))
        chosen = _commonest(distinct, counts)
        return cls(
            tuple(names[words]),
            keys[pairs],
            tuple(distinct[chosen]),
            np.concatenate([word_counts[words], pair_counts[pairs], counts[chosen]]),
            texts.count,
            texts.cut,
        )

    def __len__(self) -> int:
        return len(self.counts)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Vocabulary, tuple(getattr(self, own.name) for own in fields(self))  # no caches

    @property
    def first_gram(self) -> int:
        return len(self.words) + len(self.pairs)

    @cached_property
    def sizes(self) -> Floats:
        """Each n-gram's inverse document frequency, times the weight of its kind."""
        sizes = 1 + np.log((1 + self.rows) / (1 + self.counts))
        sizes[self.first_gram :] *= _GRAM_WEIGHT
        return sizes

    def name(self, place: int) -> str:
        if place >= self.first_gram:
            return self.grams[place - self.first_gram]
        if place < len(self.words):
            return self.words[place]
        first, second = divmod(self.pairs[place - len(self.words)], len(self.words))
        return f"{self.words[first]} {self.words[second]}"

    def numbers(self, texts: Words) -> Ints:
        """The position of each of their distinct words, or −1."""
        return np.fromiter(map(self._word_places.get, texts.distinct, repeat(-1)), np.int64)

    def vectors(self, texts: Words) -> Vectors:
        """A word counts once in a text, whose n-grams' sizes have a sum of squares of 1."""
        numbers, count = self.numbers(texts), len(texts.distinct)
        rows, keys = texts.pairs(numbers, len(self.words))
        places = self.pairs.searchsorted(keys)
        known = self._ended_pairs[places] == keys
        pairs, places = np.unique(places[known], return_inverse=True)
        own = np.append(numbers, len(self.words) + pairs)

        owners, flat = _all_grams(texts.distinct)
        owners = np.append(np.arange(len(own)), owners)
        columns = np.append(own, np.fromiter(map(self.gram_places.get, flat, repeat(-1)), np.int64))
        owners, columns = owners[columns >= 0], columns[columns >= 0]
        sizes = self.sizes[columns]
        right = sparse.csr_array((sizes, (owners, columns)), (len(own), len(self)))

        rows, places = np.append(texts.rows, rows[known]), np.append(texts.codes, count + places)
        left = incidence(rows, places, (texts.count, len(own)))
        norms = np.sqrt(np.maximum(left @ np.bincount(owners, sizes**2, len(own)), 1))
        left.data /= norms.repeat(np.diff(left.indptr))
        return Vectors(left, right)

    @cached_property
    def _ended_pairs(self) -> Ints:
        return np.append(self.pairs, -1)

    @cached_property
    def _word_places(self) -> dict[str, int]:
        return {word: place for place, word in enumerate(self.words)}

    @cached_property
    def gram_places(self) -> dict[str, int]:
        return {gram: place for place, gram in enumerate(self.grams, self.first_gram)}


def _all_grams(words: list[str]) -> tuple[Ints, list[str]]:
    """The character n-grams of all these words, after the position of each one's word."""
    each = [*map(grams, words)]
    sizes = np.fromiter(map(len, each), np.int64, len(each))
    return np.arange(len(words)).repeat(sizes), [*chain.from_iterable(each)]


def _commonest(names: Array, counts: Ints) -> Ints:
    """The positions of those to keep, in order of name, so that the rows' order does not matter."""
    kept = np.flatnonzero(counts >= LEAST_ROWS)
    kept = kept[np.argsort(names[kept], kind="stable")]
    return kept[np.sort(np.argsort(-counts[kept], kind="stable")[:_MOST])]


@form.register
def _form(vocabulary: Vocabulary, file: Fields) -> None:
    def read(stored: Array) -> tuple[str, ...]:
        lines = checked_array(stored, "n-grams", np.uint8, None).tobytes().decode()
        return checked_texts(lines.split("\n")[:-1])

    def write(names: tuple[str, ...]) -> Array:
        return np.frombuffer("".join(f"{name}\n" for name in names).encode(), np.uint8)

    words, pieces = file.field("words", read, write), file.field("grams", read, write)
    pairs = file.array("pairs", None, dtype=np.int64)
    require((np.diff(pairs, prepend=-1, append=len(words) ** 2) > 0).all(), "a pair has no words")
    counts = file.array("counts", len(words) + len(pairs) + len(pieces), dtype=np.int64)
    rows = file.field("rows", int)
    require(0 < rows < 2**53 and ((counts > 0) & (counts <= rows)).all(), "a count is impossible")
    file.field("cut", bool)
