"""How a classic method declares its parameters, and how a default follows the number of rows."""

import math
from dataclasses import dataclass
from typing import Literal, TypeVar, dataclass_transform

from woodgrain._base.errors import check_count

T = TypeVar("T")
Size = int | Literal["auto"]


@dataclass_transform(kw_only_default=True, eq_default=False)
def parameters(cls: type[T]) -> type[T]:
    """Make the annotated attributes the estimator's keyword parameters."""
    return dataclass(kw_only=True, eq=False, repr=False)(cls)


def size(what: str, given: Size, auto: float, least: int = 1) -> int:
    """`given`, or for "auto" the rule's own figure, rounded up."""
    if isinstance(given, str) and given == "auto":
        return max(least, math.ceil(auto - 1e-9))  # or the cube root of 1000 might round to 11
    return check_count(f'{what}, unless "auto",', given, least)
