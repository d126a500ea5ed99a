"""A shift and one common factor. They limit no hyperplane, and iterative fits need them."""

from typing import NamedTuple

import numpy as np

from woodgrain._base.arrays import Floats
from woodgrain._base.stored import (
    Fields,
    form,
    require,
)

FAR = 1e30  # sums of such numbers stay finite, in single precision too


class Centring(NamedTuple):
    centre: Floats
    size: float

    @classmethod
    def learn(cls, X: Floats, weights: Floats) -> "Centring":
        """After it, the columns have a mean of 0, and together a mean square of 1."""
        shares = weights / weights.sum()
        centre = X[0] + shares @ (X - X[0])
        limit = np.abs(X - centre).max()
        if limit == 0:
            return cls(centre, 1.0)
        return cls(centre, float(limit * np.sqrt((shares @ ((X - centre) / limit) ** 2).mean())))

    def apply(self, X: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.clip((X - self.centre) / self.size, -FAR, FAR)


@form.register
def _centring(centring: Centring, file: Fields, width: int) -> None:
    file.array("centre", width)
    require(0 < file.field("size", float) < np.inf, "its scale is impossible")
