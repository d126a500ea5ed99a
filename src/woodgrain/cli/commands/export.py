"""``woodgrain export``."""

from pathlib import Path
from typing import Annotated

from typer import Option

from woodgrain.cli.options import ModelFile
from woodgrain.cli.output import check_output, print_notes, print_status


def export(
    model: ModelFile,
    out: Annotated[
        Path, Option("--out", metavar="FILE.onnx", help="The file to write.", show_default=False)
    ],
) -> None:
    """Write a saved model as one ONNX graph, which takes the columns' raw values."""
    from woodgrain.serving.export.writing import export
    from woodgrain.store.model_file import load

    check_output(out, model, kind="graph")
    export(loaded := load(model), out)
    if getattr(loaded, "_decision", None) is not None:
        rule = "decision rule, under `decision`" if loaded._threshold is None else "threshold"
        note = "The graph gives probabilities, and the likeliest class may not be the answer."
        print_notes([f"{note} Its metadata holds the model's {rule}."])
    print_status(f"Wrote {out}")
