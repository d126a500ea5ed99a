"""The result of the lab."""

from dataclasses import dataclass

import pandas as pd

from woodgrain._base.errors import check_choice
from woodgrain._base.pages import Paged
from woodgrain._base.results import Result
from woodgrain.research.lab.pictures import Picture


@dataclass(frozen=True, eq=False, repr=False)
class Consistency(Result, Paged):
    """Errors on a known distribution, for each number of training rows. Errors are fractions.

    In a notebook it shows as a page.

    Attributes:
        methods: the methods' labels.
        distribution, description, dimensions: what was drawn from.
        noise: the share of its labels that were changed.
        bayes_error: the least error that any classifier can have.
        nearest_neighbour_error: the nearest-neighbour rule's error in the limit.
        sizes: the numbers of training rows.
        errors: the first method's mean error at each size.
        spreads: the standard deviation of its error over the repeats.
        curves: a row for each method and size: `method`, `rows`, `error`, `spread`, and, for a
            single partition, the median `diameter` of a random point's cell and the median
            `cell_rows` in it.
        repeats: training sets drawn at each size.
        test_rows: points on which each fit was tested.
        undefined: the reason for each value that is NaN.
        notes: what was estimated or assumed.
    """

    methods: tuple[str, ...]
    distribution: str
    description: str
    dimensions: int
    noise: float
    bayes_error: float
    nearest_neighbour_error: float
    sizes: list[int]
    errors: list[float]
    spreads: list[float]
    curves: pd.DataFrame
    repeats: int
    test_rows: int
    undefined: dict[str, str]
    notes: tuple[str, ...]
    _pictures: dict[str, list[Picture]]  # for each method, at up to three sizes
    _folder = "lab"

    def curve(self, method: str) -> pd.DataFrame:
        """One method's rows of `curves`, indexed by size."""
        check_choice("method", method, self.methods)
        return self.curves[self.curves["method"] == method].drop(columns="method").set_index("rows")

    def __repr__(self) -> str:
        errors = self.curves.pivot(index="method", columns="rows", values="error")
        lines = [
            f"Errors on {self.distribution}, where the Bayes error is {self.bayes_error:.1%}",
            errors.loc[list(self.methods)].to_string(float_format="{:.1%}".format, na_rep="–"),
        ]
        return "\n".join([*lines, *(f"Note: {note}" for note in self.notes)])
