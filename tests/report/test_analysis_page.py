import html
import re
from dataclasses import replace

import pandas as pd
import pytest

import woodgrain as wg
from tests.report.conftest import MARKUP
from woodgrain.complexity.catalogue import BY_TASK
from woodgrain.evaluation.scores import SCORES
from woodgrain.report.analysis.budget import stages
from woodgrain.report.formats import number, percent


def text(page, section=None):
    """What a reader sees, in one section or in all."""
    if section:
        page = re.search(f'<section id="{section}">.*?</section>', page, re.DOTALL)[0]
    bare = re.sub(r"<style.*?</style>|<[^>]*>", " ", page, flags=re.DOTALL)
    return " ".join(html.unescape(bare).split())


def test_the_page_follows_the_readers_questions_and_holds_each_figure(analysis):
    page, score = analysis.to_html(), SCORES[analysis.verdict.scoring]
    sections = ["trust", "scores", "causes", "next"]
    assert re.findall(r'<section id="(\w+)"', page) == ["verdict", *sections, "measures"]
    assert set(re.findall(r'<a href="#(\w+)"', page)) == set(sections)
    for row in analysis.leaderboard.itertuples():
        cells = [row.method, score.text(row.score), score.text(row.low), "to", score.text(row.high)]
        assert " ".join(cells) + " behind" * (not row.tied) in text(page, "scores")
    for name, value in analysis.profile.values.items():
        assert BY_TASK[analysis.task][name].title in text(page, "measures")
        assert f">{number(value)}<" in page
    assert not re.search(r"\b(nan|None|inf)\b", text(page))


@pytest.mark.parametrize(
    ("kind", "plots"),
    [
        ("two classes", ["The ROC curve", "Precision against recall", "Calibration"]),
        ("awkward names", ["Calibration"]),
        ("numbers", ["Observed against predicted", "Residuals against predicted"]),
    ],
)
def test_each_task_has_its_own_plots(analysis_of, kind, plots):
    scores = analysis_of(kind).to_html().split("<section")[3]
    drawn = re.findall(r'aria-label="([^":]+)', scores)
    assert drawn == [
        "The score against the number of rows",
        "The distribution of the target",
        *plots,
    ]


def test_a_warning_is_seen_before_any_figure_and_says_what_to_do(analysis_of):
    analysis = analysis_of("leak")
    page, leak = analysis.to_html(), analysis.findings[0]
    assert (leak.kind, leak.severity, leak.columns) == ("leak", "warning", (MARKUP,))
    assert text(page).index("may not hold in use") < text(page).index("The error budget")
    for shown in (text(page, "trust"), " ".join(repr(analysis).split())):
        assert leak.message in shown
        assert leak.action in shown
    assert "may not hold" not in analysis_of("two classes").to_html()


def test_the_page_leads_with_the_budget_and_names_the_target(analysis_of):
    analysis = replace(analysis_of("numbers"), target=MARKUP)
    page = analysis.to_html()
    assert f"<title>Predicting {html.escape(MARKUP).replace('&#x27;', '&#39;')}" in page
    top = text(page, "verdict")
    assert re.search("A constant answer .* A linear model .* With 16× the rows", top)
    assert f"Noise {percent(analysis.budget['share']['overlap'], 0)}" in top
    _, linear, *_, last = stages(analysis)
    lengths = dict(linear.pieces)
    whole = sum(lengths.values())
    for part, share in analysis.budget["share"].items():
        assert lengths[part] / whole == pytest.approx(share)
    assert sum(dict(last.pieces).values()) == pytest.approx(lengths["overlap"])
    assert "The main effect of" in page


def test_a_far_target_is_listed_among_the_hardest_rows(analysis_of):
    assert "(its target) 7 9,000" in text(analysis_of("numbers").to_html(), "causes")


def test_the_papers_uncorrected_test_changes_nothing_on_the_page(analysis_of):
    analysis = analysis_of("awkward names")
    tests = analysis.comparison.tests
    flipped = tests.assign(significant=~tests["significant"], p=1 - tests["p"])
    other = replace(
        analysis,
        comparison=replace(analysis.comparison, tests=flipped, group=analysis.rule.group % 4 + 1),
        rule=replace(analysis.rule, agrees=not analysis.rule.agrees),
        verdict=replace(analysis.verdict, forest_gain="weak"),
    )
    assert (other.to_html(), repr(other)) == (analysis.to_html(), repr(analysis))


def test_the_thresholds_are_the_highest_that_reach_each_recall(analysis_of):
    analysis = analysis_of("two classes")
    table = pd.DataFrame({"threshold": [0, 0.2, 0.4, 0.7], "recall": [1, 0.95, 0.92, 0.3]})
    table = table.assign(flagged=0.5, precision=0.5, lift=1)
    page = replace(analysis, evaluation=replace(analysis.evaluation, thresholds=table)).to_html()
    assert "guessing 0.700 50.0% 30% 50% 1.0× 0.400 50.0% 92% 50% 1.0× 0 50.0% 100%" in text(page)


def test_the_heat_map_has_each_pairs_boundary_on_both_sides(analysis_of):
    analysis = analysis_of("30 classes")
    page = analysis.to_html()
    assert len(re.findall(r"<td[^>]* title=", page)) == 30 * 29
    for pair in analysis.profile.pairs.iloc[::40].itertuples():
        for a, b in ((pair.class_a, pair.class_b), (pair.class_b, pair.class_a)):
            assert f'title="{a} and {b}: {percent(pair.boundary)}' in page


def test_very_many_classes_are_cut_down_in_the_heat_map_only(analysis_of):
    page = analysis_of("40 classes").to_html()
    assert len(re.findall(r"<td[^>]* title=", page)) == 32 * 31
    assert "32 most entangled of the 40 classes" in page
    assert page.count('<span class="bar">') >= 40


def test_of_too_many_recalls_the_costliest_are_listed(analysis_of, monkeypatch):
    monkeypatch.setattr("woodgrain.report.analysis.tables.MOST_RECALLS", 2)
    analysis = analysis_of("40 classes")
    recalls = dict.fromkeys(analysis.evaluation.recalls, 1.0)
    *_, worst, bad = recalls
    evaluation = replace(analysis.evaluation, recalls=recalls | {bad: 0.9, worst: 0.0})
    page = text(replace(analysis, evaluation=evaluation).to_html())
    assert re.search(f"lose the most rows, of 40. {worst} 0% .*?{bad} 90%", page)


def test_no_control_code_reaches_a_page_or_a_repr(analysis_of):
    analysis = analysis_of("awkward names")
    assert "\x1b" not in analysis.to_html() + repr(analysis) + repr(analysis.comparison)


def test_the_page_is_written_whole_or_not_at_all(analysis_of, tmp_path):
    analysis = analysis_of("awkward names")
    page = analysis.to_html(tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text(encoding="utf-8") == page
    with pytest.raises(wg.InputError, match="Cannot write"):
        analysis.to_html(tmp_path / "absent" / "page.html")
    assert [path.name for path in tmp_path.iterdir()] == ["page.html"]
