"""``woodgrain fit``."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from woodgrain._base import progress
from woodgrain._base.errors import InputError, check_choice
from woodgrain.cli.options import (
    Group,
    Jobs,
    LabelledFile,
    MaxRows,
    Positive,
    Scale,
    Scoring,
    Seed,
    Time,
)
from woodgrain.cli.output import check_output, print_notes, print_status, show


def fit(
    table: LabelledFile,
    model: Annotated[
        Path, Option("--model", metavar="FILE", help="The model file to write.", show_default=False)
    ],
    method: Annotated[
        str,
        Option(
            "--method",
            metavar="NAME",
            help="auto is usually the most accurate. `woodgrain explain` lists them all.",
        ),
    ] = "oblique-forest",
    scoring: Scoring = None,
    positive: Positive = None,
    threshold: Annotated[
        float | None,
        Option("--threshold", metavar="P", help="Answer the positive class from this probability."),
    ] = None,
    cost_ratio: Annotated[
        float | None,
        Option(
            "--cost-ratio",
            metavar="R",
            help="A miss costs R false alarms: choose the threshold that costs least.",
        ),
    ] = None,
    balance: Annotated[
        bool,
        Option("--balance", help="Weight the classes equally, which distorts the probabilities."),
    ] = False,
    group: Group = None,
    time: Time = None,
    trees: Annotated[
        int | None, Option("--trees", metavar="N", help="Trees in a forest; 100 unless given.")
    ] = None,
    max_depth: Annotated[
        int | None, Option("--max-depth", metavar="N", help="The most questions on a tree's path.")
    ] = None,
    max_cut_columns: Annotated[
        int | None, Option("--max-cut-columns", metavar="N", help="The most columns in one cut.")
    ] = None,
    importances: Annotated[
        bool, Option("--importances", help="Also weigh each column by shuffling it out of bag.")
    ] = False,
    scale: Scale = "range",
    max_rows: MaxRows = None,
    seed: Seed = 0,
    jobs: Jobs = -1,
) -> None:
    """Train a model on a table, and save it with the scores to expect of it."""
    from woodgrain.registry import METHODS, REGRESSORS, make_classifier, make_regressor
    from woodgrain.report.model.summary import model_summary
    from woodgrain.serving.fitting import Aims, fit_table
    from woodgrain.store.model_file import save

    def make(task: str) -> Any:
        maker = make_regressor if task == "regression" else make_classifier
        made = maker(method, scale=scale, random_state=seed, n_jobs=jobs)
        for flag, parameter, value in (
            ("--trees", "n_estimators", trees),
            ("--max-depth", "max_depth", max_depth),
            ("--max-cut-columns", "max_cut_columns", max_cut_columns),
            ("--importances", "oob_importance", importances or None),
        ):
            if value is not None:
                if parameter not in made.get_params():
                    raise InputError(f"{flag} does not apply to the method {method!r}.")
                made.set_params(**{parameter: value})
        return made

    check_choice("method", method, METHODS | REGRESSORS)
    aims = Aims(scoring, positive, threshold, cost_ratio, balance)
    check_output(model, table.path, kind="model")
    data = table.read(group=group, time=time)
    with progress.task("Fitting and testing"):  # so that a bar stays up between the tasks inside
        fitted = fit_table(make, data, aims, max_rows, seed)
    print_notes(fitted.notes)
    save(fitted.model, model)
    show(model_summary(fitted.model, fitted.evaluation))
    print_status(f"Wrote {model}")
