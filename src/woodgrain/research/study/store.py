"""Where a study keeps each finished job, so that a stopped run loses only those under way.

results/format.json   {"format": 1}
results/KEY.json      one job's record, in which NaN and Infinity stand as they are

KEY is 32 hexadecimal digits. A record of measures has `rows`, `dimensions`, `separable`, `values`
and the `reasons` for undefined ones. A method's has `error`, `balanced_error`, `baseline`,
`recalls` (one a class), `halvings` (ten errors) and `halves` (ten pairs of errors).
"""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from woodgrain._base.errors import InputError
from woodgrain._base.files import PathLike, replacing, write_text
from woodgrain._base.table_writers import write_csv

FORMAT = 1
Record = dict[str, Any]


class Store:
    """The records of a study's folder, which is made if need be. Without one, it keeps nothing."""

    def __init__(self, folder: PathLike | None = None) -> None:
        self._folder = None if folder is None else Path(folder) / "results"
        if self._folder is None:
            return
        make_folder(self._folder)
        if not self.is_in(self._folder.parent):
            self.save("format", {"format": FORMAT})
        if (found := (self.load("format") or {}).get("format")) != FORMAT:
            cause = "is damaged" if found is None else f"gives format {found}"
            raise InputError(
                f"Cannot go on in {folder}: its results/format.json {cause}, and this woodgrain "
                f"reads format {FORMAT}. Upgrade woodgrain, or choose another folder."
            )
        remove_drafts(self._folder, "*.json")

    @staticmethod
    def is_in(folder: PathLike) -> bool:
        return (Path(folder) / "results" / "format.json").exists()

    def load(self, key: str) -> Record | None:
        """None also for a file that a power cut left empty or torn: its job runs again."""
        try:
            record = self._folder and json.loads((self._folder / f"{key}.json").read_bytes())
        except (FileNotFoundError, ValueError):
            return None
        return record if isinstance(record, dict) else None

    def save(self, key: str, record: Record) -> None:
        if self._folder is not None:
            write_text(self._folder / f"{key}.json", json.dumps(record) + "\n")


def write_frame(path: Path, frame: pd.DataFrame) -> None:
    with replacing(path) as stream:
        write_csv([frame], stream)


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from error


def remove_drafts(folder: Path, name: str) -> None:
    """Remove what a killed run was in the middle of writing. `name` may be a pattern."""
    for draft in folder.glob(f".{name}.????????.part"):
        draft.unlink(missing_ok=True)
