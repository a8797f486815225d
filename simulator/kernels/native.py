"""Compile steps to straight-line machine code, which keeps signals in registers.

It is up to three times as quick as taking the steps one by one, but LLVM needs as long for a step
as it takes to run that step on ten thousand tiles.
"""

from functools import partial
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numpy.typing import NDArray

from ...logic.tiles import TILE
from .simd import _Call, _operation, align_stack
from .ternary import emit

_WORD, _NUMBER = ir.IntType(64), ir.IntType(32)
_FUNCTION = ir.FunctionType(ir.VoidType(), [_WORD.as_pointer()])


def compiled(steps: NDArray, stored: NDArray) -> tuple[int, object]:
    """Return the address of a function of the slots, and what must be held while it is in use.

    It takes a tile through the steps, a vector at a time, and writes only those to be `stored`.
    """
    context: Any = cpu_target.target_context
    triple, cpu, features = context.codegen().magic_tuple()
    has_tables = "+avx512f" in features.split(",")
    vector = ir.VectorType(_WORD, 8 if has_tables else 4)
    function = ir.Function(module := ir.Module(), _FUNCTION, "steps")
    builder = ir.IRBuilder(function.append_basic_block())
    align_stack(_Call(None, builder, None, []))
    with_table = ir.FunctionType(vector, [vector, vector, vector, _NUMBER])
    values: dict[int, Any] = {}

    def address(slot: int) -> Any:
        return builder.gep(start, [_WORD(slot // vector.count)])

    def read(sources: list[int], place: int) -> Any:
        if (slot := sources[place]) not in values:
            values[slot] = builder.load(address(slot))
        return values[slot]

    with cgutils.for_range(builder, _WORD(TILE // 8 // vector.count)) as loop:
        start = builder.gep(builder.bitcast(function.args[0], vector.as_pointer()), [loop.index])
        for (*sources, target, table), is_stored in zip(steps.tolist(), stored, strict=True):
            if has_tables and sources[2]:  # LLVM is slow to find this instruction, and may miss it
                name = "llvm.x86.avx512.pternlog.q.512"
                instruction = cgutils.get_or_insert_function(module, with_table, name)
                given = [read(sources, place) for place in range(3)]
                values[target] = builder.call(instruction, [*given, _NUMBER(table)])
            else:
                values[target] = emit(builder, vector, table, partial(read, sources))
            if is_stored:
                builder.store(values[target], address(target))
    builder.ret_void()
    machine = binding.Target.from_triple(triple).create_target_machine(cpu, features, jit=True)
    engine = binding.create_mcjit_compiler(binding.parse_assembly(str(module)), machine)
    engine.finalize_object()
    return engine.get_function_address(function.name), engine


@_operation(lambda *_: types.none)
def run_compiled(call: _Call) -> None:
    """run_compiled(slots, 0, address)"""
    function = call.builder.inttoptr(call.values[2], _FUNCTION.as_pointer())
    call.builder.call(function, [call.address(None)])
