"""Small pieces of English for messages and notes."""

import math
from collections.abc import Iterable, Sequence
from contextvars import ContextVar
from typing import Any

UNDEFINED = "–"

# A command sets this for its table: what the file's numbers count, and the number of each row.
PLACES_IN_FILE: ContextVar[tuple[str, Any]] = ContextVar("places in file", default=("row", None))


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """'1 row', '2,000 rows'."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Iterable[object], most: int = 5) -> str:
    """Quoted names, cut short after `most`: "'a', 'b' and 3 more"."""
    return _joined([repr(str(name)) for name in names], most)


def which_rows(positions: Sequence[Any]) -> str:
    """'row 3', counted from 1. In a command it is the place in the file: 'lines 4 and 9'."""
    unit, numbers = PLACES_IN_FILE.get()
    found = [f"{row + 1 if numbers is None else numbers[row]:,}" for row in positions]
    return f"{unit}{'s' * (len(found) > 1)} {_joined(found, 5)}"


def _joined(words: list[str], most: int) -> str:
    if len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def percent(share: float | None, digits: int = 1) -> str:
    """'12.3%'. A share that is not quite none or all never rounds to look so."""
    if share is None or not math.isfinite(share):
        return UNDEFINED
    step = 10.0**-digits
    shown = round(100 * share, digits) + 0.0  # adding zero turns −0 into 0
    if shown == 0 and share > 1e-12:
        return f"<{step:.{digits}f}%"
    if shown == 100 and share < 1 - 1e-12:
        return f">{100 - step:.{digits}f}%"
    return minus(f"{shown:,.{digits}f}%")


def minus(text: str) -> str:
    return text.replace("-", "−")
