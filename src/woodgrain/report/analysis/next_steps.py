"""The commands and code that follow from an analysis, ready to paste."""

import shlex

from woodgrain.diagnosis.results import AnalysisResult
from woodgrain.evaluation.scores import SCORES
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
    scoring = ["--scoring", analysis.verdict.scoring] * _needs_naming(
        analysis, "--scoring", arguments
    )
    return advice.fit_command([*arguments, *scoring], analysis.verdict.best)


def fit_code(analysis: AnalysisResult) -> str:
    keywords = analysis._origin.keywords
    scoring = [f"scoring={analysis.verdict.scoring!r}"] * _needs_naming(
        analysis, "scoring=", keywords
    )
    arguments = ["X", "y", f"method={analysis.verdict.best!r}", *scoring, *keywords]
    return f"model = woodgrain.fit({', '.join(arguments)})"


def _needs_naming(analysis: AnalysisResult, start: str, given: tuple[str, ...]) -> bool:
    """`fit` learns a score's rule for deciding among the classes only if that score is named."""
    named = any(word.startswith(start) for word in given)
    return SCORES[analysis.verdict.scoring].decision is not None and not named
