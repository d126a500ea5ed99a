"""Rebuild the model atlas: the three models and their mixture, on whole tables.

    python scripts/model_atlas.py FOLDER... --numeric FOLDER --out src/woodgrain/advice/atlases

Each row is one split of a table. The adviser sees only the rows that the models learn from, so it
shares none of their luck on the rows that they are tested on.
"""

import argparse
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Array
from woodgrain._base.errors import InputError
from woodgrain._base.seeds import generator
from woodgrain._base.words import counted
from woodgrain.advice.atlas import MIXTURE, MODELS, method_name
from woodgrain.advice.meta_features import ROWS, describe, thirds
from woodgrain.data.encoder import Encoder
from woodgrain.data.problem import Problem
from woodgrain.evaluation.estimators import bind
from woodgrain.evaluation.loop import cross_predict
from woodgrain.evaluation.splits import Split
from woodgrain.models.auto.forest import AutoForest, AutoForestClassifier, AutoForestRegressor
from woodgrain.research.study.collection import Case, collect
from woodgrain.research.study.design import design_of
from woodgrain.research.study.jobs import FAILURE, Runner, runner_for, solve_all
from woodgrain.research.study.store import Record, Store, make_folder, write_frame

_MOST_ROWS, _ENOUGH_TESTED = 9000, 300
_LEAST_PROBABILITY = 1e-3  # so that one confident miss does not decide the log loss


class _KeepsCandidates(AutoForest):
    """`auto`, which here keeps even the candidates that earn no share."""

    def _candidate(self, *arguments: Any) -> Any:
        model = super()._candidate(*arguments)
        self.candidates_: list[Any] = [*getattr(self, "candidates_", []), model]
        return model


class _Classifier(_KeepsCandidates, AutoForestClassifier): ...


class _Regressor(_KeepsCandidates, AutoForestRegressor): ...


@dataclass(frozen=True, eq=False)
class ModelStep:
    """For each split, what the adviser sees and how each model does."""

    def __call__(self, problem: Problem, encoder: Encoder, n_jobs: int) -> Record:
        auto = _Classifier if problem.task == "classification" else _Regressor
        model = auto(candidates=[method_name(name, problem.task) for name in MODELS])
        folds = thirds(problem, generator(0, "atlas folds"), _ENOUGH_TESTED)
        splits = [Split(*fold, seed) for seed, fold in enumerate(folds)]
        fits = cross_predict([bind(MIXTURE, model, problem)], splits, inspect=_answers)[MIXTURE]
        rows = []
        for (train, test), fit in zip(folds, fits, strict=True):
            known = problem.take(train)
            known = replace(known, given_counts=known.counts)
            row = describe(known.sample(ROWS, 0), 0, n_jobs).meta
            for name, (classes, answers) in zip((*MODELS, MIXTURE), fit.inspected, strict=True):
                loss, error = _scores(problem.target[test], classes, answers)
                row |= {f"loss_{name}": loss, f"error_{name}": error}
            rows.append(row)
        return {"splits": rows}


def build_model_atlas(
    folders: Sequence[Path], numeric: Sequence[Path], out: Path, store: Path | None, runner: Runner
) -> Path:
    """Write the atlas of these folders of tables. Those in `numeric` have numeric targets."""
    make_folder(out)
    design = design_of(max_rows=_MOST_ROWS)
    cases = [
        Case(dataset, None, design)
        for task, given in (("classification", folders), ("regression", numeric))
        for folder in given
        for dataset in collect(folder, design, task=task).datasets
    ]
    label = f"Trying the models on {counted(len(cases), 'table')}"
    families, rows = _families([*folders, *numeric]), []
    solved = solve_all(label, cases, [ModelStep()], Store(store), runner)
    for case, (record,) in zip(cases, solved, strict=True):
        name = case.dataset.name
        if FAILURE in record:
            raise InputError(f"The atlas needs every model on {name}. {record[FAILURE]}")
        rows += [
            {"family": families.get(name, name), "dataset": name, **r} for r in record["splits"]
        ]
    write_frame(out / "models.csv", pd.DataFrame(rows).round(5))
    return out / "models.csv"


def _answers(auto: Any, X_train: Any, X_test: Any) -> list[tuple[Array | None, Array]]:
    return [
        (model.classes_, model.predict_proba(X_test))
        if hasattr(model, "classes_")
        else (None, model.predict(X_test))
        for model in (*auto.candidates_, auto)
    ]


def _scores(truth: Array, classes: Array | None, answers: Array) -> tuple[float, float]:
    """The log loss and the error; for numbers, the RMSE as a share of the mean's, and NaN."""
    if classes is None:
        return float(np.sqrt(np.mean((answers - truth) ** 2)) / truth.std()), math.nan
    right = np.maximum((answers * (truth[:, None] == classes)).sum(axis=1), _LEAST_PROBABILITY)
    return float(-np.log(right).mean()), float(np.mean(classes[answers.argmax(axis=1)] != truth))


def _families(folders: Sequence[Path]) -> dict[str, str]:
    """From the `name` and `family` columns of each index.csv. Other tables stand alone."""
    families: dict[str, str] = {}
    for index in (folder / "index.csv" for folder in folders):
        listed = pd.read_csv(index, dtype=str) if index.exists() else pd.DataFrame()
        if {"name", "family"} <= set(listed):
            families.update(zip(listed["name"], listed["family"], strict=True))
    return families


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="of tables with classes")
    parser.add_argument("--numeric", type=Path, action="append", default=[])
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--store", type=Path, help="a study's folder, to keep and reuse results in")
    parser.add_argument("--scheduler", help="the address of a dask.distributed cluster")
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    with runner_for(options.scheduler, options.jobs) as runner:
        tables = options.folders, options.numeric
        print("Wrote", build_model_atlas(*tables, options.out, options.store, runner))


if __name__ == "__main__":
    main()
