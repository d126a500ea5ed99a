"""The words and figures of an analysis in time order."""

from markupsafe import Markup
from matplotlib import dates

from woodgrain.data.time_order import length_text
from woodgrain.diagnosis.over_time import OverTime
from woodgrain.evaluation.scores import Score
from woodgrain.report.figures import ACCENT, MUTED, drawing, inline_svg, plain_axis, share_axis

_LEVEL = "Later rows lie at another level than the earlier ones led the model to expect."
_CHANGES = {
    "rising level": ("a rising level", _LEVEL),
    "falling level": ("a falling level", _LEVEL),
    "wandering level": ("a level that wanders", _LEVEL),
    "relation": ("a shifted relation", "The same columns mean something else in later rows."),
    "season": (
        "a season not yet seen twice",
        "The target follows the year, and a model needs two years to tell that from a trend.",
    ),
}


def change(found: OverTime, score: Score) -> tuple[str, str]:
    """The short answer to what holds the model back, and its evidence."""
    short, detail = _CHANGES[str(found.change)]
    return f"Change over time: {short}.", (
        f"{detail} If it may learn from later rows too, even a light model's {score.title} on the "
        f"same rows is {score.text(found.shuffled)}."
    )


def refit(found: OverTime, score: Score) -> tuple[str, str]:
    """How often to fit again, and why."""
    nearest, farthest = map(score.text, found.by_distance["score"].iloc[[0, -1]])
    first, horizon = length(found, found.by_distance["distance"].iloc[0]), length(found)
    if len(found.by_distance) == 1:
        return f"After {horizon}.", "No row was tested further ahead."
    detail = (
        f"The {score.title} is {nearest} up to {first} ahead, and {farthest} towards {horizon}, "
        "where the tests end."
    )
    if found.refit_after is None:
        return f"Within {horizon}.", f"The error does not clearly grow. {detail}"
    return f"After about {length(found, found.refit_after)}.", detail


def length(found: OverTime, distance: float | None = None) -> str:
    """By default, of the horizon."""
    text = length_text(found.horizon if distance is None else distance, found.dated)
    return text if found.dated else f"{text} in the time's units"


def course_figure(found: OverTime, by_class: bool) -> Markup:
    with drawing() as figure:
        axes, course = figure.subplots(), found.course
        axes.plot(course["time"], course["observed"], color=MUTED, lw=1, label="observed")
        axes.plot(course["time"], course["predicted"], color=ACCENT, lw=1.6, label="predicted")
        if found.dated:
            locator = dates.AutoDateLocator(minticks=3, maxticks=6)  # type: ignore[no-untyped-call]
            axes.xaxis.set_major_locator(locator)
            axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
        (share_axis if by_class else plain_axis)(axes.yaxis)
        figure.legend(loc="outside upper left", ncols=2)
        return inline_svg(figure, "The target and its held-out predictions over time")


def distance_figure(found: OverTime, score: Score) -> Markup:
    with drawing() as figure:
        axes, table = figure.subplots(), found.by_distance
        axes.plot(range(len(table)), table["score"], "o-", color=ACCENT, ms=5)
        axes.set_xticks(range(len(table)), [length_text(d, found.dated) for d in table["distance"]])
        axes.set(xlabel="ahead of the last training row, at most", ylabel=score.title)
        axes.margins(x=0.1, y=0.3)
        if not score.higher_is_better:
            axes.set_ylim(bottom=0)
        (share_axis if score.is_share and not score.higher_is_better else plain_axis)(axes.yaxis)
        axes.grid(True, axis="y")
        return inline_svg(figure, "The score against the distance from the training rows")
