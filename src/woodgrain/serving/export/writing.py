"""`export`: a model in a file that any ONNX runtime can serve."""

from importlib.util import find_spec
from typing import Any

from woodgrain._base.errors import InputError
from woodgrain._base.files import PathLike, replacing
from woodgrain.data.graph import graph_of


def export(model: Any, path: PathLike) -> None:
    """Write a fitted model as one ONNX graph, which also prepares its columns.

    The graph has an input for each column, under its name, of shape (rows, 1). A number is a
    float64, with NaN where missing. A category or text is a string, with "" where missing. A date
    is float64 seconds since 1970, and a duration is seconds. The output is ``probabilities``, rows
    × classes in the order of `classes_`, or ``prediction``, one for each row. If a column has that
    name, the output's ends in an underscore.

    It needs the ``onnx`` extra, and replaces `path` whole or not at all. The graph needs ONNX
    Runtime 1.21 or later.
    """
    node = graph_of(model, "exported")
    if find_spec("onnx") is None:
        raise InputError(
            'Exporting needs the onnx extra. In woodgrain\'s folder, run: pip install ".[onnx]"'
        )
    from woodgrain.serving.export.model import onnx_bytes

    contents = onnx_bytes(model, node)
    with replacing(path) as stream:
        stream.write(contents)
