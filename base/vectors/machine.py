"""Jumps, stores and hints for kernels that work close to the processor."""

from collections.abc import Callable, Iterator, Sequence

from .tracing import Variable, register_bytes, repeat
from .values import BUILDER, WORD, Array, Value, emit, intrinsic


def count_while(condition: Callable[[Value], Value]) -> Iterator[Value]:
    """Use it in a `for`, to count from 0 for as long as the condition holds of the count."""
    index = Variable(0)
    for _ in repeat(lambda: condition(index.get())):
        yield index.get()
        index.set(index + 1)


def cases(x: Value, options: Sequence[int]) -> Iterator[int]:
    """Use it in a `for`, to write code for each option. The kernel jumps to that of `x`."""
    builder = BUILDER.get()
    switch = builder.switch(x.code, after := builder.append_basic_block())
    for option in options:
        switch.add_case(x.type(option), block := builder.append_basic_block())
        builder.position_at_end(block)
        yield option
        builder.branch(after)
    builder.position_at_end(after)


def call(address: Value) -> None:
    """Run another kernel, whose arguments are the first of this one's."""
    function = BUILDER.get().function
    emit("call", emit("inttoptr", address, function.ftype.as_pointer()), function.args)


def stream(array: Array, index: Value, x: Value) -> None:
    """Store whole cache lines, without first reading them.

    Other threads see them once this one has taken a lock, as it does to return to Python.
    """
    builder = BUILDER.get()
    store = builder.store(x.code, array._place(index, x.lanes).code, align=64)
    store.set_metadata("nontemporal", builder.module.add_metadata([WORD(1)]))


def has_lookup() -> bool:
    return register_bytes() == 64


def lookup(table: int, a: Value, b: Value, c: Value) -> Value:
    """Apply a table to three vectors of 512 bits in one instruction, given `has_lookup`."""
    return intrinsic("x86.avx512.pternlog.q.512", a.type, a, b, c, Value(WORD(table)))
