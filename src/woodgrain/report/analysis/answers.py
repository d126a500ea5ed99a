"""An analysis's answers in plain words: the same on a terminal, on the page and in a repr."""

import math
import textwrap
from typing import Any, NamedTuple

from woodgrain._base.text import printable
from woodgrain._base.words import counted, listed
from woodgrain.diagnosis.baseline import beats_baseline
from woodgrain.diagnosis.findings import Finding
from woodgrain.diagnosis.leaderboard import ADDITIVE
from woodgrain.diagnosis.results import AnalysisResult
from woodgrain.evaluation.scores import SCORES, Score
from woodgrain.report.analysis import budget, over_time
from woodgrain.report.analysis.next_steps import fit_code
from woodgrain.report.evaluation.wording import span
from woodgrain.report.formats import percent, shortened

_KINDS = {
    "leak": "Leak",
    "duplicates": "Duplicate rows",
    "group": "Related rows",
    "time": "Change over time",
    "outlier": "Odd values",
    "labels": "Doubtful labels",
}
_CAUSES = {
    "overlap": "Rows that look alike have different labels.",
    "noise": "The target varies in ways that these columns do not explain.",
    "rows": "The models have not finished learning.",
    "boundary": "Straight lines miss much of the pattern.",
}
_POOR_RECALL = 0.5
_MOST_NAMED = 3
_FEW_ROWS = 100


class Answer(NamedTuple):
    question: str
    short: str
    detail: str


def subject(analysis: AnalysisResult) -> str:
    """'846 rows, 18 columns, 4 classes'."""
    rows, classes = counted(analysis.given_rows, "row"), len(analysis.profile.classes)
    if analysis.rows < analysis.given_rows:
        rows = f"a sample of {analysis.rows:,} of {rows}"
    target = f"{classes:,} classes" if classes else "a numeric target"
    return f"{rows}, {counted(analysis.profile.columns, 'column')}, {target}"


def faults(analysis: AnalysisResult, severity: str | None = None) -> list[Finding]:
    """The findings that are about the data. Weak segments are about the model, and go elsewhere."""
    found = (one for one in analysis.findings if one.kind != "segment")
    return [one for one in found if severity in (None, one.severity)]


def kind(analysis: AnalysisResult, finding: Finding) -> str:
    title = _KINDS[finding.kind]
    if finding.kind == "leak" and finding.severity == "note":
        title = "Possible leak"
    return title.replace("labels", "targets") if analysis.task == "regression" else title


def kinds(analysis: AnalysisResult, severity: str) -> str:
    """'leak, odd values', or nothing."""
    return ", ".join(dict.fromkeys(kind(analysis, f).lower() for f in faults(analysis, severity)))


def checks(analysis: AnalysisResult) -> str:
    """What was looked for. The predictions always give their own check."""
    labels = f"doubtful {'targets' if analysis.task == 'regression' else 'labels'}"
    titles = ("leaks" if name == "leak" else _KINDS[name].lower() for name in analysis.checks)
    return _in_words([*titles, labels])


def quoted(label: Any) -> str:
    return f"“{shortened(str(label), 40)}”"


def opening(analysis: AnalysisResult) -> str:
    caution = " But read the warning first." if faults(analysis, "warning") else ""
    return f"{analysis.verdict.headline}.{caution}"


def overview(analysis: AnalysisResult) -> list[Answer]:
    return [ask(analysis) for ask in (trust, prospect, cause, plan)]


def plain_summary(analysis: AnalysisResult) -> str:
    paragraphs = [
        opening(analysis),
        " ".join(trust(analysis)),
        *(f"Warning: {one.message} {one.action}" for one in faults(analysis, "warning")),
        " ".join(prospect(analysis)),
        *(" ".join(answer) for answer in (cause(analysis), more_rows(analysis)) if answer),
        *(f"{step.action} {step.outcome}" for step in steps(analysis)[:-1]),
        *(f"Note: {note}" for note in analysis.notes),
    ]
    lines = (textwrap.fill(printable(text), 88, subsequent_indent="  ") for text in paragraphs)
    return "\n".join([*lines, f"Next: {fit_code(analysis)}"])


def trust(analysis: AnalysisResult) -> Answer:
    question = "Can I trust this?"
    if math.isnan(analysis.verdict.score):
        return Answer(question, "No.", "The rows that were held out could not be scored.")
    if warnings := kinds(analysis, "warning"):
        return Answer(question, "Not yet.", f"The scores may mislead, because of: {warnings}.")
    if analysis.leaking_columns:
        detail = (
            f"{listed(analysis.leaking_columns)} alone tells the target. If it would not be "
            "known when a prediction is needed, drop it and analyse again."
        )
        return Answer(question, "It may be too good to be true.", detail)
    if analysis.rows < _FEW_ROWS:
        detail = f"With only {counted(analysis.rows, 'row')}, the checks can find little."
        return Answer(question, "Only roughly.", detail)
    detail = f"The checks for {checks(analysis)} found nothing."
    if notes := kinds(analysis, "note"):
        detail = f"There is no warning, but some things are worth a look: {notes}."
    return Answer(question, "Yes, as far as the checks go.", detail)


def prospect(analysis: AnalysisResult) -> Answer:
    question, verdict, score = "How good can it get?", analysis.verdict, _score(analysis)
    if math.isnan(verdict.score):
        return Answer(question, "Cannot tell.", analysis.evaluation.undefined[score.name])
    interval = span(score.name, *analysis.evaluation.intervals[score.name])
    timed = analysis.over_time
    tested = f"later rows, up to {over_time.length(timed)} ahead" if timed else "held-out rows"
    if analysis.kept_together and not analysis.by_time:
        tested = "held-out groups"
    best = "auto, a mix of models," if verdict.best == "auto" else verdict.best
    detail = f"That is what {best} scored on {tested} (90% interval: {interval})."
    auc = analysis.evaluation.scores.get("roc_auc")
    if auc and not verdict.beats_baseline and _found_a_pattern(analysis):
        detail += f" Yet it ranks the rows usefully, at a ROC AUC of {auc:.3f}."
    return Answer(question, f"{_title(score)} {score.text(verdict.score)}.", detail)


def cause(analysis: AnalysisResult) -> Answer:
    question, verdict = "What holds it back?", analysis.verdict
    if math.isnan(verdict.score):
        return Answer(question, "Cannot tell.", "There is no score to explain.")
    if analysis.over_time and analysis.over_time.change:
        short, detail = over_time.change(analysis.over_time, _score(analysis))
        return Answer(question, short, f"{detail} The budget does not set that loss apart.")
    if not _found_a_pattern(analysis):
        detail = "The columns may say nothing of the target, or the rows may be too few to show it."
        return Answer(question, "No model found a clear pattern.", detail + _unused(analysis))
    if not (parts := budget.parts(analysis)):
        if verdict.difficulty == "easy" or analysis.budget is not None:
            return Answer(question, "Little.", "The best model is close to a perfect score.")
        return Answer(question, "There is no error budget.", analysis.undefined["budget"])
    largest = next(part for part in parts if part.largest)
    short = f"{'Mostly' if largest.share > 0.5 else 'Above all,'} {largest.title.lower()}"
    if verdict.cause == "boundary":
        short = f"{largest.title}, which {verdict.best} has learnt"
    share = f"{percent(largest.share, 0)} of a linear model's loss"
    detail = f"{_CAUSES[str(verdict.cause)]} That accounts for {share}."
    if verdict.difficulty == "easy":
        short, detail = "Little", f"The largest part is {largest.title.lower()}, at {share}."
    return Answer(question, f"{short}.", detail + _unused(analysis))


def _unused(analysis: AnalysisResult) -> str:
    """What the columns lack may lie in those that no model saw."""
    if not analysis.left_out:
        return ""
    return f" No model saw {listed(analysis.left_out, 8)}: the notes say why."


def plan(analysis: AnalysisResult) -> Answer:
    question = "What next?"
    if math.isnan(analysis.verdict.score):
        return Answer(question, "Test on other rows.", "They must hold more than one target.")
    if warnings := len(faults(analysis, "warning")):
        short = f"Settle the warning{'s' * (warnings > 1)}."
        return Answer(question, short, "Analyse again after any change, and then fit a model.")
    if not _found_a_pattern(analysis):
        detail = "A model fitted on this table may do no better than a constant answer."
        if analysis.left_out:
            return Answer(question, "Look first at the columns that were left out.", detail)
        return Answer(question, "Find better columns or more rows.", detail)
    return Answer(question, "The largest gain comes first." if steps(analysis)[1:] else "", "")


def steps(analysis: AnalysisResult) -> list[budget.Step]:
    """By their gain, and last of all the fit. There are none until the score can be trusted."""
    if faults(analysis, "warning") or not _found_a_pattern(analysis):
        return []
    return [*budget.steps(analysis), fitting(analysis)]


def fitting(analysis: AnalysisResult) -> budget.Step:
    """With the simplest method that no test tells from the first, and the readable one."""
    table, verdict = analysis.next_steps, analysis.verdict
    scores = analysis.leaderboard.set_index("method")["score"].map(_score(analysis).text)
    remarks = [
        f"The simpler {method} scores {scores[method]}, and chance could explain the difference."
        for method in table["subject"][table["step"] == "simpler"]
    ]
    if verdict.best == ADDITIVE:
        remarks.append("People can read it: it has one shape for each column.")
    readable = verdict.readable and verdict.best != ADDITIVE
    detail = "People can read additive, which has one shape for each column, and is tied too."
    return budget.Step(f"Fit {verdict.best}.", " ".join(remarks), detail if readable else "")


def more_rows(analysis: AnalysisResult) -> Answer | None:
    question, score = "Would more rows help?", _score(analysis)
    if reason := analysis.undefined.get("outlook"):
        return Answer(question, "There is no forecast.", reason)
    if score.loss(analysis.verdict.score) == 0:
        return None
    given, *_, most = analysis.outlook.itertuples()
    later = f"about {budget.rough(score, most.score)} ({budget.rough(score, most.low, most.high)})"
    detail = f"With sixteen times the rows, expect {later}."
    if analysis.rows < analysis.given_rows:
        detail = (
            f"With all {given.rows:,} rows expect about {budget.rough(score, given.score)}, and "
            f"with sixteen times as many {later}."
        )
    short = {True: "Yes.", None: "Perhaps.", False: "Slowly, if at all."}
    if analysis.verdict.difficulty == "easy":
        return Answer(question, "There is little left to gain.", detail)
    return Answer(question, short[analysis.verdict.more_rows_help], detail)


def ceiling(analysis: AnalysisResult) -> Answer | None:
    if analysis.ceiling is None:
        return None
    score = _score(analysis)
    short = f"{_title(score)} {budget.rough(score, *analysis.ceiling)}."
    detail = "That is for endless rows of these columns, unless a pattern has escaped every model."
    return Answer("What is the limit for any model?", short, detail)


def refit(analysis: AnalysisResult) -> Answer | None:
    if analysis.over_time is None or math.isnan(analysis.verdict.score):
        return None
    return Answer("When to fit again?", *over_time.refit(analysis.over_time, _score(analysis)))


def missed_classes(analysis: AnalysisResult) -> Answer | None:
    question, evaluation = "Is a class missed more often than found?", analysis.evaluation
    recalls = evaluation.recalls
    poor = sorted((c for c in recalls if recalls[c] < _POOR_RECALL), key=recalls.__getitem__)
    if not poor:
        return None
    if len(poor) == 1:
        short, found = f"Yes, {quoted(poor[0])}.", percent(recalls[poor[0]], 0)
        detail = f"The model's answers find {found} of its rows."
    else:
        short = f"Yes, {len(poor):,} of {len(recalls):,}."
        named = ", ".join(f"{quoted(c)} ({percent(recalls[c], 0)})" for c in poor[:_MOST_NAMED])
        others = " and others" * (len(poor) > _MOST_NAMED)
        detail = f"The model finds under half the rows of {named}{others}."
    if poor == [evaluation.positive] and _found_a_pattern(analysis):
        detail += " A lower threshold finds more, with more false alarms."
    return Answer(question, short, detail)


def leading_columns(analysis: AnalysisResult) -> Answer | None:
    leading = analysis.importances.head(_MOST_NAMED)
    names = leading["column"][leading["low"] > 0]
    if names.empty:
        return None
    return Answer("Which columns matter most?", "", f"{', '.join(map(quoted, names))}.")


def weakest_segment(analysis: AnalysisResult) -> Answer | None:
    found = next((one for one in analysis.findings if one.kind == "segment"), None)
    return Answer("Where does it do worst?", "", found.message) if found else None


def hardest_classes(analysis: AnalysisResult) -> Answer | None:
    easy = analysis.verdict.difficulty == "easy"
    if len(analysis.profile.classes) < 3 or not analysis.hard_pairs or easy:
        return None
    pair = analysis.hard_pairs[0]
    return Answer(
        "Which classes are hardest?",
        f"{quoted(pair.class_a)} and {quoted(pair.class_b)}.",
        f"{percent(pair.values['boundary'], 0)} of their rows lie next to the other class.",
    )


def conflicts(analysis: AnalysisResult) -> Answer | None:
    found = analysis.conflicts
    if found is None or found.note is None:
        return None
    return Answer("Do equal rows disagree?", "", found.note)


def _in_words(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _title(score: Score) -> str:
    return score.title[0].upper() + score.title[1:]


def _score(analysis: AnalysisResult) -> Score:
    return SCORES[analysis.verdict.scoring]


def _found_a_pattern(analysis: AnalysisResult) -> bool:
    return analysis.verdict.beats_baseline or beats_baseline(analysis.evaluation)
