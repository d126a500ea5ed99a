"""``woodgrain consistency``."""

import runpy
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from woodgrain._base.errors import InputError, check_choice
from woodgrain.cli.options import Jobs, Json, Scale, Seed, names
from woodgrain.cli.output import check_output, print_json, print_notes, print_status, show


def consistency(
    method: Annotated[
        list[str],
        Option(
            "--method",
            metavar="NAME,NAME",
            help="Repeatable. Parameters follow a name, as in stoller-tree:cuts=ball.",
            show_default=False,
        ),
    ],
    distribution: Annotated[
        str,
        Option(
            "--distribution",
            metavar="NAME",
            help="gaussians, checkerboard, rings, diagonal or band. Or FILE.py:NAME, which runs "
            "that file and takes its woodgrain.Distribution of that name.",
        ),
    ] = "gaussians",
    sizes: Annotated[
        str, Option("--sizes", metavar="N,N", help="The numbers of training rows.")
    ] = "100,300,1000,3000,10000",
    repeats: Annotated[
        int, Option("--repeats", metavar="N", help="Training sets drawn at each size.")
    ] = 5,
    noise: Annotated[
        float, Option("--noise", metavar="SHARE", help="Flip this share of the labels, up to 0.5.")
    ] = 0.0,
    test_rows: Annotated[
        int, Option("--test-rows", metavar="N", help="Points on which each fit is tested.")
    ] = 10_000,
    html: Annotated[
        Path | None,
        Option("--html", metavar="FILE", help="Also write the plots and pictures, as one page."),
    ] = None,
    scale: Scale = "range",
    seed: Seed = 0,
    jobs: Jobs = -1,
    as_json: Json = False,
) -> None:
    """Show whether methods approach the Bayes error as their training rows grow."""
    from woodgrain.report.lab.summary import lab_summary
    from woodgrain.research.lab.consistency import consistency

    path, name = _file_and_name(distribution)
    check_output(html, path, kind="page")
    with redirect_stdout(sys.stderr):  # what the user's own code prints is not the result
        lab = consistency(
            [one for listed in method for one in names(listed)],
            _from_file(path, name) if path else name,
            sizes=[_whole(size) for size in names(sizes)],
            repeats=repeats,
            noise=noise,
            test_rows=test_rows,
            scale=scale,
            random_state=seed,
            n_jobs=jobs,
        )
    print_notes(lab.notes)
    if html:
        lab.to_html(html)
    if as_json:
        print_json(lab)
    else:
        show(lab_summary(lab))
    if html:
        print_status(f"Wrote {html}")
    elif not as_json:
        print_status("Add --html lab.html for the plots, and pictures of the partitions.")


def _whole(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise InputError(f"--sizes takes whole numbers, such as 100,1000, not {text!r}.") from None


def _file_and_name(text: str) -> tuple[str | None, str]:
    if text.endswith(".py"):
        return text, ""
    path, _, name = text.rpartition(":")
    return (path, name) if path.endswith(".py") else (None, text)


def _from_file(path: str, name: str) -> Any:
    """The file's distribution of that name, or its only one."""
    from woodgrain.research.lab.distributions import Distribution

    if not Path(path).is_file():
        raise InputError(f"Cannot read {path}: there is no such file.")
    try:
        defined = runpy.run_path(path)
    except Exception as error:  # the user's code may fail in any way
        raise InputError(f"Running {path} failed: {type(error).__name__}: {error}") from error
    found = {key: value for key, value in defined.items() if isinstance(value, Distribution)}
    if not found:
        raise InputError(f"{path} defines no woodgrain.Distribution.")
    if not name and len(found) > 1:
        raise InputError(f"Name one of {', '.join(found)}, as in {path}:{next(iter(found))}.")
    name = name or next(iter(found))
    check_choice("distribution", name, found)
    return replace(found[name], name=name) if found[name].name == "custom" else found[name]
