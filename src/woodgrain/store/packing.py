"""An array of numbers in a form that compresses well, and from which every bit comes back.

A packed array is a dictionary with its `type` and `shape`, and one of these:

- `items`: a few finite numbers, as a list.
- `planes`: a row of uint8 for each byte of the items, lowest first. Rows of zeros at the end are
  left out. With `whole`, they are the bytes of the unsigned integers that the floats are equal to.
- `codes`, `table` and `rest`: item i is table[codes[i] − 1], or for a code of 0 the next
  of `rest`. Each of the three is stored as planes.
"""

import math
from typing import Any

import numpy as np

from woodgrain._base.arrays import Array
from woodgrain._base.stored import Stored, require

PACKED = "$packed"
_TYPES = ("|u1", "<i4", "<u4", "<i8", "<u8", "<f4", "<f8")
_MOST_LISTED, _LEAST_PACKED = 16, 512  # items
_LEAST_REPEATED = 0.2  # of the items, for a table of them to repay its codes


def packed(array: Array) -> Stored | None:
    """None if it is as well left as it is."""
    if array.dtype.str not in _TYPES:
        return None
    if array.size <= _MOST_LISTED and np.isfinite(array).all():
        parts: Stored = {"items": array.ravel().tolist()}
    elif array.size < _LEAST_PACKED:
        return None
    else:
        parts = _parts(array.ravel())
    return {PACKED: array.dtype.str, "shape": array.shape, **parts}


def unpacked_size(stored: Stored) -> int:
    """In bytes."""
    require(stored[PACKED] in _TYPES and min(stored["shape"]) >= 0, "an array is of no known type")
    return math.prod(map(int, stored["shape"])) * np.dtype(stored[PACKED]).itemsize


def unpacked(stored: Stored) -> Array:
    dtype, size = np.dtype(stored[PACKED]), math.prod(stored["shape"])
    if "items" in stored:
        flat = np.array(stored["items"], dtype)
    elif "planes" in stored:
        flat = _joined(stored["planes"], size)
        flat = flat.astype(dtype) if stored.get("whole") else _as_bits(flat, dtype)
    else:
        codes, table, rest = (stored[key] for key in ("codes", "table", "rest"))
        codes = _joined(codes, size)
        flat = np.append(np.zeros(1, np.uint8), _joined(table, table.shape[1]))
        flat = _as_bits(flat, dtype)[codes]
        flat[codes == 0] = _as_bits(_joined(rest, rest.shape[1]), dtype)
    return flat.reshape(stored["shape"])


def _parts(flat: Array) -> Stored:
    bits = flat.view(f"<u{flat.itemsize}")
    if flat.dtype.kind == "f" and flat.min() >= 0 and flat.max() < 2**32:
        whole = flat.astype("<u4")
        if np.array_equal(whole.astype(flat.dtype).view(bits.dtype), bits):
            return {"planes": _planes(whole), "whole": True}
    if int(bits.max()) >= 2**16:
        distinct, which, times = np.unique(bits, return_inverse=True, return_counts=True)
        repeated = np.flatnonzero(times > 1)
        if len(bits) - len(distinct) >= _LEAST_REPEATED * len(bits):
            commonest = repeated[np.argsort(-times[repeated], kind="stable")]
            code_of = np.zeros(len(distinct), "<u4")
            code_of[commonest] = np.arange(1, len(commonest) + 1)
            codes = code_of[which]
            parts = {"codes": codes, "table": distinct[commonest], "rest": bits[codes == 0]}
            return {key: _planes(part) for key, part in parts.items()}
    return {"planes": _planes(bits)}


def _planes(unsigned: Array) -> Array:
    used = -(-int(unsigned.max(initial=0)).bit_length() // 8)
    return unsigned.view(np.uint8).reshape(-1, unsigned.itemsize)[:, :used].T


def _joined(planes: Array, size: int) -> Array:
    """As the narrowest unsigned integers that hold them."""
    fits = planes.dtype == np.uint8 and planes.shape[1:] == (size,) and len(planes) <= 8
    require(fits, "an array has the wrong type or shape")
    width = next(width for width in (1, 2, 4, 8) if width >= len(planes))
    items = np.zeros((size, width), np.uint8)
    for byte, plane in enumerate(planes):
        items[:, byte] = plane
    return items.view(f"<u{width}").ravel()


def _as_bits(unsigned: Array, dtype: Any) -> Array:
    return unsigned.astype(f"<u{dtype.itemsize}", copy=False).view(dtype)
