"""The models that the adviser chooses among, and the methods whose errors it forecasts."""

FOREST, BOOSTER, MIXTURE = "oblique-forest", "boosted-forest", "auto"
TREE, LINEAR = "tree", "logistic"

# The linear model has another name for numbers. The atlases call both by the first.
MODELS = (FOREST, BOOSTER, LINEAR)

# Those of the wide atlas.
CANDIDATES = (
    FOREST,
    "column-forest",
    "narrow-forest",
    "wide-forest",
    LINEAR,
    "boosting",
    "random-forest",
    TREE,
    "bagging",
    "subspace",
)

# The words for each in a sentence.
TITLES = {
    FOREST: "the oblique forest",
    BOOSTER: "the boosted forest",
    LINEAR: "logistic regression",
    "linear": "ridge regression",
    TREE: "a single tree",
}


def method_name(model: str, task: str) -> str:
    """The registered name of one of `MODELS` for this task."""
    return "linear" if model == LINEAR and task == "regression" else model
