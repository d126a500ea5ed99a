"""A rule that turns probabilities into answers, for when the likeliest class is not the best."""

from dataclasses import dataclass

import numpy as np

from woodgrain._base.arrays import Floats, Ints
from woodgrain._base.stored import Fields, form, require


@dataclass(frozen=True, eq=False)
class Decision:
    """With `cuts`, the answer is order[k] when the expected value has reached k of them.

    Without, it is the class whose probability times its value is largest.
    """

    values: Floats  # one for each class
    cuts: Floats | None = None  # rising

    @classmethod
    def at_threshold(cls, threshold: float, positive: int) -> "Decision":
        """Of two classes, answer `positive` from this probability on."""
        return cls(np.eye(2)[positive], np.array([float(threshold)]))

    @property
    def order(self) -> Ints:
        """The classes, from the least value up."""
        return np.argsort(self.values)

    def __call__(self, proba: Floats) -> Ints:
        if self.cuts is None:
            return (proba * self.values).argmax(axis=-1)
        return self.order[np.searchsorted(self.cuts, (proba * self.values).sum(axis=-1), "right")]


@form.register
def _form(decision: Decision, file: Fields, classes: int) -> None:
    file.array("values", classes)
    cuts = file.array("cuts", classes - 1, optional=True)
    require(cuts is None or (np.diff(cuts) >= 0).all(), "its decision rule is impossible")
