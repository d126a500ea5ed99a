"""One thing that is wrong with a table, or worth knowing of it."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Finding:
    """A fault in the data, with the evidence for it and what to do.

    Attributes:
        kind: "leak", "duplicates", "group", "time", "outlier", "segment" or "labels", and from
            `fit` also "constraint".
        severity: "warning" if the score cannot be trusted until you act, and otherwise "note".
        columns: the columns concerned, if any.
        message: what was found, with its numbers.
        action: what to do about it.
        evidence: the numbers of the message, by name.
        rows: the index of the rows concerned, worst first, where there are particular ones.
    """

    kind: str
    severity: str
    columns: tuple[str, ...]
    message: str
    action: str
    evidence: dict[str, float] = field(default_factory=dict)
    rows: tuple[Any, ...] = field(default=(), repr=False)


def flag_value(columns: Iterable[str]) -> str:
    """Columns as they are typed after a flag."""
    return shlex.quote(",".join(columns))
