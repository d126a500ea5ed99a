"""The built-in examples, named ``demo:NAME``. The last column of each is its target."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from woodgrain._base.errors import check_choice

PREFIX = "demo:"

_SQUARES = [f"{v}-{h}" for v in ("top", "middle", "bottom") for h in ("left", "middle", "right")]
_LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


def _bundled(name: str) -> pd.DataFrame:
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")()
    frame = pd.DataFrame(bunch.data, columns=list(map(str, bunch.feature_names)))
    return frame.assign(**{"class": bunch.target_names[bunch.target]})


def _rents() -> pd.DataFrame:
    """Invented flats. Rent grows with area, by district, and is higher for a let in summer."""
    random, rows = np.random.default_rng(0), 1500
    rates = {"centre": 21, "harbour": 17, "old town": 19, "parkside": 15, "suburbs": 11}
    district = random.choice(list(rates), rows)
    area = random.lognormal(4.1, 0.35, rows).round()
    floor = random.integers(0, 9, rows)
    listed = pd.Timestamp("2022-01-01") + pd.to_timedelta(
        np.sort(random.integers(0, 1095, rows)), "D"
    )
    rent = 150 + area * [rates[name] for name in district] * (1 + 0.015 * floor)
    rent *= np.where(listed.month.isin([6, 7, 8]), 1.1, 1) * random.lognormal(0, 0.08, rows)
    columns = {"listed": listed, "district": district, "area": area, "floor": floor}
    return pd.DataFrame({**columns, "rent": rent.round(2)})


def _tic_tac_toe() -> pd.DataFrame:
    """Every board on which a game ends, x moving first. It is positive if x has won."""

    def won(board: str, player: str) -> bool:
        return any(all(board[square] == player for square in line) for line in _LINES)

    ends: set[str] = set()
    boards = {"b" * 9}
    for player in "xoxoxoxox":
        boards = {b[:i] + player + b[i + 1 :] for b in boards for i in range(9) if b[i] == "b"}
        ends |= {board for board in boards if won(board, player) or "b" not in board}
        boards -= ends
    rows = [[*board, "positive" if won(board, "x") else "negative"] for board in sorted(ends)]
    return pd.DataFrame(rows, columns=[*_SQUARES, "class"])


def _rings() -> pd.DataFrame:
    """Two noisy rings about one centre: no column and no straight cut tells them apart."""
    random = np.random.default_rng(0)
    outer = np.arange(600) % 2 == 1
    angle = random.uniform(0, 2 * np.pi, len(outer))
    radius = 1 + outer + random.normal(0, 0.25, len(outer))
    x, y = (radius * np.cos(angle)).round(4), (radius * np.sin(angle)).round(4)
    return pd.DataFrame({"x": x, "y": y, "class": np.where(outer, "outer", "inner")})


def _loans(seed: int, rows: int) -> pd.DataFrame:
    """Invented loans. Risk rises with debt and late payments, and falls with income and age."""
    random = np.random.default_rng(seed)
    age = (21 + random.gamma(3, 7, rows)).clip(max=85).astype(int)
    income = (random.lognormal(10.3, 0.45, rows) * (age / 40) ** 0.5).round(-2)
    used, late = random.beta(0.9, 1.6, rows).round(2), random.negative_binomial(0.5, 0.5, rows)
    home = random.choice(["mortgage", "own", "rent"], rows, p=[0.4, 0.2, 0.4])
    undeclared = random.random(rows) < 0.08
    score = 2.5 * used**2 + 1.2 * np.log1p(late) - np.log(income / 30_000) + 0.5 * (home == "rent")
    score += 0.6 * undeclared - 0.02 * np.minimum(age, 55) + random.logistic(size=rows)
    columns = {"age": age, "income": np.where(undeclared, np.nan, income), "credit_used": used}
    columns |= {"late_payments": late, "home": home, "sex": random.choice(["female", "male"], rows)}
    return pd.DataFrame({**columns, "class": np.where(score > 2.4, "default", "repaid")})


EXAMPLES: dict[str, Callable[[], pd.DataFrame]] = {
    "iris": partial(_bundled, "iris"),
    "wine": partial(_bundled, "wine"),
    "breast-cancer": partial(_bundled, "breast_cancer"),
    "digits": partial(_bundled, "digits"),
    "tic-tac-toe": _tic_tac_toe,
    "rings": _rings,
    "rents": _rents,
    "loans": partial(_loans, 0, 5000),
    "new-loans": partial(_loans, 1, 2000),
}


def example(name: str) -> pd.DataFrame:
    """The example called `name`, prefix and all."""
    check_choice("example", name, [PREFIX + known for known in EXAMPLES])
    return EXAMPLES[name.removeprefix(PREFIX)]()
