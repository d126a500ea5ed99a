"""``woodgrain hardness``."""

from pathlib import Path
from typing import Annotated

from typer import Option

from woodgrain._base.words import counted
from woodgrain.cli.options import Jobs, LabelledFile, MaxRows, Scale, Seed
from woodgrain.cli.output import (
    check_output,
    output_file,
    print_notes,
    print_status,
    show,
    stdout,
    write_table,
)


def hardness(
    table: LabelledFile,
    out: Annotated[
        Path | None,
        Option(
            "--out",
            metavar="FILE",
            help="Write every row to a .csv, .parquet or .xlsx file, or to -.",
        ),
    ] = None,
    metric: Annotated[
        str, Option("--metric", metavar="NAME", help="gower, euclidean or manhattan.")
    ] = "gower",
    neighbours: Annotated[int, Option("--neighbours", metavar="K", help="The k of kDN.")] = 5,
    scale: Scale = "range",
    max_rows: MaxRows = None,
    seed: Seed = 0,
    jobs: Jobs = -1,
) -> None:
    """Score how hard each row is, and find the labels or targets most likely to be wrong.

    A terminal shows those rows and the hardest class pairs. A pipe, like --out, gets every row.
    """
    from woodgrain.complexity import hardness as rows
    from woodgrain.complexity.confusion import confused_pairs
    from woodgrain.data.problem import as_problem
    from woodgrain.report.hardness import hardness_summary, target_summary

    piped = not stdout.is_terminal if out is None else output_file(out) is None
    out = output_file(out)
    check_output(out, table.path, kind="table")
    data = table.read()
    frame = rows.hardness(
        data.X.set_axis(data.X.index + 1),  # people count rows from 1
        data.y,
        task=table.task,
        metric=metric,
        neighbours=neighbours,
        scale=scale,
        max_rows=max_rows,
        random_state=seed,
        n_jobs=jobs,
    )
    print_notes(frame.attrs["notes"])
    if piped or out is not None:
        write_table([frame.reset_index(names="row")], out)
    if piped:
        return
    if "target" in frame:
        show(target_summary(frame, rows.suspects(frame)), "")
    else:
        pairs = confused_pairs(as_problem(data.X, data.y, task="classification"), frame)
        show(hardness_summary(frame, rows.suspects(frame), pairs), "")
    if out is None:
        print_status("Add --out FILE for every row, with the measures behind its score.")
    else:
        print_status(f"Wrote {counted(len(frame), 'row')} to {out}")
