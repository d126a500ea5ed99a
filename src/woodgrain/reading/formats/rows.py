"""Which rows are data, in any format: not the empty ones, nor a row of units or of totals."""

import re
from collections.abc import Collection, Iterator, Mapping

import numpy as np
import pyarrow as pa

from woodgrain._base.arrays import Bools
from woodgrain._base.limits import check_size
from woodgrain.reading.arrays import Cells, are_blank, is_opaque, is_text, text_at, to_text
from woodgrain.reading.formats.base import Batch, RawTable
from woodgrain.reading.formats.totals import closing_rows, labelled_totals, unlabelled_totals
from woodgrain.reading.numerals import MISSING_MARKS, is_numeral

_UNIT = re.compile(r"(?!(?i:true|false|yes|no|inf|infinity)$)([^-+<>~\d#]|1/).{0,29}")
_BELOW_UNITS = 200  # rows that show what a column holds
_LABEL_PLACES = 3  # the first columns, which may hold the word "Total", are read even if unwanted


def marked_rows(
    raw: RawTable, wanted: Mapping[int, bool], known: Collection[str]
) -> Iterator[Batch]:
    """The rows that are not empty. Those of units and totals join `raw.no_data`, with a note.

    A `known` value, such as the grade "Average", marks no totals.
    """
    ordinary, totals = set(known) - {""}, list[int]()
    above, held, closing = None, None, 0
    if not raw.laid_out:  # text and sheets give every column anyway
        wanted = {**dict.fromkeys(range(len(raw.names))[:_LABEL_PLACES], False), **wanted}
    for batch in raw.batches(wanted):
        batch = _where(batch, _are_filled(batch)) if raw.laid_out else batch
        if not len(batch.rows):
            continue
        if above is None and (raw.laid_out or batch.rows[0] == 1) and _starts_with_units(batch):
            raw.no_data.add(row := int(batch.rows[0]))
            raw.notes.append(
                f"{raw.unit.capitalize()} {row:,} is taken as a row of units, not data."
            )
        if held is not None:
            yield held
        if columns := [*_readable(batch)]:
            found = labelled_totals(columns, ordinary, above is None)
            found = unlabelled_totals(columns, found, ordinary, above is None)
            closing = closing_rows(columns, found, above, known)
            totals += (rows := batch.rows[found].tolist())
            raw.no_data.update(rows)
        # A batch waits only if it may end in totals, so that a stream is answered as it comes.
        above, held = columns, batch if closing else None
        if held is None:
            yield batch
    if held is not None:
        totals = sorted({*totals, *held.rows[-closing:].tolist()})
        raw.no_data.update(totals)
        yield held
    if totals:
        more = f", like {len(totals) - 1:,} more below it" if totals[1:] else ""
        raw.notes.append(
            f"{raw.unit.capitalize()} {totals[0]:,} is taken as a row of totals, not data{more}."
        )


def only_data(raw: RawTable, batches: Iterator[Batch]) -> Iterator[Batch]:
    for batch in batches:
        if len((batch := _where(batch, ~np.isin(batch.rows, [*raw.no_data]))).rows):
            yield batch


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
        empty = empty[are_blank(cells)]
    filled = np.ones(len(batch.rows), bool)
    filled[empty] = False
    return filled


def _starts_with_units(batch: Batch) -> bool:
    """Whether the first row has words above numbers, and nothing that is like the cells below."""
    units = others = 0
    for cells in _readable(batch):
        if (top := text_at(cells, 0)).lower() in MISSING_MARKS:
            continue
        below = [text.strip() for text in to_text(cells[1:_BELOW_UNITS]).drop_null().to_pylist()]
        if not is_text(cells) or is_numeral(top) or top in below or not _UNIT.fullmatch(top):
            return False
        over_numbers = 2 * sum(map(is_numeral, below)) > len(below)
        units, others = units + over_numbers, others + (not over_numbers)
    return units > others


def _readable(batch: Batch) -> Iterator[Cells]:
    return (cells for cells in batch.columns if cells is not None and not is_opaque(cells.type))
