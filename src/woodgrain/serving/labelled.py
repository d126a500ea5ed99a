"""Read a labelled file as a fitted model's columns, with its labels spelt as the model's are."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import union_categoricals

from woodgrain._base import progress
from woodgrain._base.errors import InputError
from woodgrain._base.words import counted
from woodgrain.reading.names import Column, find_column, label_rank, likeness, tidy
from woodgrain.reading.numerals import is_code, parse_numbers
from woodgrain.reading.reader import TableReader
from woodgrain.serving.chunks import chunks_for


class Labelled(NamedTuple):
    X: pd.DataFrame
    y: pd.Series
    keywords: dict[str, Any]  # of `evaluate`: groups, sample_weight, exposure and by
    places: tuple[str, Any]  # see `PLACES_IN_FILE`


def read_for(
    model: Any,
    path: str,
    target: Column | None = None,
    group: Column | None = None,
    weight: Column | None = None,
    exposure: Column | None = None,
    by: Column | None = None,
    **reading: Any,
) -> Labelled:
    """The rows that have a label. By default that is the one that the model learnt, if known."""
    opened: list[TableReader] = []
    asked = {"--group": group, "--weight": weight, "--exposure": exposure, "--by": by}
    names: dict[str, str] = {}

    def choose(source: TableReader) -> list[str]:
        opened.append(source)
        for flag, column in asked.items():
            if column is not None:
                names[flag] = find_column(column, source.names, flag)
        beside = [*dict.fromkeys(names.values())]
        if target is not None:
            label = find_column(target, source.names, "--target")
        elif (label := model._target_name) not in set(source.names) - source.unnamed:
            used = {name.casefold() for name in (*model._encoder.names, *beside)}
            label = _default_target(source, used, model._target_name)
        if label in beside:
            raise InputError(f"Column {label!r} is the --target, so no other flag can name it.")
        return [label, *beside]

    chunks = [chunk.data for chunk in chunks_for(model, path, choose, **reading)]
    X = pd.DataFrame({name: _joined([chunk.X[name] for chunk in chunks]) for name in chunks[0].X})
    kept = pd.concat([chunk.kept for chunk in chunks], ignore_index=True)
    texts = kept.iloc[:, 0]
    rows, source = np.concatenate([chunk.rows for chunk in chunks]), opened[0]
    codes, distinct = pd.factorize(texts)
    values = [tidy(text) for text in distinct]
    numbers, words = parse_numbers(values, source.decimal, source.missing)
    if hasattr(model, "classes_"):
        labels = _as_classes(values, numbers, words, model.classes_, {"", "?", *source.missing})
    elif (faults := (words | np.isinf(numbers))[codes]).any():
        raise InputError(
            f"{path}: The target {texts.name!r} must hold numbers, but {source.unit} "
            f"{rows[faults.argmax()]:,} has {texts[faults.argmax()][:60]!r}."
        )
    else:
        labels = numbers
    y = pd.Series(labels[codes], name=texts.name)
    if (missing := y.isna().to_numpy()).all():
        raise InputError(
            f"{path}: Column {y.name!r} holds no labels. Choose another with --target."
        )
    if missing.any():
        where = f"first at {source.unit} {rows[missing.argmax()]:,}"
        progress.say(f"Left out {counted(int(missing.sum()), 'row')} with no label ({where}).")
    keywords: dict[str, Any] = {}
    if group is not None:
        groups = kept[names["--group"]][~missing].map(tidy)
        keywords["groups"] = groups.mask(groups.isin({"", "?", *source.missing}))
    if by is not None:
        keywords["by"] = _subgroups(kept[names["--by"]], X, source)[~missing]
    if source.raw.weights:
        keywords["sample_weight"] = pd.Series(source.raw.weights).reindex(
            rows[~missing], fill_value=1
        )
    for flag, keyword in (("--weight", "sample_weight"), ("--exposure", "exposure")):
        if flag in names:
            cells = pa.chunked_array([pa.array(kept[names[flag]][~missing], pa.string())])
            keywords[keyword] = source.amounts(names[flag], cells, rows[~missing])
    return Labelled(
        X[~missing], y[~missing].infer_objects(), keywords, (source.unit, rows[~missing])
    )


def _subgroups(texts: pd.Series, X: pd.DataFrame, source: TableReader) -> pd.Series:
    """Numbers and dates as such, so that they come in order and can be put in ranges."""
    if texts.name in X and X[texts.name].dtype.kind in "mM":
        return X[texts.name]
    cells = texts.map(tidy)
    cells = cells.mask(cells.isin({"", "?", *source.missing}))
    numbers, words = parse_numbers(cells.fillna("").tolist(), source.decimal, source.missing)
    if words.any() or np.isnan(numbers).all() or any(map(is_code, cells.dropna().unique())):
        return cells
    return pd.Series(numbers, name=texts.name).convert_dtypes()


def _default_target(source: TableReader, used: set[str], learnt: str | None) -> str:
    """A table that lacks the `learnt` target may still have a spare column, such as an id."""
    others = [n for n in source.names if n.casefold() not in used and n not in source.unused]
    if source.label in others:
        return str(source.label)
    if learnt is not None and source.raw.headed:
        if same := [name for name in others if likeness(name) == likeness(learnt)]:
            return same[0]
        if all(label_rank(name) is None for name in others):
            raise InputError(
                f"The table lacks {learnt!r}, which the model predicts. If another column holds "
                "the true values, name it with --target."
            )
    if not others:
        raise InputError("The model uses every column of this table, so none can be the label.")
    ranks = {name: label_rank(name) for name in reversed(others)}
    name = min(ranks, key=lambda name: 2 if ranks[name] is None else ranks[name] or 0)
    if len(others) > 1 or source.raw.headed:
        source.notes.append(f"Column {name!r} is taken as the label (see --target).")
    return name


def _joined(parts: list[pd.Series]) -> Any:
    if isinstance(parts[0].dtype, pd.CategoricalDtype):
        return union_categoricals(
            [part.cat.set_categories(part.cat.categories.astype(object)) for part in parts]
        )
    return pd.concat(parts, ignore_index=True).array


def _as_classes(
    values: list[str], numbers: Any, words: Any, classes: Any, missing: set[str]
) -> Any:
    """The class that each value spells: exactly, or as a number. Else itself."""
    known = classes.tolist()
    exact = {str(c): c for c in known}
    numeric = not any(isinstance(c, str) for c in known)
    labels = np.full(len(values), None)
    for place, (value, number) in enumerate(zip(values, numbers.tolist(), strict=True)):
        if value in missing and value not in exact:
            continue
        if numeric and not words[place]:
            labels[place] = next((c for c in known if c == number), number)
        else:
            labels[place] = exact.get(value, value)
    return labels
