"""A category's text as its code, in ONNX operators. The rule is that of `Spellings`."""

from collections.abc import Sequence
from functools import partial

from woodgrain.data.cells import MISSING, Levels
from woodgrain.data.kinds.category import PADDING, Spellings
from woodgrain.reading.notation import ColumnFormat
from woodgrain.serving.export.builder import INT, STRING, Value

_NONE = -2  # from a table that lacks the text


def forms(columns: Sequence[Value]) -> list[tuple[Value, ...]]:
    """For each column of text: its cells as they are, `trimmed` and `folded`."""
    graph = columns[0].graph
    texts = graph.concat(columns).reshape(-1)
    empty = graph("Expand", "", graph("Concat", graph("Shape", texts), [2], axis=0))
    spaced = graph.while_(_has_padding(texts), [texts], [STRING], partial(_with_spaces, empty))[0]
    trimmed = _parts(spaced, empty, maxsplit=0)[0]
    folded = graph("StringNormalizer", trimmed, case_change_action="LOWER", locale="C")
    tables = [own.reshape(-1, len(columns)) for own in (trimmed, folded)]
    return [(own, *(table.take([k]) for table in tables)) for k, own in enumerate(columns)]


def codes(
    texts: tuple[Value, ...], levels: Levels, missing: Sequence[str], format: ColumnFormat | None
) -> Value:
    """`Schema.codes` of one column, from its `forms`."""
    graph, unknown = texts[0].graph, len(levels)
    blank = levels.index(MISSING) if MISSING in levels else unknown
    found = graph.constant(unknown)
    tables = Spellings(levels, missing, format).tables
    for form, table in reversed([*zip(texts, tables, strict=True)]):
        if table:
            values = [blank if code < 0 else code for code in table.values()]
            hit = graph(
                "LabelEncoder",
                form,
                keys_strings=[*table],
                values_int64s=values,
                default_int64=_NONE,
            )
            found = graph("Where", hit >= 0, hit, found)
    return found


def _has_padding(texts: Value) -> Value:
    matched = texts.graph("RegexFullMatch", texts, pattern=f"(?s).*[{PADDING}].*")
    return texts.graph("ReduceMax", matched.to(INT), keepdims=0) >= 1


def _with_spaces(empty: Value, texts: Value) -> list[Value]:
    """Whether any padding is left, after the first of each kind has become a space."""
    for character in PADDING:
        before, after = _parts(texts, empty, maxsplit=1, delimiter=character)
        texts = texts.graph("StringConcat", texts.graph("StringConcat", before, " "), after)
    return [_has_padding(texts), texts]


def _parts(texts: Value, empty: Value, maxsplit: int, **options: str) -> list[Value]:
    """StringSplit gives no column for a part that every text lacks, so `empty` ones are added."""
    graph = texts.graph
    split = graph.several(2, "StringSplit", texts, maxsplit=maxsplit, **options)[0]
    parts = graph.concat([split, empty])
    return [parts.take(k) for k in range(maxsplit + 1)]
