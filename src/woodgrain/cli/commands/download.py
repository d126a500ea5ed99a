"""``woodgrain download``."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from woodgrain._base.errors import InputError
from woodgrain.cli.output import print_status


def download(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Where the CSV files are to go.")],
    cache: Annotated[
        Path | None,
        Option("--cache", metavar="DIR", help="For the raw files. By default, your cache folder."),
    ] = None,
    mirror: Annotated[
        str | None,
        Option("--mirror", metavar="URL", help="A server to ask in place of UCI and OpenML."),
    ] = None,
) -> None:
    """Download the 14 data sets of Ho's study, and check their sizes."""
    if find_spec("pooch") is None:
        raise InputError(
            "Downloading needs the download extra. "
            'In woodgrain\'s folder, run: pip install ".[download]"'
        )
    from woodgrain.research.download import DATA_SETS, download

    download(folder, cache, mirror)
    print_status(f"Wrote {len(DATA_SETS)} tables to {folder}")
