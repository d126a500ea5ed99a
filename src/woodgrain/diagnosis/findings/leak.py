"""A column that tells the target too well, as a copy or a later consequence of it would.

Strength alone is no sign of a leak. What marks one is that the other columns together come nowhere
near it, so each strong column is put to a refit without it. A few forms need no such proof, since
honest measurements do not take them: a copy, bands of the target, or empty cells that follow it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Bools, Floats, Ints
from woodgrain._base.deadline import OutOfTime
from woodgrain._base.words import listed, percent
from woodgrain.data.problem import Problem
from woodgrain.data.time_order import time_column
from woodgrain.diagnosis.finding import Finding, flag_value
from woodgrain.diagnosis.findings.context import Context
from woodgrain.diagnosis.findings.drop import Drop
from woodgrain.diagnosis.findings.words import leaking_word, without_word
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.scores import SCORES, Score

_FEWEST_ROWS = 20
_BINS = 32
_MOST_TRIED = 3
# Shares of the target's variance that a column explains alone.
_STRONG_MISSING, _STRONG, _VERY_STRONG, _PERFECT = 0.25, 0.55, 0.8, 0.98
_TOO_STRONG_MISSING = 0.3
_TOO_STRONG_FOR_CLASSES, _TOO_STRONG_FOR_NUMBERS = 0.85, 0.95
_FEW_VALUES = 10
_NEAR_COPIES = 0.97  # the rank correlation of two columns; a petal's length and width reach 0.94
# An honest measurement blurs into the next band, and few of its rows are in their own.
_FEWEST_BANDS, _IN_BAND = 4, 0.8
_UNRIVALLED = 0.15  # of a guess's error, which the other columns leave
_NEEDED = 2.0  # times the error with the column, that without it
# A value gives one class away if it is so pure, on so large a part of the class.
_PURE, _COVERS = 0.995, 0.2
_SURPRISES = 0.3  # of those rows, which the other columns would have put in another class


class Suspect(NamedTuple):
    column: int
    explained: float
    how: str  # the evidence in words
    coarse: bool = False  # whether it has few values, like a recoding of the target
    by_missing: bool = False  # whether its empty cells tell the target, which honest ones seldom do
    derived: bool = False  # whether its form shows that it was made from the target
    certain: Bools | None = None  # the rows whose class it tells, if it tells only one class
    word: str | None = None  # in a text, if that alone is suspected


def applies(context: Context) -> bool:
    return len(context.sample) >= max(_FEWEST_ROWS, 3 * len(context.sample.classes))


def find(context: Context) -> Iterator[Finding]:
    if not applies(context):
        return
    sample = context.sample
    screened = (_screen(sample, j) for j in range(sample.columns.shape[1]))
    suspects = [one for one in screened if one and not _carries_a_trend(sample, one)]
    suspects.sort(key=lambda suspect: -suspect.explained)
    # Two leaks hide each other from a refit without one, so the likeliest go out together.
    alike = [
        s
        for s in suspects
        if s.derived or s.by_missing or (s.coarse and s.explained >= _TOO_STRONG_FOR_CLASSES)
    ]
    if len(alike) > _MOST_TRIED:
        alike = [suspect for suspect in alike if suspect.explained >= _PERFECT]
    trials = [alike] * (len(alike) > 1) + [[suspect] for suspect in suspects[:_MOST_TRIED]]
    notes = []
    for found in filter(None, (_tried(context, trial) for trial in trials)):
        if found.severity == "warning":
            yield found
            return
        notes.append(found)
    # Honest measurements also come in near copies, as a size and a weight do, so these get a note.
    if not notes and 1 < len(copies := _near_copies(sample, suspects)) <= _MOST_TRIED + 1:
        notes += filter(None, [_tried(context, copies, severity="note")])
    yield from notes[:1]


def leaking_columns(findings: Iterable[Finding]) -> tuple[str, ...]:
    """The columns that alone tell the target all but perfectly."""
    leaks = (one for one in findings if one.evidence.get("explained_alone", 0) >= _PERFECT)
    return tuple(column for leak in leaks for column in leak.columns)


def _carries_a_trend(sample: Problem, suspect: Suspect) -> bool:
    """A row's own time and series are known beforehand, and a number may well follow a date."""
    if (time := sample.structure.time) is not None and sample.columns.levels[suspect.column]:
        keys = pd.DataFrame({"time": time, "series": sample.columns.values[:, suspect.column]})
        return 2 * keys["time"].nunique() <= len(keys) and not keys.duplicated().any()
    if suspect.column == time_column(sample.columns, sample.structure):
        return True
    dated = sample.columns.kinds[suspect.column].dated and sample.values is not None
    return dated and not (suspect.by_missing or suspect.derived)


def _near_copies(sample: Problem, suspects: list[Suspect]) -> list[Suspect]:
    """The first suspect, and those that rise or fall with it."""
    cells = pd.DataFrame(sample.columns.values[:, [suspect.column for suspect in suspects]]).rank()
    alike = cells.corr().abs().to_numpy()[:1].ravel() >= _NEAR_COPIES
    return [suspect for suspect, same in zip(suspects, alike, strict=True) if same]


def _tried(context: Context, suspects: list[Suspect], severity: str = "warning") -> Finding | None:
    """`severity` is the most that it may be."""
    sample, first = context.sample, suspects[0]
    dropped = [suspect.column for suspect in suspects]
    names = tuple(sample.columns.names[j] for j in dropped)
    blanked = sample.columns.values.copy()
    blanked[:, dropped] = 0
    rest, word = replace(sample.columns, values=blanked), len(names) == 1 and first.word
    rest = without_word(sample.columns, first.column, word) if word else rest
    several, evidence = len(names) > 1, {"explained_alone": first.explained}
    them = "them" if several else "that word" if word else "it"
    try:
        with_it, without = context.shuffled, context.cross_validate(replace(sample, columns=rest))
    except OutOfTime:
        found: str | None = "warning" if first.derived else "untested"
        proof = f"The time limit did not allow a refit without {them}."
    else:
        found = _severity(context.score, first, with_it, without)
        proof = (
            f"A light model's {context.score.title} is {context.quoted(with_it)} with {them}, and "
            f"{context.quoted(without)} without."
        )
        evidence |= {"score_with": context.score(with_it), "score_without": context.score(without)}
    if found is None:
        return None
    if found != "warning" or (len(dropped) == blanked.shape[1] and not (first.derived or word)):
        severity = "note"  # a table's only column has none to be compared with
    verb = ("give" if several else "gives") if first.derived else "may give"
    claim = f"{listed(names)} {verb} the target away"
    if found == "note":  # honest columns are often this strong, as a flat's area is for its rent
        claim = f"The score rests largely on {listed(names)}"
    action = (
        f"If you would not know {them} at the time of a prediction, leave {them} out with "
        f"--drop {flag_value(names)}."
    )
    if word:
        action = (
            "If that word is written only once the target is known, take it out of the text, or "
            f"leave the column out with --drop {flag_value(names)}."
        )
    return Finding("leak", severity, names, f"{claim}: {first.how}. {proof}", action, evidence)


def _severity(score: Score, suspect: Suspect, with_it: HeldOut, without: HeldOut) -> str | None:
    if suspect.certain is not None:  # do the other columns leave those rows in doubt?
        doubt = 1 - without.probabilities[suspect.certain, without.y[suspect.certain]]
        return "warning" if doubt.mean() >= _SURPRISES and doubt.sum() >= _FEWEST_ROWS else None
    drop = Drop.between(score, with_it, without)
    if suspect.derived or (suspect.by_missing and drop.sure):
        return "warning"
    before, after = drop.before, drop.after
    if with_it.classes:  # a leak of a rare class shows in the ranking, more than in the Brier score
        before, after = (2 - 2 * SCORES["roc_auc"](held) for held in (with_it, without))
    if not drop.sure or after <= _NEEDED * before:
        return None
    # Honest measurements reach this far, but as a rule the other columns then do well too.
    very_strong = with_it.classes and suspect.explained >= _VERY_STRONG
    alone = after >= _UNRIVALLED and (suspect.coarse or very_strong)
    limit = _TOO_STRONG_FOR_CLASSES if with_it.classes else _TOO_STRONG_FOR_NUMBERS
    return "warning" if alone or suspect.explained >= limit else "note"


def _screen(sample: Problem, j: int) -> Suspect | None:
    """The column as a suspect, if its values or its empty cells tell much of the target."""
    cells, own = sample.columns.values[:, j], sample.structure.weights
    weights = np.ones(len(sample)) if own is None else own
    weights = weights / np.bincount(sample.labels, weights)[sample.labels]
    most = max(min(_BINS, len(sample) // 8), 2 * len(sample.classes))
    bins = _bins(cells, sample.columns.levels[j] is not None, weights, most)
    missing = np.isnan(cells)
    explained = 1.0 if _tells_every_class(sample, j) else _explained(sample, bins, weights)
    by_missing = _explained(sample, 1 * missing, weights) if missing.any() else 0.0
    of = "the target's variance" + ", with classes counted equally" * (sample.values is None)
    if by_missing >= max(_STRONG_MISSING, 0.9 * explained):
        how = f"whether it is empty explains {percent(by_missing, 0)} of {of}"
        return Suspect(
            j,
            by_missing,
            how,
            coarse=True,
            by_missing=True,
            derived=by_missing >= _TOO_STRONG_MISSING,
        )
    if explained >= _STRONG:
        how = f"alone, {sample.columns.names[j]!r} explains {percent(explained, 0)} of {of}"
        coarse = len(np.unique(bins)) <= max(_FEW_VALUES, len(sample.classes) + 1)
        in_band = _in_band(sample.values, bins) if sample.values is not None else 0.0
        if in_band >= _IN_BAND:
            how += f", and its values mark off bands of the target in {percent(in_band, 0)} of rows"
        derived = explained >= _PERFECT or in_band >= _IN_BAND
        return Suspect(j, explained, how, coarse, derived=derived)
    if sample.columns.kinds[j].worded and (leak := leaking_word(sample, j)):
        derived = leak.covered >= _PERFECT or leak.word is None
        certain = None if derived else leak.rows
        explained = max(explained, leak.covered / max(len(sample.classes) - 1, 1))
        return Suspect(j, explained, leak.how, derived=derived, certain=certain, word=leak.word)
    return _one_class(sample, j, explained) if sample.values is None else None


def _tells_every_class(sample: Problem, j: int) -> bool:
    """Whether each value has one class and, among numbers, each class has one stretch.

    Bins would blur such a column where it has many levels, or where a class ends inside a bin.
    """
    values, levels = np.fmin(sample.columns.values[:, j], np.inf), sample.columns.levels[j]
    if not sample.classes.size or (levels and 3 * len(np.unique(values)) > len(values)):
        return False
    order = np.argsort(values)
    values, labels = values[order], sample.labels[order]
    changes = labels[1:] != labels[:-1]
    if (changes & (values[1:] == values[:-1])).any():
        return False
    return bool(levels or changes.sum() < len(sample.classes))


def _in_band(y: Floats, bins: Ints) -> float:
    """The share of rows that lie in their bin's own range, if each bin gets a run of the target."""
    by_bin = pd.Series(y).groupby(bins).agg(["median", "size"]).sort_values("median")
    sizes, ordered = by_bin["size"], np.sort(y)
    shares = sizes.groupby(by_bin["median"]).sum() / len(y)  # bins with one median are one band
    if 1 / (shares @ shares) < _FEWEST_BANDS:
        return 0.0
    ends = sizes.cumsum()
    low, high = ordered[(ends - sizes).loc[bins]], ordered[ends.loc[bins] - 1]
    return float(np.mean((low <= y) & (y <= high)))


def _one_class(sample: Problem, j: int, explained: float) -> Suspect | None:
    """A column that is filled, or empty, or unusual, for one class only: a date of leaving."""
    cells, levels = sample.columns.values[:, j], sample.columns.levels[j]
    codes, values = pd.factorize(cells)
    counts = np.bincount(codes + 1)[1:]
    parts = {"is empty": codes < 0, "is filled": codes >= 0}
    for rank, code in enumerate(np.argsort(-counts)[: _BINS if levels else 2]):
        value = repr(levels[int(values[code])]) if levels else f"{values[code]:g}"
        parts[f"is {value}"] = codes == code
        if rank == 0 and 2 * counts[code] > len(cells):
            parts[f"is not {value}"] = codes != code
    for words, rows in parts.items():
        seen = np.bincount(sample.labels[rows], minlength=len(sample.classes))
        label, total = int(seen.argmax()), int(seen.sum())
        enough = max(_FEWEST_ROWS, _COVERS * sample.counts[label], _PURE * total)
        if seen[label] >= enough and sample.shares[label] <= 1 - _SURPRISES:
            how = (
                f"{percent(seen[label] / total)} of the rows in which it {words} are of class "
                f"{str(sample.classes[label])!r}, against {percent(sample.shares[label])} of all"
            )
            return Suspect(j, explained, how, certain=rows)
    return None


def _bins(cells: Floats, is_category: bool, weights: Floats, most: int) -> Ints:
    """A category's commonest values, or a number's quantiles. Missing values are bin 0."""
    bins, filled = np.zeros(len(cells), np.int64), ~np.isnan(cells)
    _, codes = np.unique(cells[filled], return_inverse=True)
    mass = np.bincount(codes, weights[filled])
    if is_category or len(mass) <= most:
        places = np.minimum(np.argsort(np.argsort(-mass)), most)
    else:
        places = ((mass.cumsum() - mass / 2) / mass.sum() * most).astype(np.int64)
    bins[filled] = 1 + places[codes]
    return bins


def _explained(sample: Problem, bins: Ints, weights: Floats) -> float:
    """The R² of answering each row with the mean of the other rows in its bin.

    Classes count equally, so a leak of a rare class is as plain as any. Numbers count by rank.
    """
    others = np.bincount(bins, weights)[bins] - weights
    alone = np.bincount(bins)[bins] == 1
    others[alone | (others <= 0)] = 1
    if sample.values is not None:
        y = pd.Series(sample.values).rank().to_numpy()
        y = y - np.average(y, weights=weights)
        answers = (np.bincount(bins, weights * y)[bins] - weights * y) / others
        return float(1 - weights @ (y - answers) ** 2 / max(weights @ y**2, 1e-12))
    classes = len(sample.classes)
    mass = np.bincount(bins * classes + sample.labels, weights, (bins.max() + 1) * classes)
    mass = mass.reshape(-1, classes)
    own = mass[bins, sample.labels]
    squares = (mass**2).sum(axis=1)[bins] - own**2 + (own - weights) ** 2
    briers = 1 - 2 * (own - weights) / others + squares / others**2
    return float(1 - np.average(briers, weights=weights) / (1 - 1 / classes))
