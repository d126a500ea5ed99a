"""JSON values and arrays as one zip file: ``model.json``, and a ``.npy`` for each array."""

import io
import json
import zipfile
from hashlib import blake2b
from typing import Any, BinaryIO

import numpy as np

from woodgrain._base.arrays import Array
from woodgrain._base.limits import check_memory

_CONTENTS = "model.json"
_ARRAY = "$array"
_LARGE = 2**14  # bytes; equal arrays of this size are stored once


def write_archive(stream: BinaryIO, contents: dict[str, Any]) -> None:
    """Equal contents give equal bytes."""
    arrays: dict[str, Array] = {}
    names: dict[tuple[Any, ...], str] = {}

    def set_aside(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray):
            raise TypeError(f"{value!r} is not plain data")
        name = f"arrays/{len(arrays)}.npy"
        value = np.ascontiguousarray(value)
        if value.nbytes >= _LARGE:  # a mixture's members share the model of a text
            name = names.setdefault(
                (value.dtype, value.shape, blake2b(value.view(np.uint8)).digest()), name
            )
        arrays[name] = value
        return {_ARRAY: name}

    text = json.dumps(contents, default=set_aside, indent=1, allow_nan=False)
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open(_CONTENTS, "w") as member:
            member.write(text.encode())
        for name, array in arrays.items():
            with archive.open(name, "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def read_header(archive: zipfile.ZipFile) -> Any:
    """The JSON alone, with each array as a reference."""
    size = sum(member.file_size for member in archive.infolist())
    check_memory(3 * size, "This model", "Load it on a larger machine.")
    return json.loads(archive.read(_CONTENTS))


def read_contents(archive: zipfile.ZipFile) -> Any:
    def fetch(value: dict[str, Any]) -> Any:
        if _ARRAY not in value:
            return value
        # Reading the member whole makes zipfile check its CRC.
        return np.load(io.BytesIO(archive.read(value[_ARRAY])), allow_pickle=False)

    return json.loads(archive.read(_CONTENTS), object_hook=fetch)
