"""The main job: how good a model can get on a table, what holds it back, and what is wrong."""

import math
from typing import Any

import numpy as np
import pandas as pd

from woodgrain._base import progress
from woodgrain._base.blas import one_blas_thread
from woodgrain._base.errors import check_choice
from woodgrain._base.pages import Paged
from woodgrain._base.seeds import Seed
from woodgrain._base.words import counted
from woodgrain.data.copies import conflict_note, copy_notes
from woodgrain.data.encoder import SCALES, Encoder
from woodgrain.data.problem import Problem
from woodgrain.data.text.scores import with_text_scores
from woodgrain.data.text.telling import telling_words
from woodgrain.diagnosis.complexity import MEASURED_ROWS, Complexity, complexity
from woodgrain.diagnosis.conflicts import Conflicts, conflicts
from woodgrain.diagnosis.experiment import Experiment
from woodgrain.diagnosis.findings import checks_run
from woodgrain.diagnosis.findings.leak import leaking_columns
from woodgrain.diagnosis.importances import MOST_COLUMNS, permutation_importances
from woodgrain.diagnosis.learning_curve import CURVE_METHOD
from woodgrain.diagnosis.modelling import MOST_CELLS, MOST_ROWS, Modelling
from woodgrain.diagnosis.over_time import over_time
from woodgrain.diagnosis.results import AnalysisResult, TableOrigin
from woodgrain.diagnosis.shapes import confusion, distribution, main_effects
from woodgrain.diagnosis.verdict import make_verdict
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.intervals import NORMAL_MARGIN
from woodgrain.evaluation.scores import SCORES
from woodgrain.evaluation.splits import lone_class_notes

_UNSCORED = "There is no error budget, since the linear model could not be scored."
_FEW_IN_A_CLASS = 20
_SKEWED, _LARGEST_USUAL_COUNT = 1.5, 100


class Analysis(AnalysisResult, Paged):
    """How hard a problem is, why, and which model suits it. In a notebook it shows as a page."""

    __doc__ = f"{__doc__}\n\n    {AnalysisResult.__doc__}"

    _folder = "analysis"

    def __repr__(self) -> str:
        return self._report("answers").plain_summary(self)


def analyze(
    X: Any,
    y: Any,
    *,
    scoring: str | None = None,
    positive: Any = None,
    groups: Any = None,
    time: Any = None,
    sample_weight: Any = None,
    exposure: Any = None,
    task: str | None = None,
    scale: str = "range",
    max_rows: int | None = MOST_ROWS,
    random_state: Seed = 0,
    n_jobs: int | None = -1,
) -> Analysis:
    """Find how good a model can get on a table, what holds it back, and what is wrong with it.

    Args:
        X: an array or frame of numbers, text, dates and missing values.
        y: a label or a number for each row.
        scoring: the score to fit for and judge by, under our name or scikit-learn's. By default it
            is "roc_auc" for two classes, "error" for more ("balanced_error" if very uneven),
            "rmse" for numbers, and "poisson_deviance" with an exposure.
        positive: the class of interest, of two. By default the rarer.
        groups: a value for each row, or a column's name, as are the next three. Rows that share a
            group (a patient, a site) are held out together.
        time: a number or date. Models are then tested on later rows than they learnt.
            If it is a column of `X`, its trend and seasons are learnt too.
        sample_weight: how much each row counts. A row of weight 0 is absent.
        exposure: what each row's number is a rate times, such as years at risk.
        task: "classification" or "regression". By default the target decides.
        scale: "range", "standard" or "none", for the measures and Ho's methods.
        max_rows: work on a sample of at most this many rows. The measures use at most 5,000, and
            Ho's methods 1,000. None uses every row for everything.
        random_state: the same seed gives the same analysis.
        n_jobs: threads. They do not change the result.
    """
    check_choice("scale", scale, SCALES)
    settings = {"scoring": scoring, "positive": positive, "task": task}
    by_row = {"groups": groups, "time": time, "sample_weight": sample_weight, "exposure": exposure}
    models = Modelling.of(
        X, y, **settings, **by_row, max_rows=max_rows, random_state=random_state, n_jobs=n_jobs
    )
    experiment = models.experiment
    problem, groups = experiment.problem, models.context.groups
    with progress.task("Analysing", 4) as advance:
        with one_blas_thread:
            board = models.board
            advance(1)
            evaluation, curve = models.evaluation, models.curve
            budget = models.budget
            importances = permutation_importances(experiment, curve.models)
            advance(1)
            findings, timed = models.findings, over_time(experiment, board.best)
            advance(1)
        parts = complexity(models, scale)

    conflicting = conflicts(problem, _error(board.best)) if problem.classes.size else None
    undefined = {} if budget is not None else {"budget": models.linear[1] or _UNSCORED}
    if reason := models.why_no_forecast:
        undefined |= {"outlook": reason, "ceiling": reason}
    notes = [
        *problem.notes,
        *_notes_of_parts(models, parts),
        *lone_class_notes(problem),
        *board.notes,
        *_notes(experiment, parts),
        *(_suited_score(problem) if scoring is None else ()),
        *filter(None, [models.linear[1], *undefined.values()]),
    ]
    if conflicting:  # its note sets the count against the error, which the measures' cannot
        count = conflict_note(parts.profile.conflicting_rows or 0, problem.task)
        notes = [note for note in (*notes, conflicting.note) if note and note != count]
    return Analysis(
        task=problem.task,
        target=name if isinstance(name := getattr(y, "name", None), str) and name else None,
        verdict=make_verdict(models, parts),
        budget=budget,
        budget_segments=models.budget_segments,
        next_steps=models.next_steps,
        findings=findings,
        checks=checks_run(models.context),
        left_out=_left_out(X, problem),
        evaluation=evaluation,
        leaderboard=board.table,
        learning_curve=curve.to_frame(),
        curve_method=CURVE_METHOD,
        outlook=models.outlook.to_frame(),
        ceiling=models.outlook.ceiling(_forced(conflicting, experiment)),
        conflicts=conflicting,
        importances=importances,
        words=_words(problem),
        **vars(parts),
        leaking_columns=leaking_columns(findings),
        rows=len(problem),
        given_rows=len(models.samples.table),
        kept_together=None if groups is None else int(groups.max()) + 1,
        by_time=time is not None,
        over_time=timed,
        undefined=undefined,
        notes=tuple(dict.fromkeys(notes)),
        _distribution=distribution(problem),
        _confusion=confusion(board.best, problem.classes),
        _effects=main_effects(problem, board.best, importances),
        _origin=TableOrigin(keywords=_as_code(settings, by_row)),
    )


def _as_code(settings: dict[str, Any], by_row: dict[str, Any]) -> tuple[str, ...]:
    """Values for each row go by the argument's own name."""
    given = {name: own for name, own in (settings | by_row).items() if own is not None}
    plain = {name: np.asarray(own).item() for name, own in given.items() if np.isscalar(own)}
    return tuple(f"{name}={repr(plain[name]) if name in plain else name}" for name in given)


def _forced(conflicting: Conflicts | None, experiment: Experiment) -> float:
    """The least loss that conflicting rows allow, less its own luck. They bound only the error."""
    if conflicting is None or experiment.score.name != "error":
        return 0.0
    least = conflicting.least_error
    return least - NORMAL_MARGIN * math.sqrt(least * (1 - least) / len(experiment.problem))


def _error(held: HeldOut) -> float:
    """Of the likeliest class, whatever the answers for the headline score are."""
    return SCORES["error"](held.answered(held.probabilities))


def _words(problem: Problem) -> pd.DataFrame:
    structure, classes = problem.weighted, problem.classes if problem.classes.size else None
    weights = np.ones(len(problem)) if structure.weights is None else structure.weights
    y = problem.y if structure.exposure is None else problem.y / structure.exposure
    texts = with_text_scores(problem.columns, y, classes, weights, structure).texts
    models = {j: own.model for j, own in texts.items()}
    return telling_words(models, problem.columns.names, problem.classes.tolist())


def _left_out(X: Any, problem: Problem) -> tuple[str, ...]:
    """By `read_table`, which records them on the frame, or else by the encoder."""
    columns, unread = problem.columns, getattr(X, "attrs", {}).get("left_out", ())
    used = set(Encoder.learn(columns, "none").sources.tolist())
    filled = np.count_nonzero(~np.isnan(columns.values), axis=0)
    return *unread, *(n for j, n in enumerate(columns.names) if j not in used and filled[j])


def _notes_of_parts(models: Modelling, parts: Complexity) -> list[str]:
    """What the encoder assumed is said of the whole table, and not of each part's sample."""
    same = parts.comparison is not None and parts.comparison.rows == parts.profile.rows
    own = (parts.profile, parts.comparison if same else None)
    notes = [note for part in own if part for note in part.notes]
    table, sample = models.samples.table, models.samples.take(MEASURED_ROWS)
    if len(sample) == len(table):
        return notes
    whole, repeated = (
        [
            *Encoder.learn(one.columns, "none").notes(one.columns),
            *copy_notes(one.columns.values, one.y),
        ]
        for one in (table, sample)
    )
    return [*whole, *(note for note in notes if note not in repeated)]


def _notes(experiment: Experiment, parts: Complexity) -> list[str]:
    problem, notes = experiment.problem, []
    if problem.sampled and len(problem) * len(problem.classes) > MOST_CELLS - len(problem.classes):
        notes.append(
            f"With {len(problem.classes):,} classes, the models learn from "
            f"a sample of {len(problem):,} rows."
        )
    used = {"The measures": parts.profile.rows}
    used |= {"Ho's tree and forests": parts.comparison.rows} if parts.comparison else {}
    notes += [
        f"{part} use a sample of {rows:,} of the {len(problem):,} rows."
        for part, rows in used.items()
        if rows < len(problem)
    ]
    structure = problem.structure
    if structure.time is not None:
        notes.append(
            "The scores are for the later half of the rows, in blocks that are each tested after "
            "learning from earlier ones, as is the constant answer."
            + " Rows are ranked only within their block."
            * bool(problem.classes.size)
        )
    grouped = structure.groups is not None and not structure.copies
    if grouped or any(
        x is not None for x in (structure.time, structure.weights, structure.exposure)
    ):
        notes.append(
            "The measures describe the rows as they lie, and take no account of groups, time, "
            "weights or exposure."
        )
    if experiment.score.name == "balanced_error":
        notes.append("For the balanced error, each row is given the class likeliest for its size.")
        if (fewest := int(problem.counts.min())) < _FEW_IN_A_CLASS:
            notes.append(
                f"Class {str(problem.classes[problem.counts.argmin()])!r} has only "
                f"{counted(fewest, 'row')}, yet counts as much as any other in the balanced error. "
                "For a steadier score, choose error or log_loss as the scoring (--scoring)."
            )
    if len(problem.columns.names) > MOST_COLUMNS:
        notes.append(f"Importances are for the {MOST_COLUMNS} columns that the model uses most.")
    return notes


def _suited_score(problem: Problem) -> list[str]:
    """A note where a count or a skewed amount is judged by the RMSE for want of a named score."""
    y = problem.values
    if y is None or problem.structure.exposure is not None or y.min() < 0:
        return []
    if np.mean(((y - y.mean()) / y.std()) ** 3) < _SKEWED:
        return []
    if not (y % 1).any() and np.median(y) < _LARGEST_USUAL_COUNT:
        kind, name = "a count", "poisson_deviance"
    else:
        kind, name = "a skewed amount", "gamma_deviance" if y.min() > 0 else "tweedie_deviance"
    return [
        f"The target looks like {kind}, so its largest values decide the RMSE. With --scoring "
        f"{name}, models would still predict the mean, but a miss would count relative to the "
        f"size of the target. With mae they would predict the median, which over all rows is "
        f"{np.median(y):.4g} where the mean is {y.mean():.4g}."
    ]
