"""The model file: versioned JSON and plain arrays, which run no code when they are loaded.

These are the keys of `model` in model.json that several methods share. The form beside each
method's class lists its others, with the shape of each array and the checks that it must pass.

method, task, params, classes
    Version 1 has no `task`. It holds only Ho's methods, the oblique forests, cart, logistic, auto.
coding
    The encoder: each column's entry in `names`, `types` and `levels`, the dates' time `zones`, and
    from version 3 the `formats` of columns read from text (`sign`, `day_first`, `missing` words).
    Its `steps` (data/steps.py) make the encoded columns, each with an `offset` and a `unit`.
    `texts` has the n-grams and weights that the steps of one column of text share. Version 1 has
    no types or steps, but a `fill`, `offset` and `unit` for each of the user's columns.
summary
    For `drift`, from version 2: each column's `edges`, and the `counts` of rows below them.
    Version 3 adds the rows' `design` effects, and each category's share of `unseen` values.
target_name, expected, findings
    From `fit`, and each may be absent. Version 2 has only the evaluation's scores.
positive, decision
    The position of the positive class of two, and any rule for the answers: the classes' `values`
    and the `cuts` on their expectation. Version 2 has a `threshold` instead.
fitted_scoring, output
    From version 3, the score that a regressor's parts were fitted for, and its last steps: a
    `shift`, `log1p`, the bounds `low` and `high`, and the column of the `exposure`.
habits
    The training file's `decimal` mark and `missing` marks, and whether its dates are `day_first`.
trees
    Each tree's `n_cuts`, the cuts' `thresholds`, `columns` and `params`, and the leaves' `counts`
    (tree/stored.py). Versions 1 and 2 have all the `nodes` (_kernels/trees/structures.py), and
    where each tree `starts`. Past 32 classes `counts` has only weights, and `held` has the classes
    as a sparse matrix of `ends`, `labels` and `counts`. A booster's trees also have their leaves'
    `means`, and in `outputs` the score to which each adds, which starts at `intercept`.
tables, card
    An additive model's `intercept` and `terms`, and its scorecard's. A term has `values` and one
    or two `axes`, each with an encoded `column`, its `edges`, and each interval's bin in `groups`.
spread, intervals
    Each encoded column's mean absolute deviation, and what `predict_interval` needs.
names, members, shares, gate, mixture
    The models of `auto`. `mixture` has their `coefficients`, `bias` and `floors`. Without it they
    are averaged by `shares`, which a forest in `gate` may shift from region to region.
"""
