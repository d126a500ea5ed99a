"""An open table: its names, and its rows in batches."""

from collections.abc import Collection, Iterator

from woodgrain._base.arrays import Ints
from woodgrain.reading.arrays import Cells
from woodgrain.reading.formats.base import RawTable, ReadOptions, placeholder
from woodgrain.reading.formats.rows import in_their_places, marked_rows, only_data
from woodgrain.reading.names import tidy
from woodgrain.reading.notation import CellReader, Notation


class TableReader(CellReader):
    """`usual` is the notation to take wherever the file shows none."""

    tidies = True

    def __init__(self, raw: RawTable, reading: ReadOptions, usual: Notation | None = None) -> None:
        given = Notation(reading.decimal or raw.decimal, tuple(reading.missing), reading.day_first)
        super().__init__(given, usual or Notation())
        self.raw, self.notes, self.unit = raw, raw.notes, raw.unit
        self.names = _distinct_names(raw.names, self.notes)
        self.unnamed = {self.names[place] for place, own in enumerate(raw.names) if not tidy(own)}
        self.untyped = {self.names[place] for place in raw.untyped}
        self.categories = {self.names[place] for place in raw.categories}
        self.unused = {self.names[place]: why for place, why in raw.unused.items()}
        self.signed = {self.names[place] for place in raw.signed}
        self.no_data = raw.no_data
        self.label = None if raw.label is None else self.names[raw.label]
        if raw.decimal == "," and reading.decimal is None and self.untyped:
            self.notes.append("Numbers are read with a decimal comma (see --decimal).")

    def batches(
        self,
        names: Collection[str],
        spelled: Collection[str | None],
        *,
        empty_rows: bool,
        known: Collection[str] = (),
    ) -> Iterator[tuple[Ints, dict[str, Cells]]]:
        """The rows' numbers in the file, and those columns.

        Text that is plainly decimals may come as numbers, unless it is wanted as it is `spelled`.
        With `empty_rows`, an empty row keeps its place unless only such rows follow, and so does
        each row in `no_data`. `known` values never mark a row of totals.
        """
        wanted = set(names)
        places = {place: name for place, name in enumerate(self.names) if name in wanted}
        batches = marked_rows(self.raw, {p: name in spelled for p, name in places.items()}, known)
        for batch in (in_their_places if empty_rows else only_data)(self.raw, batches):
            yield batch.rows, {name: batch.columns[place] for place, name in places.items()}


def _distinct_names(given: list[str], notes: list[str]) -> list[str]:
    """Tidy the names, number those that repeat, and name the columns that have none."""
    names = [tidy(name) for name in given]
    if names and names[0].startswith("# "):  # NumPy writes its header as a remark
        names[0] = names[0][2:]
    taken = set(names)
    seen: set[str] = set()
    for place, name in enumerate(names):
        if not name or name in seen:
            names[place] = name or placeholder(place + 1)
            while names[place] in taken:
                names[place] += f" ({placeholder(place + 1)})" if name else "_"
            if name:
                notes.append(f"Column {place + 1} is also named {name!r}: now {names[place]!r}.")
        seen.add(name)
    return names
