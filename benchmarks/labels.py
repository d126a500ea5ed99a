"""How well planted wrong labels are ranked, against cleanlab, from the same probabilities.

    python -m benchmarks.labels FOLDER --results DIR

It needs cleanlab. Each table is a clean sample as in `findings.py`, and its probabilities come from
five folds of the light model. A ranking is rated by its average precision. Labels are spoiled in
two ways: a share of all rows moves to a random other class, or some rows swap labels, which keeps
the class shares. A table is uneven if a class has under half an even share.
"""

import numpy as np
from cleanlab.rank import get_label_quality_scores
from sklearn.metrics import average_precision_score

from benchmarks.faults import spoiled
from benchmarks.findings import arguments, clean_sample, context_of, results
from woodgrain.complexity.suspects import suspect_labels

PEERS = {
    "cleanlab": {},
    "margin": {"method": "normalized_margin"},
    "adjusted": {"adjust_pred_probs": True},
}


def noisy(y, form, share, random):
    chosen = random.random(len(y)) < share
    if form == "at random":
        return spoiled(y, chosen, random)
    chosen = np.flatnonzero(random.random(len(y)) < min(2 * share, 1))
    shuffled = y.copy()
    shuffled[chosen] = random.permutation(y[chosen])
    return shuffled


def labels(X, y, options):
    X, y = clean_sample(X, y, 0)
    counts, random = np.bincount(y), np.random.default_rng(0)
    classes = "uneven" if counts.min() < counts.mean() / 2 else "even"
    for form in ("at random", "keeping the shares"):
        for share in (0.03, 0.1):
            given = noisy(y, form, share, random)
            context = context_of(X, given)
            table = context.table
            proba = context.refit(table, table.folds(random)).proba
            ranks = {"woodgrain": suspect_labels(table.labels, proba)[0]}
            for name, settings in PEERS.items():
                ranks[name] = -get_label_quality_scores(table.labels, proba, **settings)
            found = {name: average_precision_score(given != y, r) for name, r in ranks.items()}
            yield {"classes": classes, "form": form, "share": share, **found}


def main():
    options = arguments(__doc__).parse_args()
    found = results(labels, options.folders, options.results, options)
    found["ahead"] = found["woodgrain"] > found["cleanlab"]
    for by in (["families", "classes"], ["classes", "form"]):
        means = found.groupby(by)[["woodgrain", *PEERS, "ahead"]].mean()
        print(means.assign(cases=found.groupby(by).size()).round(3), end="\n\n")


if __name__ == "__main__":
    main()
