"""``woodgrain predict``."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Option

from woodgrain._base.words import counted
from woodgrain.cli.options import Jobs, ModelFile, Scheduler, TableFile
from woodgrain.cli.output import check_output, output_file, print_notes, print_status, write_table


def predict(
    table: TableFile,
    model: ModelFile,
    keep: Annotated[
        list[str] | None,
        Option("--keep", metavar="COL", help="Copy a column, such as an id, over. Repeatable."),
    ] = None,
    reasons: Annotated[
        int | None,
        Option("--reasons", metavar="N", help="Name each row's N strongest columns."),
    ] = None,
    adverse: Annotated[
        bool,
        Option(
            "--adverse",
            help="Name only columns that raise the positive class's odds, or the prediction.",
        ),
    ] = False,
    interval: Annotated[
        float | None,
        Option("--interval", metavar="COVERAGE", help="Add a range for a number, such as 0.9."),
    ] = None,
    mark_unreadable: Annotated[
        bool,
        Option(
            "--mark-unreadable",
            help="Take a cell that cannot be read as missing, and name its column in the output.",
        ),
    ] = False,
    out: Annotated[
        Path | None,
        Option("--out", metavar="FILE", help="Write to a .csv, .parquet or .xlsx file."),
    ] = None,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
) -> None:
    """Predict each row of a table of any length with a saved model."""
    out = output_file(out)
    check_output(out, table.path, model, kind="table")
    with _uncollected():
        from woodgrain.serving.predicting import Scorer
        from woodgrain.store.model_file import load

        fitted = load(model)
    if "n_jobs" in fitted.get_params():  # on a cluster, each of a worker's threads has its own task
        fitted.set_params(n_jobs=jobs if scheduler is None else 1)
    scorer = Scorer(
        fitted, table.path, keep or (), interval, reasons, table.reading, mark_unreadable, adverse
    )
    if adverse and getattr(fitted, "_positive", None) is not None:
        label = str(fitted.classes_[fitted._positive])
        print_notes(
            [f"The reasons are those that raise the odds of {label!r} (see fit --positive)."]
        )
    rows = write_table(scorer.frames(scheduler), out)
    if out is not None:
        print_status(f"Wrote {counted(rows, 'row')} to {out}")


@contextmanager
def _uncollected() -> Iterator[None]:
    """What the imports make lasts to the end, so searching it for cycles only takes time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
