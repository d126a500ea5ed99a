"""``woodgrain explain``."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from woodgrain._base.errors import InputError
from woodgrain._base.text import printable_lines
from woodgrain.cli.output import check_output, print_status, show

_FOREST_DEPTH = 3
_SHORT_FORMULA = 6  # terms


def explain(
    name: Annotated[
        str | None,
        Argument(
            metavar="[MEASURE|METHOD]",
            help="Or a set: ho, survey, overlap, regression or all. With no name, list them all.",
            show_default=False,
        ),
    ] = None,
    model: Annotated[
        Path | None, Option("--model", metavar="FILE", help="Explain a saved model instead.")
    ] = None,
    tree: Annotated[
        int | None,
        Option("--tree", metavar="N", help="Print this tree of a forest, from 0, whole."),
    ] = None,
    max_depth: Annotated[
        int | None, Option("--max-depth", metavar="N", help="Show only this many levels.")
    ] = None,
    digits: Annotated[
        int | None, Option("--digits", metavar="N", help="Round the rules, which are else exact.")
    ] = None,
    scorecard: Annotated[
        bool, Option("--scorecard", help="Print an additive model as points to add up by hand.")
    ] = False,
    plot: Annotated[
        Path | None, Option("--plot", metavar="FILE", help="Draw the tree's top: SVG, PDF or PNG.")
    ] = None,
    html: Annotated[
        Path | None,
        Option(
            "--html", metavar="FILE", help="Write a page of its scores and its columns' effects."
        ),
    ] = None,
    table: Annotated[
        str | None,
        Option("--table", metavar="TABLE", help="Rows on which to measure the page's effects."),
    ] = None,
) -> None:
    """Explain a measure, a method or a saved model."""
    if table is not None and html is None:
        raise InputError("--table gives rows for the page, so it needs --html.")
    if model is None:
        if scorecard or (tree, max_depth, digits, plot, html) != (None,) * 5:
            raise InputError(
                "--scorecard, --tree, --max-depth, --digits, --plot and --html need a --model."
            )
        from woodgrain.report.glossary import glossary, glossary_entry

        show(glossary() if name is None else glossary_entry(name))
    elif name is not None:
        raise InputError(f"Explain either {name!r} or a --model, not both.")
    else:
        from woodgrain.store.model_file import load

        check_output(plot, model, table, kind="picture")
        check_output(html, model, table, kind="page")
        if plot is not None and html is not None and plot.resolve() == html.resolve():
            raise InputError(f"--plot and --html both name {plot}. Give each its own file.")
        loaded = load(model)
        if scorecard and not hasattr(loaded, "scorecard"):
            raise InputError("--scorecard needs an additive model. Fit with --method additive.")
        if html is not None:
            _write_page(loaded, model.name, table, html)
        _explain_model(loaded, tree, max_depth, digits, plot, scorecard)


def _write_page(model: Any, name: str, table: str | None, path: Path) -> None:
    from woodgrain._base.files import write_text
    from woodgrain.data.graph import has_graph
    from woodgrain.report.model.page import model_page
    from woodgrain.serving.contributions.effects import effects_of_file

    # Without effects, the stored scores still make a page. With neither, the refusal says why.
    scores_alone = table is None and getattr(model, "evaluation_", None) and not has_graph(model)
    effects = None if scores_alone else effects_of_file(model, table)
    write_text(path, model_page(name, model, effects=effects))
    print_status(f"Wrote {path}")


def _explain_model(
    whole: Any,
    tree: int | None,
    max_depth: int | None,
    digits: int | None,
    plot: Path | None,
    scorecard: bool,
) -> None:
    from woodgrain.report.model import readable
    from woodgrain.report.model.summary import model_summary
    from woodgrain.report.model.wording import made_of_trees
    from woodgrain.report.terminal import listing_summary
    from woodgrain.tree.base import TreeModel

    model, owner = whole, ""
    if hasattr(whole, "members_"):
        of_trees = [name for name, member in whole.members_.items() if made_of_trees(member)]
        shown = (
            of_trees[0] if of_trees and (tree, max_depth, plot) != (None,) * 3 else whole.method_
        )
        model, owner = whole.members_[shown], f" of {shown}"
    if not made_of_trees(model):
        if (tree, max_depth, plot) != (None,) * 3:
            raise InputError("--tree, --max-depth and --plot need a model made of trees.")
        if (
            tables := readable.scorecard(model)
            if scorecard
            else readable.listings(model, whole, digits)
        ):
            if owner:
                tables[0] = tables[0]._replace(lead=f"This is {whole.method_}. {tables[0].lead}")
            show(model_summary(whole, importances=bool(owner)))
            show(listing_summary(tables))
            if hasattr(model, "coef_") and len(model.coef_) <= _SHORT_FORMULA:
                print(
                    printable_lines(f"\nThe prediction{owner} is\n{model.to_text(digits=digits)}")
                )
            return None
        if isinstance(model, TreeModel) or not hasattr(model, "to_text"):
            return show(model_summary(whole))  # it has no rules to print
        heading, rules = f"The prediction{owner} is", model.to_text(digits=digits)
        if hasattr(model, "classes_"):
            heading = f"The highest score{owner} wins"
    else:
        heading = f"Tree {tree or 0}{owner}"
        if tree is None and max_depth is None and len(model._grown()) > 1:
            max_depth = _FOREST_DEPTH
            heading = f"The top of tree 0{owner} (--tree N prints a whole one)"
        rules = model.to_text(tree or 0, max_depth=max_depth, digits=digits)
    if plot is not None:
        from woodgrain.report.tree_plot import write_tree_plot

        write_tree_plot(model, plot, tree or 0, max_depth, digits)
        print_status(f"Wrote {plot}")
    show(model_summary(whole))
    # Never wrapped, so each rule is one line.
    print(printable_lines(f"\n{heading}\n{rules}"))
