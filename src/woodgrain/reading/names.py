"""Names and values as text: which are the same, what they suggest, and which one a user means."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from numbers import Integral

from woodgrain._base.errors import InputError
from woodgrain._base.words import listed

Column = str | int  # a name, or a position counted from 1

# Names of a label, the surer ones first.
_LABELS = (
    {"class", "classes", "label", "labels", "target", "class label", "class name"},
    {"y", "outcome", "species", "diagnosis", "survived", "churn"},
)
_IDENTIFIER = re.compile(
    r"(.* )?(id|uuid|guid)|id .*|unnamed \d+|index level \d+|index|idx|key|rownames|#|"
    r"((row|record|sample|case|serial|obs|observation|subject|patient|sr|sl|s) ?)?"
    r"(no|nr|num|number|code number)|row|record|obs|row ?(names?|id|index)"
)
_ADDRESS = re.compile(r"(.* )?(address|addr|street|e ?mail|url|link|phone)( line)?( ?\d)?")
_CODE = re.compile(r"(.* )?(id|code|zip|zipcode|postcode)")
_CLASSES = re.compile(r"(.* )?(class|classes|category|type|species|digit|cluster)")
_COUNT = re.compile(r"(.* )?(age|counts?|cnt|quantity|qty)|(age|n|num|(number|count|no) of) .*")
_PERIODS = {"t", "time", "day", "week", "month", "quarter", "year", "yr", "period", "step", "batch"}
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\ufeff\0")) | dict.fromkeys(map(ord, "\xa0\u202f"), " ")


def tidy(text: str) -> str:
    """`text` with no padding, and one spelling of whatever looks the same."""
    if text.isascii():
        return text.strip()
    return unicodedata.normalize("NFC", text.translate(_INVISIBLE)).strip()


def likeness(value: str) -> str:
    """The same for values that differ only in capitals, spacing, width or a full stop."""
    key = " ".join(unicodedata.normalize("NFKC", value).casefold().split())
    return key.removesuffix(".") or key


def look_alikes(values: Iterable[str]) -> list[list[int]]:
    """The positions of each set of values that have one `likeness`."""
    alike: dict[str, list[int]] = {}
    for place, value in enumerate(values):
        alike.setdefault(likeness(value), []).append(place)
    return [places for places in alike.values() if len(places) > 1]


def label_rank(name: str) -> int | None:
    """0 for a name that means "label", 1 for one that often does, and otherwise None."""
    words = _words(name)
    return next((rank for rank, names in enumerate(_LABELS) if words in names), None)


def suggests_identifier(name: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(_words(name)))


def suggests_address(name: str) -> bool:
    return bool(_ADDRESS.fullmatch(_words(name)))


def suggests_code(name: str) -> bool:
    return bool(_CODE.fullmatch(_words(name)))


def suggests_classes(name: str) -> bool:
    return suggests_code(name) or bool(_CLASSES.fullmatch(_words(name)))


def suggests_count(name: str) -> bool:
    """Such as "age", "visit_count" and "n_claims", but not "age group"."""
    words = _words(name)
    return bool(_COUNT.fullmatch(words)) and not re.search(r" (group|band|range|br|cat|bin)", words)


def suggests_date(name: str) -> bool:
    return not {"date", "datetime", "timestamp"}.isdisjoint(_words(name).split())


def suggests_period(name: str) -> bool:
    return suggests_date(name) or not _PERIODS.isdisjoint(_words(name).split())


def find_column(column: Column, names: Sequence[str], flag: str) -> str:
    """The name that `column` stands for. Digits are a position unless a column has that name."""
    if isinstance(column, str):
        wanted = tidy(column)
        if wanted in names:
            return wanted
        if len(alike := [name for name in names if name.casefold() == wanted.casefold()]) == 1:
            return alike[0]
        if not re.fullmatch(r"-?[0-9]{1,18}", wanted):
            close = get_close_matches(wanted, names[:2000], n=1)
            hint = f" Did you mean {close[0]!r}?" if close else ""
            raise InputError(
                f"There is no column {column!r} ({flag}).{hint} The columns are "
                f"{listed(names, 20)}."
            )
    elif isinstance(column, bool) or not isinstance(column, Integral):
        raise InputError(f"{flag} takes the name or the position of a column, not {column!r}.")
    if not 1 <= int(column) <= len(names):
        raise InputError(
            f"There is no column {column} ({flag}): positions run from 1 to {len(names):,}."
        )
    return names[int(column) - 1]


def find_columns(columns: Column | Iterable[Column], names: Sequence[str], flag: str) -> list[str]:
    """Like `find_column`, for several. One text may list them with commas between."""
    found = []
    if isinstance(columns, str) or not isinstance(columns, Iterable):
        columns = [] if columns is None else [columns]
    for column in columns:
        listing = isinstance(column, str) and tidy(column) not in names
        parts: list[Column] = [*str(column).split(",")] if listing else [column]
        found += [find_column(part, names, flag) for part in parts]
    return list(dict.fromkeys(found))


def _words(name: str) -> str:
    """'PassengerId', 'passenger_id' and 'Passenger ID' all as 'passenger id'."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.sub(r"[\s_.:-]+", " ", parted).strip().lower()
