"""The kinds of column. Each owns its inference, its conversion and its encoding steps."""

from woodgrain.data.kinds.base import Kind
from woodgrain.data.kinds.category import CategoryKind, UnneededKind, UnusedKind
from woodgrain.data.kinds.number import NumberKind
from woodgrain.data.kinds.text import TextKind
from woodgrain.data.kinds.times import DateKind, DurationKind

NUMBER, TEXT, UNUSED, UNNEEDED = NumberKind(), TextKind(), UnusedKind(), UnneededKind()

# A training column is of the first kind that reads it.
KINDS: dict[str, Kind] = {
    kind.name: kind
    for kind in (NUMBER, DateKind(), DurationKind(), TEXT, CategoryKind(), UNUSED, UNNEEDED)
}
