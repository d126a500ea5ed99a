"""Any container of a table as a pandas frame or a NumPy array, with the types that it declares."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.sparse import issparse

from woodgrain._base.arrays import Array, unmasked
from woodgrain._base.errors import InputError

Block: TypeAlias = pd.DataFrame | Array


def as_frame_or_array(X: Any) -> Block:
    """`X` as something with two dimensions. Its cells are not yet read."""
    if isinstance(X, pd.DataFrame):
        return X
    if issparse(X):
        raise InputError("X is a sparse matrix, and dense data is required: pass X.toarray().")
    if hasattr(X, "get_columns"):
        return _from_polars(X)
    if hasattr(X, "column_names") and hasattr(X, "__arrow_c_stream__"):
        return _from_arrow(X)
    if isinstance(X, np.ndarray) and X.dtype.names and X.ndim == 1:
        return pd.DataFrame({name: unmasked(X[name]) for name in X.dtype.names})
    try:
        block = np.asarray(unmasked(X))
    except ValueError as error:
        raise InputError(f"The rows of X differ in length: {error}") from error
    if block.dtype.kind in "US" and not isinstance(X, np.ndarray):
        block = np.asarray(X, dtype=object)  # or numbers and None beside text would become text
    if isinstance(X, Mapping) or (block.ndim == 1 and block.size and isinstance(block[0], Mapping)):
        raise InputError(
            "X must be a frame or an array of rows, not a dict. Make a frame of such rows with "
            "pandas.DataFrame([row, ...])."
        )
    if isinstance(X, pd.Series):
        raise InputError(
            "X must be a table of rows and columns, not a Series. Reshape your data: "
            "X.to_frame() for one column, or X.to_frame().T for one row."
        )
    if block.ndim == 0:
        raise InputError(f"X must be a frame or an array of rows, not a {type(X).__name__}.")
    if block.ndim != 2:
        raise InputError(
            f"X must be a table of rows and columns, but its shape is {block.shape}. Reshape your "
            "data: X.reshape(-1, 1) for one column, or X.reshape(1, -1) for one row."
        )
    return block


def as_frame(block: Block) -> pd.DataFrame:
    """An array's objects stay as they are, where pandas would convert some."""
    if isinstance(block, pd.DataFrame):
        return block
    return pd.DataFrame(block, dtype=object if block.dtype == object else None)


def own_names(block: Block) -> tuple[str, ...] | None:
    """The names that the user gave the columns, as text. The labels 0, 1, ... are pandas' own."""
    if not isinstance(block, pd.DataFrame):
        return None
    labels = block.columns.tolist()
    return None if labels == list(range(len(labels))) else tuple(map(str, labels))


def is_numeric(block: Block) -> bool:
    """Whether NumPy alone can make floats of it."""
    types = set(block.dtypes) if isinstance(block, pd.DataFrame) else {block.dtype}
    return all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in types)


def _from_polars(frame: Any) -> pd.DataFrame:
    def converted(column: Any) -> Any:
        # Arrow has no type for either of these.
        if str(column.dtype) in ("Object", "Int128", "UInt128"):
            return pd.Series(column.to_list(), dtype=object)
        return _arrow_column(column.to_arrow())

    return pd.DataFrame({column.name: converted(column) for column in frame.get_columns()})


def _from_arrow(table: Any) -> pd.DataFrame:
    index = (table.schema.pandas_metadata or {}).get("index_columns", ())
    kept = [j for j, name in enumerate(table.column_names) if name not in index]
    frame = pd.DataFrame({j: _arrow_column(table.column(j)) for j in kept})
    return frame.set_axis([table.column_names[j] for j in kept], axis="columns")


def _arrow_column(cells: Any) -> Any:
    """Polars holds text as views and codes as unsigned, which not all of Arrow can take."""
    kind = cells.type
    if pa.types.is_dictionary(kind):
        values = pa.large_string() if pa.types.is_string_view(kind.value_type) else kind.value_type
        cells = cells.cast(pa.dictionary(pa.int32(), values, kind.ordered))
    elif pa.types.is_string_view(kind):
        cells = cells.cast(pa.large_string())
    return pd.arrays.ArrowExtensionArray(cells)
