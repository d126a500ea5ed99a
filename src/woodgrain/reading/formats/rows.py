"""Which rows are data, in any format: not the empty ones, nor a row of units or of totals."""

import math
import re
from collections.abc import Collection, Iterator, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from woodgrain._base.arrays import Bools
from woodgrain._base.limits import check_size
from woodgrain.reading.arrays import Cells, is_opaque, is_text, plain, to_numpy, to_text
from woodgrain.reading.formats.base import Batch, RawTable
from woodgrain.reading.numerals import MISSING_MARKS, is_numeral, parse_numbers

TOTALS = re.compile(r"\s*((grand )?totals?|sum|average|mean):?\s*", re.IGNORECASE)

_UNIT = re.compile(r"(?!(?i:true|false|yes|no|inf|infinity)$)([^-+<>~\d#]|1/).{0,29}")
_BELOW_UNITS = 200  # rows that show what a column holds
_FEWEST_SUMMED = 10  # fewer rows may add up to the next by chance
_LABEL_PLACES = 3  # of the columns in which to look for the word "Total"


def data_rows(raw: RawTable, wanted: Mapping[int, bool], known: Collection[str]) -> Iterator[Batch]:
    """The rows of data. Those of units and totals join `raw.no_data`, with a note.

    A row that starts with a `known` value, such as the grade "Average", holds no totals.
    """

    def without(batch: Batch, place: int, what: str) -> Batch:
        raw.no_data.add(row := int(batch.rows[place]))
        raw.notes.append(f"{raw.unit.capitalize()} {row:,} is taken as a row of {what}, not data.")
        return _where(batch, batch.rows != row)

    above, last, is_held = None, None, False
    if not raw.laid_out:  # text and sheets give every column anyway
        wanted = {**dict.fromkeys(range(len(raw.names))[:_LABEL_PLACES], False), **wanted}
    for batch in raw.batches(wanted):
        batch = _where(batch, _are_filled(batch)) if raw.laid_out else batch
        if not len(batch.rows):
            continue
        if last is None and (raw.laid_out or batch.rows[0] == 1) and _starts_with_units(batch):
            batch = without(batch, 0, "units")
        if last is not None and is_held:
            yield last
        above, last = last, batch
        # A batch waits only if it may end in totals, so that a stream is answered as it comes.
        if not (is_held := _ends_in_totals(batch, above, known)):
            yield batch
    if last is not None and is_held:
        while _ends_in_totals(last, above, known):
            last = without(last, -1, "totals")
        if len(last.rows):
            yield last


def in_their_places(raw: RawTable, batches: Iterator[Batch]) -> Iterator[Batch]:
    """The batches, with null cells in place of each row that was left out above or among them.

    Empty rows join `raw.no_data`, except in a table of one column, where they are missing values.
    """
    noted = False
    for batch in _with_left_out_rows(raw, batches):
        empty = set(batch.rows[~_are_filled(batch)].tolist()) if len(raw.names) > 1 else set()
        if not noted and (noted := not empty <= raw.no_data):
            raw.notes.append(
                f"Empty rows are no data (first at {raw.unit} {min(empty - raw.no_data):,})."
            )
        raw.no_data |= empty
        yield batch


def _with_left_out_rows(raw: RawTable, batches: Iterator[Batch]) -> Iterator[Batch]:
    start, batch = raw.start, None
    for batch in batches:
        start = start or min([int(batch.rows[0]), *raw.no_data])
        stop = int(batch.rows[-1]) + 1
        yield batch if stop - start == len(batch.rows) else _spread(raw, batch, start, stop)
        start = stop if batch.ends is None else int(batch.ends[-1]) + 1
    if batch is not None and start and start <= (last := max(raw.no_data, default=0)):
        yield _spread(raw, batch, start, last + 1)


def _spread(raw: RawTable, batch: Batch, start: int, stop: int) -> Batch:
    check_size(stop - start, 1)
    numbers, ends = np.arange(start, stop), batch.rows if batch.ends is None else batch.ends
    places = np.searchsorted(batch.rows, numbers, side="right") - 1  # of the row at or above
    is_data = batch.rows[places] == numbers
    if raw.start is None:
        kept = is_data | np.isin(numbers, [*raw.no_data])
    else:
        kept = is_data | (places < 0) | (numbers > ends[places])
    taken = pa.array(places[kept], mask=~is_data[kept])
    return Batch(numbers[kept], [None if c is None else c.take(taken) for c in batch.columns])


def _where(batch: Batch, kept: Bools) -> Batch:
    if kept.all():
        return batch
    columns = [None if cells is None else cells.filter(kept) for cells in batch.columns]
    return Batch(batch.rows[kept], columns, None if batch.ends is None else batch.ends[kept])


def _are_filled(batch: Batch) -> Bools:
    empty = np.arange(len(batch.rows))
    for cells in [*_readable(batch)][::-1]:  # the last is often the label, which is seldom missing
        if not len(empty):
            break
        cells = cells if len(empty) == len(cells) else cells.take(empty)
        blank = (
            pc.utf8_is_space(plain(cells)) if is_text(cells) else cells.is_null(nan_is_null=True)
        )
        empty = empty[to_numpy(blank.fill_null(True))]
    filled = np.ones(len(batch.rows), bool)
    filled[empty] = False
    return filled


def _starts_with_units(batch: Batch) -> bool:
    """Whether the first row has words above numbers, and nothing that is like the cells below."""
    units = others = 0
    for cells in _readable(batch):
        if (top := _text(cells, 0)).lower() in MISSING_MARKS:
            continue
        below = [text.strip() for text in to_text(cells[1:_BELOW_UNITS]).drop_null().to_pylist()]
        if not is_text(cells) or is_numeral(top) or top in below or not _UNIT.fullmatch(top):
            return False
        over_numbers = 2 * sum(map(is_numeral, below)) > len(below)
        units, others = units + over_numbers, others + (not over_numbers)
    return units > others


def _ends_in_totals(batch: Batch, above: Batch | None, known: Collection[str]) -> bool:
    """Whether the last row's first word is such as "Total", or it has none and holds only sums."""
    if len(batch.rows) < 1 + (above is None):
        return False
    for place, cells in enumerate(batch.columns[:_LABEL_PLACES]):
        if is_text(cells) and (word := _text(cells, -1)) and not is_numeral(word):
            if not TOTALS.fullmatch(word) or word in known:
                return False
            column = [cells] if above is None else [above.columns[place], cells]
            words = (pc.utf8_trim_whitespace(plain(part)) for part in column if is_text(part))
            return sum(pc.sum(pc.equal(part, word)).as_py() or 0 for part in words) == 1
    return above is None and len(batch.rows) > _FEWEST_SUMMED and _ends_in_sums(batch)


def _ends_in_sums(batch: Batch) -> bool:
    summed = 0
    for cells in _readable(batch):
        if text := _text(cells, -1):
            if not is_numeral(text):
                return False
            values = parse_numbers(to_text(cells), "," if "," in text[-3:] else ".")[0]
            *above, total = values[np.abs(values) < 1e300].tolist() or [np.nan]
            if not math.isclose(math.fsum(above), total, rel_tol=1e-6):
                return False
            summed += abs(total) > 2 * max(map(abs, above), default=np.inf)
    return summed > 0


def _readable(batch: Batch) -> Iterator[Cells]:
    return (cells for cells in batch.columns if cells is not None and not is_opaque(cells.type))


def _text(cells: Cells, place: int) -> str:
    return (to_text(cells[place:][:1])[0].as_py() or "").strip()
