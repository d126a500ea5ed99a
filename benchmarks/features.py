"""Every feature through Python, the command and the exported graph, beside a peer or a baseline.

    python -m benchmarks.features [--rows 1000,1000000] [--lines 'fit *,drift'] [--through python]

The tables are generated, and have 12 mixed columns. The lines that use a model use one that was
fitted to 10,000 other rows, so they also work with `--rows 1`. Times are CPU seconds on one thread.
Run `woodgrain warmup` first. Results are kept as they come, and the report covers all that are
kept. `--lines ''` only reports.

A command's peer is a script: it starts Python, imports pandas and CatBoost, reads the file with
pandas, does what the Python line's peer does, and writes two columns of numbers if the command
writes a table. A graph's baseline is its model's own `predict`.
"Growth" is the time for each row, over that at the size before.
"""

import argparse
import json
import tempfile
import warnings
from collections.abc import Callable, Mapping
from fnmatch import fnmatch
from functools import cache, cached_property, partial
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

import catboost
import pandas as pd
from scipy import stats
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline

import woodgrain as wg
from benchmarks.export import server
from benchmarks.generated import comments, with_targets
from benchmarks.timing import command, cpu_seconds, process

Call = Callable[[], object]

TRAINING_ROWS, ANALYSED_ROWS = 10_000, 50_000
CATEGORIES = ["colour", "city", "shop"]
COLUMNS = [*(f"size{j}" for j in range(6)), "count0", "count1", *CATEGORIES, "day"]
FLAGS = {"groups": "--group", "sample_weight": "--weight"}  # the others have Python's names


class Fit(NamedTuple):
    target: str
    options: Mapping[str, Any] = MappingProxyType({})
    extra: tuple[str, ...] = ()  # columns

    @property
    def flags(self) -> list[str]:
        if "monotonic_cst" in self.options:
            return ["--increasing", *self.options["monotonic_cst"]]
        return [word for k, v in self.options.items() for word in (FLAGS.get(k, f"--{k}"), v)]


FITS = {
    "classes": Fit("label"),
    "numbers": Fit("price"),
    "five classes": Fit("grade"),
    "f1": Fit("label", {"scoring": "f1"}),
    "kappa": Fit("grade", {"scoring": "kappa:a,b,c,d,e"}),
    **{
        name: Fit("price", {"scoring": name})
        for name in ("mae", "pinball:0.9", "gamma_deviance", "tweedie_deviance", "rmsle", "mape")
    },
    "poisson_deviance": Fit("claims", {"exposure": "years"}, ("years",)),
    "groups": Fit("label", {"groups": "customer"}, ("customer",)),
    "weights": Fit("label", {"sample_weight": "years"}, ("years",)),
    "monotone": Fit("label", {"monotonic_cst": {"size0": 1}}),
    "time": Fit("price", {"time": "day"}),
    "text": Fit("label", {}, ("comment",)),
    "additive": Fit("label", {"method": "additive"}),
}
PLAIN = {"label": "classes", "grade": "five classes", "price": "numbers", "claims": "numbers"}
SERVED = ("classes", "numbers", "time", "text", "additive")


class Rows:
    """One table, in the forms that the lines take."""

    def __init__(self, count: int, seed: int, scratch: Path) -> None:
        self.frame, self.seed, self.folder = with_targets(count, seed), seed, scratch / str(seed)
        self.folder.mkdir(exist_ok=True)

    def X(self, fit: str = "classes") -> pd.DataFrame:
        if "comment" in FITS[fit].extra and "comment" not in self.frame:
            self.frame["comment"] = comments(self.frame["label"], self.seed)
        return self.frame[[*COLUMNS, *FITS[fit].extra]]

    def y(self, fit: str = "classes") -> pd.Series:
        return self.frame[FITS[fit].target]

    def file(self, fit: str = "classes", format: str = "csv") -> Path:
        stem = "-".join([str(len(self.frame)), FITS[fit].target, *FITS[fit].extra])
        if not (path := self.folder / f"{stem}.{format}").exists():
            getattr(self.X(fit).join(self.y(fit)), f"to_{format}")(path, index=False)
        return path

    @cached_property
    def for_peers(self) -> pd.DataFrame:
        """With the date as a number, and a level for a missing category."""
        X = self.X().assign(day=self.frame["day"].astype("int64"))
        return X.assign(**{c: X[c].cat.add_categories("").fillna("") for c in CATEGORIES})


class Models:
    """The served models, which are fitted when first asked for, unless the folder has them."""

    def __init__(self, rows: Rows, folder: Path) -> None:
        self.rows, self.folder = rows, folder
        self.ours, self.theirs = cache(self._ours), cache(self._theirs)

    def file(self, fit: str = "classes") -> Path:
        if not (path := self.folder / f"{fit}.wg").exists():
            wg.save(fitting(self.rows, fit)(), path)
        return path

    def _ours(self, fit: str = "classes") -> Any:
        return wg.load(self.file(fit))

    def _theirs(self, fit: str = "classes") -> Any:
        if not (path := self.folder / f"{fit}.cbm").exists():
            catboost_fitting(self.rows, fit)().save_model(str(path))
        return catboost_for(fit).load_model(str(path))

    @cached_property
    def words(self) -> Any:
        return word_model().fit(self.rows.X("text")["comment"], self.rows.y())


def fitting(rows: Rows, fit: str) -> Call:
    return partial(wg.fit, rows.X(fit), rows.y(fit), n_jobs=1, **FITS[fit].options)


def catboost_for(fit: str) -> Any:
    kind = catboost.CatBoostRegressor if fit == "numbers" else catboost.CatBoostClassifier
    return kind(cat_features=CATEGORIES, verbose=0, allow_writing_files=False, thread_count=1)


def catboost_fitting(rows: Rows, fit: str, most: int | None = None) -> Call:
    return partial(catboost_for(fit).fit, rows.for_peers[:most], rows.y(fit)[:most])


def word_model() -> Any:
    return make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), LogisticRegression())


def answering(model: Any, X: pd.DataFrame, **options: Any) -> Call:
    return partial(getattr(model, "predict_proba", model.predict), X, **options)


class Line(NamedTuple):
    """Each part is given the rows and the models. What it does before it returns is not timed."""

    python: Callable[[Rows, Models], Call]
    against: str
    peer: Callable[[Rows, Models], Call] | None = None
    plus: str | None = None  # a line whose own time is the baseline, or part of it
    words: Callable[[Rows, Models], list[Any]] | None = None
    graph: str | None = None  # the fit


def fit_line(fit: str) -> Line:
    def words(rows: Rows, _: Models) -> list[Any]:
        return ["fit", rows.file(fit), "--model", rows.folder / "m.wg", *FITS[fit].flags]

    line = Line(lambda rows, _: fitting(rows, fit), "CatBoost", words=words)
    if fit in PLAIN.values():
        return line._replace(peer=lambda rows, _: catboost_fitting(rows, fit))
    plain = f"fit {PLAIN[FITS[fit].target]}"
    if fit == "text":
        return line._replace(
            against=f"{plain}, and TF-IDF with logistic regression",
            peer=lambda rows, _: partial(word_model().fit, rows.X(fit)["comment"], rows.y()),
            plus=plain,
        )
    return line._replace(against=plain, plus=plain)


def using(verb: str, fit: str = "classes", *flags: Any) -> Callable[[Rows, Models], list[Any]]:
    def words(rows: Rows, models: Models) -> list[Any]:
        out = ["--out", rows.folder / "out.csv"] if verb == "predict" else []
        return [verb, rows.file(fit), "--model", models.file(fit), *out, *flags]

    return words


def predict_line(fit: str) -> Line:
    def peer(rows: Rows, models: Models) -> Call:
        plain = answering(models.theirs(PLAIN[FITS[fit].target]), rows.for_peers, thread_count=1)
        if fit != "text":
            return plain
        words = answering(models.words, rows.X(fit)["comment"])
        return lambda: (plain(), words())

    return Line(
        lambda rows, models: answering(models.ours(fit), rows.X(fit)),
        "CatBoost, and TF-IDF" if fit == "text" else "CatBoost",
        peer,
        words=using("predict", fit),
        graph=fit,
    )


def read_line(format: str) -> Line:
    return Line(
        lambda rows, _: partial(wg.read_table, rows.file(format=format)),
        "pandas",
        lambda rows, _: partial(getattr(pd, f"read_{format}"), rows.file(format=format)),
    )


def shap_values(rows: Rows, models: Models) -> Call:
    model, X = models.theirs(), rows.for_peers
    return lambda: model.get_feature_importance(
        catboost.Pool(X, cat_features=CATEGORIES, thread_count=1), "ShapValues", thread_count=1
    )


def two_sample_tests(rows: Rows, models: Models) -> Call:
    old, new, answer = models.rows.for_peers, rows.for_peers, models.theirs().predict_proba
    before = answer(old)[:, 1]

    def tests() -> None:
        stats.ks_2samp(before, answer(new, thread_count=1)[:, 1], method="asymp")
        for name in COLUMNS:
            if name in CATEGORIES:
                counts = pd.concat([own[name].value_counts() for own in (old, new)], axis=1)
                stats.chi2_contingency(counts.fillna(0) + 1)
            else:
                stats.ks_2samp(old[name].dropna(), new[name].dropna(), method="asymp")

    return tests


def scores_by(rows: Rows, models: Models) -> Call:
    model, X, truth = models.theirs(), rows.for_peers, rows.y() == "yes"

    def scores() -> object:
        both = pd.DataFrame({"y": truth, "p": model.predict_proba(X, thread_count=1)[:, 1]})
        parts = [both, *(part for _, part in both.groupby(X["colour"], observed=True))]
        return [score(own["y"], own["p"]) for own in parts for score in (roc_auc_score, log_loss)]

    return scores


def votes_and_neighbours(rows: Rows, _: Models) -> Call:
    X = rows.for_peers.assign(**{name: rows.for_peers[name].cat.codes for name in CATEGORIES})
    X = ((X - X.min()) / (X.max() - X.min())).fillna(0.5)
    forest, search = RandomForestClassifier(oob_score=True), NearestNeighbors(algorithm="brute")
    return lambda: (forest.fit(X, rows.y()), search.fit(X).kneighbors())


LINES = {
    **{f"read {format}": read_line(format) for format in ("csv", "parquet")},
    **{f"predict {fit}": predict_line(fit) for fit in SERVED},
    "predict_interval": Line(
        lambda rows, models: partial(models.ours("numbers").predict_interval, rows.X(), 0.9),
        "predict numbers",
        plus="predict numbers",
        words=using("predict", "numbers", "--interval", 0.9),
    ),
    "drift": Line(
        lambda rows, models: partial(wg.drift, models.ours(), rows.X()),
        "SciPy's tests of each column and of CatBoost's answers",
        two_sample_tests,
        words=using("drift"),
    ),
    "evaluate by": Line(
        lambda rows, models: partial(wg.evaluate, models.ours(), rows.X(), rows.y(), by="colour"),
        "CatBoost, and scikit-learn's AUC and log loss by group",
        scores_by,
        words=using("evaluate", "classes", "--by", "colour"),
    ),
    "contributions": Line(
        lambda rows, models: partial(wg.contributions, models.ours(), rows.X()),
        "CatBoost's ShapValues",
        shap_values,
        words=using("predict", "classes", "--reasons", 3),
    ),
    "export": Line(
        lambda rows, models: partial(wg.export, models.ours(), rows.folder / "m.onnx"),
        "save",
        lambda rows, models: partial(wg.save, models.ours(), rows.folder / "m.wg"),
        words=lambda rows, m: ["export", "--model", m.file(), "--out", rows.folder / "m.onnx"],
    ),
    **{f"fit {fit}": fit_line(fit) for fit in FITS},
    "analyze": Line(
        lambda rows, _: partial(wg.analyze, rows.X(), rows.y(), n_jobs=1),
        f"one CatBoost fit to as many rows, at most {ANALYSED_ROWS:,}",
        lambda rows, _: catboost_fitting(rows, "classes", ANALYSED_ROWS),
        words=lambda rows, _: ["analyze", rows.file()],
    ),
    "hardness": Line(
        lambda rows, _: partial(wg.hardness, rows.X(), rows.y(), n_jobs=1),
        "RandomForest's out-of-bag vote, and a search for neighbours",
        votes_and_neighbours,
        words=lambda rows, _: ["hardness", rows.file(), "--out", rows.folder / "out.csv"],
    ),
}


class Run:
    """The lines at one size. Nothing is timed twice."""

    def __init__(self, rows: Rows, models: Models, peers: bool) -> None:
        self.given, self.peers, self.timed = (rows, models), peers, cache(self._timed)

    def _timed(self, name: str, part: str) -> float:
        prepare = getattr(LINES[name], part)
        return cpu_seconds(prepare(*self.given)) if prepare else 0

    def baseline(self, name: str) -> float:
        plus = LINES[name].plus
        return self.timed(name, "peer") + (self.timed(plus, "python") if plus else 0)

    def python(self, name: str) -> dict[str, Any]:
        found = {"seconds": self.timed(name, "python")}
        return found | ({"baseline": self.baseline(name)} if self.peers else {})

    def command(self, name: str) -> dict[str, Any]:
        if (prepare := LINES[name].words) is None:
            return {}
        words = prepare(*self.given)
        found = command(*words, *(() if words[0] in ("drift", "export") else ("--jobs", 1)))
        reads = "" if words[0] == "export" else f"X = pandas.read_csv({str(words[1])!r})"
        reads += "; (X.iloc[:, :2] / 7).to_csv()" if words[0] in ("predict", "hardness") else ""
        script = partial(process, f"import catboost, pandas; {reads}")
        baseline = {"baseline": script().seconds + self.baseline(name)} if self.peers else {}
        return {"seconds": found.seconds, "MB": found.megabytes, **baseline}

    def graph(self, name: str) -> dict[str, Any]:
        if (fit := LINES[name].graph) is None:
            return {}
        rows, models = self.given
        wg.export(models.ours(fit), path := rows.folder / "m.onnx")
        seconds = cpu_seconds(server(path, rows.X(fit)))
        return {"seconds": seconds, "baseline": self.timed(name, "python")}


def report(results: Path) -> None:
    kept = pd.DataFrame(map(json.loads, results.read_text().splitlines()))
    kept = kept.reindex(columns=["line", "through", "rows", "seconds", "baseline", "MB"])
    kept["line"] = pd.Categorical(kept["line"], LINES)
    table = kept.drop_duplicates(["line", "through", "rows"], keep="last").set_index(
        ["line", "through", "rows"]
    )
    table = table.sort_index(ascending=[True, False, True])
    each = (table["seconds"] / table.index.get_level_values("rows")).rename("each")
    table["ratio"] = table["seconds"] / table["baseline"]
    table["growth"] = each / each.groupby(["line", "through"], observed=True).shift()
    print(table.to_string(na_rep="", float_format="{:.3g}".format))
    for name in kept["line"].dropna().sort_values().unique():
        print(f"{name}: against {LINES[name].against}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--rows", default="1000")
    parser.add_argument("--lines", default="*", help=f"patterns among: {', '.join(LINES)}")
    parser.add_argument("--through", default="python,command,graph")
    parser.add_argument("--no-peers", action="store_true", help="time woodgrain alone")
    parser.add_argument("--models", type=Path, help="a folder that keeps the served models")
    parser.add_argument("--results", type=Path, default=Path(".cache/features.jsonl"))
    given = parser.parse_args()
    names = [n for n in LINES if any(fnmatch(n, pattern) for pattern in given.lines.split(","))]
    warnings.simplefilter("ignore", UserWarning)  # findings, and drift
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for own in (given.results.parent, given.models or scratch):
            own.mkdir(parents=True, exist_ok=True)
        models = Models(Rows(TRAINING_ROWS, 0, scratch), given.models or scratch)
        for count in map(int, given.rows.split(",") if names else ()):
            run = Run(Rows(count, 1, scratch), models, not given.no_peers)
            for name in names:
                for through in given.through.split(","):
                    if found := getattr(run, through)(name):
                        record = {"line": name, "through": through, "rows": count, **found}
                        with given.results.open("a") as file:
                            print(json.dumps(record), file=file)
                        print(name, through, count, *(f"{k} {v:.3g}" for k, v in found.items()))
    report(given.results)


if __name__ == "__main__":
    main()
