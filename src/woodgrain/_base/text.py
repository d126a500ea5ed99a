"""Keep users' text as text, on a terminal and in a CSV file that a spreadsheet opens."""

import re
from typing import Any

# Control codes, the marks that reverse the direction of a line, and halves of surrogate pairs.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
_HARMLESS = re.compile(r"[+-]((\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?)?")


def printable(value: object) -> str:
    """`value` on one line, with the codes that a terminal would obey spelled out."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], str(value))


def printable_lines(text: str) -> str:
    """Like `printable`, for text whose line breaks are meant."""
    return "\n".join(map(printable, text.split("\n")))


def inert(cell: Any) -> Any:
    """A cell that no spreadsheet will run. Plain numbers and a bare + or - stay as they are."""
    if isinstance(cell, str) and _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell):
        return f"'{cell}"
    return cell
