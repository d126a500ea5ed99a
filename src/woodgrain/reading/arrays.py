"""The few things that reading does with a column of Arrow cells, whatever their type."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from woodgrain._base.arrays import Array, Bools, Ints
from woodgrain.reading.names import tidy

Cells = Any  # an Arrow array, chunked or not

_RUNS = 50


def as_cells(texts: Any) -> Cells:
    if isinstance(texts, pa.Array | pa.ChunkedArray):
        return texts
    return pa.array(texts, pa.string(), from_pandas=True)


def is_text(cells: Cells) -> bool:
    kind = cells.type.value_type if pa.types.is_dictionary(cells.type) else cells.type
    return kind in (pa.string(), pa.large_string())


def plain(cells: Cells) -> Cells:
    """The cells with no dictionary between them and their values."""
    return cells.cast(cells.type.value_type) if pa.types.is_dictionary(cells.type) else cells


def to_text(cells: Cells) -> Cells:
    """The cells as a CSV file of them would spell them."""
    cells = plain(cells)
    if pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
    if pa.types.is_float64(cells.type):  # Arrow would write a long id as 1.2345678901e+10
        whole = pc.and_(pc.equal(pc.floor(cells), cells), pc.less(pc.abs(cells), 2.0**53))
        digits = pc.if_else(whole, cells, None).cast(pa.int64()).cast(pa.string())
        return pc.coalesce(digits, cells.cast(pa.string()))
    if pa.types.is_timestamp(cells.type) or pa.types.is_time(cells.type):
        texts = pc.replace_substring_regex(cells.cast(pa.string()), r"\.0+($|[Z+-])", r"\1")
        return pc.replace_substring_regex(texts, " 00:00:00$", "")
    if is_text(cells) or not is_opaque(cells.type):
        return cells.cast(pa.string())
    return as_cells([None if value is None else str(value) for value in cells.to_pylist()])


def text_at(cells: Cells, place: int) -> str:
    return tidy(to_text(cells[place : place + 1])[0].as_py() or "")


def are_blank(cells: Cells) -> Bools:
    if isinstance(cells, pa.DictionaryArray):  # a null takes the place after the last value
        places = to_numpy(cells.indices.cast(pa.int64()).fill_null(len(cells.dictionary)))
        return np.append(are_blank(cells.dictionary), True)[places]
    blank = pc.utf8_is_space(plain(cells)) if is_text(cells) else cells.is_null(nan_is_null=True)
    return to_numpy(blank.fill_null(True))


def is_opaque(kind: Any) -> bool:
    """Whether a type is nested, binary or an extension: neither a number, a time nor text."""
    if pa.types.is_dictionary(kind):
        return is_opaque(kind.value_type)
    return (
        pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType) or "binary" in str(kind)
    )


def is_tag_list(kind: Any) -> bool:
    """Whether a type is a list of texts, which is read as one text: see `tags_text`."""
    listed = pa.types.is_list(kind) or pa.types.is_large_list(kind)
    return listed and kind.value_type in (pa.string(), pa.large_string(), pa.string_view())


def tags_text(tags: Any) -> str | None:
    return None if tags is None else ", ".join(tag for tag in tags if tag is not None)


def to_numpy(cells: Cells) -> Array:
    """An array that may be written to. Among numbers, a null is NaN."""
    values = cells.to_numpy(zero_copy_only=False)
    return values if values.flags.writeable else values.copy()


def factorize(cells: Cells) -> tuple[Ints, Cells]:
    """Each cell's position among the distinct values, or -1 for a null; and those values."""
    encoded = pc.dictionary_encode(cells)
    if isinstance(encoded, pa.ChunkedArray):
        encoded = encoded.combine_chunks()
    return encoded.indices.fill_null(-1).to_numpy(), encoded.dictionary


def chunks_of(cells: Cells) -> list[Cells]:
    return cells.chunks if isinstance(cells, pa.ChunkedArray) else [cells]


def sample(cells: Cells, size: int) -> Cells:
    """About `size` of the filled cells, in short runs from the whole length of the column."""
    if (filled := len(cells) - cells.null_count) > size:
        run = -(-size * len(cells) // (_RUNS * filled))
        runs = (
            cells[start : start + run] for start in range(0, len(cells), len(cells) // _RUNS + 1)
        )
        cells = pa.chunked_array([plain(chunk) for part in runs for chunk in chunks_of(part)])
    cells = plain(cells.drop_null())
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
