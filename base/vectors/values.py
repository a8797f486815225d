"""Numbers and vectors that stand for those of a kernel. Arithmetic on them writes LLVM's code.

A number mixes with a vector as if it were in every lane, and a whole number with a float as a
float. Indices count the elements of a contiguous array, and are not checked.
"""

from collections.abc import Iterable
from contextvars import ContextVar
from functools import cache
from typing import Any

from llvmlite import ir

BUILDER: ContextVar[Any] = ContextVar("builder")
WHOLE, WORD, DOUBLE = ir.IntType(64), ir.IntType(32), ir.DoubleType()


def emit(instruction: str, *operands: Any) -> "Value":
    operands = tuple(x.code if isinstance(x, Value) else x for x in operands)
    return Value(getattr(BUILDER.get(), instruction)(*operands))


def _operator(whole: str, real: str = "", swapped: bool = False) -> Any:
    def method(a: "Value", b: Any) -> "Value":
        a, b = alike(b, a) if swapped else alike(a, b)
        return emit(real if a.is_float else whole, a, b)

    return method


def _comparison(symbol: str) -> Any:
    def method(a: "Value", b: Any) -> "Value":
        a, b = alike(a, b)
        return emit("fcmp_ordered" if a.is_float else "icmp_signed", symbol, a, b)

    return method


class Value:
    def __init__(self, code: Any) -> None:
        self._code, self.type = code, code.type

    @property
    def code(self) -> Any:
        return self._code

    @property
    def lanes(self) -> int:
        """A plain number has 0."""
        return getattr(self.type, "count", 0)

    @property
    def element(self) -> Any:
        return getattr(self.type, "element", self.type)

    @property
    def is_float(self) -> bool:
        return not isinstance(self.element, ir.IntType)

    @property
    def bits(self) -> int:
        """In each lane."""
        return getattr(self.element, "width", 32 if self.element == ir.FloatType() else 64)

    def __bool__(self) -> bool:
        raise TypeError("only the kernel will know this value; use `when` or `where`")

    __add__ = __radd__ = _operator("add", "fadd")
    __mul__ = __rmul__ = _operator("mul", "fmul")
    __sub__, __rsub__ = _operator("sub", "fsub"), _operator("sub", "fsub", True)
    __truediv__, __rtruediv__ = _operator("", "fdiv"), _operator("", "fdiv", True)
    __and__, __or__, __xor__ = _operator("and_"), _operator("or_"), _operator("xor")
    __lshift__, __rlshift__ = _operator("shl"), _operator("shl", swapped=True)
    __rshift__ = _operator("lshr")
    __lt__, __le__, __gt__, __ge__ = map(_comparison, ["<", "<=", ">", ">="])
    __eq__: Any = _comparison("==")
    __ne__: Any = _comparison("!=")

    def __neg__(self) -> "Value":
        return emit("fneg", self)

    def __abs__(self) -> "Value":
        return call("fabs", self)


def _shaped(element: Any, lanes: int) -> Any:
    return ir.VectorType(element, lanes) if lanes else element


def cast(x: Any, element: Any, lanes: int = 0) -> Value:
    """Convert a value or a Python number, and put it in so many lanes if it has none."""
    if not isinstance(x, Value):
        x = Value(element(x))
    elif x.element != element:
        new = Value(element(0))
        grow, shrink = ("fpext", "fptrunc") if x.is_float else ("zext", "trunc")
        how = "sitofp" if x.is_float != new.is_float else grow if x.bits < new.bits else shrink
        x = emit(how, x, _shaped(element, x.lanes))
    if x.lanes or not lanes:
        return x
    return shuffle([0] * lanes, emit("insert_element", _shaped(element, 1)(None), x, WORD(0)))


def alike(*values: Any) -> list[Value]:
    """Give all the type of the first vector, or else of the first float, or else int64."""
    known = [x for x in values if isinstance(x, Value)] or [Value(WHOLE(0))]
    like = max(known, key=lambda x: (x.lanes, x.is_float, not x.is_float and x.bits))
    return [cast(x, like.element, like.lanes) for x in values]


def shuffle(picks: Iterable[int], a: Value, b: Value | None = None) -> Value:
    """Take the given lanes of `a` and then `b`."""
    return emit("shuffle_vector", a, a if b is None else b, _mask(*picks))


@cache
def _mask(*picks: int) -> Any:
    return _shaped(WORD, len(picks))(picks)


def where(condition: Value, then: Any, otherwise: Any, like: Any = 0) -> Value:
    return emit("select", condition, *alike(then, otherwise, like)[:2])


def minimum(a: Any, b: Any) -> Value:
    """Here and in `maximum`, NaN gives `b`."""
    a, b = alike(a, b)
    return where(a < b, a, b)


def maximum(a: Any, b: Any) -> Value:
    a, b = alike(a, b)
    return where(b < a, a, b)


def clamp(x: Value, low: Any, high: Any) -> Value:
    return maximum(minimum(x, high), low)


def fma(a: Any, b: Any, c: Any) -> Value:
    """Return a * b + c, in one operation where the processor has it."""
    return call("fmuladd", *alike(a, b, c))


def sqrt(x: Value) -> Value:
    return call("sqrt", x)


def as_bits(conditions: Value) -> Value:
    """Return a whole number, with a bit for each lane."""
    return cast(emit("bitcast", conditions, ir.IntType(conditions.lanes)), WHOLE)


def bits_of(x: Value) -> Value:
    """Read each float as a whole number."""
    return emit("bitcast", x, _shaped(ir.IntType(x.bits), x.lanes))


def floats_of(x: Value) -> Value:
    return emit("bitcast", x, _shaped(ir.FloatType() if x.bits == 32 else DOUBLE, x.lanes))


def greatest(x: Value) -> Value:
    """Return the greatest of a vector's whole numbers."""
    return intrinsic(f"vector.reduce.smax.v{x.lanes}i{x.bits}", x.element, x)


def call(name: str, *values: Value) -> Value:
    """Call one of LLVM's own functions, whose result is like its first argument."""
    like = values[0]
    lanes, kind = f"v{like.lanes}" if like.lanes else "", "f" if like.is_float else "i"
    return intrinsic(f"{name}.{lanes}{kind}{like.bits}", like.type, *values)


def intrinsic(name: str, result: Any, *values: Value) -> Value:
    module, name = BUILDER.get().module, f"llvm.{name}"
    if name not in module.globals:
        ir.Function(module, ir.FunctionType(result, [x.type for x in values]), name)
    return emit("call", module.globals[name], [x.code for x in values])


class Array:
    """Indexing gives one number, and assigning takes a number or a vector."""

    def __init__(self, pointer: Value, element: Any, size: Any = None) -> None:
        self._pointer, self.element, self.size = pointer, element, size

    def fit(self, size: int) -> int:
        """Return how many elements fill so many bytes."""
        return 8 * size // Value(self.element(0)).bits

    def after(self, index: Any) -> "Array":
        return Array(emit("gep", self._pointer, [cast(index, WHOLE).code]), self.element)

    def _place(self, index: Any, lanes: int) -> Value:
        pointer = self.after(index)._pointer
        return emit("bitcast", pointer, _shaped(self.element, lanes).as_pointer())

    def load(self, index: Any, lanes: int) -> Value:
        return emit("load", self._place(index, lanes), "", 1)

    def prefetch(self, index: Any, size: int) -> None:
        """Start bringing so many bytes into the cache. They need not be in the array."""
        start = emit("bitcast", self.after(index)._pointer, ir.IntType(8).as_pointer())
        to_read_and_keep = [Value(WORD(k)) for k in (0, 3, 1)]
        for offset in range(0, size, 128):  # lines come in pairs
            line = emit("gep", start, [WHOLE(offset)])
            intrinsic("prefetch.p0", ir.VoidType(), line, *to_read_and_keep)

    def __getitem__(self, index: Any) -> Value:
        x = self.load(index, 0)
        return x if x.is_float else cast(x, WHOLE)

    def __setitem__(self, index: Any, x: Any) -> None:
        x = cast(x, self.element)
        emit("store", x, self._place(index, x.lanes), 1)
