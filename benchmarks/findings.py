"""How often planted faults are found, and how often a clean table gets a warning.

    python -m benchmarks.findings FOLDER... --results DIR [--part planted|clean|whole]

A clean table is a random sample of 3,000 rows, without repeated rows, in random order. `clean`
runs every check on such samples, drawn with `--seeds` seeds. `planted` runs one kind's check on
each fault of `faults.py`. `whole` lists the warnings on each table as it is, and times the checks.

The findings' light model stands in for the analysis's best model. Each result is kept in DIR, so
a stopped run goes on.
"""

import argparse
import json
import time
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.faults import FAULTS
from benchmarks.tables import read_index, read_whole
from woodgrain.data.problem import as_problem
from woodgrain.diagnosis.findings import Context, find_all, labels, segment
from woodgrain.evaluation.scores import choose_positive, score_for
from woodgrain.evaluation.segments import weak_segments

ROWS = 3000
NEED_A_WARNING = ("leak", "duplicates", "group", "time")


def read(folder, name):
    X, y = read_whole(folder, name)
    return X, y.to_numpy(float) if y.name == "target" else pd.factorize(y, sort=True)[0]


def clean_sample(X, y, seed, rows=ROWS):
    kept = np.random.default_rng(seed).permutation(np.flatnonzero(~X.duplicated()))[:rows]
    y = y[kept] if y.dtype.kind == "f" else np.unique(y[kept], return_inverse=True)[1]
    return X.iloc[kept].reset_index(drop=True), y


def context_of(X, y):
    table = as_problem(X, y, task="regression" if y.dtype.kind == "f" else "classification")
    score = score_for(None, table)
    return Context(table, score, choose_positive(None, table.classes, table.counts), X.index)


def findings_of(kind, context):
    if kind == "labels":
        return labels.find(
            context, context.sample, context.shuffled, labels.suspects(context.shuffled)
        )
    if kind == "segment":
        losses = context.score.row_losses(context.shuffled)
        return segment.find(weak_segments(context.sample.columns, losses), context.score)
    return import_module(f"woodgrain.diagnosis.findings.{kind}").find(context)


def is_found(kind, planted):
    context = context_of(planted.X, planted.y)
    return any(
        (finding.severity == "warning" or kind not in NEED_A_WARNING)
        and (planted.column is None or planted.column in finding.columns)
        and (planted.rows is None or np.isin(finding.rows[:10], planted.rows).mean() >= 0.5)
        for finding in findings_of(kind, context)
    )


def warnings_of(context):
    found = [finding for finding in find_all(context) if finding.severity == "warning"]
    return " ".join(f"{finding.kind}({','.join(finding.columns)})" for finding in found)


def planted(X, y, options):
    X, y = clean_sample(X, y, 0)
    for (kind, form), plant in FAULTS.items():
        if kind in options.kinds and (fault := plant(X, y, np.random.default_rng(1))):
            yield {"kind": kind, "form": form, "found": is_found(kind, fault)}


def clean(X, y, options):
    for seed in range(options.seeds):
        yield {"seed": seed, "warnings": warnings_of(context_of(*clean_sample(X, y, seed)))}


def whole(X, y, options):
    context, start = context_of(X, y), time.process_time()
    yield {"warnings": warnings_of(context), "seconds": time.process_time() - start}


def results(part, folders, kept, options):
    """A frame of what `part` yields for each table. Each table's is stored in `kept`."""
    kept.mkdir(parents=True, exist_ok=True)
    rows = []
    for folder in folders:
        for name, held_out in read_index(folder)["held_out"].items():
            if options.tables and name not in options.tables.split(","):
                continue
            if not (path := kept / f"{part.__name__}-{name}.json").exists():
                path.write_text(json.dumps(list(part(*read(folder, name), options))))
            about = {"table": name, "families": "set aside" if held_out else "tuned on"}
            rows += [about | row for row in json.loads(path.read_text())]
    return pd.DataFrame(rows)


def arguments(description):
    parser = argparse.ArgumentParser(description=description.partition("\n")[0])
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--results", type=Path, required=True)
    parser.add_argument("--tables")
    return parser


def main():
    parts = {part.__name__: part for part in (planted, clean, whole)}
    parser = arguments(__doc__)
    parser.add_argument("--part", choices=parts, default="planted")
    parser.add_argument("--kinds", default=",".join(kind for kind, _ in FAULTS))
    parser.add_argument("--seeds", type=int, default=1)
    options = parser.parse_args()
    found = results(parts[options.part], options.folders, options.results, options)
    if options.part == "planted":
        for rows in (["kind", "form"], "kind"):
            shares = found.pivot_table("found", rows, "families", sort=False, margins=True)
            print(shares.to_string(float_format="{:.0%}".format), end="\n\n")
        print(found.groupby("families")["found"].agg(["sum", "size"]))
    else:
        warned = found["warnings"] != ""
        print(found[warned | (options.part == "whole")].to_string(index=False))
        print(warned.groupby(found["families"]).agg(["sum", "size"]))


if __name__ == "__main__":
    main()
