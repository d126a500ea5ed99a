"""Save a fitted model, and load it again."""

import zipfile
from typing import Any

from woodgrain._base.errors import InputError
from woodgrain._base.files import PathLike, replacing
from woodgrain._base.stored import Damage
from woodgrain._base.version import __version__
from woodgrain.store.archive import read_contents, read_header, write_archive
from woodgrain.store.models import dump_model, read_model

FORMAT = "woodgrain-model"
FORMAT_VERSION = 3


def save(model: Any, path: PathLike) -> None:
    """Write a fitted model of any of woodgrain's methods, with the encoding of its columns.

    It replaces `path` whole or not at all.
    """
    header = {"format": FORMAT, "format_version": FORMAT_VERSION, "written_by": __version__}
    with replacing(path) as stream:
        try:
            write_archive(stream, {**header, "model": dump_model(model)})
        except (TypeError, Damage) as error:
            raise InputError(f"This model cannot be saved: {error}.") from error


def load(path: PathLike) -> Any:
    """The model that `save` wrote. Loading runs no code from the file, and checks every index."""
    try:
        stream = open(path, "rb")  # noqa: SIM115 (closed below; a fault in opening is not damage)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    try:
        with stream, zipfile.ZipFile(stream) as archive:
            _check_version(read_header(archive), path)
            return read_model(read_contents(archive)["model"])
    except InputError:
        raise
    except Exception as error:  # a damaged file can fail zip, zlib, JSON or NumPy in any way
        fault = error if isinstance(error, Damage) else f"{type(error).__name__}: {error}"
        raise InputError(
            f"{path} is not a woodgrain model file, or it is damaged or cut short ({fault}). "
            "Fit and save the model again."
        ) from error


def _check_version(header: Any, path: PathLike) -> None:
    version = header["format_version"]
    if header["format"] != FORMAT or not isinstance(version, int) or version < 1:
        raise Damage("it does not name a known format")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} is a model file of version {version}, from a newer woodgrain; this one "
            f"({__version__}) reads up to version {FORMAT_VERSION}. Upgrade woodgrain."
        )
