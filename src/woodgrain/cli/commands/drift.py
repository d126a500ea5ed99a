"""``woodgrain drift``."""

from typing import Annotated

from typer import Option

from woodgrain.cli.options import Json, ModelFile, TableFile
from woodgrain.cli.output import print_json, show


def drift(
    table: TableFile,
    model: ModelFile,
    group: Annotated[
        str | None,
        Option("--group", metavar="COL", help="Rows that share its value belong together."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Name the columns in which a table differs from the rows that a saved model learnt from."""
    from woodgrain.report.drift import drift_summary
    from woodgrain.serving.drift import drift_of_file
    from woodgrain.store.model_file import load

    found = drift_of_file(load(model), table.path, group, **table.reading)
    if as_json:
        print_json(found)
    else:
        show(drift_summary(found))
