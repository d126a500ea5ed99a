"""An analysis as one self-contained page, in the order of its reader's questions."""

import math
from typing import Any

from woodgrain.advice.atlas import atlas
from woodgrain.complexity.catalogue import BY_TASK
from woodgrain.diagnosis.results import AnalysisResult
from woodgrain.evaluation.comparison import Comparison
from woodgrain.evaluation.scores import SCORES
from woodgrain.evaluation.significance import GROUPS
from woodgrain.report.analysis import (
    answers,
    budget,
    figures,
    heat_map,
    meanings,
    next_steps,
    over_time,
    tables,
)
from woodgrain.report.comparison import claim
from woodgrain.report.evaluation import wording
from woodgrain.report.evaluation.figures import plots
from woodgrain.report.pages import render
from woodgrain.report.study.figures import atlas_panels
from woodgrain.report.study.panels import Marks


def page(analysis: AnalysisResult) -> str:
    return render(
        "analysis/page.html",
        analysis=analysis,
        verdict=analysis.verdict,
        evaluation=analysis.evaluation,
        profile=analysis.profile,
        origin=analysis._origin,
        score=SCORES[analysis.verdict.scoring],
        classes=analysis.profile.classes["class"].tolist() if analysis.comparison else [],
        plots=plots(analysis.evaluation),
        say=answers,
        budget=budget,
        scores=wording,
        meanings=meanings,
        steps=next_steps,
        tables=tables,
        draw=figures,
        timed=over_time,
        SCORES=SCORES,
        MEASURES=BY_TASK[analysis.task],
        **_of_classes(analysis, analysis.comparison) if analysis.comparison else {},
    )


def _of_classes(analysis: AnalysisResult, comparison: Comparison) -> dict[str, Any]:
    hardest = [label for pair in analysis.hard_pairs for label in (pair.class_a, pair.class_b)]
    known = atlas(analysis.profile.scale)
    return {
        "comparison": comparison,
        "colours": figures.class_colours(analysis.profile.classes["class"].tolist(), hardest),
        "heat": heat_map.heat_map(analysis.profile),
        "known": len(known),
        "panels": atlas_panels(known, _marks(analysis, comparison)),
        "claim": claim,
        "GROUPS": GROUPS,
        "LEAST_ROWS": heat_map.LEAST_ROWS,
        "SHADES": heat_map.SHADES,
    }


def _marks(analysis: AnalysisResult, comparison: Comparison) -> Marks:
    """The problem, and its hardest pair if that is another, as stars among the paper's."""
    whole = analysis.profile.values | {"error_tree": comparison.errors["tree"]}
    if len(analysis.profile.classes) == 2 or not analysis.hard_pairs:
        return {"your table": whole}
    pair = analysis.hard_pairs[0]
    whole["error_tree"] = math.nan  # the measures are means over pairs, and this is not
    hardest = pair.values | {"error_tree": pair.comparison.errors["tree"]}
    return {"mean of your pairs": whole, "your hardest pair": hardest}
