"""The stored form of what any model may hold: its classes, notation, evaluation and findings."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Array
from woodgrain._base.errors import InputError
from woodgrain._base.results import plain
from woodgrain._base.stored import (
    Fields,
    Stored,
    checked_texts,
    dump_part,
    form,
    read_part,
    require,
)
from woodgrain.diagnosis.finding import Finding
from woodgrain.evaluation.curves import CALIBRATION_COLUMNS, THRESHOLD_COLUMNS
from woodgrain.evaluation.evaluate import Evaluation
from woodgrain.evaluation.expected import Expected
from woodgrain.evaluation.scores import SCORES
from woodgrain.evaluation.segments import SEGMENT_COLUMNS
from woodgrain.reading.notation import Notation


def dump_classes(classes: Array) -> Any:
    if classes.dtype != object:
        return classes
    for label in classes:
        if not isinstance(label, str | Real):
            raise InputError(f"A model file holds labels that are text or numbers, not {label!r}.")
    return classes.tolist()


def read_classes(stored: Any) -> Array:
    if isinstance(stored, list):
        require(all(isinstance(label, str | Real) for label in stored), "a class is not a label")
        stored = np.array(stored, dtype=object)
    require(
        stored.ndim == 1 and 0 < len(set(stored)) == len(stored), "its classes are not distinct"
    )
    return stored


@form.register
def _notation(notation: Notation, file: Fields) -> None:
    file.field("decimal", lambda mark: mark)
    require(notation.decimal in (None, ".", ","), "its decimal mark is unknown")
    file.field("missing", checked_texts)
    file.field("day_first", bool, optional=True)


@form.register
def _expected(expected: Expected, file: Fields, task: str) -> None:
    def by_score(field: str, read: Any) -> Any:
        return file.field(field, lambda stored: {n: read(stored[n]) for n in stored}, plain)

    scores, baselines = by_score("scores", _number), by_score("baselines", _number)
    intervals = by_score("intervals", lambda ends: (_number(ends[0]), _number(ends[1])))
    whole = file.field("scoring", str) in scores and [*scores] == [*baselines] == [*intervals]
    require(
        whole and all(SCORES[name].task == task for name in scores), "it lacks an expected score"
    )
    file.field("rows", int)
    file.field("held_out", str)
    file.field("weighted", bool, optional=True)


_TABLES = {
    "thresholds": THRESHOLD_COLUMNS,
    "calibration": CALIBRATION_COLUMNS,
    "segments": SEGMENT_COLUMNS,
    "_roc": ["false_positive_rate", "recall"],
    "_points": ["predicted", "observed", "residual"],
}


def dump_evaluation(found: Evaluation, task: str) -> Stored:
    """Version 2 held only the fields of `Expected`."""
    tables = {name: plain(getattr(found, name)) for name in _TABLES}
    more = {"recalls": [*found.recalls.items()], "undefined": found.undefined, "notes": found.notes}
    more |= {name: getattr(found, name) for name in ("calibration_slope", "calibration_error")}
    return dump_part(found.expected, task) | tables | plain(more)


def read_evaluation(stored: Stored, task: str, positive: Any) -> Evaluation:
    expected = read_part(Expected, stored, task)
    tables = {n: pd.DataFrame(stored.get(n, []), columns=own) for n, own in _TABLES.items()}
    return Evaluation(
        task=task,
        **{
            name: own
            for name, own in vars(expected).items()
            if name not in ("held_out", "weighted")
        },
        **tables,
        calibration_slope=_number(stored.get("calibration_slope")),
        calibration_error=_number(stored.get("calibration_error")),
        positive=positive,
        recalls={label: float(recall) for label, recall in stored.get("recalls", ())},
        segment_loss=SCORES[expected.scoring].row_loss,
        undefined={name: str(why) for name, why in stored.get("undefined", {}).items()},
        notes=tuple(map(str, stored.get("notes", ()))),
        expected=expected,
    )


def read_findings(stored: list[Stored]) -> list[Finding]:
    return [
        Finding(
            str(one["kind"]),
            str(one["severity"]),
            checked_texts(one["columns"]),
            str(one["message"]),
            str(one["action"]),
            {name: _number(value) for name, value in one["evidence"].items()},
        )
        for one in stored
    ]


def _number(stored: Any) -> float:
    return np.nan if stored is None else float(stored)
