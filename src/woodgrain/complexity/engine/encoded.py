"""What a measure looks at: the encoded table, and the classes of it that are being compared."""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import comb
from typing import Any

import numpy as np

from woodgrain._base.arrays import Floats, down_columns
from woodgrain._base.errors import check_choice, check_count
from woodgrain._base.seeds import Seed, generator
from woodgrain._base.threads import in_threads
from woodgrain.classic.separation import Hyperplane, separate
from woodgrain.complexity.engine.kd_tree import KDTree
from woodgrain.complexity.engine.moments import Moments, moments
from woodgrain.complexity.engine.neighbourhood import Neighbourhood
from woodgrain.complexity.engine.ranks import Ranks
from woodgrain.complexity.engine.rows import Rows, order_rows
from woodgrain.complexity.engine.space import METRICS, Space, encoded_space, gower_space
from woodgrain.complexity.engine.workers import Workers, memoized, once
from woodgrain.data.copies import conflict_note, copy_notes
from woodgrain.data.encoder import SCALES, Encoder
from woodgrain.data.problem import Problem

_ROWS_WORTH_THREADS = 5000
_DEPENDENT = 1e-11  # of the largest singular value: the columns repeat each other that way


@dataclass(frozen=True)
class Settings:
    scale: str
    metric: str | None
    neighbours: int
    seed: int
    n_jobs: int | None
    most_neighbours: int = 1  # that any measure will ask for
    wants_enemies: bool = True  # far enemies are costly, and the spanning tree needs none
    max_pairs: int | None = None
    target_range: tuple[float, float] | None = None  # of the whole table, if this is a part of it

    @classmethod
    def checked(
        cls, scale: str, metric: str | None, neighbours: int, random_state: Seed, n_jobs: int | None
    ) -> "Settings":
        check_choice("scale", scale, SCALES)
        if metric is not None:
            check_choice("metric", metric, METRICS)
        neighbours = check_count("neighbours (--neighbours)", neighbours)
        seed = int(generator(random_state, "measures").integers(2**63))
        return cls(scale, metric, neighbours, seed, n_jobs)


class EncodedProblem:
    """A problem, encoded and scaled as a whole, with the work that its class pairs share."""

    def __init__(
        self, problem: Problem, settings: Settings, encoder: Encoder | None = None
    ) -> None:
        self.problem, self.settings, self.workers = problem, settings, Workers(settings.n_jobs)
        self.counts = problem.counts
        self._encoder = encoder
        self._store: dict[str, Any] = {}

    @once
    def whole(self) -> "ClassSubset":
        # Through a proxy, or the cycle would keep every array until the next collection.
        return ClassSubset(weakref.proxy(self), range(len(self.counts)))

    @once
    def rows(self) -> Rows:
        return order_rows(self.problem, self.settings.seed)

    @property
    def is_ordered(self) -> bool:
        return "rows" in vars(self)

    @once
    def pairs(self) -> list[tuple[int, int]]:
        """All class pairs, or a random `max_pairs` of them that share out the classes evenly."""
        classes, most = len(self.problem.classes), self.settings.max_pairs
        if most is None or comb(classes, 2) <= most:
            return list(self.problem.pairs())
        # Stand the classes in a ring at random, and pair each with the next, the next but one...
        ring = generator(self.settings.seed, "class pairs").permutation(self.whole.labels)
        step, place = np.divmod(np.arange(most), classes)
        pairs = np.sort([ring[place], ring[(place + step + 1) % classes]], axis=0)
        return sorted(zip(*pairs.tolist(), strict=True))

    @once
    def encoder(self) -> Encoder:
        if self._encoder is not None:
            return self._encoder
        columns = self.problem.columns
        if self.settings.scale == "standard":  # its sums round by the order of the rows
            columns = columns.take(self.rows.order)
        return Encoder.learn(columns, self.settings.scale)

    @once
    def dimensions(self) -> int:
        kinds = self.problem.columns.kinds
        plain = self._encoder is None and all(kind.plain for kind in kinds)
        return len(kinds) if plain else self.encoder.width

    @once
    def encoded(self) -> Floats:
        return self.encoder.apply(self.problem.columns)

    @once
    def cells(self) -> list[Floats]:
        """The encoded rows of each class."""
        return [self.encoded.take(members.rows, axis=0) for members in self.rows.classes]

    @once
    def moments(self) -> list[Moments]:
        size = np.maximum(
            down_columns(np.maximum, self.encoded), -down_columns(np.minimum, self.encoded)
        )
        return [moments(cells, size) for cells in self.cells]

    @once
    def target(self) -> Floats:
        """A numeric target, scaled to run from 0 to 1."""
        y = self.problem.y
        low, high = self.settings.target_range or (y.min(), y.max())
        return (y / 2 - low / 2) / (high / 2 - low / 2 or 1.0)

    @once
    def ranks(self) -> Ranks:
        """The rows come in order of target, which settles ties between them."""
        (members,) = self.rows.classes
        chain = np.append(members.ends[0, 0], members.ends[1])
        return Ranks.of(self.encoded, self.problem.y, members.rows[chain])

    @once
    def residuals(self) -> Floats:
        """Of the target's least-squares fit, for the rows in order of content."""
        X, y = self.cells[0] / 2 - self.cells[0][0] / 2, self.target[self.rows.order]
        X /= np.maximum(np.abs(X).max(axis=0), np.finfo(float).tiny)  # so that units do not matter
        X -= X.mean(axis=0)
        y -= y.mean()
        with self.workers.semaphore:
            return y - X @ np.linalg.lstsq(X, y, rcond=_DEPENDENT)[0]

    def notes(self, metrics: set[str]) -> list[str]:
        """What the work so far, under these distances, assumed or found odd."""
        notes, columns = list(self.problem.notes), self.problem.columns
        if not self.is_ordered:  # nothing looked at the cells
            return notes
        notes += self.encoder.notes(columns)
        if "gower" in metrics and np.isnan(columns.values).any():
            notes.append(
                "Gower's distance uses no median: it compares rows on the columns that both have."
            )
        if self.rows.conflicts:
            notes.append(conflict_note(self.rows.conflicts, self.problem.task))
        return notes + (
            copy_notes(self.problem.columns.values, self.problem.y) if self.rows.duplicates else []
        )

    def neighbour_notes(self, by_pairs: bool = False) -> list[str]:
        """A note if there are too few rows, in all or in some class pair, for `neighbours`."""
        rows = int(np.sort(self.counts)[: 2 if by_pairs else None].sum())
        asked = self.settings.neighbours
        if asked < rows:
            return []
        where = "the table" if rows == len(self.problem) else "the smallest class pair"
        return [
            f"neighbours (--neighbours) is cut from {asked:,} to {rows - 1:,} for {where}, which "
            f"has only {rows:,} rows."
        ]

    def space(self, metric: str) -> Space:
        def build() -> Space:
            if metric == "gower":
                return gower_space(self.problem.columns, self.encoder)
            return encoded_space(self.encoded, metric)

        return memoized(self._store, f"{metric} space", build)

    def kd_trees(self, metric: str) -> list[KDTree]:
        def build() -> list[KDTree]:
            space = self.space(metric)
            # Longer lists cost little in many columns, and save the spanning tree its searches.
            k = max(self.settings.most_neighbours, 4 if space.points.shape[1] < 8 else 8)
            k = min(k, len(self.problem) - 1)
            kd_tree = partial(KDTree, space, k=k, workers=self.workers)
            threads = self.workers.threads if len(self.problem) > _ROWS_WORTH_THREADS else 1
            return list(in_threads(kd_tree, self.rows.classes, threads))

        return memoized(self._store, f"{metric} trees", build)


class ClassSubset:
    """Two or more classes, taken in order of content, not of name; or all of a numeric target."""

    def __init__(self, data: EncodedProblem, labels: Sequence[int]) -> None:
        self.data, self.given = data, list(labels)
        self.rows = int(data.counts[self.given].sum())
        self._store: dict[str, Any] = {}

    @once
    def labels(self) -> list[int]:
        return sorted(self.given, key=self.data.rows.precedence.__getitem__)

    @property
    def cells(self) -> list[Floats]:
        return [self.data.cells[label] for label in self.labels]

    @property
    def moments(self) -> list[Moments]:
        return [self.data.moments[label] for label in self.labels]

    def near(self, metric: str) -> Neighbourhood:
        def build() -> Neighbourhood:
            kd_trees, settings = self.data.kd_trees(metric), self.data.settings
            chosen = [kd_trees[label] for label in self.labels]
            target = None if self.data.problem.values is None else self.data.target
            return Neighbourhood(chosen, settings.neighbours, settings.wants_enemies, target)

        return memoized(self._store, metric, build)

    @once
    def linear_program(self) -> Hyperplane:
        """A pair's hyperplane of least slack. The second class is the positive one."""
        return self._separate(0.0)

    @once
    def support_vector_machine(self) -> Hyperplane:
        return self._separate(1.0)

    def _separate(self, penalty: float) -> Hyperplane:
        first, second = self.cells
        positive = np.arange(self.rows) >= len(first)
        with self.data.workers.semaphore:
            return separate(np.vstack([first, second]), positive, penalty=penalty)
