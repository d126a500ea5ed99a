"""Texts as words, and words as character n-grams. An exported graph repeats these rules."""

import re
import string
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from woodgrain._base.arrays import Floats, Ints
from woodgrain.reading.text import SYMBOLS, UNSPACED

SEPARATORS = (
    f" \t\n\r{string.punctuation}\xa0\u202f\u3000\u200b\ufeff"
    "\u2018\u2019\u201c\u201d\u201e\u2026\u2013\u2014\xab\xbb\xbf\xa1"  # quotes, dashes, Spanish
    "\u3001\u3002\u300c\u300d\uff01\uff08\uff09\uff0c\uff1f\u060c\u061f\u0964"  # other scripts'
)
LONGEST_WORD = 20  # characters; an exported graph needs a limit

_MARKS = "[" + "".join(f"\\x{{{ord(mark):x}}}" for mark in SEPARATORS[1:]) + "]+"
_BLOCK = 2**24  # characters
_MOST_CUT_OFF = 0.05  # of the characters


class Words:
    """The words of some texts, in order and in lower case. If `cut`, long ones are shortened."""

    def __init__(self, texts: Sequence[str], cut: bool = False) -> None:
        spaced = pc.replace_substring_regex(_as_arrow(texts), _MARKS, " ")
        lists = pc.split_pattern(spaced, " ")
        tokens = lists.flatten().dictionary_encode()
        composed = [unicodedata.normalize("NFC", own) for own in tokens.dictionary.to_pylist()]
        places, end = {"": -1}, LONGEST_WORD if cut else None
        codes = np.array(
            [places.setdefault(word[:end], len(places) - 1) for word in lowered(composed)], np.int64
        )[tokens.indices.to_numpy()]
        self.count, self.cut = len(texts), cut
        self.distinct = [*places][1:]
        self.codes: Ints = codes[codes >= 0]  # positions in `distinct`
        self.rows: Ints = lists.value_parent_indices().to_numpy()[codes >= 0].astype(np.int64)

    @classmethod
    def for_learning(cls, texts: Sequence[str]) -> "Words":
        """Cut, unless that loses much of a script that has no spaces between its words."""
        whole = cls(texts)
        excess = np.array([max(len(word) - LONGEST_WORD, 0) for word in whole.distinct], np.int64)
        if not excess.any():
            whole.cut = True
            return whole
        excess *= [bool(UNSPACED.search(word)) for word in whole.distinct]
        needed = excess[whole.codes].sum() > _MOST_CUT_OFF * whole.lengths.sum()
        return whole if needed else cls(texts, cut=True)

    @cached_property
    def presence(self) -> sparse.csr_array:
        """Texts × distinct words, with a 1 for each word that a text has."""
        return incidence(self.rows, self.codes, (self.count, len(self.distinct)))

    @property
    def lengths(self) -> Floats:
        """The characters in each text's words."""
        sizes = np.fromiter(map(len, self.distinct), float, len(self.distinct))
        return np.bincount(self.rows, sizes[self.codes], self.count).astype(float)

    def pairs(self, numbers: Ints, size: int) -> tuple[Ints, Ints]:
        """The text and the key of each two neighbours whose `numbers` are from 0 to `size`."""
        own = numbers[self.codes]
        kept = (self.rows[1:] == self.rows[:-1]) & (own[1:] >= 0) & (own[:-1] >= 0)
        return self.rows[1:][kept], own[:-1][kept] * size + own[1:][kept]


def grams(word: str) -> list[str]:
    """Those of 3 and 4 characters, with a space at each end of the word, and with repeats.

    An emoji or a character of a script without spaces also counts alone, and with the next such.
    """
    padded = f" {word} "
    found = [padded[k : k + size] for size in (3, 4) for k in range(len(padded) - size + 1)]
    for run in () if word.isascii() else SYMBOLS.findall(word):
        found += [*run, *map(str.__add__, run, run[1:])]
    return found


def lowered(texts: Sequence[str]) -> list[str]:
    """Character by character, which `str.lower` does not do."""
    return pc.utf8_lower(_as_arrow(texts)).to_pylist()


def incidence(rows: Ints, columns: Ints, shape: tuple[int, int]) -> sparse.csr_array:
    """A 1 at each of these places, however often it is named."""
    matrix = sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape)
    matrix.data[:] = 1
    return matrix


def blocks(texts: Sequence[str]) -> Iterator[slice]:
    """Runs of texts whose words fit in little memory."""
    block = np.fromiter(map(len, texts), np.int64, len(texts)).cumsum() // _BLOCK
    starts = np.flatnonzero(np.diff(block, prepend=-1)).tolist()
    return map(slice, starts, [*starts[1:], len(texts)])


def _as_arrow(texts: Sequence[str]) -> pa.Array:
    try:
        return pa.array(texts, pa.large_string())
    except UnicodeEncodeError:  # half of a surrogate pair, as is left where an emoji was cut
        return pa.array([re.sub("[\ud800-\udfff]", " ", own) for own in texts], pa.large_string())
