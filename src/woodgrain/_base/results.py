"""The one JSON form of every result."""

import dataclasses
import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

SCHEMA_VERSION = 1


class Result:
    """Base of the result dataclasses. Fields whose names start with ``_`` stay out of the JSON."""

    def to_dict(self) -> dict[str, Any]:
        """Plain lists and dictionaries. A frame is a list of rows; NaN and infinity are None."""
        return {"schema_version": SCHEMA_VERSION, **plain(self)}

    def to_json(self) -> str:
        """Strict JSON, equal for equal input."""
        return json.dumps(self.to_dict(), indent=2, allow_nan=False)


def plain(value: Any) -> Any:
    """`value` in the types that JSON has."""
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
        return {name: plain(getattr(value, name)) for name in names if not name.startswith("_")}
    if isinstance(value, pd.DataFrame):
        return plain(value.to_dict("records"))
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic | pd.Series):
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or value is pd.NA:
        return None
    return value if isinstance(value, str | int) else str(value)
