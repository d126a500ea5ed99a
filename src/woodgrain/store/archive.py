"""JSON values and arrays as one zip file: ``model.json``, and a ``.npy`` for each large array."""

import io
import json
import zipfile
from hashlib import blake2b
from typing import Any, BinaryIO

import numpy as np

from woodgrain._base.arrays import Array
from woodgrain._base.limits import check_memory
from woodgrain.store.packing import PACKED, packed, unpacked, unpacked_size

_CONTENTS = "model.json"
_ARRAY = "$array"
_LARGE = 2**14  # bytes; equal arrays of this size are stored once


def write_archive(stream: BinaryIO, contents: dict[str, Any]) -> None:
    """Equal contents give equal bytes."""
    arrays: dict[str, Array] = {}
    names: dict[tuple[Any, ...], str] = {}

    def set_aside(array: Array) -> dict[str, str]:
        name, array = f"arrays/{len(arrays)}.npy", np.ascontiguousarray(array)
        if array.nbytes >= _LARGE:  # a mixture's members share the model of a text
            name = names.setdefault(
                (array.dtype, array.shape, blake2b(array.view(np.uint8).data).digest()), name
            )
        arrays[name] = array
        return {_ARRAY: name}

    def as_json(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray):
            raise TypeError(f"{value!r} is not plain data")
        if (parts := packed(np.ascontiguousarray(value))) is None:
            return set_aside(value)
        return {k: set_aside(v) if isinstance(v, np.ndarray) else v for k, v in parts.items()}

    text = json.dumps(contents, default=as_json, indent=1, allow_nan=False)
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=4) as archive:
        with archive.open(_CONTENTS, "w") as member:
            member.write(text.encode())
        for name, array in arrays.items():
            with archive.open(name, "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def read_header(archive: zipfile.ZipFile) -> Any:
    """The JSON alone, with each array as a reference."""
    sizes = [member.file_size for member in archive.infolist()]

    def measured(value: dict[str, Any]) -> Any:
        if PACKED in value:
            sizes.append(unpacked_size(value))
        return value

    def check() -> None:
        check_memory(3 * sum(sizes), "This model", "Load it on a larger machine.")

    check()
    header = json.loads(archive.read(_CONTENTS), object_hook=measured)
    check()
    return header


def read_contents(archive: zipfile.ZipFile) -> Any:
    def fetch(value: dict[str, Any]) -> Any:
        if PACKED in value:
            return unpacked(value)
        if _ARRAY not in value:
            return value
        # Reading the member whole makes zipfile check its CRC.
        return np.load(io.BytesIO(archive.read(value[_ARRAY])), allow_pickle=False)

    return json.loads(archive.read(_CONTENTS), object_hook=fetch)
