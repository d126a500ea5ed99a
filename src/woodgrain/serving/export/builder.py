"""Put an ONNX graph together, with arithmetic written as arithmetic."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from itertools import count, islice
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from woodgrain._base.errors import InputError

DOUBLE, FLOAT, INT = TensorProto.DOUBLE, TensorProto.FLOAT, TensorProto.INT64
BOOL, STRING = TensorProto.BOOL, TensorProto.STRING
_ML = "ai.onnx.ml"
_ML_OPERATORS = ("LabelEncoder", "TreeEnsemble")
_OPSETS = {"": 21, _ML: 5}  # those of ONNX 1.16, the first with trees in double precision
_IR_VERSION = 10
_MOST_BYTES = 2**31 - 2**26  # a protocol buffer ends at 2 GB
_BLOCK = 256  # rows

_Scope = dict[bytes, onnx.NodeProto]  # operators in order, by a digest of each


def _binary(operator: str, swapped: bool = False) -> Callable[["Value", Any], "Value"]:
    return lambda self, other: self.graph(operator, *[self, other][:: -1 if swapped else 1])


@dataclass(frozen=True, eq=False)
class Value:
    """A tensor in the graph. Beside it, a float is a double and an int an int64."""

    graph: "Graph"
    name: str
    fixed: bool = False  # whether it follows from constants alone

    __array_ufunc__ = None  # so that an array on the left defers to these
    __add__ = __radd__ = _binary("Add")
    __mul__ = __rmul__ = _binary("Mul")
    __sub__, __rsub__ = _binary("Sub"), _binary("Sub", swapped=True)
    __truediv__ = _binary("Div")
    __matmul__ = _binary("MatMul")
    __le__ = _binary("LessOrEqual")
    __ge__ = _binary("GreaterOrEqual")

    def to(self, kind: int) -> "Value":
        return self.graph("Cast", self, to=kind)

    def floor(self) -> "Value":
        return self.graph("Floor", self)

    def sum(self, axis: int, keep: bool = False) -> "Value":
        return self.graph("ReduceSum", self, [axis], keepdims=int(keep))

    def reshape(self, *shape: int) -> "Value":
        """A 0 keeps that axis's length."""
        return self.graph("Reshape", self, shape)

    def take(self, columns: Any) -> "Value":
        return self.graph("Gather", self, columns, axis=1)

    def at(self, places: "Value") -> "Value":
        """Some elements of a vector. ONNX Runtime's Gather is slower at this."""
        return self.graph("GatherElements", self, places)

    def filled(self, fill: Any) -> "Value":
        return self.graph("Where", self.graph("IsNaN", self), fill, self)

    def clip(self, limit: float) -> "Value":
        """To ± `limit`. NaN stays NaN."""
        high = self.graph("Where", self >= limit, limit, self)
        return self.graph("Where", self <= -limit, -limit, high)


class Graph:
    """Call it with an operator's name, its inputs and its attributes, to add that operator.

    What is asked for twice is added once. An operator on constants alone goes outside every loop,
    where a runtime works it out once, as it opens the file.
    """

    def __init__(self, taken: Collection[str]) -> None:
        self._names = (name for n in count() if (name := f"_{n:x}") not in taken)
        self._scopes: list[_Scope] = [{}]  # the graph itself, and then each open loop
        self._inputs: list[onnx.ValueInfoProto] = []
        self._constants: dict[bytes, TensorProto] = {}
        self._bytes = 0

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> Value:
        return self.several(1, operator, *inputs, **attributes)[0]

    def input(self, name: str, kind: int) -> Value:
        self._inputs.append(helper.make_tensor_value_info(name, kind, ["rows", 1]))
        return Value(self, name)

    def constant(self, value: Any) -> Value:
        tensor = numpy_helper.from_array(np.asarray(value))
        if (key := self._key(tensor)) not in self._constants:
            tensor.name, self._constants[key] = next(self._names), tensor
            self._count(tensor)
        return Value(self, self._constants[key].name, fixed=True)

    def concat(self, blocks: Sequence[Value]) -> Value:
        return blocks[0] if len(blocks) == 1 else self("Concat", *blocks, axis=1)

    def rows(self, X: Value) -> Value:
        return self("Gather", self("Shape", X), 0)

    def in_blocks(
        self, inputs: Sequence[Value], width: int, body: Callable[[list[Value]], Value]
    ) -> Value:
        """`body` of a few rows of the inputs at a time, which bounds the memory of a large batch.

        It gives `width` doubles for each row.
        """
        rows = self.rows(inputs[0])
        blocks = (rows + (_BLOCK - 1)) / _BLOCK
        size = (rows + blocks - 1) / self("Max", blocks, 1)

        def block(turn: Value, go: Value) -> list[Value]:
            places = self("Min", self("Range", 0, size, 1) + turn * size, rows - 1)
            return [go, body([self("Gather", own, places) for own in inputs])]

        padded = self._loop(blocks, [], [DOUBLE], block)[0].reshape(-1, width)
        return self("Slice", padded, [0], rows.reshape(1), [0])

    def repeated(
        self, times: int, states: list[Value], kinds: list[int], step: Callable[..., list[Value]]
    ) -> list[Value]:
        """The `states`, which are of these `kinds`, after so many steps."""
        return self._loop(times, states, kinds, lambda _, go, *now: [go, *step(*now)])

    def while_(
        self, go: Any, states: list[Value], kinds: list[int], step: Callable[..., list[Value]]
    ) -> list[Value]:
        """As `repeated`, but each step first gives whether to `go` on."""
        return self._loop(Value(self, ""), states, kinds, lambda _, __, *now: step(*now), go)

    def model(self, result: Value, name: str, shape: list[Any], about: dict[str, str]) -> Any:
        nodes = [*self._scopes[0].values(), helper.make_node("Identity", [result.name], [name])]
        output = helper.make_tensor_value_info(name, DOUBLE, shape)
        constants = [*self._constants.values()]
        graph = helper.make_graph(nodes, "woodgrain", self._inputs, [output], constants)
        opsets = [helper.make_opsetid(*opset) for opset in _OPSETS.items()]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
        helper.set_model_props(model, about)
        return model

    def _loop(
        self,
        times: Any,
        states: list[Value],
        kinds: list[int],
        body: Callable[..., list[Value]],
        go: Any = True,
    ) -> list[Value]:
        self._scopes.append({})
        given = [Value(self, next(self._names)) for _ in range(2 + len(states))]
        results = [self("Identity", value) for value in body(*given)]

        def described(values: list[Value], kinds: list[int], scalars: int) -> list[Any]:
            return [
                helper.make_tensor_value_info(value.name, kind, [] if k < scalars else None)
                for k, (value, kind) in enumerate(zip(values, kinds, strict=False))
            ]

        ends = described(given, [INT, BOOL, *kinds], 2), described(results, [BOOL, *kinds], 1)
        graph = helper.make_graph([*self._scopes.pop().values()], next(self._names), *ends)
        return self.several(len(kinds), "Loop", times, go, *states, body=graph)

    def several(self, outputs: int, operator: str, *inputs: Any, **attributes: Any) -> list[Value]:
        """Add an operator with so many outputs."""
        values = [v if isinstance(v, Value) else self.constant(v) for v in inputs]
        for name, value in attributes.items():
            if isinstance(value, np.ndarray):
                attributes[name] = numpy_helper.from_array(value)
        domain = _ML if operator in _ML_OPERATORS else None
        node = helper.make_node(operator, [v.name for v in values], [], domain=domain, **attributes)
        fixed = operator not in ("Loop", "Identity") and all(value.fixed for value in values)
        key, scope = self._key(node), self._scopes[0 if fixed else -1]
        if key not in scope:
            node.output.extend(islice(self._names, outputs))
            # ONNX Runtime 1.21 refuses a graph in which it has fused operators that have no names.
            node.name, scope[key] = node.output[0], node
            if operator != "Loop":  # whose body is counted already
                self._count(node)
        return [Value(self, name, fixed) for name in scope[key].output]

    def _key(self, part: Any) -> bytes:
        return blake2b(part.SerializeToString()).digest()

    def _count(self, part: Any) -> None:
        self._bytes += part.ByteSize()
        check_size(self._bytes)


def check_size(size: int) -> None:
    """Refuse a file, or a table that a runtime would unpack from it, of this many bytes."""
    if size > _MOST_BYTES:
        raise InputError(
            "This model is too large for ONNX, which holds 2 GB at most. Fit it with fewer trees "
            "(--trees) or shallower ones (--max-depth)."
        )
