"""The refusal of work that would not finish.

A method whose cost grows steeply estimates its steps before it starts. Boosting, arcing and the
neural net need no limit, since `n_estimators` and `max_iter` bound their work.
"""

from woodgrain._base.errors import InputError


class TooCostly(InputError):
    """The input is sound, but too large for the method."""


def check_cost(task: str, steps: float, most: float, remedy: str) -> None:
    if steps > most:
        raise TooCostly(
            f"{task} would take about {steps:.2g} steps, and the limit is {most:.2g}. {remedy}"
        )
