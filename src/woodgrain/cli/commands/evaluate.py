"""``woodgrain evaluate``."""

from pathlib import Path
from typing import Annotated

from typer import Option

from woodgrain._base.words import PLACES_IN_FILE
from woodgrain.cli.options import (
    Exposure,
    Jobs,
    Json,
    ModelFile,
    Positive,
    Scoring,
    TableFile,
    Weight,
)
from woodgrain.cli.output import check_output, print_json, print_notes, print_status, show


def evaluate(
    table: TableFile,
    model: ModelFile,
    target: Annotated[
        str | None,
        Option("--target", metavar="COL", help="The label. By default the one that it learnt."),
    ] = None,
    scoring: Scoring = None,
    positive: Positive = None,
    group: Annotated[
        str | None,
        Option("--group", metavar="COL", help="Rows that share its value may err together."),
    ] = None,
    weight: Weight = None,
    exposure: Exposure = None,
    by: Annotated[
        list[str] | None,
        Option("--by", metavar="COL", help="Also score the rows of each of its values apart."),
    ] = None,
    html: Annotated[
        Path | None,
        Option("--html", metavar="FILE", help="Also write a page, with each column's effect."),
    ] = None,
    jobs: Jobs = -1,
    as_json: Json = False,
) -> None:
    """Score a saved model on newly labelled rows, beside what was expected of it."""
    from woodgrain._base.errors import InputError
    from woodgrain._base.files import write_text
    from woodgrain._base.words import listed
    from woodgrain.evaluation.evaluate import evaluate
    from woodgrain.report.evaluation.summary import evaluation_summary
    from woodgrain.report.model.wording import decision_rule
    from woodgrain.serving.labelled import read_for
    from woodgrain.store.model_file import load

    if by and len(by) > 1:
        raise InputError(f"--by takes one column. Run evaluate for each of {listed(by)}.")
    check_output(html, table.path, model, kind="page")
    loaded, name = load(model), Path(table.path).name
    if "n_jobs" in loaded.get_params():
        loaded.set_params(n_jobs=jobs)
    X, y, by_row, places = read_for(
        loaded, table.path, target, group, weight, exposure, by[0] if by else None, **table.reading
    )
    PLACES_IN_FILE.set(places)
    found = evaluate(loaded, X, y, scoring, positive, **by_row)
    print_notes(found.notes)
    if html is not None:
        from woodgrain.data.graph import has_graph
        from woodgrain.report.model.page import model_page
        from woodgrain.serving.contributions.effects import effects_of

        effects = effects_of(loaded, X) if has_graph(loaded) else None
        write_text(html, model_page(f"{model.name} on {name}", loaded, found, effects))
        print_status(f"Wrote {html}")
    if as_json:
        print_json(found)
    else:
        show(evaluation_summary(found, name, decision_rule(loaded, found)))
