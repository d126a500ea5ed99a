"""A text's features as ONNX operators. The rules are those of `Words` and `Vocabulary.vectors`.

No standard operator takes a string apart into characters. So each character of the vocabulary gets
a number, and a regular expression reads one bit of the number at one place of every word.
"""

import string
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from woodgrain._base.errors import InputError
from woodgrain._base.seeds import generator
from woodgrain.data.text.features import TextModel
from woodgrain.data.text.words import LONGEST_WORD, SEPARATORS, lowered
from woodgrain.serving.export.builder import DOUBLE, FLOAT, INT, Value
from woodgrain.serving.export.packing import packed

_UNKNOWN, _SPACE = 1, 2  # the numbers of characters; 0 lies beyond a word's end
_LAST_CAPITAL = 0x1E921


def outputs(cells: Value, model: TextModel, name: str) -> Value:
    """`TextModel.outputs` of rows × 1 of strings."""
    graph, known = cells.graph, model.vocabulary
    if model.embedding is not None:
        raise InputError(
            f"Column {name!r} is read by a pretrained encoder, which the export cannot hold. "
            "For a model that can be exported, fit again without --text-encoder."
        )
    if not known.cut:
        raise InputError(
            f"Column {name!r} holds text with no spaces between its words, which ONNX's operators "
            "cannot take apart. For a model that can be exported, put spaces between the words, or "
            "leave the column out (--drop), and fit again."
        )
    count = graph.rows(cells)
    words, rows = _split(cells, count)
    lower = graph("StringNormalizer", words, case_change_action="LOWER", locale="C")
    distinct, _, places, _ = graph.several(4, "Unique", lower)
    letters = sorted({*"".join(known.words + known.grams), *string.ascii_lowercase} - {" "})
    numbers = {letter: k for k, letter in enumerate([" ", *letters], _SPACE)}
    spelt = _spelt(distinct, numbers)
    lengths = (spelt >= 1).to(INT).sum(1, keep=True)

    # A word's key is a random sum of its characters' numbers, which stays within 64 bits.
    factors = generator(0, "words").integers(2**42, size=(LONGEST_WORD, 1))
    keys = spelt @ factors
    own = _place(
        keys, [_key(word, numbers, factors[:, 0].tolist()) for word in known.words], 0, len(known)
    )
    ngrams = graph.concat([own, _grams(spelt, lengths, numbers, model)])
    sizes = graph.constant(np.append(known.sizes, 0)[:, None])
    weights = np.pad(model.weights, ((0, 1), (0, 0))).astype(float)
    table = graph.concat([sizes, *([packed(graph, weights)] if weights.size else [])]) * sizes

    def by_row(amounts: Value, rows: Value, width: int) -> Value:
        zeros = graph("Expand", 0.0, graph("Concat", (count + 1).reshape(1), [width], axis=0))
        sums = graph("ScatterND", zeros, rows.reshape(-1, 1), amounts, reduction="add")
        return graph("Slice", sums, [0], count.reshape(1), [0])

    def once_a_row(amounts: Value, kinds: Value, rows: Value) -> Value:
        """Of the `amounts` for each occurrence, one of each of the `kinds` counts in a row."""
        firsts = graph.several(2, "Unique", kinds * (count + 1) + rows)[1]
        return by_row(graph("Gather", amounts, firsts), rows.at(firsts), model.width)

    # Words with an unknown character may differ in just that.
    strange = graph("Equal", spelt, _UNKNOWN).to(INT).sum(1, keep=True) >= 1
    apart = -1 - graph("Range", 0, graph.rows(keys), 1).reshape(-1, 1)
    kinds = graph.several(3, "Unique", graph("Where", strange, apart, keys).reshape(-1))[2]
    each = graph("Gather", graph("Gather", table, ngrams).sum(1), places)
    sums = once_a_row(each, kinds.at(places), rows)

    first = own.reshape(-1).at(places)
    second, later = (graph("Concat", _tail(v), [-1], axis=0) for v in (first, rows))
    paired = graph(
        "And", graph("Equal", rows, later), graph("Max", first, second) <= len(known) - 1
    )
    pairs = graph("Where", paired, first * len(known.words) + second, -1)
    pairs = _place(pairs, known.pairs.tolist(), len(known.words), len(known))
    sums += once_a_row(graph("Gather", table, pairs), pairs, rows)

    norms = graph("Sqrt", graph("Max", sums.take([0]), 1.0))
    scaled = (sums / norms).to(FLOAT).to(DOUBLE)
    length = graph("Sqrt", by_row(graph("Gather", lengths.to(DOUBLE), places), rows, 1))
    return graph("Where", np.arange(model.width) == 0, length, scaled)


def _split(cells: Value, count: Value) -> tuple[Value, Value]:
    """The words in order, and the row of each. A spare row keeps every tensor from being empty."""
    graph = cells.graph
    words = graph("Concat", cells.reshape(-1), np.array(["x"], object), axis=0)
    rows = graph("Range", 0, count + 1, 1)
    for mark in SEPARATORS:
        parts = graph.several(2, "StringSplit", words, delimiter=mark)[0]
        filled = graph("Not", graph("Equal", parts, "")).reshape(-1)
        rows = graph(
            "Compress", graph("Expand", rows.reshape(-1, 1), graph("Shape", parts)), filled
        )
        words = graph("Compress", parts, filled)
    return words, rows


def _spelt(words: Value, numbers: dict[str, int]) -> Value:
    """Words × `LONGEST_WORD`: the number of each character, in either case."""
    graph, bits = words.graph, max(numbers.values()).bit_length()
    every = [chr(code) for code in range(_LAST_CAPITAL + 1) if not 0xD800 <= code <= 0xDFFF]
    cased = numbers | {
        c: numbers[low] for c, low in zip(every, lowered(every), strict=True) if low in numbers
    }
    classes = [f"[^{_escaped(c for c in cased if not cased[c] & 1)}]"]
    classes += [f"[{_escaped(c for c in cased if cased[c] >> bit & 1)}]" for bit in range(1, bits)]
    column = words.reshape(-1, 1)
    found = graph.concat(
        [
            graph("RegexFullMatch", column, pattern=f"(?s).{{{place}}}{own}.*")
            for place in range(LONGEST_WORD)
            for own in classes
        ]
    )
    return (found.to(INT).reshape(-1, bits) @ (1 << np.arange(bits))).reshape(-1, LONGEST_WORD)


def _grams(spelt: Value, lengths: Value, numbers: dict[str, int], model: TextModel) -> Value:
    """Words × places: the position of the character n-gram at each, if the model knows it."""
    graph, known, places = spelt.graph, model.vocabulary, np.arange(LONGEST_WORD + 2)
    ends = graph("Or", places == 0, graph("Equal", places, lengths + 1))
    padded = graph("Pad", spelt, [0, 1, 0, 1]) + ends.to(INT) * _SPACE
    powers = (max(numbers.values()) + 1) ** np.arange(4)[::-1]
    keys = [
        padded.take(sliding_window_view(places, size).copy()) @ powers[-size:]
        for size in sorted({3, *map(len, known.grams)})
    ]
    table = [_key(gram, numbers, powers[-len(gram) :].tolist()) for gram in known.grams]
    return _place(graph.concat(keys), table, known.first_gram, len(known))


def _key(text: str, numbers: dict[str, int], factors: Sequence[int]) -> int:
    return sum(numbers[letter] * factor for letter, factor in zip(text, factors, strict=False))


def _place(keys: Value, table: list[int], start: int, unknown: int) -> Value:
    """Each key's position in the `table`, counted from `start`."""
    return keys.graph(
        "LabelEncoder",
        keys,
        keys_int64s=[-1, *table],
        values_int64s=[unknown, *range(start, start + len(table))],
        default_int64=unknown,
    )


def _tail(vector: Value) -> Value:
    return vector.graph("Slice", vector, [1], [2**62])


def _escaped(characters: Iterable[str]) -> str:
    return "".join(own if own.isalnum() else f"\\x{{{ord(own):x}}}" for own in characters)
