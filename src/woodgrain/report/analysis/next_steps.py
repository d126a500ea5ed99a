"""The commands and code that follow from an analysis, ready to paste."""

import shlex

from woodgrain.advice.atlas import BOOSTER
from woodgrain.diagnosis.results import AnalysisResult
from woodgrain.report import advice

_FLAGS = {"leak": "--drop", "group": "--group", "time": "--time"}


def analyze_command(analysis: AnalysisResult) -> str | None:
    """The command that analyses again with each warning heeded, where flags can heed any."""
    flags: list[str] = []
    for finding in analysis.findings:
        flag = _FLAGS.get(finding.kind)
        if flag and finding.severity == "warning" and (flag == "--drop" or flag not in flags):
            flags += [word for column in finding.columns for word in (flag, column)]
    arguments = analysis._origin.arguments
    return shlex.join(["woodgrain", "analyze", *arguments, *flags]) if arguments and flags else None


def fit_command(analysis: AnalysisResult) -> str | None:
    """The command that fits the best method, if the table came from the command line."""
    if not (arguments := analysis._origin.arguments):
        return None
    balance = ["--balance"] * (analysis.verdict.scoring == "balanced_error")
    return advice.fit_command([*arguments, *balance], analysis.verdict.best)


def fit_code(analysis: AnalysisResult) -> str:
    best, kind = (
        analysis.verdict.best,
        "regressor" if analysis.task == "regression" else "classifier",
    )
    settings = ', class_weight="balanced"' * (analysis.verdict.scoring == "balanced_error")
    data = "X, y"
    if best in ("auto", BOOSTER):  # the others hold out no rows while they learn
        data += ", groups=groups" * bool(analysis.kept_together) + ", time=time" * analysis.by_time
    return f'model = woodgrain.make_{kind}("{best}"{settings}).fit({data})'
