"""Answer each row of a file with a fitted model, a chunk at a time, here or on a Dask cluster."""

import pickle
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from woodgrain._base import progress
from woodgrain._base.arrays import Array
from woodgrain._base.errors import InputError, check_count
from woodgrain._base.words import listed
from woodgrain.data.columns import Columns
from woodgrain.reading.formats.base import RawTable
from woodgrain.reading.formats.opening import parquet_parts
from woodgrain.serving.chunks import Chunk, Say, chunks_for

if TYPE_CHECKING:
    from woodgrain.serving.contributions.explainer import Explainer

_ANSWERED_CELLS = 2_000_000  # at a time; a few columns may have very many classes
_GO_ON = "To go on, and have such rows marked in the output, give --mark-unreadable."


class _Answers(NamedTuple):
    """Those of one part of a table."""

    frame: pd.DataFrame
    notes: dict[str, str]  # by their kind


@dataclass(frozen=True)
class Scorer:
    """A model's answers to the rows of the file `path`, in the file's order."""

    model: Any
    path: str
    keep: Sequence[str] = ()  # columns to copy over
    interval: float | None = None  # the coverage of a range for each row's target
    reasons: int | None = None  # how many of each row's strongest columns to name
    reading: dict[str, Any] = field(default_factory=dict)  # the options of `read_table`
    mark_unreadable: bool = False  # take a cell that cannot be read as missing, and mark its row
    adverse: bool = False  # give only reasons that raise the positive class, or the prediction

    def __post_init__(self) -> None:
        if self.interval is not None and not hasattr(self.model, "predict_interval"):
            what = "a classifier" if hasattr(self.model, "classes_") else "a method that has none"
            raise InputError(f"--interval needs a regressor with intervals, and this is {what}.")
        if self.reasons is not None:
            check_count("--reasons", self.reasons)
        elif self.adverse:
            raise InputError("--adverse chooses among the reasons, so it needs --reasons N.")
        if self.adverse and len(getattr(self.model, "classes_", ())) > 2:
            raise InputError("--adverse needs a positive class, but this model has more than two.")

    def frames(self, scheduler: str | None = None) -> Iterator[pd.DataFrame]:
        """Consecutive answers. Each kind of note goes to the progress listener once."""
        said: set[str] = set()

        def say(kind: str, note: str) -> None:
            if kind not in said:
                said.add(kind)
                progress.say(note)

        with progress.task("Predicting") as advance:
            pieces = self._here(say) if scheduler is None else self._on_cluster(scheduler, say)
            for frame in pieces:
                yield frame
                advance(len(frame))

    def _here(self, say: Say, part: RawTable | None = None) -> Iterator[pd.DataFrame]:
        model, explain = self.model, self._explainer()
        step = max(64, _ANSWERED_CELLS // getattr(model, "n_classes_", 1))
        options: dict[str, Any] = self.reading | {
            "strict": not self.mark_unreadable,
            "remedy": _GO_ON,
        }
        for chunk in chunks_for(model, self.path, self.keep, part=part, say=say, **options):
            if chunk.is_data.any() and (note := model._drift_note(chunk.data.columns)):
                say("drift", note)
            chunk = self._with_exposure(chunk)
            for start in range(0, len(chunk.rows), step):
                rows = slice(start, start + step)
                with progress.listening():
                    answers = self._answers(chunk.columns.take(rows), explain)
                if not (is_data := chunk.is_data[rows]).all():
                    exact = {name: object for name in answers if answers[name].dtype.kind != "f"}
                    answers = answers.astype(exact)[is_data].reindex(answers.index)
                if self.mark_unreadable:
                    answers["unreadable"] = _marks(chunk, rows)
                if clash := chunk.kept.columns.intersection(answers.columns).tolist():
                    raise InputError(
                        f"Cannot keep {listed(clash)}: the output has a column of that name."
                    )
                yield pd.concat([chunk.kept[rows].reset_index(drop=True), answers], axis="columns")

    def _with_exposure(self, chunk: Chunk) -> Chunk:
        """No answer can be had without an exposure, so a row that lacks it only keeps its place."""
        j = getattr(getattr(self.model, "_output", None), "exposure", None)
        if j is None:
            return chunk
        name, exposure = chunk.columns.names[j], chunk.columns.values[:, j]
        lacking = ~(exposure >= 0) & chunk.is_data
        if lacking.any() and not self.mark_unreadable:
            raise InputError(
                f"{self.path}: The exposure {name!r} is missing or negative in {chunk.unit} "
                f"{chunk.rows[lacking.argmax()]:,}. Correct that cell. {_GO_ON}"
            )
        exposure[~(is_data := chunk.is_data & ~lacking)] = 1
        return chunk._replace(is_data=is_data, unreadable=chunk.unreadable | {name: lacking})

    def _answers(self, columns: Columns, explain: "Explainer | None") -> pd.DataFrame:
        model = self.model
        if hasattr(model, "classes_"):
            proba = model.predict_proba(columns)
            answers = pd.DataFrame(proba, columns=[f"proba_{label}" for label in model.classes_])
            answers.insert(0, "prediction", model.classes_[model._decide(proba)])
        else:
            answers = pd.DataFrame({"prediction": model.predict(columns)})
        if getattr(model, "points", False) and model._card is not None:
            answers["points"] = model._points(columns)
        if self.interval is not None:
            answers[["low", "high"]] = model.predict_interval(columns, self.interval)
        if explain is None:
            return answers
        return answers.join(self._reasons(explain, columns))

    def _explainer(self) -> "Explainer | None":
        """Made where it is used, since it cannot be sent to a worker."""
        if self.reasons is None:
            return None
        from woodgrain.serving.contributions.explainer import Explainer

        return Explainer(self.model)

    def _reasons(self, explain: "Explainer", columns: Columns) -> pd.DataFrame:
        """Each row's strongest columns: the name, the row's value, and what that adds."""
        from woodgrain.serving.contributions.explainer import strongest

        parts, X = explain(columns), columns.to_frame()
        rows, names, amounts = np.arange(len(X)), X.columns.to_numpy(object), parts.to_numpy()
        found = {}
        if self.adverse:  # rounding must not make a reason of a column that does nothing
            least = 1e-9 * np.abs(amounts).max(axis=1, keepdims=True)
            parts = pd.DataFrame(amounts := np.where(amounts > least, amounts, 0))
        for rank, places in enumerate(strongest(parts, self.reasons or 0).T, 1):
            values = np.full(len(X), "", dtype=object)
            adds = amounts[rows, places]
            for place in np.unique(places).tolist():
                own = places == place
                if columns.kinds[place].worded:
                    values[own] = explain.words(columns.take(own), place, adds[own])
                else:
                    values[own] = _spelt(X.iloc[own, place])
            found[f"reason_{rank}"] = np.where(adds == 0, "", names[places])
            found[f"reason_{rank}_value"] = np.where(adds == 0, "", values)
            found[f"reason_{rank}_contribution"] = np.where(
                self.adverse & (adds == 0), np.nan, adds
            )
        return pd.DataFrame(found)

    def _on_cluster(self, address: str, say: Say) -> Iterator[pd.DataFrame]:
        """Parts finish in any order, so each waits on disk for its turn."""
        from woodgrain._base.cluster import WorkerDied, connected, on_cluster

        parts, turn = parquet_parts(self.path), 0
        self._explainer()  # so that a model which cannot be explained is refused here
        with connected(address) as client, tempfile.TemporaryDirectory() as folder:
            for place, answers in on_cluster(client, self._part, enumerate(parts)):
                if isinstance(answers, WorkerDied):
                    raise InputError(f"Cannot score part {place + 1} of {self.path}. {answers}")
                Path(folder, str(place)).write_bytes(pickle.dumps(answers))
                while (ready := Path(folder, str(turn))).exists():
                    frame, notes = pickle.loads(ready.read_bytes())
                    ready.unlink()
                    turn += 1
                    for kind, note in notes.items():
                        say(kind, note)
                    yield frame

    def _part(self, numbered: tuple[int, RawTable]) -> _Answers:
        notes: dict[str, str] = {}

        def say(kind: str, note: str) -> None:
            notes.setdefault(kind, note)

        return _Answers(pd.concat(self._here(say, numbered[1]), ignore_index=True), notes)


def _marks(chunk: Chunk, rows: slice) -> Array:
    """For each row, the names of the columns whose cells could not be read."""
    marks = np.full(len(chunk.rows[rows]), "", dtype=object)
    for name, failed in chunk.unreadable.items():
        marks[failed[rows]] = [f"{mark}; {name}" if mark else name for mark in marks[failed[rows]]]
    return marks


def _spelt(column: pd.Series) -> list[str]:
    """Each value on its own, so that its spelling does not depend on the rows beside it."""
    ending = {"f": ".0", "M": " 00:00:00"}.get(column.dtype.kind, "")
    return ["" if pd.isna(value) else str(value).removesuffix(ending) for value in column.tolist()]
