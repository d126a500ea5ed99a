"""What one column of a frame holds, and its cells as floats, texts or codes."""

import datetime
import re
from collections.abc import Callable, Collection
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype

from woodgrain._base.arrays import Array, Floats
from woodgrain._base.errors import InputError
from woodgrain.data.dates import as_seconds
from woodgrain.reading.arrays import Cells, as_cells, is_tag_list, is_text, plain, tags_text
from woodgrain.reading.numerals import blank_missing

Levels = tuple[str, ...]
MISSING = ""  # the level that stands for a category's missing cells
TEXTS = ("text", "mixed", "category")  # what a column may hold, if `as_texts` can spell it

# What a column holds, by pandas' word for its objects. "text" and "mixed" need a closer look.
_OBJECTS = {
    **dict.fromkeys(["floating", "integer", "mixed-integer-float", "decimal"], "number"),
    **dict.fromkeys(["boolean", "empty"], "number"),
    **dict.fromkeys(["date", "datetime", "datetime64", "period"], "date"),
    **dict.fromkeys(["time", "timedelta", "timedelta64"], "duration"),
    "string": "text",
    "complex": "complex",
}
_KINDS = dict.fromkeys("biuf", "number") | {"M": "date", "m": "duration", "c": "complex"}
_ARROW_TYPES = {
    "number": r"u?int\d|(half)?float|double|decimal|bool|null|extension<arrow.bool8",
    "date": r"date\d|timestamp",
    "duration": r"time\d|duration",
    "text": r"(large_)?string",
    "category": r"dictionary|extension<pandas.interval",
    "binary": r"\w*binary|extension<arrow.uuid",
}
_SAMPLE = 200
_NESTED = (list, dict, set, np.ndarray)


def holding(column: pd.Series, name: str) -> str:
    """One of "number", "date", "duration", "nested", "binary" and `TEXTS`."""
    if (held := _holding(column)) == "complex":
        raise InputError(f"Complex data not supported: column {name!r} holds complex numbers.")
    return held


def _holding(column: pd.Series) -> str:
    dtype = column.dtype
    if isinstance(dtype, pd.ArrowDtype):
        name = str(dtype.pyarrow_dtype)
        return next((what for what, it in _ARROW_TYPES.items() if re.match(it, name)), "nested")
    if isinstance(dtype, pd.CategoricalDtype | pd.IntervalDtype):
        return "category"
    if isinstance(dtype, pd.PeriodDtype):
        return "date"
    if dtype.kind in _KINDS:
        return _KINDS[dtype.kind]
    filled = column.dropna()
    if filled.empty:
        return "number"
    if found := _OBJECTS.get(infer_dtype(filled)):
        return found
    if any(isinstance(cell, _NESTED) for cell in filled):
        return "nested"
    return "binary" if any(map(_is_binary, filled)) else "mixed"


def spelling(value: Any) -> str:
    """A category's value as text. 1, 1.0 and "1" are one value, as NaN turns integers to floats."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def as_category(column: pd.Series, spell: Callable[[Any], str] = spelling) -> tuple[Floats, Levels]:
    """Each cell's position among the column's sorted values; NaN where it is missing or blank."""
    codes, values = _distinct(column, spell)
    texts = [spell(value) for value in values]
    levels = tuple(sorted({text for text in texts if text.strip()}))
    position = {level: float(i) for i, level in enumerate(levels)}
    return np.array([*(position.get(text, np.nan) for text in texts), np.nan])[codes], levels


def with_joined_tags(column: pd.Series) -> pd.Series:
    """Lists of texts as one text each, as a file's are read. Any other column stays as it is."""
    if isinstance(column.dtype, pd.ArrowDtype):
        if not is_tag_list(column.dtype.pyarrow_dtype):
            return column
        return pd.Series([*map(tags_text, pa.array(column).to_pylist())], dtype=object)
    if column.dtype != object or infer_dtype(column) != "mixed":
        return column
    lists = [None if absent else cell for cell, absent in zip(column, column.isna(), strict=True)]
    if all(cell is None or _are_tags(cell) for cell in lists):
        return pd.Series([*map(tags_text, lists)], dtype=object)
    return column


def _are_tags(cell: Any) -> bool:
    return isinstance(cell, list | np.ndarray) and all(isinstance(t, str | None) for t in cell)


def decoded(column: pd.Series) -> pd.Series:
    """The values of an Arrow dictionary or a pandas category in their own type, unless text."""
    dtype = column.dtype
    if isinstance(dtype, pd.ArrowDtype) and pa.types.is_dictionary(dtype.pyarrow_dtype):
        return column if is_text(cells := pa.array(column)) else _undone(cells)
    if isinstance(dtype, pd.CategoricalDtype) and dtype.categories.dtype.kind in "fMm":
        return column.astype(dtype.categories.dtype)
    return column


def _undone(dictionary: Cells) -> pd.Series:
    return pd.Series(pd.arrays.ArrowExtensionArray(dictionary.cast(dictionary.type.value_type)))


def _distinct(column: pd.Series, spell: Callable[[Any], str]) -> tuple[Array, list[Any]]:
    """Each cell's position among the distinct values, or −1 if it is missing, and those values."""
    if isinstance(column.dtype, pd.ArrowDtype):
        if pa.types.is_dictionary(column.dtype.pyarrow_dtype):  # its values may repeat, or be null
            column = _undone(pa.array(column))
    elif column.dtype == object and infer_dtype(column) != "string":
        # As objects, True and 1 would be one value, and a list none at all.
        column = column.map(spell, na_action="ignore")
    codes, values = pd.factorize(column)
    return codes, [
        "" if value != value else value  # Arrow does not count NaN as missing
        for value in values.tolist()
    ]


def as_floats(column: pd.Series, missing: Collection[str] = ()) -> Floats:
    """A column of numbers or booleans, without those that are marks of a `missing` value."""
    values = column.to_numpy(np.float64, copy=bool(missing), na_value=np.nan)
    blank_missing(values, missing, None)
    return values


def as_texts(column: pd.Series) -> Cells:
    """The cells as Arrow's text."""
    if isinstance(column.dtype, pd.ArrowDtype | pd.StringDtype) and is_text(
        own := pa.array(column)
    ):
        return own
    codes, values = _distinct(column, _exactly)
    return pa.DictionaryArray.from_arrays(codes, as_cells([*map(_exactly, values)]), codes < 0)


def some_texts(column: pd.Series) -> Cells:
    """An even sample of the filled cells, which is enough to tell what they look like."""
    some = column.iloc[:: len(column) // _SAMPLE + 1].dropna()
    return plain(as_texts(some if len(some) else column.dropna().iloc[:_SAMPLE]))


def _exactly(value: Any) -> str:
    """A float among texts is spelt so that no mark between thousands can be seen in it."""
    return (
        f"{value!s}e0"
        if isinstance(value, float) and re.search(r"\.\d{3}$", str(value))
        else str(value)
    )


def seconds(column: pd.Series, held: str) -> Floats:
    """Dates as seconds since 1970, or durations as seconds. A time of day counts from midnight."""
    if held == "duration" and column.dtype.kind != "m":
        column = pd.to_timedelta(column.astype(object).map(_since_midnight))
    if isinstance(column.dtype, pd.ArrowDtype):
        return as_seconds(pa.array(column).to_numpy(zero_copy_only=False))
    if isinstance(column.dtype, pd.PeriodDtype):
        return as_seconds(column.dt.start_time.to_numpy())
    if column.dtype == object:
        return as_seconds(np.array([_as_datetime(cell) for cell in column], "datetime64[us]"))
    return as_seconds((column.dt.tz_convert(None) if zoned(column) else column).to_numpy())


def zoned(column: pd.Series) -> Any:
    """Whether the dates have a time zone: for all of them, or for each."""
    if column.dtype == object:
        return [getattr(cell, "tzinfo", None) is not None for cell in column]
    return zone_of(column) is not None


def zone_of(column: pd.Series) -> datetime.tzinfo | None:
    """The time zone of a column of dates, which is UTC if its cells differ in theirs."""
    if isinstance(column.dtype, pd.ArrowDtype):
        name = getattr(column.dtype.pyarrow_dtype, "tz", None)
        return None if name is None else pd.Timestamp(0, tz=name).tzinfo
    if column.dtype != object:
        return getattr(column.dtype, "tz", None)
    zones = {str(zone): zone for cell in column if (zone := getattr(cell, "tzinfo", None))}
    return datetime.UTC if len(zones) > 1 else next(iter(zones.values()), None)


def _as_datetime(cell: Any) -> Any:
    if pd.isna(cell):
        return None
    return (cell.start_time if isinstance(cell, pd.Period) else pd.Timestamp(cell)).to_datetime64()


def _since_midnight(cell: Any) -> Any:
    if not isinstance(cell, datetime.time):
        return pd.NaT if pd.isna(cell) else cell
    return datetime.datetime.combine(datetime.date.min, cell, None) - datetime.datetime.min


def _is_binary(cell: Any) -> bool:
    """Bytes that spell a word are not: SciPy reads ARFF's categories so."""
    if not isinstance(cell, bytes | bytearray):
        return False
    text = cell.decode(errors="replace")
    return "\ufffd" in text or not text.isprintable()
