"""An array of numbers in a form that compresses well, and from which every bit comes back.

A packed array is a dictionary with its `type` and `shape`, and one of these:

- `items`: a few finite numbers, as a list.
- `planes`: a row of uint8 for each byte of the items, lowest first. Rows of zeros at the end are
  left out. With `whole`, they are the bytes of the unsigned integers that the floats are equal to.
- `codes`, `table` and `rest`: item i is table[codes[i] − 1], or for a code of 0 the next
  of `rest`. Each of the three is stored as planes.
- `codes`, `digits` and `rest`: the same, but item i is digits[i] / _DIVISORS[codes[i]].
"""

import math
from typing import Any

import numpy as np

from woodgrain._base.arrays import Array, Floats
from woodgrain._base.stored import Stored, require

PACKED = "$packed"
_TYPES = ("|u1", "<i4", "<u4", "<i8", "<u8", "<f4", "<f8")
_MOST_LISTED, _LEAST_PACKED = 16, 512  # items
_LEAST_REPEATED = 0.2  # of the items, for a table of them to repay its codes
_MOST_DISTINCT = 0.25  # of the items; with more, short decimals take less room than a table
_LEAST_DECIMALS = 0.8
_DIVISORS = np.array([1, *(sign * 10**places for places in range(10) for sign in (1, -1))], float)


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
        codes, rest = _joined(stored["codes"], size), stored["rest"]
        if "digits" in stored:
            flat = (_joined(stored["digits"], size) / _DIVISORS[codes]).astype(dtype, copy=False)
        else:
            table = _joined(stored["table"], stored["table"].shape[1])
            flat = _as_bits(np.append(np.zeros(1, np.uint8), table), dtype)[codes]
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
        if flat.dtype == float and len(distinct) > _MOST_DISTINCT * len(bits):
            codes, digits = _decimals(flat)
            if codes.astype(bool).mean() >= _LEAST_DECIMALS:
                return _in_planes(codes=codes, digits=digits, rest=bits[codes == 0])
        repeated = np.flatnonzero(times > 1)
        if len(bits) - len(distinct) >= _LEAST_REPEATED * len(bits):
            commonest = repeated[np.argsort(-times[repeated], kind="stable")]
            code_of = np.zeros(len(distinct), "<u4")
            code_of[commonest] = np.arange(1, len(commonest) + 1)
            codes = code_of[which]
            return _in_planes(codes=codes, table=distinct[commonest], rest=bits[codes == 0])
    return {"planes": _planes(bits)}


def _decimals(flat: Floats) -> tuple[Array, Array]:
    """The code and digits of each item that is a short decimal, such as a threshold, or zeros."""
    codes, digits = np.zeros(len(flat), np.uint8), np.zeros(len(flat), "<u4")
    sizes, waiting = np.abs(flat), np.flatnonzero(np.abs(flat) < 2**32)
    for code in range(1, len(_DIVISORS), 2):
        whole = np.rint(sizes[waiting] * _DIVISORS[code])
        exact = (whole / _DIVISORS[code] == sizes[waiting]) & (whole < 2**32)
        found, waiting = waiting[exact], waiting[~exact]
        codes[found], digits[found] = code + np.signbit(flat[found]), whole[exact]
    return codes, digits


def _in_planes(**parts: Array) -> Stored:
    return {key: _planes(part) for key, part in parts.items()}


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
