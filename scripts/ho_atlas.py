"""Rebuild Ho's atlas: the study of the paper's 14 data sets, once for each scaling.

python scripts/ho_atlas.py FOLDER --out src/woodgrain/advice/atlases
"""

import argparse
from pathlib import Path

import pandas as pd

from woodgrain._base.errors import InputError
from woodgrain._base.words import listed
from woodgrain.advice.atlas import FIGURES, rounded
from woodgrain.data.encoder import SCALES
from woodgrain.research.study.collection import collect
from woodgrain.research.study.design import design_of
from woodgrain.research.study.jobs import Runner, runner_for
from woodgrain.research.study.paper import DATASETS
from woodgrain.research.study.running import run_study
from woodgrain.research.study.store import Store, make_folder, write_frame


def build_atlas(folder: Path, scale: str, out: Path, store: Path | None, runner: Runner) -> Path:
    """Study the paper's data sets in `folder`, and return the file that was written in `out`."""
    design = design_of("ho2002", scale=scale)
    collection = collect(folder, design)
    if odd := sorted({dataset.name for dataset in collection.datasets} ^ set(DATASETS)):
        raise InputError(
            f"The atlas is made from the paper's 14 data sets and no others, but {listed(odd)} "
            "is missing or extra. `woodgrain download` fetches them."
        )
    make_folder(out)
    problems = run_study(collection, design, Store(store), runner)
    write_frame(path := out / f"ho2002-{scale}.csv", as_shipped(problems))
    return path


def as_shipped(problems: pd.DataFrame) -> pd.DataFrame:
    """The part of a study's problems that goes into the package."""
    about = ["dataset", "class_a", "class_b", "rows", "dimensions", "separable"]
    kept = problems[[*about, *FIGURES, "group", "corrected_group"]]
    return kept.assign(**{name: kept[name].map(rounded) for name in FIGURES})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--store", type=Path, help="a study's folder, to keep and reuse results in")
    parser.add_argument("--scheduler", help="the address of a dask.distributed cluster")
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    with runner_for(options.scheduler, options.jobs) as runner:
        for scale in SCALES:
            print("Wrote", build_atlas(options.folder, scale, options.out, options.store, runner))


if __name__ == "__main__":
    main()
