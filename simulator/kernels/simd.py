"""Vectors of floats for Numba kernels, which LLVM fits to whatever registers the processor has.

Inside a kernel, vectors take + - * / with each other and with numbers, and `a * b + c` is one
fused operation. Sizes are constants, in bytes, so a vector holds half as many float64 as float32.
Indices count the elements of a contiguous array, and are not checked.
"""

import operator
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer, infer_global
from numba.extending import lower_builtin, models, register_model

_CONTEXT: Any = cpu_target.target_context
_FEATURES: str = _CONTEXT.codegen().magic_tuple()[2]

REGISTER = 32  # bytes
WIDEST = 64 if "+avx512f" in _FEATURES else REGISTER  # for a loop that must fill the registers


class Vector(types.Type):
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"Vector({dtype}, {lanes})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.lanes))


class _Call(NamedTuple):
    """One use of an operation, while its code is being emitted."""

    context: Any
    builder: Any
    signature: Any
    values: list[Any]

    @property
    def lanes(self) -> int:
        return self.signature.return_type.lanes

    def address(self, lanes: int | None, array: int = 0, offset: Any = None) -> Any:
        """Point at the element given by argument `array` and the index that follows it."""
        kind, index_kind = self.signature.args[array : array + 2]
        data = self.context.make_array(kind)(self.context, self.builder, self.values[array]).data
        index = self.context.cast(self.builder, self.values[array + 1], index_kind, types.intp)
        index = index if offset is None else self.builder.add(index, offset)
        element = self.context.get_value_type(kind.dtype)
        target = ir.VectorType(element, lanes) if lanes else element
        return self.builder.bitcast(self.builder.gep(data, [index]), target.as_pointer())

    def shuffle(self, a: Any, b: Any, lanes: Iterable[int]) -> Any:
        lanes = list(lanes)
        return self.builder.shuffle_vector(a, b, ir.VectorType(ir.IntType(32), len(lanes))(lanes))

    def spread(self, number: Any, lanes: int | None = None) -> Any:
        one = ir.VectorType(number.type, 1)(ir.Undefined)
        one = self.builder.insert_element(one, number, ir.IntType(32)(0))
        return self.shuffle(one, one, [0] * (lanes or self.lanes))

    def vectors(self) -> list[Any]:
        """Return the arguments, with each number spread over the lanes."""
        like: Any = _lanewise(*self.signature.args)
        return [
            value
            if isinstance(kind, Vector)
            else self.spread(self.context.cast(self.builder, value, kind, like.dtype), like.lanes)
            for value, kind in zip(self.values, self.signature.args, strict=True)
        ]

    def bits(self, vector: Any) -> Any:
        """Read floats as integers. Those of one sign sort as their bits do."""
        width = 32 if isinstance(vector.type.element, ir.FloatType) else 64
        return self.builder.bitcast(vector, ir.VectorType(ir.IntType(width), vector.type.count))

    def llvm(self, name: str, *values: Any, result: Any = None) -> Any:
        """Call one of LLVM's own functions. By default, its result is like its first argument."""
        first = values[0].type
        if isinstance(first, ir.VectorType):
            name += f".v{first.count}{first.element.intrinsic_name}"
        kind = ir.FunctionType(result or first, [value.type for value in values])
        function = cgutils.get_or_insert_function(self.builder.module, kind, f"llvm.{name}")
        return self.builder.call(function, values)


def _define(function: Any, result: Callable[..., Any], emit: Any, *kinds: Any) -> None:
    """Teach Numba `function`: `result` gives its type from the arguments', and `emit` its code."""

    @infer
    class Typing(AbstractTemplate):
        key = function
        prefer_literal = True

        def generic(self, arguments: Any, keywords: Any) -> Any:
            kind = result(*arguments)
            return None if kind is None else kind(*arguments)

    infer_global(function, types.Function(Typing))
    for pattern in kinds or [(types.VarArg(types.Any),)]:
        lower_builtin(function, *pattern)(lambda *parts: emit(_Call(*parts)))


def _operation(result: Callable[..., Any]) -> Callable[[Callable[[_Call], Any]], Any]:
    def define(emit: Callable[[_Call], Any]) -> Any:
        _define(emit, result, emit)
        return emit

    return define


def _lanewise(*arguments: Any) -> Vector | None:
    return next((kind for kind in arguments if isinstance(kind, Vector)), None)


def _sized(source: Any, *arguments: Any) -> Vector | None:
    """The element type comes from the first argument, and the size from the last."""
    if isinstance(size := arguments[-1], types.IntegerLiteral):
        return Vector(source.dtype, size.literal_value * 8 // source.dtype.bitwidth)


def _arithmetic(instruction: str) -> Callable[[_Call], Any]:
    return lambda call: getattr(call.builder, instruction)(*call.vectors(), flags=["contract"])


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _function in getattr(operator, _name), getattr(operator, f"i{_name}"):
        _pairs = (Vector, Vector), (Vector, types.Number), (types.Number, Vector)
        _define(_function, _lanewise, _arithmetic(_instruction), *_pairs)


@_operation(lambda *arguments: _sized(*arguments) and types.intp)
def lanes(call: _Call) -> Any:
    """lanes(array, size): how many of the array's elements fill `size`, as a constant."""
    vector: Any = _sized(*call.signature.args)
    return call.context.get_constant(types.intp, vector.lanes)


@_operation(lambda array, index: array.dtype)
def item(call: _Call) -> Any:
    """item(array, index): array[index], without the test for a negative index."""
    return call.builder.load(call.address(None))


@_operation(_sized)
def load(call: _Call) -> Any:
    """load(array, index, size): the elements from `index` on."""
    return call.builder.load(call.address(call.lanes), align=1)


@_operation(_sized)
def splat(call: _Call) -> Any:
    """splat(array, index, size): one element, in every lane."""
    return call.spread(call.builder.load(call.address(None)))


@_operation(_sized)
def zeros(call: _Call) -> Any:
    """zeros(like, size): of the element type of an array or a vector."""
    return call.context.get_constant_null(call.signature.return_type)


@_operation(lambda *_: types.none)
def store(call: _Call) -> None:
    """store(array, index, vector)"""
    call.builder.store(call.values[2], call.address(call.signature.args[2].lanes), align=1)


@_operation(lambda: types.none)
def align_stack(call: _Call) -> None:
    """Call this first in a kernel: a spilled vector across two pages can slow it by a third."""
    anchor = cgutils.alloca_once(call.builder, ir.IntType(8))
    anchor.align = 64  # empty assembly uses it, so that it is not optimised away
    call.builder.asm(ir.FunctionType(ir.VoidType(), [anchor.type]), "", "r", [anchor], True)


@_operation(lambda *_: types.none)
def prefetch(call: _Call) -> None:
    """prefetch(array, index, size): start bringing those elements into the cache."""
    word, address = ir.IntType(32), call.builder.bitcast(call.address(None), cgutils.voidptr_t)
    for offset in range(0, call.signature.args[2].literal_value, 128):  # lines come in pairs
        line, to_read_and_keep = call.builder.gep(address, [word(offset)]), map(word, (0, 3, 1))
        call.llvm("prefetch.p0", line, *to_read_and_keep, result=ir.VoidType())


@_operation(_lanewise)
def where_less(call: _Call) -> Any:
    """where_less(a, b, then, otherwise): in each lane, `then` if a < b."""
    a, b, then, otherwise = call.vectors()
    return call.builder.select(call.builder.fcmp_ordered("<", a, b), then, otherwise)


@_operation(lambda *_: types.int64)
def less_bits(call: _Call) -> Any:
    """less_bits(a, b): an integer whose bit k says whether a < b in lane k."""
    less = call.builder.fcmp_ordered("<", *call.vectors())
    bits = call.builder.bitcast(less, ir.IntType(less.type.count))
    return call.builder.zext(bits, ir.IntType(64))


@_operation(_lanewise)
def fma(call: _Call) -> Any:
    """fma(a, b, c): a * b + c, fused even where the product has another use."""
    return call.llvm("fmuladd", *call.vectors())


@_operation(_lanewise)
def absolute(call: _Call) -> Any:
    return call.llvm("fabs", *call.vectors())


@_operation(_lanewise)
def sqrt(call: _Call) -> Any:
    return call.llvm("sqrt", *call.vectors())


@_operation(_lanewise)
def larger_magnitude(call: _Call) -> Any:
    """larger_magnitude(a, b): the larger of |a| and |b| in each lane. NaN beats any number."""
    a, b = (call.bits(call.llvm("fabs", vector)) for vector in call.values)
    return call.builder.bitcast(call.llvm("umax", a, b), call.values[0].type)


@_operation(lambda vector: vector.dtype)
def largest_magnitude(call: _Call) -> Any:
    """largest_magnitude(vector): likewise, over its lanes."""
    bits = call.bits(call.llvm("fabs", call.values[0]))
    largest = call.llvm("vector.reduce.umax", bits, result=bits.type.element)
    return call.builder.bitcast(largest, call.values[0].type.element)


@_operation(_lanewise)
def clamp(call: _Call) -> Any:
    """clamp(vector, low, high), for low < 0 < high. NaN goes to one end."""
    builder, (vector, low, high) = call.builder, call.vectors()
    if call.signature.return_type.dtype.bitwidth == 32:  # as integers, which more units can compare
        below_high = call.llvm("smin", call.bits(vector), call.bits(high))
        return builder.bitcast(call.llvm("umin", below_high, call.bits(low)), vector.type)
    vector = builder.select(builder.fcmp_ordered("<", vector, high), vector, high)
    return builder.select(builder.fcmp_ordered(">", vector, low), vector, low)


@_operation(_lanewise)
def mantissa_to_exponent(call: _Call) -> Any:
    """Shift each float's lowest bits into its exponent, which makes a power of two."""
    bits = call.bits(call.values[0])
    shift = bits.type([23 if bits.type.element.width == 32 else 52] * call.lanes)
    return call.builder.bitcast(call.builder.shl(bits, shift), call.values[0].type)


@_operation(_sized)
def tile(call: _Call) -> Any:
    """tile(vector, size): a b c a b c"""
    vector, lanes = call.values[0], call.signature.args[0].lanes
    return call.shuffle(vector, vector, (lane % lanes for lane in range(call.lanes)))


def _one_register(vector: Any, *_: Any) -> Vector | None:
    return _sized(vector, types.literal(REGISTER))


def _registers(call: _Call, vector: Any) -> list[Any]:
    starts = range(0, vector.type.count, call.lanes)
    return [call.shuffle(vector, vector, range(start, start + call.lanes)) for start in starts]


@_operation(_one_register)
def fold(call: _Call) -> Any:
    """fold(vector): the sum of its registers."""
    return reduce(call.builder.fadd, _registers(call, call.values[0]))


@_operation(_one_register)
def dot(call: _Call) -> Any:
    """dot(a, b): fold(a * b), fused."""
    first, *others = zip(*(_registers(call, vector) for vector in call.values), strict=True)
    total = call.builder.fmul(*first)
    for a, b in others:
        total = call.llvm("fmuladd", a, b, total)
    return total


def _transposed(call: _Call, lines: list[Any]) -> list[Any]:
    side = len(lines)
    for block in (block for block in (4, 2, 1) if block < side):
        for upper in (number for number in range(side) if not number & block):
            a, b = lines[upper], lines[upper + block]
            picks = [side + lane - block if lane & block else lane for lane in range(side)]
            lines[upper] = call.shuffle(a, b, picks)
            lines[upper + block] = call.shuffle(a, b, (pick + block for pick in picks))
    return lines


@_operation(_one_register)
def sum_each(call: _Call) -> Any:
    """sum_each(array, index): in lane k, the sum from left to right of the k-th register there."""
    offsets = (ir.IntType(64)(line * call.lanes) for line in range(call.lanes))
    lines = [call.builder.load(call.address(call.lanes, 0, offset), align=1) for offset in offsets]
    return reduce(call.builder.fadd, _transposed(call, lines))


@_operation(lambda *_: types.none)
def transpose(call: _Call) -> None:
    """transpose(source, j, target, i, source_lines, i, target_lines, j): for a register's worth of
    each of i and j from those on, target[target_lines[j] + i] = source[source_lines[i] + j]."""
    builder, side = call.builder, 8 * REGISTER // call.signature.args[0].dtype.bitwidth

    def line(array: int, number: int) -> Any:
        start = builder.load(call.address(None, array + 4, ir.IntType(64)(number)))
        return call.address(side, array, start)

    lines = [builder.load(line(0, number), align=1) for number in range(side)]
    for number, vector in enumerate(_transposed(call, lines)):
        builder.store(vector, line(2, number), align=1)
