"""Whether a row names the columns below it, or is one more row of data."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from woodgrain.reading.names import label_rank
from woodgrain.reading.numerals import MISSING_MARKS, is_numeral

_MOST_COLUMNS = 400  # the first and the last 200 say enough


@dataclass
class Evidence:
    """The columns that speak for a header, and those that speak against."""

    words_over_numbers: int = 0
    unrepeated_words: int = 0  # a word that the few values below it never repeat
    numbers_over_numbers: int = 0
    repeated_words: int = 0  # a word that is also a value below it
    decisive: bool = False  # a name that was asked for or means "label"; names that count up

    @property
    def is_header(self) -> bool:
        in_favour = self.words_over_numbers + self.unrepeated_words
        if self.decisive:
            return True
        if self.numbers_over_numbers:
            return self.words_over_numbers > 0 and in_favour > self.repeated_words
        return in_favour > self.repeated_words or not self.repeated_words

    @property
    def is_plain(self) -> bool:
        """A header beyond reasonable doubt."""
        in_favour = self.words_over_numbers + self.unrepeated_words
        return self.is_header and in_favour > 2 * (self.numbers_over_numbers + self.repeated_words)


def weigh(top: Sequence[str], body: list[list[str]], expected: Collection[str]) -> Evidence:
    evidence = Evidence()
    # A header that returns where two files were joined is no value of its columns.
    body = [cells for cells in body if cells != top] or body
    places = list(range(min(len(top), len(body[0]) if body else 0)))
    if len(places) > _MOST_COLUMNS:
        del places[_MOST_COLUMNS // 2 : -_MOST_COLUMNS // 2]
    for place in places:
        name = top[place]
        filled = (cells[place] for cells in body if cells[place].lower() not in MISSING_MARKS)
        below = list(islice(filled, 50))
        over_numbers = 2 * sum(map(is_numeral, below)) > len(below)
        below += () if over_numbers else filled
        if name.lower() in MISSING_MARKS:
            evidence.repeated_words += bool(name) and any(cells[place] == name for cells in body)
            continue
        if not below:
            continue
        if is_numeral(name):
            evidence.numbers_over_numbers += over_numbers or name in below
        elif name in below:
            evidence.repeated_words += 1
        else:
            evidence.words_over_numbers += over_numbers
            evidence.unrepeated_words += not over_numbers and 2 * len(set(below)) <= len(below)
            evidence.decisive |= name in expected or label_rank(name) == 0
    if not body:
        evidence.numbers_over_numbers = sum(map(is_numeral, top))
    elif not evidence.repeated_words:
        evidence.decisive |= _counts_up(top, body, evidence.unrepeated_words > 0)
    return evidence


def _counts_up(top: Sequence[str], body: list[list[str]], has_a_name: bool) -> bool:
    """Numbers as names: the 0, 1, 2 of pandas, or rising years or wavelengths beside a word."""

    def numbers(cells: Sequence[str]) -> list[float]:
        return [float(cell) for cell in cells if cell.replace(".", "", 1).isdecimal()]

    def rises(cells: Sequence[str]) -> bool:
        return len(found := numbers(cells)) > 2 and all(a < b for a, b in pairwise(found))

    if any(map(rises, body[:3])):
        return False
    named = [cell for cell in top if cell]
    counting = named == [str(position) for position in range(len(named))]
    return (counting and len(named) > 2) or (has_a_name and rises(top))
