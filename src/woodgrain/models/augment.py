"""Ho's augmented features: sums, differences and products of pairs of scaled columns."""

from collections.abc import Collection

import numpy as np

from woodgrain._base.arrays import Floats, Ints
from woodgrain._base.errors import check_choice
from woodgrain.data.encoder import Encoder
from woodgrain.tree.wording import Wording

OPERATIONS = {"sum": np.add, "difference": np.subtract, "product": np.multiply}
_SIGNS = "+-*"

# All pairs would be quadratic in the columns, so past this many a column a random few are taken.
_MOST_PER_COLUMN = 4


def choose_features(
    augment: bool | str | Collection[str], width: int, random: np.random.Generator
) -> Ints:
    """A row for each new feature: its operation's number, and its two columns."""
    if isinstance(augment, bool | np.bool_):
        augment = tuple(OPERATIONS) if augment else ()
    names = [augment] if isinstance(augment, str) else list(augment)
    for name in names:
        check_choice("augmented feature", name, OPERATIONS)
    operations = np.flatnonzero([name in names for name in OPERATIONS])
    possible = len(operations) * (width * (width - 1) // 2)
    if possible == 0:
        return np.zeros((0, 3), np.int64)
    chosen = np.sort(
        random.choice(possible, min(possible, _MOST_PER_COLUMN * width), replace=False)
    )
    pair, operation = np.divmod(chosen, len(operations))
    second = ((1 + np.sqrt(1 + 8 * pair)) // 2).astype(np.int64)  # pairs run (0,1), (0,2), (1,2)...
    return np.column_stack([operations[operation], pair - second * (second - 1) // 2, second])


def augmented(X: Floats, features: Ints, scaling: Encoder | None) -> Floats:
    """`X` followed by the new features. `scaling` is needed if `X` is not scaled yet."""
    if len(features) == 0:
        return X
    out = np.empty((len(X), X.shape[1] + len(features)))
    out[:, : X.shape[1]] = X
    with np.errstate(over="ignore", invalid="ignore"):
        scaled = X if scaling is None else (X - scaling.coded_offset) / scaling.coded_unit
        for number, operation in enumerate(OPERATIONS.values()):
            which = np.flatnonzero(features[:, 0] == number)
            first, second = scaled[:, features[which, 1]], scaled[:, features[which, 2]]
            out[:, X.shape[1] + which] = np.nan_to_num(operation(first, second))
    return out


def feature_terms(features: Ints, encoder: Encoder) -> list[str]:
    """How each new feature reads in a formula, exactly."""
    words = Wording(encoder, encoder.terms)
    scaled = [
        term
        if (offset, unit) == (0, 1)
        else f"(({words.less(term, offset)}) / {words.number(unit)})"
        for term, offset, unit in zip(
            words.terms, encoder.coded_offset, encoder.coded_unit, strict=True
        )
    ]
    return [f"({scaled[a]} {_SIGNS[operation]} {scaled[b]})" for operation, a, b in features]
