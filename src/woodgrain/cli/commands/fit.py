"""``woodgrain fit``."""

from pathlib import Path
from typing import Annotated

from typer import Option

from woodgrain._base import progress
from woodgrain._base.errors import InputError, check_choice
from woodgrain.cli.options import (
    Exposure,
    Group,
    Jobs,
    LabelledFile,
    MaxRows,
    Positive,
    Scale,
    Scoring,
    Seed,
    Time,
    Weight,
)
from woodgrain.cli.output import check_output, print_notes, print_status, show


def fit(
    table: LabelledFile,
    model: Annotated[
        Path, Option("--model", metavar="FILE", help="The model file to write.", show_default=False)
    ],
    method: Annotated[
        str | None,
        Option(
            "--method",
            metavar="NAME",
            help="auto unless given. `woodgrain explain` lists them all.",
        ),
    ] = None,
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
    weight: Weight = None,
    exposure: Exposure = None,
    increasing: Annotated[
        list[str] | None,
        Option(
            "--increasing",
            metavar="COL",
            help="The prediction, or the positive class's probability, may only rise with it. "
            "Repeatable.",
        ),
    ] = None,
    decreasing: Annotated[
        list[str] | None,
        Option("--decreasing", metavar="COL", help="It may only fall with it. Repeatable."),
    ] = None,
    scorecard: Annotated[
        bool,
        Option("--scorecard", help="Make the model a points table, to add up by hand."),
    ] = False,
    time_limit: Annotated[
        float | None,
        Option(
            "--time-limit",
            metavar="SECONDS",
            help="Have auto make its best model within this time. A long limit buys a better one.",
        ),
    ] = None,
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
    from woodgrain.data.problem import as_problem
    from woodgrain.data.row_arguments import RowArguments
    from woodgrain.registry import METHODS, REGRESSORS, described
    from woodgrain.report.model.summary import model_summary
    from woodgrain.serving.constraints import constrain, of_flags
    from woodgrain.serving.fitting import Settings, fit_problem
    from woodgrain.serving.time_limit import deadline_of
    from woodgrain.store.model_file import save

    of_one_forest = {
        "--max-depth": ("max_depth", max_depth),
        "--max-cut-columns": ("max_cut_columns", max_cut_columns),
        "--importances": ("oob_importance", importances or None),
    }
    if method is None:
        asked = any(value is not None for _, value in of_one_forest.values())
        method = "oblique-forest" if asked else "additive" if scorecard else "auto"
    check_choice("method", method.partition(":")[0], METHODS | REGRESSORS)
    settings = Settings(
        scoring,
        positive,
        threshold,
        cost_ratio,
        seed,
        jobs,
        max_rows,
        balance,
        deadline_of(time_limit),
    )
    check_output(model, table.path, kind="model")
    data = table.read(scoring, group=group, time=time, weight=weight, exposure=exposure)
    name = None if data.exposure is None else str(data.exposure.name)
    arguments = RowArguments(data.groups, data.time, data.weights, data.exposure, name)
    problem = as_problem(data.X, data.y, task=data.task, arguments=arguments)
    made = described(method, problem.task, scale=scale, random_state=seed, n_jobs=jobs)
    constrain(made, of_flags(increasing or [], decreasing or [], problem, positive), method)
    others = {"--trees": ("n_estimators", trees), "--scorecard": ("points", scorecard or None)}
    for flag, (parameter, value) in (others | of_one_forest).items():
        if value is not None:
            if parameter not in made.get_params():
                raise InputError(f"{flag} does not apply to the method {method!r}.")
            made.set_params(**{parameter: value})
    with progress.task("Fitting and testing"):  # so that a bar stays up between the tasks inside
        notes = fit_problem(made, problem, settings)
    made._notation, made._target_name = data._notation, str(data.y.name)
    names = (None if own is None else own.name for own in (data.groups, None, data.weights))
    made._row_columns = RowArguments(*names).column_names
    print_notes([*notes, *(f"{one.message} {one.action}" for one in made.findings_)])
    save(made, model)
    show(model_summary(made))
    print_status(f"Wrote {model}")
