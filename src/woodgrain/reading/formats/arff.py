"""Weka's ARFF, dense or sparse, and KEEL's dialect of it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from woodgrain._base.errors import InputError
from woodgrain._base.limits import check_columns
from woodgrain.reading.arrays import Cells, as_cells
from woodgrain.reading.dates import parse_dates
from woodgrain.reading.formats.base import BATCH_CELLS, Batch, RawTable
from woodgrain.reading.formats.lines import Lines
from woodgrain.reading.numerals import parse_numbers

_OPENING = re.compile(r"\s*@(relation|attribute)\s", re.IGNORECASE)
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
# To Weka, commas and white space alike part the values, and % starts a remark.
_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[^\s,'"{{}}%]++|[^\s,]""")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*([a-z]*)(.*)", re.IGNORECASE)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)")
_MISSING = {"?", "<null>", ""}
_NUMERIC = {"numeric", "real", "integer"}
# Java's letters in a date's pattern, as Python's.
_JAVA = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "EEEE": "%A", "E": "%a", "y": "%Y"}
_JAVA |= {"M": "%m", "d": "%d", "D": "%j", "H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f"}
_JAVA |= {"a": "%p", "X": "%z", "Z": "%z", "z": "%Z"}


class _Attribute(NamedTuple):
    name: str
    kind: str  # numeric, nominal, string, date or relational
    details: list[str]  # the nominal values, the date's pattern, or "integer"


def opens_with(lines: list[str]) -> bool:
    first = next((line for line in lines if line.strip()[:1] not in ("", "%")), "")
    return bool(_OPENING.match(first))


def read(lines: Lines) -> RawTable:
    source = _filled(lines)
    attributes, inputs, outputs = _header(source)
    check_columns(len(attributes))
    names = [attribute.name for attribute in attributes]
    unused = {}
    for place, (name, kind, _) in enumerate(attributes):
        if kind == "relational":
            unused[place] = "nested data"
        elif name in outputs[1:] or (inputs and name not in inputs and name not in outputs):
            unused[place] = "not among the file's @inputs"
    label = names.index(outputs[0]) if outputs and outputs[0] in names else None
    if label is None and inputs and len(others := [n for n in names if n not in inputs]) == 1:
        label = names.index(others[0])
    first = list(islice(source, min(1000, BATCH_CELLS // len(names) + 1)))
    weights: dict[int, float] = {}
    return RawTable(
        names,
        lambda _: _batches(chain(first, source), attributes, weights),
        weights=weights,
        unit="line",
        label=label,
        categories={place for place, a in enumerate(attributes) if a.kind == "nominal"},
        unused=unused,
        # A sparse file's lines vary widely in length.
        length=lines.fewest_rows(len(first), "".join(f"{line}\n" for _, line in first)) // 2
        if len(first) == 1000
        else 0,
    )


def _filled(lines: Lines) -> Iterator[tuple[int, str]]:
    for data, before, _ in lines.blocks(1 << 20):
        if not data.isspace():
            for number, line in enumerate(map(str.strip, data.decode().split("\n")), before + 1):
                if line and line[0] != "%":
                    yield number, line


def _fault(number: int, cause: str) -> InputError:
    return InputError(f"Line {number:,} is not valid ARFF: {cause}.")


def _header(source: Iterator[tuple[int, str]]) -> tuple[list[_Attribute], list[str], list[str]]:
    """The attributes, and the names that KEEL's @inputs and @outputs list."""
    attributes: dict[str, _Attribute] = {}
    roles: dict[str, list[str]] = {"@input": [], "@output": []}
    number, depth = 0, 0  # a relational attribute declares its own attributes, up to an @end
    for number, line in source:
        keyword, *rest = _tokens(line) or [""]
        keyword = keyword.lower()
        if keyword == "@data" and attributes:
            return list(attributes.values()), roles["@input"], roles["@output"]
        if keyword.removesuffix("s") in roles:
            roles[keyword.removesuffix("s")] += map(_unquoted, rest)
        depth -= keyword == "@end"
        if declared := _ATTRIBUTE.fullmatch(line):
            attribute = _attribute(_unquoted(declared[1]), declared[2].lower(), declared[3])
            if not depth and attributes.setdefault(attribute.name, attribute) is not attribute:
                raise _fault(number, "it declares an attribute for the second time")
            depth += attribute.kind == "relational"
    raise _fault(number, "the file ends, and no @data has followed the attributes")


def _attribute(name: str, kind: str, rest: str) -> _Attribute:
    tokens = _tokens(rest)
    if kind in ("date", "relational"):
        return _Attribute(name, kind, [_unquoted(t) for t in tokens[:1] if t != "{"])
    if kind or tokens[:1] != ["{"] or "}" not in tokens:
        return _Attribute(
            name, "numeric" if kind in _NUMERIC else "string", [kind] * (kind == "integer")
        )
    values = tokens[1 : tokens.index("}")]
    if "," in rest and not re.search("['\"]", rest):  # KEEL does not quote a value with a space
        values += map(str.strip, rest[rest.index("{") + 1 : rest.index("}")].split(","))
    return _Attribute(name, "nominal", [*map(_unquoted, values)])


def _tokens(line: str) -> list[str]:
    tokens = _TOKEN.findall(line)
    return tokens[:-1] if tokens and tokens[-1][0] == "%" else tokens


def _unquoted(token: str) -> str:
    def meant(escape: re.Match[str]) -> str:
        code = escape[1]
        if len(code) == 5 and not 0xD800 <= int(code[1:], 16) <= 0xDFFF:
            return chr(int(code[1:], 16))
        return {"n": "\n", "t": "\t", "r": "\r"}.get(code, code)

    return _ESCAPE.sub(meant, token[1:-1]) if len(token) > 1 and token[0] in "'\"" else token


def _batches(
    source: Iterator[tuple[int, str]], attributes: list[_Attribute], weights: dict[int, float]
) -> Iterator[Batch]:
    # What a sparse row omits is 0, which for a nominal attribute means its first value.
    zeros = {"numeric": "0", "date": "?"}
    omitted = [zeros.get(a.kind) or repr([*a.details, ""][0]) for a in attributes]
    while lines := list(islice(source, max(100, BATCH_CELLS // len(attributes)))):
        rows = []
        for number, line in lines:
            if line.lower() == "@data":
                continue
            tokens = _tokens(line)
            if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
                if (weight := _weight(number, tokens[-2])) != 1:
                    weights[number] = weight
                del tokens[-3:]
            rows.append((number, _values(number, line, tokens, omitted)))
        numbers = [number for number, _ in rows]
        columns = [[values[place] for _, values in rows] for place in range(len(attributes))]
        cells = [_column(a, c, numbers) for a, c in zip(attributes, columns, strict=True)]
        yield Batch(np.array(numbers, np.int64), cells)


def _weight(number: int, token: str) -> float:
    with suppress(ValueError):
        if 0 <= (weight := float(token)) < np.inf:
            return weight
    raise _fault(number, f"a row's weight is a number of at least 0, not {token[:20]}")


def _values(number: int, line: str, tokens: list[str], omitted: list[str]) -> list[str]:
    if tokens[:1] == ["{"] and tokens[-1] == "}" and len(tokens) % 2 == 0:
        values = omitted.copy()
        for index, value in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True):
            if not (index.isdecimal() and len(index) < 9 and int(index) < len(values)):
                raise _fault(number, f"there is no attribute at the index {index[:20]}")
            values[int(index)] = value
        return values
    if len(tokens) != len(omitted) and "'" not in line and '"' not in line:
        tokens = [value.strip() for value in line.split(",")]  # as KEEL parts them
    if len(tokens) != len(omitted) or {"'", '"', "{", "}"}.intersection(tokens):
        raise _fault(number, "it does not have one value for each attribute, or a quote is open")
    return tokens


def _column(attribute: _Attribute, tokens: list[str], numbers: list[int]) -> Cells:
    name, kind, details = attribute
    meant = {token: None if token in _MISSING else _unquoted(token) for token in set(tokens)}
    cells = texts = as_cells([*map(meant.get, tokens)])
    faults = np.zeros(len(tokens), bool)
    if kind == "numeric":
        values, faults = parse_numbers(texts, ".")
        whole = details and (np.abs(values) < 2**53).all() and not (values % 1).any()
        cells = pa.array(values.astype(np.int64) if whole else values)
    elif kind == "nominal":
        declared = {None, *details}
        strange = {token for token, value in meant.items() if value not in declared}
        faults = np.array([token in strange for token in tokens]) if strange else faults
    elif kind == "date" and details:
        times = _by_pattern(texts.to_pandas(), details[0])
        cells, faults = pa.array(times), times.isna().to_numpy() & np.array(texts.is_valid())
    elif kind == "date":
        seconds, faults = parse_dates(texts)
        cells = pa.array(pd.to_datetime(seconds, unit="s").round("us").as_unit("us"))
    if faults.any():
        place = int(faults.argmax())
        what = "does not declare" if kind == "nominal" else f"is {kind} and cannot hold"
        raise _fault(numbers[place], f"attribute {name!r} {what} {tokens[place][:60]}")
    return cells


def _by_pattern(texts: pd.Series, java: str) -> pd.Series:
    def python(part: re.Match[str]) -> str:
        return part[1] or _JAVA.get(part[0]) or _JAVA.get(part[0][0], part[0])

    pattern = re.sub(r"'([^']*)'|([a-zA-Z])\2*", python, java.replace("%", "%%"))
    try:
        times = pd.to_datetime(texts, format=pattern, errors="coerce", utc=True)
    except (ValueError, re.error) as error:
        raise InputError(f"The date pattern {java!r} cannot be read: {error}.") from error
    return times.dt.tz_localize(None).dt.as_unit("us")
