"""Short LLVM code for what kernels do most: index an array, take its length, and start a loop.

Numba unpacks an array through memory at each use, in 30 instructions for an item and 140 for a
slice, and every later stage of compiling pays for them. These mean the same in a quarter as many.
Whatever they do not cover is left to Numba.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, ir_utils
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering
from numba.np.arrayobj import load_item, store_item

_ZERO = cgutils.intp_t(0)


def _parts(index: Any) -> tuple[Any, ...]:
    return tuple(index) if isinstance(index, types.BaseTuple) else (index,)


class _Lower(Lower):
    def lower_getitem(self, resty: Any, expr: Any, value: Any, index: Any, signature: Any) -> Any:
        kind, result = signature.args[0], signature.return_type
        if not self._is_plain(*signature.args):
            return super().lower_getitem(resty, expr, value, index, signature)
        array = self._cast_var(value, kind)
        address, shape = self._locate(kind, array, index, signature.args[1])
        if shape:
            found = self._view(kind, array, result, address, shape)
        else:
            found = load_item(self.context, self.builder, kind, address)
        return self.context.cast(self.builder, found, result, resty)

    def lower_setitem(self, target: Any, index: Any, value: Any, signature: Any) -> Any:
        kind, where, _ = signature.args
        if not (
            self._is_plain(kind, where)
            and sum(isinstance(part, types.Integer) for part in _parts(where)) == kind.ndim
            and isinstance(self.typeof(value.name), types.Number | types.Boolean)
        ):
            return super().lower_setitem(target, index, value, signature)
        address, _ = self._locate(kind, self._cast_var(target, kind), index, where)
        given = self._cast_var(value, signature.args[2])
        item = self.context.cast(self.builder, given, signature.args[2], kind.dtype)
        return store_item(self.context, self.builder, kind, item, address)

    def lower_call(self, resty: Any, expr: Any) -> Any:
        if self._callee(expr) is len and len(expr.args) == 1:
            kind = self.typeof(expr.args[0].name)
            if type(kind) is types.Array and kind.ndim:
                length = self._field(kind, self.loadvar(expr.args[0].name), "shape", 0)
                return self.context.cast(self.builder, length, types.intp, resty)
        return super().lower_call(resty, expr)

    def lower_expr(self, resty: Any, expr: Any) -> Any:
        if expr.op == "getiter" and resty == types.range_iter64_type:
            made = ir_utils.guard(ir_utils.get_definition, self.func_ir, expr.value)
            if self._callee(made) is range and len(made.args) < 3 and not made.vararg:
                return self._count_up(resty, self.loadvar(expr.value.name))
        return super().lower_expr(resty, expr)

    def _callee(self, expr: Any) -> Any:
        called = getattr(expr, "op", None) == "call" and self.typeof(expr.func.name)
        return getattr(called, "typing_key", None)

    def _is_plain(self, kind: Any, index: Any) -> bool:
        """Whether this indexes a C array by integers, and then by at most one slice of step 1."""
        parts = _parts(index)
        whole = parts[:-1] if parts[-1:] == (types.slice2_type,) else parts
        return (
            type(kind) is types.Array
            and kind.layout == "C"
            and not self.context.enable_boundscheck
            and all(isinstance(part, types.Integer) for part in whole)
        )

    def _field(self, kind: Any, array: Any, name: str, *axis: int) -> Any:
        place = self.context.data_model_manager[kind].get_field_position(name)
        return self.builder.extract_value(array, [place, *axis])

    def _locate(self, kind: Any, array: Any, index: Any, where: Any) -> tuple[Any, list[Any]]:
        """The address of what an index picks, and its shape, which is empty for one item."""
        builder, value = self.builder, self._cast_var(index, where)
        values = cgutils.unpack_tuple(builder, value) if _parts(where) != (where,) else [value]
        sizes = [self._field(kind, array, "shape", axis) for axis in range(kind.ndim)]
        shape, offset = sizes[len(values) :], None
        for axis, (part, given) in enumerate(zip(_parts(where), values, strict=True)):
            if part == types.slice2_type:
                start, stop = (
                    self._clipped(builder.extract_value(given, end), sizes[axis]) for end in (0, 1)
                )
                shape.insert(0, self._at_least_zero(builder.sub(stop, start)))
            else:
                wide = types.intp if part.signed else types.uintp
                start = self.context.cast(builder, given, part, wide)
                start = self._wrapped(start, sizes[axis]) if part.signed else start
            for size in sizes[axis + 1 :]:
                start = builder.mul(start, size)
            offset = start if offset is None else builder.add(offset, start)
        return builder.gep(self._field(kind, array, "data"), [offset or _ZERO]), shape

    def _wrapped(self, index: Any, size: Any) -> Any:
        negative = self.builder.icmp_signed("<", index, _ZERO)
        return self.builder.select(negative, self.builder.add(index, size), index)

    def _clipped(self, end: Any, size: Any) -> Any:
        end = self._at_least_zero(self._wrapped(end, size))
        return self.builder.select(self.builder.icmp_signed("<", end, size), end, size)

    def _at_least_zero(self, value: Any) -> Any:
        return self.builder.select(self.builder.icmp_signed(">", value, _ZERO), value, _ZERO)

    def _view(self, kind: Any, array: Any, result: Any, address: Any, shape: list[Any]) -> Any:
        builder, count = self.builder, shape[0]
        for size in shape[1:]:
            count = builder.mul(count, size, flags=["nsw"])
        axes = range(kind.ndim - len(shape), kind.ndim)
        strides = [self._field(kind, array, "strides", axis) for axis in axes]
        return self._struct(
            result,
            **{name: self._field(kind, array, name) for name in ("meminfo", "parent", "itemsize")},
            data=address,
            nitems=count,
            shape=cgutils.pack_array(builder, shape),
            strides=cgutils.pack_array(builder, strides),
        )

    def _count_up(self, kind: Any, bounds: Any) -> Any:
        """The iterator of a range of step 1."""
        builder = self.builder
        start, stop = (builder.extract_value(bounds, end) for end in (0, 1))
        count = self._at_least_zero(builder.sub(stop, start))
        cells = {name: cgutils.alloca_once(builder, start.type) for name in ("iter", "count")}
        builder.store(start, cells["iter"])
        builder.store(count, cells["count"])
        return self._struct(kind, stop=stop, step=start.type(1), **cells)

    def _struct(self, kind: Any, **fields: Any) -> Any:
        model = self.context.data_model_manager[kind]
        made = ir.Constant(model.get_value_type(), None)
        for name, value in fields.items():
            made = self.builder.insert_value(made, value, model.get_field_position(name))
        return made


@register_pass(mutates_CFG=False, analysis_only=True)
class LeanLowering(NativeLowering):
    _name = "lean_lowering"
    lowering_class = _Lower
