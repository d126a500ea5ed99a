"""``woodgrain measure``."""

from dataclasses import replace
from typing import Annotated, Any

from typer import Option

from woodgrain.cli.options import Jobs, Json, LabelledFile, MaxRows, Scale, Seed
from woodgrain.cli.output import print_json, print_notes, show


def _extra(flag: str, text: str, metavar: str | None = None) -> Any:
    return Option(flag, metavar=metavar, help=text, rich_help_panel="Tests and bounds")


def measure(
    table: LabelledFile,
    measures: Annotated[
        str,
        Option(
            "--measures",
            metavar="SET|NAME,NAME",
            help="ho, survey, overlap, all, or names. A numeric target gets its own twelve. "
            "`woodgrain explain` lists them.",
        ),
    ] = "ho",
    metric: Annotated[
        str | None,
        Option(
            "--metric",
            metavar="NAME",
            help="euclidean, manhattan or gower. By default, each measure's published distance.",
        ),
    ] = None,
    neighbours: Annotated[
        int, Option("--neighbours", metavar="K", help="For the overlap measures, such as kDN.")
    ] = 5,
    shuffled: Annotated[bool, _extra("--shuffled", "Test each against shuffled labels.")] = False,
    spread: Annotated[bool, _extra("--spread", "Its spread over random halves.")] = False,
    curve: Annotated[bool, _extra("--curve", "Its value on smaller samples.")] = False,
    bayes: Annotated[bool, _extra("--bayes", "Estimate the lowest possible error.")] = False,
    repeats: Annotated[int, _extra("--repeats", "Shuffles or samples for each.", "N")] = 10,
    scale: Scale = "range",
    max_rows: MaxRows = None,
    max_pairs: Annotated[
        int, Option("--max-pairs", metavar="N", help="Of more class pairs, measure a sample.")
    ] = 2000,
    seed: Seed = 0,
    jobs: Jobs = -1,
    as_json: Json = False,
) -> None:
    """Measure a table's complexity, as a whole and for each pair of classes."""
    from woodgrain.complexity.measuring import measure
    from woodgrain.report.profile import profile_summary

    data = table.read()
    profile = measure(
        data.X,
        data.y,
        measures=measures,
        task=table.task,
        metric=metric,
        neighbours=neighbours,
        shuffled=shuffled,
        spread=spread,
        curve=curve,
        bayes=bayes,
        repeats=repeats,
        scale=scale,
        max_rows=max_rows,
        max_pairs=max_pairs,
        random_state=seed,
        n_jobs=jobs,
    )
    print_notes(profile.notes)
    if as_json:
        print_json(replace(profile, notes=(*data.notes, *profile.notes)))
    else:
        show(profile_summary(profile, data.name))
