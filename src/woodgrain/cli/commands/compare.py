"""``woodgrain compare``."""

from dataclasses import replace
from typing import Annotated

from typer import Option

from woodgrain.cli.options import (
    Exposure,
    Group,
    Jobs,
    Json,
    LabelledFile,
    MaxRows,
    Positive,
    Scale,
    Scheduler,
    Scoring,
    Seed,
    Time,
    Weight,
    names,
)
from woodgrain.cli.output import print_json, print_notes, show


def compare(
    table: LabelledFile,
    methods: Annotated[
        str,
        Option(
            "--methods",
            metavar="NAME,NAME",
            help="`woodgrain explain` lists them. Numbers have defaults of their own.",
        ),
    ] = "tree,bagging,subspace",
    scoring: Scoring = None,
    positive: Positive = None,
    group: Group = None,
    time: Time = None,
    weight: Weight = None,
    exposure: Exposure = None,
    scale: Scale = "range",
    max_rows: MaxRows = None,
    seed: Seed = 0,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Compare methods on the same splits of a table, and test their differences."""
    from woodgrain.evaluation.compare import compare
    from woodgrain.report.comparison import comparison_summary

    data = table.read(scoring, group=group, time=time, weight=weight, exposure=exposure)
    comparison = compare(
        data.X,
        data.y,
        methods=tuple(names(methods)),
        scoring=scoring,
        positive=positive,
        **data.keywords,
        scale=scale,
        max_rows=max_rows,
        random_state=seed,
        n_jobs=jobs,
        scheduler=scheduler,
    )
    print_notes(comparison.notes)
    if as_json:
        print_json(replace(comparison, notes=(*data.notes, *comparison.notes)))
    else:
        show(comparison_summary(comparison, data.name))
