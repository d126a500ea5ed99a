"""An analysis on a terminal."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from woodgrain.diagnosis.results import AnalysisResult
from woodgrain.evaluation.scores import SCORES
from woodgrain.report.analysis import answers, budget, next_steps, tables
from woodgrain.report.analysis.answers import Answer
from woodgrain.report.formats import percent
from woodgrain.report.terminal import table, words

_MOST_NOTES = 2


def analysis_summary(analysis: AnalysisResult) -> RenderableType:
    return Group(
        words(f"{analysis._origin.name}: {answers.subject(analysis)}", "dim"),
        words(answers.opening(analysis), "bold"),
        *_section(answers.trust(analysis), *_faults(analysis)),
        *_section(
            answers.prospect(analysis),
            _leaderboard(analysis),
            *_replies(
                answers.more_rows(analysis),
                answers.ceiling(analysis),
                answers.missed_classes(analysis),
            ),
        ),
        *_section(
            answers.cause(analysis),
            *_budget(analysis),
            *_replies(
                answers.leading_columns(analysis),
                answers.weakest_segment(analysis),
                answers.hardest_classes(analysis),
                answers.conflicts(analysis) if _conflicts_matter(analysis) else None,
            ),
        ),
        *_section(answers.plan(analysis), *_steps(analysis), *_replies(answers.refit(analysis))),
    )


def commands(analysis: AnalysisResult) -> list[Text]:
    """The last lines, which must not be wrapped, so that they can be pasted."""
    lines = {"Next": next_steps.fit_command(analysis)}
    if answers.faults(analysis, "warning"):
        again = next_steps.analyze_command(analysis)
        lines = {"Next": again, "Only if no warning applies": lines["Next"]}
    return [words(f"{when}: {command}") for when, command in lines.items() if command]


def _section(answer: Answer, *parts: RenderableType) -> Iterator[RenderableType]:
    yield ""
    yield _reply(answer, "bold cyan", "bold")
    yield from (Padding(part, (0, 0, 0, 2), expand=False) for part in parts)


def _reply(answer: Answer, *styles: str) -> Text:
    parts = zip(answer, (*styles, ""), strict=True)
    return Text(" ").join(words(text, style) for text, style in parts if text)


def _replies(*found: Answer | None) -> Iterator[RenderableType]:
    if rows := [("•", _reply(answer, "cyan", "")) for answer in found if answer]:
        yield _hanging(rows)


def _faults(analysis: AnalysisResult) -> Iterator[RenderableType]:
    """Every warning in full, or else the first few notes."""
    faults = answers.faults(analysis)
    shown = answers.faults(analysis, "warning") or faults[:_MOST_NOTES]
    rows = [
        ("!", Text.assemble(("Warning: ", "bold red"), words(f"{one.message} {one.action}")))
        if one.severity == "warning"
        else ("•", words(one.message))
        for one in shown
    ]
    if rest := dict.fromkeys(answers.kind(analysis, one).lower() for one in faults[len(shown) :]):
        rows.append(("•", words(f"The page also has notes on: {', '.join(rest)}.", "dim")))
    if rows:
        yield _hanging(rows)


def _hanging(rows: list[tuple[str, Text]]) -> Table:
    grid = Table.grid(padding=(0, 1))
    grid.add_column()
    grid.add_column(max_width=96, overflow="fold")
    for row in rows:
        grid.add_row(*row)
    return grid


def _leaderboard(analysis: AnalysisResult) -> RenderableType:
    score = SCORES[analysis.verdict.scoring]
    rows = [
        [words(cell, "bold" if line.strong else "") for cell in line[:4]]
        for line in tables.leaderboard(analysis)
    ]
    rows += [[words(cell, "dim") for cell in line] for line in tables.baselines(analysis)]
    return table(["method", score.title, "90% interval", ""], rows, "lrrl")


def _budget(analysis: AnalysisResult) -> Iterator[RenderableType]:
    rows = [
        [
            words(cell, "bold" if part.largest else "")
            for cell in (part.title.lower(), percent(part.share, 0), part.loss, part.band)
        ]
        + [words(part.meaning, "dim")]
        for part in budget.parts(analysis)
    ]
    if rows:
        loss = budget.loss_name(SCORES[analysis.verdict.scoring])
        yield table(["part", "share", loss, "90% interval", ""], rows, "lrrrl")


def _steps(analysis: AnalysisResult) -> Iterator[RenderableType]:
    rows = []
    for place, step in enumerate(answers.steps(analysis), 1):
        rows.append((f"{place}.", _reply(Answer("", step.action, step.outcome), "", "bold")))
    if rows:
        yield _hanging(rows)


def _conflicts_matter(analysis: AnalysisResult) -> bool:
    return analysis.conflicts is not None and analysis.conflicts.matter
