"""Drift, summed up for a terminal."""

from rich.console import Group, RenderableType

from woodgrain._base.words import counted
from woodgrain.report.terminal import name, table, words
from woodgrain.serving.drift import Drift

_MOST_COLUMNS = 20
_FEW_ROWS = 50
_LARGE = 0.25


def drift_summary(found: Drift) -> RenderableType:
    return Group(_columns(found), "", words(found.ahead)) if found.ahead else _columns(found)


def _columns(found: Drift) -> RenderableType:
    columns, rows = found.columns, counted(found.rows, "new row")
    if not found.drifted:
        column, distance = columns.iloc[0][["column", "distance"]]
        more = f"The one that moved most is {column!r}, by a distance of {distance:.2f}."
        if found.rows < _FEW_ROWS:
            more = "That says little: with so few rows, even a large change can pass for chance."
        elif distance >= _LARGE:
            more += " With so few unrelated rows, even that can be chance."
        return Group(words(f"No column has drifted in {rows}.", "bold"), words(more))
    moved = columns[columns["drifted"]]
    lines: list[list[object]] = [
        [name(column, 32), f"{distance:.2f}", message]
        for column, distance, _, message in moved.head(_MOST_COLUMNS).itertuples(index=False)
    ]
    if len(moved) > _MOST_COLUMNS:
        lines.append([f"({len(moved) - _MOST_COLUMNS:,} more)", "", "--json lists them all."])
    verb = "has" if len(moved) == 1 else "have"
    return Group(
        words(
            f"{len(moved):,} of {counted(len(columns), 'column')} {verb} drifted in {rows}.", "bold"
        ),
        "",
        table(["column", "distance", "how"], lines, "lrl"),
        "",
        words("A distance is the largest change in a share of the rows, from 0 to 1.", "dim"),
    )
