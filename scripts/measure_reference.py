"""Write the tables of measures in docs/catalogue.md from the catalogue.

python scripts/measure_reference.py
"""

import re
from collections.abc import Iterable
from pathlib import Path

from woodgrain.complexity.catalogue import ROWS_BY_TASK, Measure, chosen

PAGE = Path(__file__).parents[1] / "docs" / "catalogue.md"
# A table stands between <!-- catalogue: NAME --> and <!-- end -->, where NAME is a set, or
# "classification_rows" or "regression_rows".
SLOT = re.compile(r"(<!-- catalogue: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(headings: list[str], rows: Iterable[list[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    cells = ([cell.replace("|", r"\|") for cell in line] for line in lines)
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


def described(entry: Measure) -> list[str]:
    scope = "pairs" if entry.scope == "pair" else "whole"
    return [
        f"`{entry.name}`",
        entry.title + " (low is hard)" * (entry.hard == "low"),
        f"{entry.formula} {entry.note}".strip(),
        ", ".join(
            filter(None, [scope, "per class" * entry.per_class, (entry.metric or "").capitalize()])
        ),
    ]


def listing(name: str) -> str:
    if name.endswith("_rows"):
        found = ROWS_BY_TASK[name.removesuffix("_rows")].values()
        rows = ([f"`{e.name}`", e.title, e.formula, e.source] for e in found)
        return table(["Column", "What it is", "Formula", "Source"], rows)
    entries = chosen(name, "regression" if name == "regression" else "classification")
    headings = ["Name", "What it is", "Formula", "Scope"]
    if len({entry.source for entry in entries}) == 1:
        return f"Source: {entries[0].source}.\n\n{table(headings, map(described, entries))}"
    return table([*headings, "Source"], ([*described(entry), entry.source] for entry in entries))


def refreshed(page: str) -> str:
    return SLOT.sub(lambda slot: f"{slot[1]}\n{listing(slot[2])}\n{slot[3]}", page)


if __name__ == "__main__":
    PAGE.write_text(refreshed(PAGE.read_text("utf-8")), "utf-8")
