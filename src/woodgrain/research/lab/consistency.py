"""The entry to the consistency lab."""

from collections.abc import Iterable

from woodgrain._base.seeds import Seed, generator
from woodgrain.evaluation.estimators import Methods
from woodgrain.research.lab.curves import Consistency
from woodgrain.research.lab.distributions import Distribution, Sampler, as_distribution
from woodgrain.research.lab.simulation import simulate

SIZES = (100, 300, 1000, 3000, 10_000)


def consistency(
    method: Methods,
    distribution: str | Distribution = "gaussians",
    *,
    sizes: Iterable[int] = SIZES,
    repeats: int = 5,
    noise: float = 0.0,
    test_rows: int = 10_000,
    scale: str = "range",
    random_state: Seed = 0,
    n_jobs: int | None = -1,
) -> Consistency:
    """Show whether methods approach the Bayes error as their training rows grow.

    Args:
        method: a name, a scikit-learn classifier, a list of either, or ``{label: either}``. A name
            may carry parameters, as in "stoller-tree:cuts=ball:tries=20".
        distribution: "gaussians", "checkerboard", "rings", "diagonal", "band", or a `Distribution`.
        sizes: the numbers of training rows.
        repeats: training sets drawn at each size. All methods share them.
        noise: the share of labels, up to 0.5, to change to a random other class.
        test_rows: points on which each fit is tested.
        scale: for methods given by name.
    """
    return simulate(
        method,
        Sampler(as_distribution(distribution), noise),
        sizes,
        repeats=repeats,
        test_rows=test_rows,
        scale=scale,
        seed=int(generator(random_state, "lab").integers(2**63)),
        n_jobs=n_jobs,
    )
