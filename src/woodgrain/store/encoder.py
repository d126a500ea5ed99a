"""The stored form of a model's columns: their types, encoding steps and summary."""

import dataclasses
from collections.abc import Callable
from functools import cache
from typing import Any, get_type_hints

import numpy as np

from woodgrain._base.arrays import Floats, Ints
from woodgrain._base.stored import (
    Fields,
    Stored,
    checked_array,
    checked_texts,
    dump_part,
    form,
    read_part,
    require,
)
from woodgrain.data.dates import DAY, Zone
from woodgrain.data.design_effects import Design
from woodgrain.data.encoder import Encoder
from woodgrain.data.kinds import KINDS
from woodgrain.data.schema import Schema
from woodgrain.data.steps import STEPS, Number, OneHot, Step, first_sources
from woodgrain.data.summary import EDGES, SHARES, Summary
from woodgrain.data.text.features import TextModel, TextOutput, text_models
from woodgrain.reading.notation import ColumnFormat

# How a step's field is read, by its annotation. JSON has no NaN, so that is stored as null.
_READERS: dict[Any, Callable[[Any], Any]] = {
    int: int,
    str: str,
    float: lambda value: np.nan if value is None else float(value),
    tuple[int, ...]: lambda values: tuple(map(int, values)),
    tuple[str, ...]: checked_texts,
    Ints: lambda values: checked_array(np.array(values), "a step", np.int64, None),
    Floats: lambda values: checked_array(values, "a step", float, None, finite=False),
    Floats | None: lambda values: None if values is None else _READERS[Floats](values),
}


def dump_encoder(encoder: Encoder) -> Stored:
    texts = [(j, dump_part(model)) for j, model in text_models(encoder.steps).items()]
    return {
        **dump_part(encoder.schema),
        **({"texts": texts} if texts else {}),
        "steps": [_dump_step(step) for step in encoder.steps],
        "offset": encoder.coded_offset,
        "unit": encoder.coded_unit,
        **({} if encoder.limits is None else {"limits": encoder.limits}),
    }


def read_encoder(stored: Stored) -> Encoder:
    stored = stored if "steps" in stored else _from_version_1(stored)
    schema = read_part(Schema, stored)
    texts = {int(j): read_part(TextModel, own) for j, own in stored.get("texts", ())}
    steps = tuple(_read_step(step, schema, texts) for step in stored["steps"])
    require(steps, "it has no columns")
    firsts = [step.sources[0] for step in steps]
    require(firsts == sorted(firsts), "its steps are out of order")
    width = sum(step.width for step in steps)
    offset, unit = (checked_array(stored[name], name, float, width) for name in ("offset", "unit"))
    require((unit > 0).all(), "its scale is impossible")
    if (limits := stored.get("limits")) is not None:
        limits = checked_array(limits, "limits", float, 2, width)
        require((limits[0] <= limits[1]).all(), "its limits are impossible")
    return Encoder(schema, steps, offset, unit, limits)


@form.register
def _schema(schema: Schema, file: Fields) -> None:
    names, types = file.field("names", checked_texts), file.field("types", tuple)
    levels = file.field(
        "levels", lambda stored: tuple(None if v is None else checked_texts(v) for v in stored)
    )
    require(len(names) == len(types) and set(types) <= set(KINDS), "a column has no type")
    for kind, known in zip(types, levels, strict=True):
        require(KINDS[kind].has_levels(known), "a column's values do not fit its type")
    file.field("named", bool)
    file.field("numbered", bool)
    file.field(
        "zones",
        lambda stored: {int(j): read_part(Zone, zone) for j, zone in stored},
        lambda zones: [(j, dump_part(zone)) for j, zone in zones.items()],
    )
    file.field(
        "formats",
        lambda stored: {str(name): ColumnFormat.of(fields) for name, fields in stored},
        lambda formats: [(name, own._asdict()) for name, own in formats.items()],
        optional=True,
    )


@form.register
def _summary(summary: Summary, file: Fields, schema: Schema) -> None:
    rows, width = file.field("rows", int), len(schema.names)
    edges, counts = (
        file.array("edges", width, EDGES),
        file.array("counts", width, 2 * EDGES + 1, dtype=np.int64),
    )
    file.array("usual", width, 2)
    counted = 0 < rows < 2**53 and ((counts >= 0) & (counts <= counts[:, -1:])).all()
    require(counted and counts.max() <= rows, "its summary's counts are impossible")
    for j, levels in schema.positions.items():
        require(np.isin(edges[j, :-1], np.arange(len(levels))).all(), "its summary lacks a level")
    file.part("design", Design, width, optional=True)
    require(
        file.field("time", int, optional=True) in (None, *range(width)), "its time is no column"
    )
    unseen = file.array("unseen", width, optional=True)
    require(unseen is None or (unseen >= 0).all(), "its summary's counts are impossible")


@form.register
def _design(design: Design, file: Fields, width: int) -> None:
    sizes = [
        file.field(name, float) for name in ("weighting", "copies", "group_size", "chance_copies")
    ]
    file.field("distinct", int)
    effects = file.array("effects", width, SHARES, optional=True)
    possible = min(sizes[:2]) > 0 and all(0 <= size < np.inf for size in sizes)
    require(possible and (effects is None or (effects >= 0).all()), "its summary is impossible")


@form.register
def _zone(zone: Zone, file: Fields) -> None:
    changes = file.array("changes", None)
    offsets = file.array("offsets", len(changes) + 1)
    require((np.diff(changes) > 0).all() and (np.abs(offsets) < DAY).all(), "a zone is impossible")


def _dump_step(step: Any) -> Stored:
    def plain(value: Any, annotation: Any) -> Any:
        if annotation is float:
            return None if np.isnan(value) else value
        return value.tolist() if annotation == Ints else value

    kind = next(name for name, kind in STEPS.items() if kind is type(step))
    fields = _fields(kind).items()
    return {"kind": kind} | {name: plain(getattr(step, name), hint) for name, hint in fields}


@cache
def _fields(name: str) -> dict[str, Any]:
    """All but a text's model, which its steps share, and which is stored once beside them."""
    kind: Any = STEPS[name]
    hints = get_type_hints(kind)
    return {
        field.name: hints[field.name]
        for field in dataclasses.fields(kind)
        if hints[field.name] is not TextModel
    }


def _read_step(stored: Stored, schema: Schema, texts: dict[int, TextModel]) -> Step:
    require(stored["kind"] in STEPS, "a step is of no known kind")
    kind: Any = STEPS[stored["kind"]]
    step = kind(
        **({"model": texts[stored["source"]]} if kind is TextOutput else {}),
        **{name: _READERS[hint](stored[name]) for name, hint in _fields(stored["kind"]).items()},
    )
    inside = step.sources and all(0 <= source < len(schema.names) for source in step.sources)
    require(inside and step.fits(schema), "a step does not fit its column")
    return step


def _from_version_1(stored: Stored) -> Stored:
    """It had no steps: each column was a number, or a category with a 0/1 column for each level."""
    levels = stored["levels"]
    fill, offset, unit = (
        checked_array(stored[name], name, float, len(levels)) for name in ("fill", "offset", "unit")
    )
    steps = [
        Number(j, fill[j]) if known is None else OneHot(j, np.arange(len(known)))
        for j, known in enumerate(levels)
        if known != []
    ]
    sources = first_sources(steps)
    numeric = [known is None for known in levels]
    return stored | {
        "types": ["number" if v is None else "category" if v else "unused" for v in levels],
        "numbered": False,
        "zones": [],
        "steps": [_dump_step(step) for step in steps],
        "offset": np.where(numeric, offset, 0)[sources],
        "unit": np.where(numeric, unit, 1)[sources],
    }
