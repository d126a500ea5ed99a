"""Small tables whose class shows in their text."""

import numpy as np
import pandas as pd

GOOD = ["superb", "lovely", "Génial", "prompt", "sturdy", "😀"]
BAD = ["broken", "<b>awful</b>", "late", "=1+1", "ПЛОХО", "flimsy"]
FILLER = [f"{a}{b}{c}" for a in "bdfgklmnprst" for b in ("a", "ee", "io", "u") for c in "lmnrst"]


def comments(rows, seed=0, good=GOOD, bad=BAD, filler=FILLER, space=" "):
    """Each of a text's three telling words is of its class most of the time."""
    random = np.random.default_rng(seed)
    y, texts = random.integers(2, size=rows), []
    for label in y:
        telling = [random.choice([bad, good][label ^ (random.random() < 0.15)]) for _ in range(3)]
        words = [*telling, *random.choice(filler, random.integers(6, 14))]
        texts.append(space.join(random.permutation(words)))
    X = pd.DataFrame({"comment": texts, "size": random.normal(size=rows)})
    X.loc[7::50, "comment"] = None
    return X, y


def japanese(rows):
    filler = [chr(0x3042 + k) + chr(0x4E00 + 7 * k) + "の" for k in range(60)]
    return comments(rows, 0, ["最高", "満足", "便利"], ["最悪", "故障", "遅延"], filler, "")
