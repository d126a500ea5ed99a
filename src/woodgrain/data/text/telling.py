"""The words that move a text's scores most: in one row, and over all the training rows."""

import string
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Floats
from woodgrain.data.text.features import TextModel
from woodgrain.data.text.words import Words, grams
from woodgrain.reading.text import UNSPACED

_IN_A_ROW, _IN_A_LIST = 3, 10
_LEAST_PUSH = 0.25  # of the strongest word's, in a row


def telling_words(
    models: Mapping[int, TextModel], names: Sequence[str], classes: Sequence[Any] = ()
) -> pd.DataFrame:
    """``column, toward, word, rows``: for each class, or for "higher" and "lower", strongest first.

    A word ranks by its weight and that of its n-grams, times the root of its `rows`.
    """
    found = [(names[j], *line) for j, own in models.items() for line in _listed(own, classes)]
    return pd.DataFrame(found, columns=["column", "toward", "word", "rows"])


def words_behind(
    model: TextModel, texts: Sequence[str], labels: Sequence[str], signs: Floats
) -> list[str]:
    """The few words of each text that most raise its score for a class, or by `signs` lower it.

    The label of a numeric target is "". A text with no such words is given as it is.
    """
    known, found = model.vocabulary, list(texts)
    left, right = known.vectors(words := Words(texts, known.cut))
    for label in set(labels):
        if (weights := _weights(model, label)) is None:
            continue
        pushes = right @ weights
        for row in (row for row, own in enumerate(labels) if own == label):
            terms = left.indices[left.indptr[row] : left.indptr[row + 1]]
            own, named = pushes[terms] * signs[row], list[str]()
            for place in np.argsort(-own, kind="stable")[: 2 * _IN_A_ROW]:
                if own[place] <= max(_LEAST_PUSH * own.max(), 0):
                    break
                if (term := terms[place]) >= len(words.distinct):
                    name = known.name(right.indices[right.indptr[term]])
                else:
                    name = _strongest_part(model, words.distinct[term], weights * signs[row])
                if _adds_to(named, name):
                    named.append(name)
            found[row] = ", ".join(named[:_IN_A_ROW]) or texts[row]
    return found


def _listed(model: TextModel, classes: Sequence[Any]) -> Iterator[tuple[str, str, int]]:
    known = model.vocabulary
    if not model.scored:
        return
    places = [k for k, word in enumerate(known.words) if not UNSPACED.search(word)]
    terms = known.vectors(Words([known.words[k] for k in places], known.cut)).terms
    unspaced = (k for k, gram in enumerate(known.grams, known.first_gram) if _is_phrase(gram))
    others = [*range(len(known.words), known.first_gram), *unspaced]
    places += others
    sides = [(str(label), str(label), 1) for label in classes]
    for toward, label, sign in sides or [("higher", "", 1), ("lower", "", -1)]:
        if (weights := _weights(model, label)) is None:
            continue
        pushes = sign * np.append(terms @ weights, (known.sizes * weights)[others])
        ranked = np.argsort(-pushes * np.sqrt(known.counts[places]), kind="stable")
        named: dict[str, int] = {}
        for k in ranked[: 5 * _IN_A_LIST]:
            name = known.name(places[k])
            if pushes[k] > 0 and _adds_to(named, name):
                named[name] = int(known.counts[places[k]])
        yield from ((toward, *pair) for pair in [*named.items()][:_IN_A_LIST])


def _weights(model: TextModel, label: str) -> Floats | None:
    """Of two classes, one has a score, and the other's is its negative."""
    scores = model.weights[:, model.weights.shape[1] - len(model.scored) :].astype(float)
    if label in model.scored:
        return scores[:, model.scored.index(label)]
    return -scores[:, 0] if len(model.scored) == 1 else None


def _strongest_part(model: TextModel, word: str, weights: Floats) -> str:
    """In a script without spaces a word is a whole clause, so one of its n-grams is named."""
    known = model.vocabulary
    places = [known.gram_places.get(gram) for gram in grams(word) if _is_phrase(gram)]
    pushes = {place: known.sizes[place] * weights[place] for place in places if place is not None}
    return known.name(max(pushes, key=pushes.__getitem__)) if pushes else word


def _is_phrase(gram: str) -> bool:
    return len(gram) > 1 and len(UNSPACED.findall(gram)) == len(gram)


def _adds_to(named: Iterable[str], name: str) -> bool:
    """Whether it shares no word with those. A lone letter, as "can't" leaves, says little."""
    if _is_phrase(name):
        return not any(name[k : k + 2] in other for other in named for k in range(len(name) - 1))
    lone = len(name) == 1 and name in string.ascii_letters
    return not (lone or any({*name.split()} & {*other.split()} for other in named))
