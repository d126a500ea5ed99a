"""How any model makes use of a category with too many levels for 0/1 columns.

Such a category also gets its count and its target statistics, which are a few columns in all.
With too many classes for those, more of its levels get a 0/1 column instead.
"""

import numpy as np

from woodgrain._base.arrays import Array, Floats
from woodgrain._base.seeds import generator
from woodgrain.data.columns import Columns
from woodgrain.data.encoder import Encoder
from woodgrain.data.kinds.category import MOST_VALUES
from woodgrain.data.scaling import Scaling
from woodgrain.data.steps import Lookup, OneHot
from woodgrain.data.structure import Structure
from woodgrain.data.target_encoding import LevelStatistics, Targets

_MOST_MISSED = 0.05  # the share of the rows that the 0/1 columns may fail to tell apart
# With more, the few that get a statistic tell little, and cuts on those scatter a level's rows.
MOST_CLASSES_FOR_STATISTICS = 32

_MOST_CELLS = 40_000_000  # of such further 0/1 columns, in all the training rows

Statistics = dict[Lookup, Floats]  # each table, and its cross-fitted values for the training rows


def with_more_levels(encoder: Encoder, columns: Columns, classes: Array | None) -> Encoder:
    full = _full(encoder)
    if not full or classes is None or len(classes) <= MOST_CLASSES_FOR_STATISTICS:
        return encoder
    codes, most = encoder.inputs(columns).codes, _MOST_CELLS // len(columns) // len(full)
    wider = []
    for step in full:
        known = len(encoder.schema.levels[step.source] or ())
        counts = np.bincount(codes[step.source], minlength=known)[:known]
        commonest = np.argsort(-counts, kind="stable")[: MOST_VALUES + most]
        wider.append(OneHot(step.source, np.sort(commonest)))
    return encoder.with_steps(wider).without(lambda step: step in full)


def _full(encoder: Encoder) -> list[OneHot]:
    return [s for s in encoder.steps if isinstance(s, OneHot) and s.width == MOST_VALUES]


def level_statistics(
    encoder: Encoder,
    columns: Columns,
    y: Array,
    classes: Array | None,
    weights: Floats,
    structure: Structure,
    ordered: bool,
) -> Statistics:
    """For each category of many levels. Most tables have none."""
    full = _full(encoder)
    if not full or (classes is not None and len(classes) > MOST_CLASSES_FOR_STATISTICS):
        return {}
    inputs = encoder.inputs(columns)
    found: Statistics = {}
    # The folds are the same for any seed, since some models have none.
    targets = Targets.of(y, classes, weights, structure, generator(0, "level statistics"))
    for step in full:
        if np.isin(inputs.codes[step.source], step.codes, invert=True).mean() > _MOST_MISSED:
            own = LevelStatistics(inputs, step.sources, targets)
            found |= own.cross_fitted(np.arange(len(y)), ordered)
    return found


def with_statistics(encoder: Encoder, statistics: Statistics, scale: str) -> Encoder:
    scaling = Scaling.learn(np.column_stack([*statistics.values()]), [], scale)
    return encoder.with_steps([*statistics], scaling)


def encode_training(encoder: Encoder, columns: Columns, statistics: Statistics) -> Floats:
    """As `encoder.apply`, but no row's own target reaches its statistics."""
    coded = encoder.apply(columns)
    # By name, since on a warm start the encoder's tables are those of the first fit.
    for lookup, values in statistics.items():
        if (term := lookup.terms(encoder.schema)[0]) in encoder.terms:
            place = encoder.terms.index(term)
            coded[:, place] = (values - encoder.coded_offset[place]) / encoder.coded_unit[place]
    return coded
