"""The few columns that a model gets from a text: its length, and weighted sums of its n-grams."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from hashlib import blake2b
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain._base.blas import one_blas_thread
from woodgrain._base.seeds import generator
from woodgrain._base.stored import Fields, checked_texts, form, require
from woodgrain.data.steps import Filled, Inputs, Step, quoted
from woodgrain.data.text.pretrained import Embedding
from woodgrain.data.text.vocabulary import Vectors, Vocabulary
from woodgrain.data.text.words import Words, blocks
from woodgrain.reading.numerals import LEAST_ROWS

if TYPE_CHECKING:
    from woodgrain.data.columns import Columns
    from woodgrain.data.schema import Schema

QUANTILES = 256
_MOST_ROWS, _MOST_CHARACTERS = 100_000, 25_000_000  # to learn from
_DIRECTIONS, _SPARE_DIRECTIONS, _PASSES = 8, 6, 4
_ROWS_A_DIRECTION = 20


class Role(NamedTuple):
    """What one output of a `TextModel` is."""

    kind: str  # "length", "direction" or "score"
    of: str  # "words" or "embedding"
    label: str  # a direction's number, or one of `scored`


@dataclass(frozen=True, eq=False)
class TextModel:
    """Its outputs are the root of a text's length, its latent directions, and then its scores.

    A score is a linear model's estimate of the target, or of one class, from the text alone. The
    outputs of any `embedding` follow.
    """

    vocabulary: Vocabulary
    weights: Array  # n-grams × the directions and scores, in single precision
    scored: tuple[str, ...]  # for each score, its class as it prints; for numbers "" or "rank"
    # `QUANTILES` of the filled training cells: for each output, and last for `unknown_shares`.
    usual: Floats
    embedding: Embedding | None = None

    @property
    def width(self) -> int:
        return len(self.roles)

    @cached_property
    def roles(self) -> tuple[Role, ...]:
        roles = [Role("length", "", "")]
        parts: dict[str, TextModel | Embedding | None] = {
            "words": self,
            "embedding": self.embedding,
        }
        for name, part in parts.items():
            if part is not None:
                count = part.weights.shape[1] - len(part.scored)
                roles += [Role("direction", name, str(k + 1)) for k in range(count)]
                roles += [Role("score", name, label) for label in part.scored]
        return tuple(roles)

    @cached_property
    def key(self) -> bytes:
        """The same for equal models, such as those that a mixture's members are loaded with."""
        known = self.vocabulary
        names = " ".join(known.words + known.grams).encode()
        arrays = known.counts, self.weights, *([self.embedding.weights] if self.embedding else [])
        return blake2b(b"".join([names, *(own.tobytes() for own in arrays)])).digest()

    def outputs(self, columns: Columns, j: int) -> Floats:
        """Rows × `width`. Inside a fit, no row's own target has reached its scores."""
        if j in columns.texts and columns.texts[j].model.key == self.key:
            return columns.texts[j].values
        if (j, self.key) not in columns.cache:
            found = transformed(self.vocabulary, self._double, columns, j)
            if self.embedding is not None:
                found = np.hstack([found, self.embedding.outputs(columns.strings(j))])
            columns.cache[j, self.key] = found
        return columns.cache[j, self.key]

    def novelty(self, texts: Sequence[str]) -> tuple[Floats, Floats, list[str]]:
        """Each text's length and share of unknown words, and those words, commonest first."""
        words = Words(texts, self.vocabulary.cut)
        unknown = self.vocabulary.numbers(words) < 0
        order = np.argsort(-words.presence.sum(axis=0), kind="stable")
        named = [words.distinct[k] for k in order[unknown[order]]]
        return words.lengths, unknown_shares(words, unknown), named

    @cached_property
    def _double(self) -> Floats:
        return self.weights.astype(float)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return TextModel, tuple(getattr(self, own.name) for own in fields(self))  # no caches


@dataclass(frozen=True, eq=False)
class TextOutput(Filled, name="text"):
    """One output of a `TextModel`. A missing cell is an empty text, and is never filled."""

    model: TextModel
    output: int
    may_be_missing = False

    @property
    def is_direction(self) -> bool:
        return self.model.roles[self.output].kind == "direction"

    def encode(self, inputs: Inputs, out: Floats) -> None:
        assert inputs.columns is not None
        out[:, 0] = self.model.outputs(inputs.columns, self.source)[:, self.output]

    def terms(self, schema: Schema) -> list[str]:
        name, (kind, of, label) = quoted(schema.names[self.source]), self.model.roles[self.output]
        if kind == "length":
            return [f"sqrt(length({name}))"]
        if kind == "direction":
            return [f"[direction {label} of the {of} of {name}]"]
        return [f"[score of the {of} of {name}{f' for {label!r}' if label else ''}]"]

    def fits(self, schema: Schema) -> bool:
        return schema.kinds[self.source].worded and 0 <= self.output < self.model.width


class TextFeatures(NamedTuple):
    """A model, and its outputs for some training rows."""

    model: TextModel
    values: Floats

    def take(self, rows: Array | slice) -> TextFeatures:
        return self._replace(values=self.values[rows])


class Corpus:
    """What is learnt from a column without a target, from a sample if the rows are many."""

    def __init__(self, columns: Columns, j: int) -> None:
        texts, self._columns, self._j = columns.strings(j), columns, j
        most = min(_MOST_ROWS, len(texts) * _MOST_CHARACTERS // max(sum(map(len, texts)), 1))
        self.rows: Ints = np.arange(len(texts))
        if most < len(texts):
            self.rows = np.sort(generator(0, "text").choice(len(texts), max(most, 1), False))
        words = Words.for_learning([texts[row] for row in self.rows.tolist()])
        self.vocabulary = Vocabulary.learn(words)
        self._vectors, self._lengths = self.vocabulary.vectors(words), words.lengths
        self.vectors = self._vectors.single()
        # As new rows will find it: a word is known only if enough other rows have it.
        others = np.append(self.vocabulary.counts - 1, 0)[self.vocabulary.numbers(words)]
        self._unknown = unknown_shares(words, others < LEAST_ROWS)

    def outputs(self, weights: Array, rows: Array | slice = slice(None)) -> Floats:
        """For these rows of the column: the root of the length, and the sums with these weights."""
        if len(self.rows) == len(self._columns):
            return _outputs(self._lengths, self._vectors, weights)[rows]
        return transformed(
            self.vocabulary, weights.astype(float), self._columns.take(rows), self._j
        )

    def features(
        self,
        weights: Array,
        values: Floats,
        scored: Sequence[str] = (),
        embedding: Embedding | None = None,
    ) -> TextFeatures:
        own = np.column_stack([values[self.rows], self._unknown])[self._lengths > 0]
        ranks = ((np.arange(QUANTILES) + 0.5) / QUANTILES * len(own)).astype(int)
        usual = np.sort(own, axis=0)[ranks] if len(own) else np.zeros((QUANTILES, own.shape[1]))
        weights = np.ascontiguousarray(weights, np.float32)
        return TextFeatures(
            TextModel(self.vocabulary, weights, tuple(scored), usual, embedding), values
        )


def directions(vectors: Vectors) -> Array:
    """The leading right singular vectors, by subspace iteration: latent semantic analysis."""
    rows, size = vectors.texts.shape[0], vectors.terms.shape[1]
    count = min(_DIRECTIONS, size, rows // _ROWS_A_DIRECTION + 1)
    basis = generator(0, "text").standard_normal((size, count + _SPARE_DIRECTIONS), np.float32)
    if not count:
        return basis[:, :0]
    with one_blas_thread:
        for _ in range(_PASSES):
            basis = vectors.transposed_times(np.linalg.qr(vectors.times(basis))[0])
        axes, sizes, _ = np.linalg.svd(basis, full_matrices=False)
    axes = axes[:, :count][:, sizes[:count] > 1e-3 * sizes[0]]
    return axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])


def text_model(columns: Columns, j: int) -> TextModel:
    """That of the fit that these rows belong to, or else one that knows no target."""
    if j in columns.texts:
        return columns.texts[j].model
    if (j, TextModel) not in columns.cache:
        weights = directions((corpus := Corpus(columns, j)).vectors)
        model, values = corpus.features(weights, corpus.outputs(weights))
        columns.cache.update({(j, TextModel): model, (j, model.key): values})
    return columns.cache[j, TextModel]


def text_models(steps: Sequence[object]) -> dict[int, TextModel]:
    """Those of an encoder's steps, by the position of the column."""
    return {step.source: step.model for step in steps if isinstance(step, TextOutput)}


def with_text_outputs(columns: Columns, steps: Sequence[object]) -> Columns:
    """So that rows taken from these do not read their texts again, for each member of a mixture."""
    models = text_models(steps).items()
    return replace(columns, texts={j: TextFeatures(m, m.outputs(columns, j)) for j, m in models})


def unknown_shares(words: Words, unknown: Array) -> Floats:
    """The share of each text's words that are `unknown`, which marks the distinct words."""
    return (words.presence @ unknown) / np.maximum(words.presence.sum(axis=1), 1)


def transformed(vocabulary: Vocabulary, weights: Floats, columns: Columns, j: int) -> Floats:
    """Each distinct text is read once, and only a block of them at a time."""
    codes, distinct = pd.factorize(np.array(columns.strings(j), object))
    found = np.empty((len(distinct), 1 + weights.shape[1]))
    for block in blocks(texts := distinct.tolist()):
        words = Words(texts[block], vocabulary.cut)
        found[block] = _outputs(words.lengths, vocabulary.vectors(words), weights)
    return found[codes]


def _outputs(lengths: Floats, vectors: Vectors, weights: Floats) -> Floats:
    return np.column_stack([np.sqrt(lengths), vectors.sums(weights)])


@form.register
def _form(model: TextModel, file: Fields) -> None:
    vocabulary = file.part("vocabulary", Vocabulary)
    count = file.array("weights", len(vocabulary), None, dtype=np.float32).shape[1]
    require(len(file.field("scored", checked_texts)) <= count, "a text lacks a score")
    if embedding := file.part("embedding", Embedding, optional=True):
        count += embedding.weights.shape[1]
    file.array("usual", QUANTILES, count + 2)


def scored_texts(steps: Sequence[Step]) -> set[int]:
    """The columns that have a score, and whose values no model may therefore single out.

    Within one value, a cross-fitted score is the value's total less the row's own part, so a model
    that knew both could work out the row's target. A cross-fitted target encoding does no harm.
    """
    outputs = (step for step in steps if isinstance(step, TextOutput))
    return {step.source for step in outputs if step.model.roles[step.output].kind == "score"}
