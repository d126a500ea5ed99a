"""Tell text, from whose words a model can learn, from plain categories and from identifiers."""

import os
import re
from collections.abc import Sequence

from woodgrain._base.arrays import Ints
from woodgrain._base.files import PathLike
from woodgrain.reading.names import suggests_address, suggests_identifier
from woodgrain.reading.numerals import FEW_VALUES, LEAST_ROWS

# Thai and Lao, Tibetan and Burmese, Khmer, kana, and Chinese characters.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f"
UNSPACED = re.compile(f"[{_UNSPACED}]")
SYMBOLS = re.compile(f"[{_UNSPACED}\u2190-\U0010ffff]+")  # with emoji and Korean syllables

_FEWEST_VALUES = 10
_SAMPLE = 200
_LEAST_LONE = 0.02  # of the rows; with fewer in values of one or two rows, a category loses nothing
_PROSE_WORDS = 4
_LINK = re.compile(
    r"(?i)([a-z]+://|www\.|[a-z]:\\|\.{0,2}/)\S*|\S+@\S+\.\w+|\S+\.[a-z]{2,4}(/\S*)?"
)
_STREET = re.compile(
    r"(?is)(\w+\.? )?\d+\w?,? ([\w.'-]+ ){1,3}(st|street|ave?|avenue|rd|road|dr|drive|ln|lane|blvd|"
    r"boulevard|way|ct|court|pl|place|terrace|hwy|highway|apt|suite)\b.{0,60}|"
    r"\d+\w?,? (rue|avenue|boulevard|chemin|place) .{0,60}|"
    r"((calle|via|rua|avenida) \D{1,30}|\D{0,30}(stra(ß|ss)e|str\.|weg|platz|straat|gatan) )"
    r"\d+.{0,40}|"
    r"(?-i:.{0,70}, [A-Z]{2} \d{5}(-\d{4})?)"
)
_PIECES = re.compile(r"[^\s,;|/]+")  # AAT_ECOLI and ab-cd are one each


def is_text_column(name: str, values: Sequence[str], counts: Ints) -> bool:
    """From a column's distinct `values` and the rows of each: prose, messy names, or tags."""
    if len(values) < _FEWEST_VALUES:
        return False
    some, rows = values[:: len(values) // _SAMPLE + 1], counts.sum()
    sizes = [_count_words(value[:200]) for value in some]
    if 2 * sum(map(bool, sizes)) <= len(some):
        return False
    words, lone = sum(sizes) / len(some), len(values) >= 0.9 * rows
    if words >= _PROSE_WORDS:
        return lone or len(values) > FEW_VALUES
    if suggests_identifier(name) or suggests_address(name):
        return False
    if lone:  # a single word that never recurs is a key
        return words >= 1.5
    return len(values) > FEW_VALUES and bool(
        counts[counts < LEAST_ROWS].sum() >= _LEAST_LONE * rows
    )


def encoder_name(given: PathLike | None) -> str:
    """A folder's whole path, so that a model finds it anywhere. Any other name is the hub's."""
    name = os.path.expanduser(given or "")
    return os.path.abspath(name) if os.path.isdir(name) or name.startswith(".") else name


def _count_words(value: str) -> float:
    """0 for a link, an address, a phone number, or a code such as "Order 1042" or "A7-x9"."""
    if _LINK.fullmatch(value) or _STREET.fullmatch(value):
        return 0
    pieces = _PIECES.findall(value)
    if not (any(map(str.isalpha, value)) or SYMBOLS.search(value)):
        return 0
    words = sum(not any(map(str.isdigit, piece)) for piece in pieces)
    words = max(words, len("".join(SYMBOLS.findall(value))) // 2)
    coded = any(map(str.isdigit, value)) and (words < 2 or 2 * words < len(pieces))
    return 0 if coded else words
