"""`as_text`: say of a frame what `--text` and `--text-encoder` say of a file."""

from typing import Any

import pandas as pd

from woodgrain._base.errors import InputError
from woodgrain._base.files import PathLike
from woodgrain.data.columns import as_columns
from woodgrain.data.frames import as_frame, as_frame_or_array
from woodgrain.reading.names import find_columns
from woodgrain.reading.notation import FORMATS_KEY, ColumnFormat
from woodgrain.reading.text import encoder_name


def as_text(X: Any, columns: Any = (), *, encoder: PathLike | None = None) -> pd.DataFrame:
    """`X` as a pandas frame in which these `columns` are text, whatever they look like.

    With an `encoder`, models also learn from its embedding of every column of text. It is a folder,
    or a name on the Hugging Face hub, which is downloaded at the first fit. Both are recorded in
    the frame's `attrs`, so call this after any merge. New rows need no such call.
    """
    frame = as_frame(as_frame_or_array(X)).copy(deep=False)
    found = as_columns(frame)
    named = find_columns(columns, found.names, "columns")
    worded = [name for name, kind in zip(found.names, found.kinds, strict=True) if kind.worded]
    if encoder is not None and not (named or worded):
        raise InputError("No column holds text for the encoder to read. Name one in `columns`.")
    formats = dict(frame.attrs.get(FORMATS_KEY, {}))
    for name in (*named, *worded):
        own = found.formats.get(name, ColumnFormat())
        formats[name] = own._replace(text=True, encoder=encoder_name(encoder))._asdict()
    frame.attrs = frame.attrs | {FORMATS_KEY: formats}
    return frame
