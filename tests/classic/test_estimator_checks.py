from tests.classic.family import NAMES, small
from tests.estimator_checks import RANDOM_DRAWS, WEIGHTS_AVERAGE_ONE, estimator_checks

(WEIGHTS,) = RANDOM_DRAWS
_DRAW_ROWS = (
    *("arrangement", "kd-tree", "hyperplane-tree", "cart", "boosting", "arcing", "random-forest"),
    *("pert", "amit-geman-forest", "subsampled-forest", "perceptron"),
)
EXCUSED = dict.fromkeys(_DRAW_ROWS, RANDOM_DRAWS) | {
    "neural-net": WEIGHTS_AVERAGE_ONE,
    "dietterich-forest": {WEIGHTS: "Weights are scaled and rounded, which reorders tied cuts."},
    "median-tree": {WEIGHTS: "Medians and leaf sizes count rows, whatever their weights."},
    "committee": {WEIGHTS: "The number of planes follows the rows, whatever their weights."},
    "purely-random-forest": {WEIGHTS: "Its leaves follow the rows, whatever their weights."},
    "linear": {
        WEIGHTS: "The check's classes are separable, so many planes are optimal, and repeating a "
        "row changes which of them is found."
    },
}


@estimator_checks(
    *((small(name), EXCUSED.get(name, {})) for name in NAMES),
    (small("purely-random-forest", n_leaves=60), {}),
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)
