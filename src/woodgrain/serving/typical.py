"""Made-up rows like the training rows, drawn from a model's summary one column at a time."""

from dataclasses import replace

import numpy as np

from woodgrain._base.seeds import generator
from woodgrain.data.columns import Columns
from woodgrain.data.encoder import Encoder
from woodgrain.data.summary import Summary
from woodgrain.data.text.features import QUANTILES, TextFeatures, text_models

UNKNOWN = "\N{REPLACEMENT CHARACTER}"  # stands for the levels that the model does not know


def typical_rows(encoder: Encoder, summary: Summary, count: int, missing: bool = True) -> Columns:
    """Each column steps evenly through its quantiles, in an order of its own."""
    schema, texts = encoder.schema, {}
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
    for j, model in text_models(encoder.steps).items():  # no text is made up, only its features
        usual = model.usual[(2 * np.arange(count) + 1) * QUANTILES // (2 * count), :-1]
        texts[j] = TextFeatures(model, random.permuted(usual, axis=0) * ~np.isnan(values[:, [j]]))
    return replace(schema.columns(values, levels), texts=texts)
