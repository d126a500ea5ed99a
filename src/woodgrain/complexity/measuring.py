"""`measure`: from a table to its profile."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import comb
from typing import Any

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Bools
from woodgrain._base.errors import InputError, check_count
from woodgrain._base.seeds import Seed
from woodgrain.complexity import resampling
from woodgrain.complexity.bayes import bayes_bounds
from woodgrain.complexity.catalogue import Measure, chosen
from woodgrain.complexity.computing import SEPARABLE, Computed, compute
from woodgrain.complexity.engine.cost import warn_if_many_pairs, warn_if_slow
from woodgrain.complexity.engine.encoded import EncodedProblem, Settings
from woodgrain.complexity.formulas.overlap import KIND_NEIGHBOURS
from woodgrain.complexity.profile import Profile
from woodgrain.data.encoder import Encoder
from woodgrain.data.problem import Problem, as_problem

MAX_PAIRS = 2000  # all the pairs of 63 classes

_NEED_NO_ENEMIES = {"boundary", "N1", "N3", "kDN", "R_value", "degOver", "CM"}
_OF_K_NEIGHBOURS = {"kDN", "R_value", "degOver", "CM"}
_OF_GIVEN_COUNTS = {"C1", "C2"}


def measure(
    X: Any,
    y: Any,
    *,
    measures: str | Iterable[str] = "ho",
    task: str | None = None,
    metric: str | None = None,
    scale: str = "range",
    max_rows: int | None = None,
    max_pairs: int | None = MAX_PAIRS,
    neighbours: int = 5,
    shuffled: bool = False,
    spread: bool = False,
    curve: bool = False,
    bayes: bool = False,
    repeats: int = 10,
    random_state: Seed = 0,
    n_jobs: int | None = -1,
) -> Profile:
    """Measure how hard it is to predict `y`, a class or a number, from the columns of `X`.

    Parameters
    ----------
    X, y
        An array or frame, which may have missing values, and a label or a number for each row.
    measures
        "ho" (the seven of Ho's paper), "survey" (the 22 of Lorena et al.), "overlap", "all", or a
        list of names. Only these are computed. A numeric target has twelve measures of its own,
        and gets them all unless some are named.
    task
        "classification" or "regression". By default it is chosen from `y`.
    metric
        "euclidean", "manhattan" or "gower". None is each measure's published distance.
    scale
        "range" (each column to 0..1), "standard" or "none". Gower's distance has its own.
    max_rows
        Measure a random sample of at most this many rows. Without it, every row is used.
    max_pairs
        Of more class pairs than this, measure a random sample. None measures them all.
    neighbours
        The k of kDN, R_value, degOver and CM.
    shuffled, spread, curve
        Also measure under shuffled labels; on random halves; on ever smaller samples.
    bayes
        Also estimate bounds on the lowest error that any classifier can reach. They hold only as
        the rows grow.
    repeats
        How many shuffles, and how many samples of each size.
    random_state
        Seeds the points between rows, the breaking of ties and any sample.
    n_jobs
        Threads; -1 is all cores. The result does not depend on it.
    """
    return measure_problem(
        as_problem(X, y, max_rows, random_state, task),
        measures,
        max_pairs=max_pairs,
        metric=metric,
        scale=scale,
        neighbours=neighbours,
        shuffled=shuffled,
        spread=spread,
        curve=curve,
        bayes=bayes,
        repeats=repeats,
        random_state=random_state,
        n_jobs=n_jobs,
    )


def measure_problem(
    problem: Problem,
    measures: str | Iterable[str] = "ho",
    *,
    encoder: Encoder | None = None,
    separable: bool = False,
    max_pairs: int | None = MAX_PAIRS,
    metric: str | None = None,
    scale: str = "range",
    neighbours: int = 5,
    shuffled: bool = False,
    spread: bool = False,
    curve: bool = False,
    bayes: bool = False,
    repeats: int = 10,
    random_state: Seed = 0,
    n_jobs: int | None = -1,
) -> Profile:
    """`measure` for a checked problem.

    Columns are encoded and scaled on all of its rows, unless an `encoder` is given. `separable`
    asks for the linear program even if no measure needs it.
    """
    entries = chosen(measures, problem.task)
    names = {entry.name for entry in entries}
    repeats = check_count("repeats (--repeats)", repeats, 2)
    settings = Settings.checked(scale, metric, neighbours, random_state, n_jobs)
    counts_neighbours = any(entry.function.startswith("overlap:") for entry in entries)
    settings = replace(
        settings,
        most_neighbours=max(settings.neighbours, KIND_NEIGHBOURS) if counts_neighbours else 1,
        wants_enemies=any(e.metric and e.name not in _NEED_NO_ENEMIES for e in entries),
        max_pairs=None if max_pairs is None else check_count("max_pairs (--max-pairs)", max_pairs),
        target_range=(problem.y.min(), problem.y.max()),
    )
    if bayes and problem.values is not None:
        raise InputError("bayes (--bayes) bounds an error of classification, not of regression.")
    data = EncodedProblem(problem, settings, encoder)
    costly = [*entries, *chosen("boundary")] if bayes else entries  # the bounds need its tree
    warn_if_slow(data, costly, runs=1 + repeats * (shuffled + (spread or curve) / 3))
    warn_if_many_pairs(data, entries, runs=1 + repeats * (shuffled + spread + curve))
    verdict = [SEPARABLE] if separable or "linear_nonlinearity" in names else []
    computed = compute(data, [*verdict, *entries])

    values = {name: value.number for name, value in computed.values.items()}
    found = computed.values.items()
    reasons = {name: value.reason for name, value in found if value.reason}
    more = {}
    if bayes:
        more["bayes"], withheld = bayes_bounds(data)
        reasons |= {"bayes": withheld} if withheld else {}
    if shuffled:
        more["shuffled"] = resampling.under_shuffled_labels(data, entries, repeats, values)
    if spread or curve:
        halves = resampling.on_subsamples(data, entries, repeats)
        if spread:
            more["spread"] = halves
        if curve:
            more["curve"] = resampling.against_size(data, entries, repeats, values, halves)
    return Profile(
        values=values,
        pairs=_pairs(data, entries, computed),
        classes=pd.DataFrame(
            {"class": problem.classes, "rows": data.counts[: len(problem.classes)]}
            | {name: value.per_class for name, value in found if value.per_class is not None}
        ),
        rows=len(problem),
        given_rows=int(problem.given_counts.sum()),
        columns=problem.columns.shape[1],
        dimensions=data.dimensions,
        duplicate_rows=data.rows.duplicates if data.is_ordered else None,
        conflicting_rows=data.rows.conflicts if data.is_ordered else None,
        task=problem.task,
        scale=scale,
        metric=metric,
        reasons=reasons,
        standard_errors={n: v.standard_error for n, v in found if v.standard_error is not None},
        notes=tuple(_notes(data, entries)),
        **more,
    )


def boundary_rows(
    problem: Problem,
    *,
    encoder: Encoder | None = None,
    scale: str = "range",
    random_state: Seed = 0,
    n_jobs: int | None = -1,
) -> Bools:
    """Whether each row ends an edge of the Euclidean spanning tree that joins two classes."""
    settings = replace(Settings.checked(scale, None, 1, random_state, n_jobs), wants_enemies=False)
    data = EncodedProblem(problem, settings, encoder)
    near = data.whole.near("euclidean")
    return near.in_given_order(near.crossings > 0)


def _notes(data: EncodedProblem, entries: Sequence[Measure]) -> list[str]:
    names = {entry.name for entry in entries}
    notes = data.notes({data.settings.metric or e.metric for e in entries if e.metric})
    if data.problem.sampling_weights is not None and names - _OF_GIVEN_COUNTS:
        but = " but C1 and C2" if names & _OF_GIVEN_COUNTS else ""
        notes.insert(
            len(data.problem.notes),
            f"All measures{but} are of the sample as drawn, so they overstate the rare classes.",
        )
    every = comb(len(data.counts), 2)
    if len(data.pairs) < every and any(entry.scope == "pair" for entry in entries):
        notes.append(
            f"Pairwise measures are estimated from a random {len(data.pairs):,} of the {every:,} "
            "class pairs. In measure, max_pairs (--max-pairs) sets how many."
        )
    if names & _OF_K_NEIGHBOURS:
        notes += data.neighbour_notes(by_pairs="R_value" in names)
    return notes


def _pairs(data: EncodedProblem, entries: Sequence[Measure], computed: Computed) -> pd.DataFrame:
    first, second = np.array(list(computed.pairs), np.int64).reshape(-1, 2).T
    found = list(computed.pairs.values())
    names = [entry.name for entry in entries if entry.scope == "pair"]
    reasons = [
        "; ".join(f"{name}: {pair[name].reason}" for name in names if pair[name].reason) or None
        for pair in found
    ]
    separable = [bool(p["separable"].number) if "separable" in p else None for p in found]
    return pd.DataFrame(
        {
            "class_a": data.problem.classes[first],
            "class_b": data.problem.classes[second],
            "rows": data.counts[first] + data.counts[second],
            "dimensions": data.dimensions,
            "separable": separable,
            **{name: [pair[name].number for pair in found] for name in names},
            "reason": np.array(reasons, dtype=object),
        }
    )
