"""Text as dates and durations, both counted in seconds. A date counts from 1970, in UTC."""

from collections import defaultdict
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from woodgrain._base.arrays import Array, Bools, Floats
from woodgrain._base.errors import InputError
from woodgrain.reading.arrays import Cells, as_cells, factorize, plain, to_numpy
from woodgrain.reading.numerals import MISSING_MARKS

_DAY = 86_400
_FEWEST_MONTHS, _FEWEST_STEPS = 4, 7  # that show a pattern; fewer dates are sorted by chance
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_WORDS = {"": 0, "+": 1, "-": -1, "am": 1, "pm": 2} | {m: n for n, m in enumerate(_MONTHS, 1)}

# The patterns are Arrow's, and see the text in lower case.
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_ORDINAL = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_SECONDS = r"(?P<seconds>\d\d(?:[.,]\d+)?)"
_HALF = r" ?(?P<half>[ap]m)?"
_ZONE = r" ?(?:z|utc|gmt)?(?:(?P<sign>[-+])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d)?)?"
_TIME = rf"(?:(?:t|,? +| at )(?P<hours>\d\d?):?(?P<minutes>\d\d)(?::?{_SECONDS})?{_HALF}{_ZONE})?"
_DATES = [
    rf"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?{day}{_TIME}$"
    for day in (
        r"(?P<year>\d{4})[-/.年] ?(?P<month>\d\d?)[-/.月] ?(?P<day>\d\d?)日?",
        r"(?P<first>\d\d?)[-/.] ?(?P<second>\d\d?)[-/.] ?(?P<year>\d{4})",
        r"(?P<first>\d\d?)/(?P<second>\d\d?)/(?P<year>\d\d)",
        r"(?P<first>\d\d)[-.](?P<second>\d\d)[-.](?P<year>\d\d)",  # 1.2.10 is a version
        rf"{_ORDINAL}[- /]?{_MONTH}[- ,/]*(?P<year>\d{{4}}|\d\d)",
        rf"{_MONTH}[- ]{_ORDINAL}[-, ] ?(?P<year>\d{{4}})",
        r"(?P<year>(?:19|20)\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)",
    )
] + [  # a whole month stands for its first day
    r"^(?P<month_of>(?:19|20)\d\d)[-/m](?P<month>0[1-9]|1[0-2])$",
    rf"^{_MONTH}[- ](?P<month_of>(?:19|20)\d\d)$",
]
_DURATIONS = [
    rf"^(?:(?P<days>-?\d+) days?,? )?(?P<sign>[-+])?(?P<hours>\d+):(?P<minutes>[0-5]\d)"
    rf"(?::{_SECONDS})?{_HALF}$",
    r"^(?P<days>-?\d+) days?$",
    r"^p(?:(?P<days>-?\d+)d)?t(?:(?P<hours>\d+)h)?(?:(?P<minutes>\d+)m)?"
    r"(?:(?P<seconds>\d+(?:\.\d+)?)s)?$",
]


class AmbiguousDatesError(InputError):
    """Nothing in a column settles whether its days or its months come first."""


class Times(NamedTuple):
    seconds: Floats  # NaN for a missing value, and for what cannot be read
    unreadable: Bools
    day_first: bool | None = None  # the order that was taken, if the spelling needed one
    zoned: bool = False


def parse_dates(texts: Any, day_first: bool | None = None) -> tuple[Floats, Bools]:
    """Seconds since 1970, and which texts are no dates. `day_first` settles what they do not."""
    return read_dates(as_cells(texts), day_first)[:2]


def parse_durations(texts: Any) -> tuple[Floats, Bools]:
    """Seconds, and which texts are no durations. A time of day counts from midnight."""
    codes, distinct = factorize(as_cells(texts))
    found, matched, missing = _fields(distinct, _DURATIONS)
    seconds = _DAY * found["days"] + np.where(found["sign"] < 0, -1, 1) * _clock(found)
    return _spread(seconds, matched, missing, codes)


def read_dates(texts: Cells, day_first: bool | None) -> Times:
    for zone in (None, "UTC"):  # Arrow reads ISO 8601 itself, many times as fast
        with suppress(pa.ArrowInvalid):
            plain(texts[:50]).cast(pa.timestamp("us", zone))
            seconds = seconds_of(plain(texts).cast(pa.timestamp("us", zone)))
            return Times(seconds, np.zeros(len(texts), bool), None, zone is not None)
    codes, distinct = factorize(texts)
    found, matched, missing = _fields(distinct, _DATES)
    if day_first is None:
        _refuse_unclear_years(found, distinct)
    order = _order(found, distinct, codes, day_first)
    seconds, valid = _seconds(found, bool(order))
    return Times(
        *_spread(seconds, valid & matched, missing, codes), order, bool(found["sign"].any())
    )


def _seconds(found: dict[str, Floats], day_first: bool) -> tuple[Floats, Bools]:
    """The instants that these fields mean, and whether each exists."""
    day, month = ("first", "second") if day_first else ("second", "first")
    year, whole_month = found["year"] + found["month_of"], found["month_of"] > 0
    year = year + np.where(year < 69, 2000, np.where(year < 100, 1900, 0))  # as POSIX does
    days, valid = _days(
        year, found["month"] + found[month], found["day"] + found[day] + whole_month
    )
    valid &= (found["hours"] <= 24) & (found["minutes"] < 60) & (found["seconds"] < 61)
    offset = found["sign"] * (3600 * found["zone_hours"] + 60 * found["zone_minutes"])
    return _DAY * days + _clock(found) - offset, valid


def holds_dates(cells: Cells) -> bool:
    return pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type)


def look_like_dates(texts: Cells) -> bool:
    """Seasons, such as 2009-10 and 2010-11, are no months."""
    if (found := _mostly_matched(texts, _DATES)) is None:
        return False
    months = found["month_of"] > 0
    return not (months.any() and ((found["month_of"] + 1) % 100 == found["month"])[months].all())


def look_like_durations(texts: Cells, bare_days: bool) -> bool:
    return _mostly_matched(texts, _DURATIONS if bare_days else _DURATIONS[::2]) is not None


def seconds_of(times: Cells) -> Floats:
    """Arrow's dates, timestamps, times of day or durations, of any unit, as seconds."""
    if pa.types.is_date(times.type):
        times = times.cast(pa.timestamp("ms"))
    elif pa.types.is_time(times.type):
        times = times.cast(pa.time64("ns"))
    ticks = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}[times.type.unit]
    return to_numpy(times.cast(pa.int64()).cast(pa.float64(), safe=False)) / ticks


def numbers_as_dates(numbers: Floats) -> Floats | None:
    """Seconds, if all are a spreadsheet's day numbers, days such as 20240131, or Unix time."""
    low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    if low >= 19_000_101 and high <= 21_001_231:
        filled = np.nan_to_num(numbers, nan=low)
        days, valid = _days(filled // 10_000, filled // 100 % 100, filled % 100)
        return np.where(np.isnan(numbers), np.nan, _DAY * days) if valid.all() else None
    units = [(10_000, 60_000, 25_569, _DAY), (3e8, 4e9, 0, 1), (3e11, 4e12, 0, 1e-3)]
    fitting = ((numbers - zero) * unit for a, b, zero, unit in units if a <= low and high <= b)
    return next(fitting, None)


def _fields(texts: Cells, patterns: list[str]) -> tuple[dict[str, Floats], Bools, Bools]:
    """Each text's named parts as numbers, 0 if absent; which texts match; which are missing."""
    texts = plain(texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts)
    texts = pc.utf8_lower(pc.utf8_trim_whitespace(pc.utf8_normalize(texts, "NFKC")))
    missing = to_numpy(pc.is_in(texts, as_cells([*MISSING_MARKS, "nat"]).cast(texts.type)))
    found: dict[str, Floats] = defaultdict(lambda: np.zeros(len(texts)))
    matched = np.zeros(len(texts), bool)
    for pattern in patterns:
        if not len(rest := np.flatnonzero(~matched & ~missing)):
            break
        parts = pc.extract_regex(texts.take(rest), pattern)
        rows, parts = rest[to_numpy(parts.is_valid())], parts.drop_null()
        matched[rows] = True
        for field in parts.type if len(rows) else ():
            codes, words = factorize(parts.field(field.name))
            numbers = [float(str(_WORDS.get(w, w)).replace(",", ".")) for w in words.to_pylist()]
            found[field.name][rows] = np.array(numbers)[codes]
    return found, matched, missing


def _mostly_matched(texts: Cells, patterns: list[str]) -> dict[str, Floats] | None:
    """The texts' fields, if nine in ten match."""
    # A pattern is slow to compile, and each needs a duration's words or a date's digits.
    signs = r"(?i)\d\D+\d|\d{8}|[- ]\d{4}|\d days?|^\s*pt"
    if not pc.any(pc.match_substring_regex(texts, signs)).as_py():
        return None
    found, matched, missing = _fields(texts, patterns)
    return found if matched.any() and matched.sum() >= 0.9 * (~missing).sum() else None


def _order(found: dict[str, Floats], texts: Cells, codes: Array, usual: bool | None) -> bool | None:
    """Whether the day comes first. A rare date in the other order is a slip, and is not read."""
    first, second = found["first"], found["second"]
    days, months = (first > 12) & (second <= 12), (second > 12) & (first <= 12)
    if max(days.sum(), months.sum()) > 50 * min(days.sum(), months.sum()):
        return bool(days.sum() > months.sum())
    if days.any():
        raise AmbiguousDatesError(
            f"{texts[days.argmax()].as_py()!r} has its day first, but "
            f"{texts[months.argmax()].as_py()!r} has its month first. Write the dates one way."
        )
    if not (open_ := (first != second) & (first <= 12) & (second <= 12)).any():
        return None
    if usual is None and (usual := _order_by_pattern(found, codes)) is None:
        raise AmbiguousDatesError(
            f"{texts[open_.argmax()].as_py()!r} could be day-first or month-first, and no date in "
            "the column settles it. Give --day-first or --month-first, or write the year first."
        )
    return usual


def _refuse_unclear_years(found: dict[str, Floats], texts: Cells) -> None:
    """A year of two digits is taken to come last, and to lie from 1969 to 2068, if that can be."""
    dated = found["first"] > 0
    first, month, last = (np.unique(found[name][dated]) for name in ("first", "second", "year"))
    if len(last) > len(first) and first.max() > 12 >= month.max() and last.max() <= 31:
        raise AmbiguousDatesError(
            f"{texts[dated.argmax()].as_py()!r} could have its year first or last. Write the year "
            "with four digits, or give --day-first if the year is last."
        )
    years = found["year"]
    if (late := (years >= 40) & (years < 69)).any() and ((years >= 69) & (years < 100)).any():
        raise AmbiguousDatesError(  # such as dates of birth, whose order the rule would break
            f"the century of {texts[late.argmax()].as_py()!r} is unclear. Write the year with four "
            "digits."
        )


def _order_by_pattern(found: dict[str, Floats], codes: Array) -> bool | None:
    """The order of dates whose two numbers never pass 12, if only one makes a plausible column."""
    dated = found["first"] > 0
    first, second, years = (np.unique(found[n][dated]) for n in ("first", "second", "year"))
    if min(len(first), len(second)) == 1:
        # One day of each month, or the first days of one month. Any two signs settle that: they
        # recur in several years, the fixed number is 1, the other spans a year's months.
        fixed, varied = sorted((first, second), key=len)
        monthly = sum([len(years) > 1, fixed[0] == 1, np.ptp(varied) >= 9]) >= 2
        return len(first) == 1 if monthly and len(varied) >= _FEWEST_MONTHS else None
    rows = codes[(codes >= 0) & dated[codes]]
    steps = [np.sign(np.diff(_seconds(found, order)[0][rows] // _DAY)) for order in (True, False)]
    by_day, by_month = (abs(step.sum()) == np.abs(step).sum() >= _FEWEST_STEPS for step in steps)
    return bool(by_day) if by_day != by_month else None


def _days(year: Floats, month: Floats, day: Floats) -> tuple[Floats, Bools]:
    """Days since 1970, and whether the calendar has such a day."""
    months = ((year - 1970) * 12 + month - 1).astype(np.int64).view("M8[M]")
    start, end = (m.astype("M8[D]").view(np.int64) for m in (months, months + 1))
    return start + day - 1, (month >= 1) & (month <= 12) & (day >= 1) & (day <= end - start)


def _clock(found: dict[str, Floats]) -> Floats:
    hours = np.where(found["half"], found["hours"] % 12 + 12 * (found["half"] - 1), found["hours"])
    return 3600 * hours + 60 * found["minutes"] + found["seconds"]


def _spread(seconds: Floats, valid: Bools, missing: Bools, codes: Array) -> tuple[Floats, Bools]:
    """From the distinct values back to the cells. The code -1 is a null."""
    seconds = np.append(np.where(valid, seconds, np.nan), np.nan)
    return seconds[codes], np.append(~valid & ~missing, False)[codes]
