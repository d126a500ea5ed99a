"""How numbers are written, so that one looks the same wherever it appears."""

import math
from typing import NamedTuple

from woodgrain._base.words import UNDEFINED, minus, percent

__all__ = ["UNDEFINED", "Listing", "count", "number", "p_value", "percent", "shortened"]


class Listing(NamedTuple):
    """A table with its sentences."""

    lead: str
    headings: list[str]
    rows: list[list[str]]
    left: int  # so many columns hold text, and the rest numbers
    notes: tuple[str, ...] = ()


def number(value: float | None, digits: int = 3) -> str:
    """`digits` significant digits, with an exponent only for the very large and very small."""
    if value is None or math.isnan(value):
        return UNDEFINED
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if value == 0:
        return "0"
    text = f"{value:.{digits - 1}e}"
    power = int(text.partition("e")[2])
    return minus(f"{value:,.{max(digits - 1 - power, 0)}f}" if -5 < power < 9 else text)


def count(value: float) -> str:
    return f"{int(value):,}"


def p_value(p: float) -> str:
    if math.isnan(p):
        return UNDEFINED
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def shortened(text: str, most: int = 24) -> str:
    """Cut a long name in the middle, since names often differ only at one end."""
    if len(text) <= most:
        return text
    tail = (most - 1) // 3
    return f"{text[: most - 1 - tail]}…{text[len(text) - tail :]}"
