"""Compile a kernel by running its Python once, on values that write down what is done to them.

So Python's own `if` and `for` shape the code, while `when` and `span` become its branches and
loops. This takes a small part of Numba's time, and so needs no cache on disk.
"""

import ctypes
import os
import struct
from array import array
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import cache
from itertools import count
from threading import Lock
from typing import Any

import numpy as np
from llvmlite import binding, ir

from .values import BUILDER, DOUBLE, WHOLE, Array, Value, alike, cast, emit

_ENTRY = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)
_FLOATS = {"f": ir.FloatType(), "d": DOUBLE}


class Variable(Value):
    """A value that a loop or a branch can change."""

    def __init__(self, first: Any) -> None:
        builder, (first,) = BUILDER.get(), alike(first)
        here, self.type = builder.block, first.type
        builder.position_at_start(builder.function.entry_basic_block)
        self._place = builder.alloca(first.type)
        builder.position_at_end(here)
        self.set(first)

    @property
    def code(self) -> Any:
        return BUILDER.get().load(self._place)

    def get(self) -> Value:
        """Return the value as it is now."""
        return Value(self.code)

    def set(self, x: Any) -> None:
        emit("store", cast(x, self.element, self.lanes), self._place)


def when(condition: Value) -> Any:
    """Use it in a `with`."""
    return BUILDER.get().if_then(condition.code)


def maybe(condition: Any, action: Callable[..., None], *arguments: Any) -> None:
    """Act if the condition holds. For Python's own False, the kernel has no code at all."""
    if condition is not False:
        with nullcontext() if condition is True else when(condition):
            action(*arguments)


def either(condition: Value, then: Callable[[], Value], otherwise: Callable[[], Value]) -> Value:
    """Compute only the one that is needed."""
    with BUILDER.get().if_else(condition.code) as (yes, no):
        with yes:
            result = Variable(then())
        with no:
            result.set(otherwise())
    return result.get()


def require(condition: Value) -> None:
    """Unless it holds, the kernel stops here and returns False."""
    with when(condition == 0):
        emit("ret", WHOLE(0))


def repeat(condition: Callable[[], Value]) -> Iterator[None]:
    """Use it in a `for`, as a while loop."""
    builder = BUILDER.get()
    builder.branch(test := builder.append_basic_block())
    builder.position_at_end(test)
    going = condition().code
    body, after = builder.append_basic_block(), builder.append_basic_block()
    builder.cbranch(going, body, after)
    builder.position_at_end(body)
    yield
    builder.branch(test)
    builder.position_at_end(after)


def span(start: Any, stop: Any, step: Any = 1) -> Iterator[Value]:
    """Like `range`, upwards."""
    index = Variable(start)
    for _ in repeat(lambda: index < stop):
        yield index.get()
        index.set(index + step)


class Fixed:
    """Some of a kernel's arguments, which are looked through once and then serve many calls."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments, self.kinds, self.words, self._arrays = arguments, [], array("q"), []
        self._note(arguments)

    def _note(self, arguments: tuple[Any, ...]) -> None:
        for x in arguments:
            if isinstance(x, np.ndarray):
                self._arrays.append(x := np.ascontiguousarray(x))  # which must outlive the call
                self.words.extend((x.ctypes.data, x.size))
                self.kinds.append(x.dtype)
            elif isinstance(x, int | float):
                self.words.frombytes(struct.pack("d" if isinstance(x, float) else "q", x))
                self.kinds.append(type(x))
            elif isinstance(x, Fixed):
                self.words += x.words
                self.kinds += x.kinds
            elif isinstance(x, tuple):
                self._note(x)
            else:
                self.kinds.append(x)

    def __reduce__(self) -> tuple[Any, ...]:
        return Fixed, self.arguments  # a copy's arrays have other addresses


class kernel:
    """Arguments are arrays, ints, floats and named tuples of them. Any other is a constant.

    A kernel is compiled once for each set of types and constants. It runs without the GIL, and
    says whether it reached its end. It must write only to contiguous arrays: others are copied.
    """

    def __init__(self, function: Callable[..., None]) -> None:
        self._function, self._lock = function, Lock()
        self.versions: dict[tuple[Any, ...], tuple[Any, Any]] = {}

    def __call__(self, *arguments: Any) -> bool:
        given = Fixed(*arguments)
        with self._lock:
            if (version := self.versions.get(key := tuple(given.kinds))) is None:
                version = self.versions[key] = _compiled(self._traced(arguments))
        return bool(version[0](given.words.buffer_info()[0]))

    def address(self, *arguments: Any) -> int:
        """Compile it for another kernel to call. The code lasts as long as this object."""
        self.versions[()] = function, _ = _compiled(self._traced(arguments))
        return ctypes.cast(function, ctypes.c_void_p).value or 0

    def _traced(self, arguments: tuple[Any, ...]) -> str:
        kind = ir.FunctionType(WHOLE, [WHOLE.as_pointer()])
        function = ir.Function(ir.Module(), kind, "kernel")
        function.attributes.add("nounwind")  # llvmlite writes the next only beside another
        function.attributes.alignstack = 64  # a spilled vector across two pages is slow
        BUILDER.set(ir.IRBuilder(function.append_basic_block()))
        given = Array(Value(function.args[0]), WHOLE)
        words = (given[index] for index in count())

        def traced(x: Any) -> Any:
            if isinstance(x, np.ndarray):
                element = _FLOATS.get(x.dtype.char) or ir.IntType(8 * x.itemsize)
                pointer = emit("inttoptr", next(words), element.as_pointer())
                return Array(pointer, element, next(words))
            if isinstance(x, float):
                return emit("bitcast", next(words), DOUBLE)
            return next(words) if isinstance(x, int) else x

        self._function(*_mapped(traced, arguments))
        emit("ret", WHOLE(1))
        return str(function.module)


def _mapped(function: Callable[[Any], Any], x: Any) -> Any:
    if not isinstance(x, tuple):
        return function(x)
    parts = (part for one in x for part in (one.arguments if isinstance(one, Fixed) else [one]))
    return getattr(x, "_make", tuple)([_mapped(function, part) for part in parts])


@cache
def processor() -> tuple[str, str]:
    """Return LLVM's name for it, and its features. Numba's variable can name another."""
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    if name := os.environ.get("NUMBA_CPU_NAME"):
        return name, os.environ.get("NUMBA_CPU_FEATURES", "")
    try:
        return binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    except RuntimeError:  # not every system lists them
        return binding.get_host_cpu_name(), ""


def register_bytes() -> int:
    """Where the registers are narrower, LLVM splits a vector of 32 bytes."""
    return 64 if "+avx512f" in processor()[1] else 32


def _compiled(code: str) -> tuple[Any, Any]:
    """Return a function, and the engine whose memory holds it."""
    name, features = processor()
    target = binding.Target.from_triple(binding.get_process_triple())
    machine = target.create_target_machine(name, features, opt=1, jit=True)
    module = binding.parse_assembly(code, binding.create_context())
    module.triple, module.data_layout = target.triple, str(machine.target_data)
    passes = binding.create_pass_builder(machine, binding.create_pipeline_tuning_options(1))
    if hasattr(manager := binding.create_new_module_pass_manager(), "add_sroa_pass"):
        manager.add_sroa_pass()  # puts variables in registers, which is nearly all that is needed
        manager.add_simplify_cfg_pass()
        manager.add_loop_rotate_pass()
    else:  # llvmlite 0.44 has that only among many slower passes
        manager = passes.getModulePassManager()
    manager.run(module, passes)
    engine = binding.create_mcjit_compiler(module, machine)
    engine.finalize_object()
    function = _ENTRY(engine.get_function_address("kernel"))
    engine.remove_module(module)  # or the collector may free its context first, and crash
    return function, engine
