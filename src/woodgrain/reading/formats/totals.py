"""Which rows of a report hold totals. A word alone seldom tells, since "Average" may be a grade."""

import re
from collections.abc import Collection
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from woodgrain._base.arrays import Bools, Floats, Ints
from woodgrain.reading.arrays import Cells, are_blank, chunks_of, is_text, plain, text_at, to_text
from woodgrain.reading.numerals import decimal_mark, is_numeral, parse_numbers

_WORD = r"((grand|sub)[ -]?)?totals?|sum|average|mean"
TOTALS = re.compile(rf"\s*({_WORD}):?\s*", re.IGNORECASE)
_LABEL = rf"^\s*(.{{1,60}} )?({_WORD}):?\s*$|^\s*(sub-?)?totals?\b.{{1,60}}$"  # "North Total"
_SURE = re.compile(r"(?i)grand[ -]?total|sub[ -]?total")
_FEWEST_SUMMED = 10  # fewer rows may add up to the next by chance
_MOST_CLOSING = 12  # rows of totals and remarks at the foot of a table


def labelled_totals(columns: list[Cells], ordinary: set[str], is_first: bool) -> Bools:
    """The rows of a batch with a label such as "North Total", wherever they stand.

    Each row with that label must be mostly blank, or add up the rows above it. Any other such label
    joins the `ordinary` values, which never mark totals.
    """
    found = np.zeros(len(columns[0]), bool)
    labels = {j: own for j, cells in enumerate(columns) if (own := _labels(cells, ordinary))}
    if not labels:
        return found
    marked = np.unique(np.concatenate([rows for own in labels.values() for rows in own.values()]))
    blank = np.array([are_blank(cells) for cells in columns])
    usual = 10 * np.delete(blank, marked, axis=1).sum(axis=1) < len(found) - len(marked)
    summing = np.zeros(len(found), bool)
    shares, times = _add_up(columns, marked, is_first)
    summing[marked] = (shares >= 0.5) & (times > 1)
    for j, own in labels.items():
        absent = blank[usual & (np.arange(len(columns)) != j)]
        fits = {}
        for label, rows in own.items():
            bare = TOTALS.fullmatch(label)
            thin = absent[:, rows].sum(axis=0) >= max(len(absent) / 2, 1 if bare else 2)
            fits[label] = _SURE.search(label) is not None or bool((thin | summing[rows]).all())
        agreed = 2 * sum(fits.values()) > len(fits)  # among many, a "total loss" may fit by chance
        for label, rows in own.items():
            if TOTALS.fullmatch(label):
                found[rows] |= fits[label] or found[rows - 1].all()  # "Average" below "Total"
            else:
                found[rows] |= fits[label] and agreed
            if not found[rows].all():
                ordinary.add(label)
    return found


def unlabelled_totals(
    columns: list[Cells], found: Bools, ordinary: set[str], is_first: bool
) -> Bools:
    """With those `found`, the mostly blank rows that add up the rows above them, if most such do.

    Otherwise the empty label becomes `ordinary`, and later batches are spared the sums.
    """
    usual = [cells for cells in columns if 3 * cells.null_count < len(cells)]
    incomplete = [cells for cells in usual if cells.null_count]
    if "" in ordinary or 2 * len(incomplete) < max(len(usual), 1):
        return found
    thin = 2 * np.sum([are_blank(cells) for cells in incomplete], axis=0) >= len(usual)
    if not (thin & ~found).any():
        return found
    shares, times = _add_up(columns, rows := np.flatnonzero(thin | found), is_first)
    fits = (shares == 1) & (times > 1)
    if 2 * np.sum(fits & (times > 2)) <= len(rows):
        ordinary.add("")
        return found
    return found | np.isin(np.arange(len(found)), rows[fits])


def closing_rows(
    columns: list[Cells], found: Bools, above: list[Cells] | None, known: Collection[str]
) -> int:
    """How many rows close the table, if this batch is its last: totals, and remarks below them.

    Here a first word such as "Total" is enough if no other row has it, and so are sums alone.
    """
    count = 0
    for row in islice(range(len(found) - 1, 0 if above is None else -1, -1), _MOST_CLOSING):
        filled = ((j, text) for j, cells in enumerate(columns) if (text := text_at(cells, row)))
        j, word = next(((j, text) for j, text in filled if not is_numeral(text)), (0, ""))
        if found[row]:
            closes = True
        elif TOTALS.fullmatch(word) and word not in known:
            parts = (part[j] for part in (above, columns) if part and is_text(part[j]))
            words = (pc.utf8_trim_whitespace(plain(part)) for part in parts)
            closes = sum(pc.sum(pc.equal(part, word)).as_py() or 0 for part in words) == 1
        else:
            closes = not word and above is None and _holds_only_sums(columns, found, row)
        if closes:
            count = len(found) - row
        elif j or " " not in word or len(columns) == 1 or next(filled, None):  # so it is no remark
            break
    return count


def _holds_only_sums(columns: list[Cells], found: Bools, row: int) -> bool:
    rows = np.append(np.flatnonzero(found[:row]), row)
    first = next(([cells] for cells in columns if text_at(cells, row)), [])
    if row < _FEWEST_SUMMED or not _add_up(first, rows, True)[0][-1]:  # which settles most tables
        return False
    shares, times = _add_up(columns, rows, True)
    return bool(shares[-1] == 1 and times[-1] > 2)


def _labels(cells: Cells, ordinary: Collection[str]) -> dict[str, Ints]:
    """The values that may mark totals, from the top down, each with its rows."""
    if not (is_text(cells) and any(map(_mentions_totals, chunks_of(cells)))):
        return {}
    matched = pc.match_substring_regex(texts := plain(cells), _LABEL, ignore_case=True)
    rows, labels = np.flatnonzero(matched.fill_null(False)), dict[str, list[int]]()
    for row, text in zip(rows.tolist(), texts.take(rows).to_pylist(), strict=True):
        labels.setdefault(text.strip(), []).append(row)
    return {text: np.array(own) for text, own in labels.items() if text not in ordinary}


def _mentions_totals(chunk: Cells) -> bool:
    """A search of the bytes, which spares nearly every column a match of each cell."""
    texts = chunk.dictionary if pa.types.is_dictionary(chunk.type) else pa.concat_arrays([chunk])
    data = bytes(texts.buffers()[2] or b"")
    return b"otal" in data or b"OTAL" in data


def _add_up(columns: list[Cells], rows: Ints, is_first: bool) -> tuple[Floats, Floats]:
    """For each of these rows, the share of its numbers that are sums of the other rows above it.

    A sum is of all those, or of those below the last of these rows. The second result is the most
    times that such a sum is as large as any of its terms.
    """
    summed, filled, times = np.zeros((3, len(rows)))
    starts = np.append(0, rows[:-1] + 1)
    for cells in columns:
        own = [text for text in to_text(cells.take(rows)).to_pylist() if text and is_numeral(text)]
        if not own:
            continue
        values = parse_numbers(to_text(cells), decimal_mark(own) or ".")[0]
        values[~(np.abs(values) < 1e300)] = np.nan
        totals, values[rows] = values[rows], 0
        values = np.nan_to_num(values)
        running = values.cumsum()
        group = running[rows] - running[starts] + values[starts]
        fits = np.minimum(abs(group - totals), abs(running[rows] - totals)) <= 1e-6 * abs(totals)
        fits[0] |= not is_first and totals[0] > group[0] > 2 * values.max()  # it began earlier
        largest = np.maximum.reduceat(np.abs(values[: rows[-1] + 1]), starts)
        largest[largest == 0] = np.abs(values).max() or 1
        summed, filled = summed + fits, filled + ~np.isnan(totals)
        times = np.maximum(times, np.where(fits, np.abs(totals), 0) / largest)
    return summed / np.maximum(filled, 1), times
