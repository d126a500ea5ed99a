"""``woodgrain analyze``."""

from dataclasses import replace
from pathlib import Path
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
    Scoring,
    Seed,
    Time,
    Weight,
)
from woodgrain.cli.output import check_output, print_json, print_notes, print_status, show, stdout


def analyze(
    table: LabelledFile,
    html: Annotated[
        Path | None,
        Option("--html", metavar="FILE", help="Also write the full report, as one offline page."),
    ] = None,
    scoring: Scoring = None,
    positive: Positive = None,
    group: Group = None,
    time: Time = None,
    weight: Weight = None,
    exposure: Exposure = None,
    scale: Scale = "range",
    max_rows: MaxRows = 50_000,
    seed: Seed = 0,
    jobs: Jobs = -1,
    as_json: Json = False,
) -> None:
    """Find how good a model can get on a table, what holds it back, and what is wrong with it."""
    from woodgrain.diagnosis.analysis import analyze
    from woodgrain.diagnosis.results import TableOrigin
    from woodgrain.report.analysis.summary import analysis_summary, commands

    check_output(html, table.path, kind="page")
    roles = {"group": group, "time": time, "weight": weight, "exposure": exposure}
    data = table.read(scoring, **roles)
    analysis = analyze(
        data.X.set_axis(data.X.index + 1),  # people count rows from 1
        data.y,
        scoring=scoring,
        positive=positive,
        **data.keywords,
        scale=scale,
        max_rows=max_rows,
        random_state=seed,
        n_jobs=jobs,
    )
    print_notes(analysis.notes)
    arguments = table.arguments(scoring=scoring, positive=positive, **roles)
    source = TableOrigin(data.name, arguments)
    analysis = replace(analysis, notes=(*data.notes, *analysis.notes), _origin=source)
    if html:
        analysis.to_html(html)
    if as_json:
        print_json(analysis)
    else:
        show(analysis_summary(analysis))
        for command in commands(analysis):
            stdout.print(command, soft_wrap=True)
    if html:
        print_status(f"Wrote {html}")
    elif not as_json:
        print_status("Add --html report.html for the full report, with its plots and measures.")
