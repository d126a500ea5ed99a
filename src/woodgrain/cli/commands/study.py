"""``woodgrain study``."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from woodgrain._base.errors import InputError
from woodgrain.cli.options import FileWithColumns, Jobs, Json, MaxRows, Scheduler, Seed, names
from woodgrain.cli.output import print_json, print_notes, print_status, show


def _text(flag: str, metavar: str, text: str) -> object:
    return Option(flag, metavar=metavar, help=text, show_default=False)


@dataclass(frozen=True)
class Folder(FileWithColumns):
    """FOLDER, and the flags for reading a table, which apply to every file in it."""

    path: Annotated[
        str,
        Argument(metavar="FOLDER", help="Labelled tables. The flags for reading apply to each."),
    ]


def study(
    folder: Folder,
    out: Annotated[
        Path, _text("--out", "DIR", "For the results. Run again to go on from where it stopped.")
    ],
    preset: Annotated[
        str | None, _text("--preset", "ho2002", "The paper's choices. Other flags override them.")
    ] = None,
    methods: Annotated[
        str | None, _text("--methods", "NAME,NAME", "By default tree, bagging and subspace.")
    ] = None,
    measures: Annotated[
        str | None, _text("--measures", "ho|survey|all|NAME,NAME", "By default the paper's seven.")
    ] = None,
    subspace_sizes: Annotated[
        str, _text("--subspace-sizes", "SHARE,SHARE", "Further shares of the columns, such as 0.5.")
    ] = "",
    compare_separable: Annotated[
        bool, Option("--compare-separable", help="Also compare the linearly separable pairs.")
    ] = False,
    scale: Annotated[
        str | None,
        _text("--scale", "range|standard|none", "By default range; the preset's is none."),
    ] = None,
    max_rows: MaxRows = None,
    seed: Seed = 0,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Measure every class pair of many tables, and find where each method wins."""
    from woodgrain.report.study.summary import study_summary
    from woodgrain.research.study.study import study

    found = study(
        folder.path,
        out=out,
        preset=preset,
        methods=None if methods is None else names(methods),
        measures=measures,
        subspace_sizes=_shares(subspace_sizes),
        compare_separable=compare_separable,
        scale=scale,
        max_rows=max_rows,
        random_state=seed,
        n_jobs=jobs,
        scheduler=scheduler,
        **folder.reading,
    )
    print_notes(found.notes)
    if as_json:
        print_json(found)
    else:
        show(study_summary(found))
    print_status(f"Wrote {out / 'problems.csv'}, {out / 'report.html'} and {out / 'figures'}")


def _shares(text: str) -> list[float]:
    try:
        return [float(share) for share in names(text)]
    except ValueError:
        raise InputError(f"--subspace-sizes takes shares such as 0.25,0.5, not {text!r}.") from None
