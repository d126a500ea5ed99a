"""Run a study of many problems, and hand its findings to the report."""

from collections.abc import Iterable
from inspect import signature
from pathlib import Path
from typing import Any

from woodgrain._base.errors import InputError, check_choice
from woodgrain._base.files import PathLike, replacing
from woodgrain._base.progress import task
from woodgrain._base.seeds import Seed
from woodgrain.evaluation.estimators import Methods
from woodgrain.reading.names import Column
from woodgrain.reading.table import ColumnList
from woodgrain.research.study.collection import Tables, collect
from woodgrain.research.study.design import design_of
from woodgrain.research.study.findings import Study, findings_of
from woodgrain.research.study.jobs import runner_for
from woodgrain.research.study.running import run_study
from woodgrain.research.study.store import Store, make_folder, remove_drafts, write_frame

_PROBLEMS, _REPORT, _FIGURES = "problems.csv", "report.html", "figures"
_READING = ["categorical", "use", "read_share", "format", "separator", "decimal", "encoding"]
_READING += ["header", "skip_rows", "sheet", "missing", "day_first", "text", "text_encoder"]


def study(
    tables: Tables,
    *,
    out: PathLike | None = None,
    preset: str | None = None,
    methods: Methods | None = None,
    measures: str | Iterable[str] | None = None,
    subspace_sizes: Iterable[float] = (),
    compare_separable: bool = False,
    target: Column | None = None,
    drop: ColumnList = (),
    scale: str | None = None,
    max_rows: int | None = None,
    random_state: Seed = 0,
    n_jobs: int | None = -1,
    scheduler: str | None = None,
    **reading: Any,
) -> Study:
    """Measure every class pair of many tables, and compare methods on those not separable.

    Args:
        tables: a folder, or ``{name: (X, y) or Table or path}``.
        out: a folder for problems.csv, report.html and the figures. Each result is stored there
            as it finishes, so a later call computes only what is missing.
        preset: "ho2002" makes the paper's choices. Any other argument overrides it.
        methods: as in `compare`; by default tree, bagging and subspace.
        measures: as in `measure`; by default the paper's seven.
        subspace_sizes: further shares of the columns for the subspace forest, such as [0.5].
        compare_separable: also compare the pairs that a hyperplane separates.
        target, drop: as in `read_table`, for every file.
        scale: "range" (the default), "standard" or "none" (the preset's).
        max_rows: work on a sample of at most this many rows of each pair.
        random_state: the same seed gives the same study.
        n_jobs: threads. They do not change the result.
        scheduler: the address of a dask.distributed scheduler, whose workers do the work.
        reading: the other keywords of `read_table`, such as `separator` and `header`, for every
            file. A study takes no `group`, `time` or `task`.
    """
    for name in reading:
        check_choice("argument", name, [*list(signature(study).parameters)[:-1], *_READING])
    design = design_of(
        preset,
        methods=methods,
        measures=measures,
        scale=scale,
        max_rows=max_rows,
        compare_separable=compare_separable,
        subspace_sizes=subspace_sizes,
        random_state=random_state,
    )
    folder = None if out is None else _checked_folder(Path(out).expanduser(), tables)
    with runner_for(scheduler, n_jobs) as runner:
        collection = collect(tables, design, folder, target=target, drop=drop, **reading)
        problems = run_study(collection, design, Store(folder), runner)
    found = findings_of(problems, collection, design)
    if folder is not None:
        _write(found, folder)
    return found


def _checked_folder(folder: Path, tables: Any) -> Path:
    """Refuse a folder in which the study would overwrite what is not its own."""
    if isinstance(tables, str | Path) and Path(tables).expanduser().resolve() == folder.resolve():
        raise InputError(f"Cannot write to {folder}: it holds the tables. Choose another folder.")
    if not Store.is_in(folder):
        for name in (_PROBLEMS, _REPORT, _FIGURES):
            if (folder / name).exists():
                raise InputError(
                    f"Cannot write to {folder}: it has a {name} that no study wrote. Choose "
                    "another folder."
                )
    return folder


def _write(found: Study, folder: Path) -> None:
    write_frame(folder / _PROBLEMS, found.problems)
    with task("Drawing the report"):
        found.to_html(folder / _REPORT)
        files = found._report("figures").figure_files(found)
    make_folder(folder / _FIGURES)
    for name, content in files.items():
        if content is None:  # an earlier study in this folder may have had such a figure
            (folder / _FIGURES / name).unlink(missing_ok=True)
        else:
            with replacing(folder / _FIGURES / name) as stream:
                stream.write(content)
    for name in (_PROBLEMS, _REPORT):
        remove_drafts(folder, name)
    remove_drafts(folder / _FIGURES, "*")
