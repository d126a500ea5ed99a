"""The tables of a study, and the problems in them."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from woodgrain._base.errors import InputError
from woodgrain._base.files import PathLike
from woodgrain._base.progress import listening, say, tracked
from woodgrain._base.seeds import generator
from woodgrain._base.words import listed
from woodgrain.data.columns import Columns
from woodgrain.data.encoder import Encoder
from woodgrain.data.kinds import KINDS
from woodgrain.data.kinds.category import FEW_VALUES
from woodgrain.data.problem import Problem, as_problem
from woodgrain.data.rounding import without_noise
from woodgrain.data.scaling import Scaling
from woodgrain.reading.table import Table, read_table
from woodgrain.research.study.design import Design, Pick
from woodgrain.research.study.keys import Fields, digest
from woodgrain.research.study.store import Store

Tables = PathLike | Mapping[str, Any]

# What lies beside tables without being one.
_OTHER_NAMES = ("readme", "license", "licence")
_OTHER_SUFFIXES = (".md", ".names", ".html", ".pdf", ".py", ".ipynb")
_COMPRESSED = (".gz", ".bz2", ".xz", ".zip")


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    problem: Problem
    # Learnt from the whole table, so that a pair's measures are those that `measure` gives it.
    encoder: Encoder
    scaling: Scaling  # of the same rows. It stands for the encoder in the keys
    notes: tuple[str, ...]
    guessed_label: str | None = None  # the last column's name, if only its place made it the label


@dataclass(frozen=True, eq=False)
class Case:
    """One problem of a study. Its rows are copied out only while they are needed."""

    dataset: Dataset
    pick: Pick
    design: Design

    def problem(self) -> Problem:
        whole = self.dataset.problem
        part = whole if self.pick is None else whole.pair(*self.pick)
        return part.sample(self.design.max_rows, self.design.seed)

    @property
    def classes(self) -> list[Any]:
        """The pair's two labels, or two Nones for a whole table."""
        labels = self.dataset.problem.classes
        return [None, None] if self.pick is None else labels[list(self.pick)].tolist()

    @cached_property
    def digest(self) -> str:
        """Of all that a step can learn from, which leaves out the table's name."""
        problem = self.problem()
        columns = _fields("columns.Columns", problem.columns, values=problem.columns.values)
        encoder = _fields("coding.Coding", self.dataset.encoder, **self.dataset.scaling._asdict())
        parts = columns, problem.y, problem.classes, problem.given_counts, encoder
        return digest((*parts, *_revisions(problem.columns)))


def _revisions(columns: Columns) -> Iterator[str]:
    """The changes to the encoding that reach these rows. Keys of other rows stay as they were."""
    if any(len(levels or ()) > FEW_VALUES for levels in columns.levels):
        yield "rare levels are unknown"
    if any(kind.worded for kind in columns.kinds):
        yield "words are learnt from"
    if not np.array_equal(without_noise(columns).values, columns.values, equal_nan=True):
        yield "rounding noise is removed"


def _fields(stored_as: str, table: Any, **values: Any) -> Fields:
    values |= {name: getattr(table, name) for name in ("names", "named", "levels")}
    if any(KINDS[name].dated for name in table.types):  # the values do not show calendar parts
        values |= {"types": table.types, "zones": getattr(table, "zones", None)}
    return Fields(f"woodgrain.data.{stored_as}", values)


@dataclass(frozen=True, eq=False)
class Collection:
    datasets: list[Dataset]
    unread: dict[str, str]  # why each of the other tables is left out
    notes: tuple[str, ...] = ()


def collect(tables: Tables, design: Design, out: Path | None = None, **reading: Any) -> Collection:
    """Read a folder, or ``{name: path, Table or (X, y)}``. `reading` goes to `read_table`."""
    sources, notes = (tables, []) if isinstance(tables, Mapping) else _files(tables, out)
    read = partial(read_table, **{"task": "classification", **reading})
    datasets, unread = [], {}
    for name, source in tracked("Reading tables", sources.items(), len(sources)):
        try:
            with listening():
                datasets.append(_dataset(str(name), source, read, design))
        except InputError as error:
            say(f"Left out {name}. {error}")
            # The reason is part of the result, which must not depend on where the file lay.
            unread[str(name)] = _without_folder(str(error), source)
    if not datasets:
        raise InputError(" ".join(["There is no table to study.", *list(unread.values())[:1]]))
    guesses = [f"{d.guessed_label!r} in {d.name}" for d in datasets if d.guessed_label is not None]
    if guesses:
        notes.append(
            "No column is named like a label, so the last is taken: "
            f"{', '.join(guesses)}. If that is wrong, give target (--target)."
        )
    return Collection(datasets, unread, tuple(notes))


def cases_of(collection: Collection, design: Design) -> list[Case]:
    return [
        Case(dataset, pick, design)
        for dataset in collection.datasets
        for pick in design.picks(dataset.problem)
    ]


def _files(folder: PathLike, out: Path | None) -> tuple[dict[str, Path], list[str]]:
    """A folder's tables, and a note of its subfolders.

    A table's name has no extension wherever that tells it from the others.
    """
    if not isinstance(folder, str | os.PathLike):
        raise InputError(
            f"A study takes a folder or {{name: (X, y)}}, not a {type(folder).__name__}."
        )
    try:
        entries = sorted(Path(folder).expanduser().iterdir())
        paths = list(filter(_may_be_table, entries))
    except OSError as error:
        raise InputError(f"Cannot read the folder {folder}: {error.strerror}.") from error
    skipped = [path.name for path in entries if _may_hold_tables(path, out)]
    notes = [f"Subfolders are not read: {listed(skipped)}."] if skipped else []
    if not paths:
        raise InputError(" ".join([f"There is no table in the folder {folder}.", *notes]))
    stems = [Path(p.stem if p.suffix.lower() in _COMPRESSED else p).stem for p in paths]
    uses = Counter([*stems, *(path.name for path in paths if path.suffix)])
    named = {stem if uses[stem] == 1 else p.name: p for stem, p in zip(stems, paths, strict=True)}
    return named, notes


def _may_hold_tables(path: Path, out: Path | None) -> bool:
    """Whether it is a subfolder, other than a hidden one or a study's output."""
    if not path.is_dir() or path.name.startswith((".", "__")):
        return False
    if out is not None and out.resolve().is_relative_to(path.resolve()):
        return False
    return not (os.access(path, os.X_OK) and Store.is_in(path))


def _may_be_table(path: Path) -> bool:
    name = path.name.lower()
    return (
        (path.is_file() or not path.exists())  # a broken link is worth reporting
        and name != "index.csv"
        and not name.startswith(".")
        and name.partition(".")[0] not in _OTHER_NAMES
        and not name.endswith(_OTHER_SUFFIXES)
    )


def _dataset(name: str, source: Any, read: Callable[[PathLike], Table], design: Design) -> Dataset:
    guessed = None
    if isinstance(source, str | os.PathLike):
        source = read(source)
        if source._target_guessed:
            guessed = str(source.y.name)
    if isinstance(source, Table):
        problem = as_problem(source.X, source.y, task=source.task or "classification")
        notes = [*source.notes]
    elif isinstance(source, tuple | list) and len(source) == 2:
        problem, notes = as_problem(source[0], source[1], task="classification"), []
    else:
        raise InputError(f"It must be a path, a Table or (X, y), not a {type(source).__name__}.")
    if design.class_rows is not None and problem.counts.max() > design.class_rows:
        problem = _capped(problem, design.class_rows, design.seed)
        notes.append(f"Each larger class was cut to {design.class_rows:,} random rows.")
    encoder = Encoder.learn(problem.columns, design.scale)
    scaling = Scaling.learn(problem.columns.values, encoder.names, design.scale)
    notes += encoder.notes(problem.columns)
    return Dataset(name, problem, encoder, scaling, tuple(notes), guessed)


def _capped(problem: Problem, most: int, seed: int) -> Problem:
    """At most `most` random rows of each class, standing for themselves alone."""
    random = generator(seed, "class cap")
    kept = [
        random.permutation(np.flatnonzero(problem.labels == label))[:most]
        for label in range(len(problem.classes))
    ]
    part = problem.take(np.sort(np.concatenate(kept)))
    return replace(part, given_counts=part.counts)


def _without_folder(message: str, source: Any) -> str:
    if not isinstance(source, str | os.PathLike):
        return message
    return message.replace(os.fspath(source), os.path.basename(source))
