"""Made-up rows like the training rows, drawn from a model's summary one column at a time."""

import numpy as np

from woodgrain._base.seeds import generator
from woodgrain.data.columns import Columns
from woodgrain.data.schema import Schema
from woodgrain.data.summary import Summary

UNKNOWN = "\N{REPLACEMENT CHARACTER}"  # stands for the levels that the model does not know


def typical_rows(schema: Schema, summary: Summary, count: int, missing: bool = True) -> Columns:
    """Each column steps evenly through its quantiles, in an order of its own."""
    random, values = generator(0, "typical rows"), np.full((count, len(schema.names)), np.nan)
    for j, (edges, counts) in enumerate(zip(summary.edges, summary.counts, strict=True)):
        ranks = (
            (random.permutation(count) + 0.5) / count * (summary.rows if missing else counts[-1])
        )
        filled = ranks < counts[-1]
        edges, firsts = np.unique(edges, return_index=True)
        bounds = counts[:-1].reshape(-1, 2)[firsts].ravel()  # cells below each edge, and up to it
        values[filled, j] = np.interp(ranks[filled], bounds, np.repeat(edges, 2))
        if schema.levels[j] is not None:
            values[:, j] = values[:, j].round() if schema.levels[j] else np.nan
    levels = tuple(own and (*own, UNKNOWN) for own in schema.levels)
    return schema.columns(values, levels)
