"""A training job as the kernel sees it: arrays and numbers, which can go to another machine.

A register holds one signal on some rows, each for `width` runs side by side. A block is four
registers. With many rows the width is 1, and with few, other runs fill the spare lanes.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base import CircuitError, limits
from ...base.vectors.tracing import register_bytes
from ...simulator import Network
from ..examples import Examples
from ..readout import Readout
from ..runs import curve_epochs
from ..settings import Settings
from ..unrolling import as_rows, unrolled
from .layout import Layout, layout
from .shapes import shapes_of

_REGISTERS = 4  # in a block
_SIDE_BY_SIDE = 2**15  # the most parameters, over the runs, so that they stay in the cache


@dataclass(frozen=True)
class Form:
    """What is compiled into the kernel. It does not depend on the runs, and so nor do results."""

    lanes: int  # in a register
    width: int
    bundle: int  # neurons whose sums fit in the registers together
    optimizer: str
    matched: bool  # is the loss one that gives δ without a slope, as cross-entropy does?

    @property
    def block(self) -> int:
        return _REGISTERS * self.lanes

    @property
    def rows(self) -> int:
        """In a block."""
        return self.block // self.width


class Problem(NamedTuple):
    """Where a field is None, the kernel has none of the code for it."""

    form: Form
    net: Layout
    shapes: NDArray[np.floating] | None  # each signal's activation, unless all is plain sigmoids
    examples: NDArray[np.floating]  # (inputs then targets then care, column)
    column: int  # the training rows and then any held out, each followed by a block of zeros
    rows: int
    held_out: int
    batch: int | None  # rows in a step, unless that is all
    stops: NDArray[np.int64]  # the epochs on a loss curve, which end with the last
    rate: float
    momentum: float
    tolerance: float
    decays: NDArray[np.floating] | None  # for each slot of each run

    @property
    def parameters(self) -> int:
        return len(self.net.slots)


def problem(
    network: Network, examples: Examples, settings: Settings, held_out: Examples | None = None
) -> Problem:
    whole, dtype, rows = unrolled(network, examples), np.dtype(settings.dtype), len(examples.rows)
    step = min(settings.batch or rows, rows)
    form = _form(settings, step, len(network.wiring.parameters()))
    net = layout(network.wiring, whole, form.block, form.bundle, form.width)
    decays = np.zeros((net.room, form.width), dtype)
    decays[net.slots[: len(network.wiring.weights)]] = settings.weight_decay
    parts = [as_rows(network, part) for part in filter(None, [examples, held_out])]
    table, every = _columns(parts, form.rows, dtype), np.arange(whole.wiring.signals)
    return Problem(
        form=form,
        net=net,
        shapes=None if whole.wiring.is_plain else shapes_of(Readout(whole.wiring, every), dtype),
        examples=table,
        column=table.shape[1],
        rows=rows,
        held_out=len(held_out.rows) if held_out else 0,
        batch=step if step < rows else None,
        stops=curve_epochs(settings.epochs),
        rate=float(settings.rate),
        momentum=float(settings.momentum),
        tolerance=Readout.of(network).within(settings.tolerance),
        decays=decays if settings.weight_decay else None,
    )


def _form(settings: Settings, rows: int, parameters: int) -> Form:
    register, size = register_bytes(), np.dtype(settings.dtype).itemsize
    width = lanes = register // size
    while width > 1 and (rows * width > _REGISTERS * lanes or parameters * width > _SIDE_BY_SIDE):
        width //= 2
    return Form(lanes, width, register // 16, settings.optimizer, settings.loss != "mse")


def _columns(parts: list[tuple[NDArray, ...]], spare: int, dtype: np.dtype) -> NDArray[np.floating]:
    """Each part has inputs, targets and care."""
    if not all(float(np.abs(part[0]).max(initial=0)) <= limits.VALUE for part in parts):
        raise CircuitError(f"a training row has a value that is no number within ±{limits.VALUE:g}")
    starts = np.cumsum([0, *(len(part[0]) + spare for part in parts)])
    table = np.zeros((sum(columns.shape[1] for columns in parts[0]), starts[-1]), dtype)
    for start, part in zip(starts, parts, strict=False):
        np.concatenate(part, axis=1, out=table.T[start : start + len(part[0])])
    return table
