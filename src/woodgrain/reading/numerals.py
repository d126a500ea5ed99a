"""Text as numbers, with decimal commas, marks between thousands, currency and percent signs."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from woodgrain._base.arrays import Bools, Floats
from woodgrain.reading.arrays import Cells, as_cells, chunks_of, factorize, plain, to_numpy
from woodgrain.reading.names import tidy

# What a spreadsheet shows for a formula that failed, also in German, French, Spanish and Italian.
# In its own file such a cell is missing, and so it is in the CSV file that it saves.
ERROR_CELLS = frozenset(
    {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!", "#CALC!"}
    | {"#ERROR!", "#NV", "#WERT!", "#BEZUG!", "#ZAHL!", "#VALEUR!", "#NOM?", "#NOMBRE!", "#N/D"}
    | {"#¡DIV/0!", "#¡VALOR!", "#¡REF!", "#¡NUM!", "#¿NOMBRE?", "#VALORE!", "#RIF!", "#NOME?"}
)
# Among numbers these mark a missing value. Among words they are values like any other.
NOT_AVAILABLE = frozenset({"na", "n/a", "nan", "null", "<na>", "\\n"})
MISSING_MARKS = NOT_AVAILABLE | {"", "?", "-", ".", "none", *map(str.lower, ERROR_CELLS)}
# The words for no and for yes, which new rows may use for one another and for 0 and 1.
TRUTHS = dict.fromkeys(["false", "no", "n", "f"], 0) | dict.fromkeys(["true", "yes", "y", "t"], 1)
SYMBOLS = "$€£¥₹%"
UNCLEAR = r"^[^\d.,]*[1-9]\d{0,2}[.,]\d{3}\D*$"  # for Arrow: its mark may part thousands, or not
UNCLEAR_MARK = "Its mark may part thousands or decimals, so convert the column to numbers"

_USUAL_MARKS = sorted({f(mark) for mark in MISSING_MARKS for f in (str, str.upper, str.title)})
_BOOLEANS = {"true": "1", "false": "0"}
_SYMBOL = re.compile(rf"^([-+]?)[{SYMBOLS}] ?(?=[-+.,\d])|(?<=\d) ?[{SYMBOLS}]$")
_EXPONENT = r"(?:[eE][-+]?\d+)?"
_PLAIN = re.compile(rf"[-+]?(?:\d++\.?\d*+|\.\d++){_EXPONENT}")
_FULL_WIDTH = {code + 0xFEE0: chr(code) for code in range(ord("$"), ord("9") + 1)}
_AS_ASCII = _FULL_WIDTH | {ord("−"): "-", 0xA0: " ", 0x202F: " "}
_ENOUGH_VOTES = 500
# A few numerals beside a word ("2", "4", "more") make a category; more than this, a typing slip.
MOST_NUMERALS_IN_A_CATEGORY = 10
FEW_VALUES = 32  # a category with more has many levels
# A rarer value among many may be one person's, whose label a model would then give away.
# On a table of nothing but such categories, the rule costs about 1% of the log loss.
LEAST_ROWS = 3
_MANY_CODES = 10
_OTHER = {".": ",", ",": "."}


def _written_with(mark: str) -> re.Pattern[str]:
    """Numbers whose decimal mark is `mark`, and whose thousands may be parted by any other."""
    grouped = rf"[1-9]\d{{0,2}}([{_OTHER[mark]} '\u2019])\d{{3}}(?:\1\d{{3}})*"
    return re.compile(rf"[-+]?(?:(?:{grouped}|\d+)(?:[{mark}]\d*)?|[{mark}]\d+){_EXPONENT}")


_WRITTEN = {mark: _written_with(mark) for mark in _OTHER}


class Numbers(NamedTuple):
    values: Floats  # NaN for a missing value or a word
    words: Bools
    spellings: Collection[str] = ()  # includes each word, missing mark and number with a symbol


def parse_numbers(
    texts: Any, decimal: str | None = None, missing: Collection[str] = ()
) -> tuple[Floats, Bools]:
    """The numbers, with NaN for a missing value or a word, and which of the texts are words."""
    return read_numbers(as_cells(texts), decimal, missing)[:2]


def read_numbers(texts: Cells, decimal: str | None, missing: Collection[str] = ()) -> Numbers:
    if pa.types.is_dictionary(texts.type):
        numbers = _read_distinct(texts, decimal, missing)
    elif (values := _cast(texts, decimal)) is not None:
        numbers = Numbers(values, np.zeros(len(values), bool))
        if np.count_nonzero(absent := np.isnan(values)) > texts.null_count:
            numbers = numbers._replace(
                spellings=texts.filter(absent).unique().drop_null().to_pylist()
            )
    else:
        parts = [_read_chunk(chunk, decimal, missing) for chunk in chunks_of(texts)]
        floats, words, spellings = zip(*parts, strict=True)
        numbers = Numbers(np.concatenate(floats), np.concatenate(words), set().union(*spellings))
    blank_missing(numbers.values, missing, decimal)
    return numbers


def blank_missing(values: Floats, missing: Collection[str], decimal: str | None) -> None:
    """Make NaN of each number that is among `missing`, however it was spelt."""
    for mark in missing:
        for number in {parse_number(mark, None), parse_number(mark, decimal)} - {None}:
            values[values == number] = np.nan


def _cast(texts: Cells, decimal: str | None) -> Floats | None:
    """The numbers, if every cell is a plain one."""
    if decimal == ",":
        if pc.any(pc.match_substring(texts, ".")).as_py():
            return None
        texts = pc.replace_substring(texts, ",", ".")
    try:
        return to_numpy(texts.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None


def _read_chunk(texts: Cells, decimal: str | None, missing: Collection[str]) -> Numbers:
    trimmed = pc.ascii_trim_whitespace(texts)
    absent = pc.is_in(trimmed, as_cells([*_USUAL_MARKS, "NaN", *missing]))
    if (values := _cast(pc.if_else(absent, None, trimmed), decimal)) is None:
        return _read_distinct(texts, decimal, missing)
    return Numbers(values, np.zeros(len(values), bool), trimmed.filter(absent).unique().to_pylist())


def _read_distinct(texts: Cells, decimal: str | None, missing: Collection[str]) -> Numbers:
    codes, distinct = factorize(texts)
    spellings = [tidy(text) for text in plain(distinct).to_pylist()]
    found = [
        np.nan if text in missing else parse_number(text, decimal) for text in [*spellings, ""]
    ]
    words = np.array([number is None for number in found])
    return Numbers(np.array(found, dtype=np.float64)[codes], words[codes], spellings)


def parse_number(text: str, decimal: str | None) -> float | None:
    """NaN for a missing value, and None for a word."""
    text = respelled(text, decimal).lower()
    if text in MISSING_MARKS:
        return np.nan
    try:
        return None if "_" in text else float(_BOOLEANS.get(text, text))  # Python reads 1_2 as 12
    except ValueError:
        return None


def is_code(text: str) -> bool:
    """Whether digits would not survive as a float, as those of 007 would not."""
    return text.isdigit() and len(text) > 1 and (text[0] == "0" or len(text) > 15)


def are_meant_as_numbers(values: Floats, words: Cells) -> bool:
    """Whether a column is meant as its numbers, so that each of its cells of `words` is a slip."""
    count = np.count_nonzero(~np.isnan(values))
    if not 0 < len(words) < count:
        return bool(count > len(words))
    distinct = len(np.unique(values[~np.isnan(values)]))
    if len(words) == 1:
        return bool(distinct >= 5 or count >= 20)
    # Many different words among the numerals make codes, such as those of tickets or diagnoses.
    spellings = plain(words).unique()
    codes = pc.sum(pc.match_substring_regex(spellings, r"^\s*[A-Za-z]+[-. ]?\d")).as_py()
    measured = (
        distinct > FEW_VALUES and (np.floor(values) < values).any()
    )  # beside "<0.5" and "trace"
    slips = len(spellings) <= 2 or ((measured or 10 * len(words) <= count) and codes < _MANY_CODES)
    return bool(slips) and distinct > MOST_NUMERALS_IN_A_CATEGORY


def are_amounts(some: Cells) -> bool:
    """Whether a sample of text has many numbers with a sign, as $1,889.50 has, and so no codes."""
    texts = some.unique().drop_null()
    signed = texts.filter(pc.match_substring_regex(texts, f"[{SYMBOLS}]")).to_pylist()
    return sum(map(is_numeral, signed)) > max(MOST_NUMERALS_IN_A_CATEGORY, len(texts) / 2)


def is_numeral(text: str) -> bool:
    """Whether `text` is a number under either decimal mark."""
    return bool(_PLAIN.fullmatch(text)) or bool(_marks_that_fit(text))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that these cells use, or None if none shows: 12,5 does, but 1,250 does not."""
    votes: dict[str, set[str]] = {mark: set() for mark in _OTHER}
    for cell in cells:
        if ("," in cell or "." in cell) and len(fitting := _marks_that_fit(cell)) == 1:
            votes[fitting[0]].add(cell)
            if len(votes[fitting[0]]) == _ENOUGH_VOTES:
                break
    return max(votes, key=lambda mark: len(votes[mark])) if any(votes.values()) else None


def respelled(text: str, decimal: str | None) -> str:
    """A number as Python writes it. Anything else stays a word."""
    bare = _bare(text)
    if decimal is None:
        return bare if _PLAIN.fullmatch(bare) else text
    if match := _WRITTEN[decimal].fullmatch(bare):
        return (bare.replace(match[1], "") if match[1] else bare).replace(",", ".")
    # Among decimal commas 1.5 is a slip, and must not pass for a number.
    return f"{text} (with a point)" if decimal == "," and _PLAIN.fullmatch(bare) else text


def symbols(texts: Iterable[str]) -> list[str]:
    """The currency and percent signs in `texts`."""
    joined = _as_ascii("".join(texts))
    return [symbol for symbol in SYMBOLS if symbol in joined]


def _as_ascii(text: str) -> str:
    """With plain digits, signs and spaces in place of full-width or typographic ones."""
    return text if text.isascii() else text.translate(_AS_ASCII)


@lru_cache(maxsize=1024)
def _marks_that_fit(text: str) -> list[str]:
    bare = _bare(text)
    return [mark for mark, pattern in _WRITTEN.items() if pattern.fullmatch(bare)]


def _bare(text: str) -> str:
    return _SYMBOL.sub(lambda match: match[1] or "", _as_ascii(text).strip())
