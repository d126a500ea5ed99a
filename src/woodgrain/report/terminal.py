"""What the summaries on a terminal share."""

from collections.abc import Iterable

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from woodgrain._base.text import printable
from woodgrain.report.formats import Listing, shortened


def words(text: object, style: str = "") -> Text:
    """Text that a terminal shows as it is, whoever wrote it."""
    return Text(printable(text), style=style)


def name(label: object, most: int = 24) -> Text:
    """A class or column name, short enough for a cell."""
    return words(shortened(str(label), most))


def pair(a: object, b: object) -> Text:
    return Text(" / ").join([name(a), name(b)])


def table(headings: Iterable[str], rows: Iterable[Iterable[object]], align: str) -> Table:
    """`align` has an l or r for each column; the last letter stands for the rest."""
    result = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, heading in enumerate(headings):
        left = align[min(place, len(align) - 1)] == "l"
        result.add_column(words(heading), justify="left" if left else "right", overflow="fold")
    for row in rows:
        result.add_row(*(cell if isinstance(cell, Text) else words(cell) for cell in row))
    return result


def listing_summary(listings: list[Listing]) -> RenderableType:
    lines: list[RenderableType] = []
    for own in listings:
        lines += ["", words(own.lead), "", table(own.headings, own.rows, "l" * own.left + "r")]
        lines += ["", *map(words, own.notes)] if own.notes else []
    return Group(*lines)
