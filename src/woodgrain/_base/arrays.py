"""Names for the array types that pass between layers, and the one kind that NumPy misreads."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Array = NDArray[Any]


def unmasked(cells: Any) -> Any:
    """A masked array with NaN or NaT in its masked cells. Anything else is left as it is."""
    if not isinstance(cells, np.ma.MaskedArray):
        return cells
    if cells.dtype.kind in "mM":
        return cells.filled(cells.dtype.type("NaT"))
    return np.ma.filled(cells.astype(np.float64 if cells.dtype.kind in "biuf" else object), np.nan)


def down_columns(extreme: np.ufunc, X: Array) -> Array:
    """Each column's least or largest. NumPy takes a row at a time, which is slow for short rows."""
    rows, columns = X.shape
    if rows < 1024 or not 0 < columns <= 64 or not X.flags.c_contiguous:
        return np.asarray(extreme.reduce(X))
    blocks = extreme.reduce(X[: rows // 64 * 64].reshape(-1, 64 * columns)).reshape(64, columns)
    return np.asarray(extreme.reduce(np.vstack([blocks, X[-64:]])))
