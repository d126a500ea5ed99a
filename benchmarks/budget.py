"""How far the error budget can be trusted, with each family left out of the forecast's atlas.

    python -m benchmarks.budget DATA [--checks forecast,grown,floor,cause,seeds] [--write-atlas]

    forecast  The model to use learns from n rows of a table, and `auto` from 16 n. Both are scored
              on the same fresh rows. Was the share of the loss that the rows removed foretold?
    grown     The same from 500 rows of made-up problems, most of which are soon learnt.
    floor     Where the best possible answers are known, does the ceiling hold their score?
    cause     Is a planted cause named?
    seeds     Is the cause the same for five seeds, on the larger tables?

Every case with fresh rows also tests the score's own interval. Exact copies of rows are dropped, as
are classes of under 2%. Results are kept as they come, and a run that is stopped goes on from them.
With `--write-atlas`, the cases whose outcome is known become the package's atlas of curves.
"""

import argparse
import json
import math
import zlib
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.known_floors import PLANTED, Source, sources
from benchmarks.tables import read_index, read_whole
from woodgrain.diagnosis import forecast
from woodgrain.diagnosis.baseline import beats_baseline
from woodgrain.diagnosis.budget import Band, Outlook, error_budget, excess, largest_part
from woodgrain.diagnosis.modelling import Modelling
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.intervals import interval
from woodgrain.evaluation.scores import SCORES, default_scoring
from woodgrain.registry import described

Record = dict[str, Any]  # one case, by one score
Job = tuple[str, Callable[[], list[Record]]]

TIMES, FRESH, SEED_ROWS = 16, 6000, 1000
TABLES = {
    "larger": "adult bank_marketing credit_default give_me_some_credit heloc online_shoppers "
    "amazon_access hotel_bookings airline_satisfaction magic eeg_eye_state diabetes_readmission "
    "rain_australia card_churn fars_injury law_school car_claims vote_2016",
    "regression": "diamonds california_housing bike_sharing king_county power_plant elevators pol "
    "protein beijing_pm25 work_hours",
    "wide": "htru2",
}
OTHER_SCORES = {"classification": ("roc_auc", "error", "log_loss"), "regression": ("rmse", "mae")}


@cache
def shuffled(path: Path) -> tuple[pd.DataFrame, np.ndarray]:
    X, y = read_whole(path.parent, path.name)
    kept = ~pd.concat([X, y], axis=1).duplicated()
    if y.name == "class":
        kept &= y.map(y.value_counts(normalize=True)) >= 0.02
    X, y = X[kept], y[kept]
    order = np.random.default_rng(0).permutation(len(y))
    numeric = y.name == "target"
    target = y.to_numpy(float) if numeric else np.unique(y.astype(str), return_inverse=True)[1]
    return X.iloc[order].reset_index(drop=True), target[order]


def modelled(X: pd.DataFrame, y: np.ndarray, rows: int, seed: int = 0) -> Modelling:
    """Of the first rows, by the score that suits all of them."""
    scoring = "rmse" if y.dtype.kind == "f" else default_scoring(np.bincount(y), y, False)
    return Modelling.of(X[:rows], y[:rows], scoring=scoring, random_state=seed, n_jobs=1)


def fresh_answers(
    X: pd.DataFrame, y: np.ndarray, rows: int, fresh: int, method: str = "auto"
) -> np.ndarray:
    """For the last rows, after learning from the first."""
    numeric = y.dtype.kind == "f"
    model = described(method, "regression" if numeric else "classification", random_state=0)
    model.fit(X[:rows], y[:rows])
    return model.predict(X[-fresh:]) if numeric else model.predict_proba(X[-fresh:])


def records(models: Modelling, y: np.ndarray | None = None, **answers: np.ndarray) -> list[Record]:
    """What the analysis knows, and the loss of each of the `answers` for the fresh targets `y`."""
    experiment, best, found = models.experiment, models.board.best, []
    headline = experiment.score
    evidence = forecast.Evidence.of(models.curve, models.board, models.linear[0])
    for name in dict.fromkeys([headline.name, *OTHER_SCORES[headline.task]]):
        score = SCORES[name]
        held = score.decided(best.answered(best.output))
        loss = score.loss(np.array([score(held), *interval(score, held, experiment.clusters)]))
        record = {
            "scoring": name,
            "headline": score is headline,
            "rows": len(experiment.problem),
            "loss": [loss[0], *sorted(loss[1:])],
            "constant": score.loss(score.baseline(held)),
            "pattern": beats_baseline(models.evaluation),
            **evidence.signals(score),
        }
        if score is headline and (linear := models.linear[0]) is not None:
            record["excess"] = excess(experiment, linear, best)
        for key, output in answers.items():
            proba, ones = output if best.classes else None, np.ones(len(y))
            predicted = output.argmax(axis=1) if best.classes else output
            new = HeldOut(np.arange(len(y)), y, predicted, proba, ones, best.classes, best.positive)
            record[key] = score.loss(score(score.decided(new)))
        found.append(record)
    return found


def of_table(path: Path, rows: int, draw: int) -> list[Record]:
    X, y = shuffled(path)
    largest = max(size for size in (3200, 8000, 16_000, 48_000) if size + 1000 <= len(y))
    if TIMES * rows > largest:  # then it can still test the score's interval
        if draw or rows < 3000 or rows + FRESH > len(y):
            return []
        models = modelled(X, y, rows)
        return records(
            models, y[-FRESH:], now=fresh_answers(X, y, rows, FRESH, models.board.method)
        )
    fresh = min(FRESH, len(y) - largest)
    later, X, y = fresh_answers(X, y, TIMES * rows, fresh), X[draw * rows :], y[draw * rows :]
    models = modelled(X, y, rows)
    now = fresh_answers(X, y, rows, fresh, models.board.method)
    return records(models, y[-fresh:], now=now, later=later)


def of_source(name: str, source: Source, rows: int, draw: int, grown: bool) -> list[Record]:
    random, fresh = np.random.default_rng([rows, draw, zlib.crc32(name.encode())]), 8000
    X, y, best = source(rows + fresh + TIMES * rows * grown, random)
    models = modelled(X, y, rows)
    answers = {"now": fresh_answers(X, y, rows, fresh, models.board.method), "floor": best[-fresh:]}
    if grown:
        answers["later"] = fresh_answers(X, y, TIMES * rows, fresh)
    return records(models, y[-fresh:], **answers)


def of_seed(path: Path, seed: int) -> list[Record]:
    return records(modelled(*shuffled(path), SEED_ROWS, seed))


def jobs(data: Path, check: str) -> Iterator[Job]:
    """Each is named by its table, rows and draw."""
    if check == "forecast":
        for path in (data / folder / name for folder in TABLES for name in TABLES[folder].split()):
            for rows, draw in ((500, 0), (500, 1), (1000, 0), (1000, 1), (3000, 0)):
                yield f"{path.name}~{rows}~{draw}", partial(of_table, path, rows, draw)
    elif check == "grown":
        for name, source in sources(data).items():
            yield f"{name}~500~1", partial(of_source, name, source, 500, 1, True)
    elif check == "floor":
        for name, source in sources(data).items():
            for rows in (200, 500, 3000):
                yield f"{name}~{rows}~0", partial(of_source, name, source, rows, 0, False)
    elif check == "cause":
        for name, (_, rows, source) in PLANTED.items():
            for draw in range(3):
                grown = "classes" in name and not draw
                work = partial(of_source, f"P {name}", source, rows, draw, grown)
                yield f"{name}~{rows}~{draw}", work
    else:
        for name in read_index(data / "larger").index:
            for seed in range(5):
                yield f"{name}~{SEED_ROWS}~{seed}", partial(of_seed, data / "larger" / name, seed)


def stored(results: Path) -> pd.DataFrame:
    found = pd.DataFrame(
        {"check": path.parent.name, "table": path.stem.split("~")[0]} | record
        for path in sorted(results.glob("*/*.json"))
        for record in json.loads(path.read_text())
    )
    family = found["table"].str.split(":").str[0]
    planes = family.str.contains("wide|plane|linear")  # all are one formula
    return found.assign(family=family.mask(planes, "linear"), removed=1 - found.later / found.now)


def atlas_of(cases: pd.DataFrame) -> pd.DataFrame:
    """The curves of `auto`, but for steep linear ones, which are forecast without the atlas."""
    known = cases[np.isfinite(cases["removed"]) & (cases["slope"] < 0.3) & (cases["lead"] == 0)]
    return known[["family", "table", "rows", "scoring", *forecast.SIGNALS, "removed"]]


def judged(cases: pd.DataFrame) -> pd.DataFrame:
    """The headline cases, each with a forecast that was learnt without its family."""
    atlas, found = atlas_of(cases), []
    for family, own in cases[cases["headline"]].groupby("family"):
        forecaster = forecast.Forecaster.learn(atlas[atlas["family"] != family])
        for case in own.to_dict("records"):
            score, loss = SCORES[case["scoring"]], Band(*case["loss"])
            fall = forecaster.fall(case, case["pattern"])
            outlook = Outlook(score, loss, fall, case["rows"], case["rows"])
            share, least, most = (-math.expm1(-one) for one in fall)
            low, high = sorted(map(score.loss, outlook.ceiling()))
            scored = isinstance(case["excess"], list)
            budget = error_budget(outlook, Band(*case["excess"])) if scored else None
            case |= {
                "miss": abs(share - case["removed"]),
                "band holds": least <= max(case["removed"], 0) <= most,
                "band width": most - least,
                "ceiling holds": low - 1e-9 <= case["floor"] <= high,
                "ceiling width": (high - low) / case["constant"],
                "interval holds": loss.low - 1e-9 <= case["now"] <= loss.high,
                "cause": largest_part(budget, score.task),
            }
            found.append(case)
    return pd.DataFrame(found)


def report(cases: pd.DataFrame) -> None:
    def means(title: str, part: pd.DataFrame, *names: str) -> None:
        by_size = part.groupby("rows")
        table = by_size[list(names)].mean().assign(cases=by_size.size())
        table.loc["all"] = [*part[list(names)].mean(), len(part)]
        print(f"\n{title}\n{table.round(3)}")

    by_check = dict(list(cases.groupby("check")))
    for check in filter(by_check.__contains__, ("forecast", "grown")):
        part = by_check[check].dropna(subset="miss")
        means(f"The share removed ({check})", part, "miss", "band holds", "band width")
    if (part := by_check.get("floor")) is not None:
        means("The ceiling", part, "ceiling holds", "ceiling width")
    tested = cases[cases["check"] != "cause"].dropna(subset="now")
    means("The score's interval", tested, "interval holds")
    if (part := by_check.get("cause")) is not None:
        named = part["cause"] == part["table"].map(lambda name: PLANTED[name][0])
        print(f"\nPlanted causes named: {named.sum()} of {len(named)}", *part["table"][~named])
    if (part := by_check.get("seeds")) is not None:
        same = part.groupby("table")["cause"].nunique(dropna=False) == 1
        print(f"\nThe same cause for every seed: {same.sum()} of {len(same)}", *same.index[~same])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder of larger, regression and wide")
    parser.add_argument(
        "--checks", default="forecast,grown,floor,cause,seeds", help="'' only reports"
    )
    parser.add_argument("--results", type=Path, default=Path(".cache/budget"))
    parser.add_argument("--write-atlas", action="store_true")
    given = parser.parse_args()
    for check in filter(None, given.checks.split(",")):
        (given.results / check).mkdir(parents=True, exist_ok=True)
        for name, work in jobs(given.data, check):
            if not (path := given.results / check / f"{name}.json").exists():
                path.write_text(json.dumps(work()))
                print(check, name, flush=True)
    cases = stored(given.results)
    if given.write_atlas:
        path = Path(forecast.__file__).with_name("curves.csv")
        atlas_of(cases).to_csv(path, index=False, float_format="%.4f")
    report(judged(cases))


if __name__ == "__main__":
    main()
