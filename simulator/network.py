"""A circuit lowered to arrays, ready to run."""

import sys
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..composer import Circuit
from ..logic import CircuitError, Table, TruthTable, limits
from ..logic.errors import counted, listing
from ..logic.rows import Bits, Rows, narrowed
from ..logic.values import Value, assign
from . import reference
from .tables import tabulate
from .wiring import lower

Backend = Literal["numpy", "numba"]

_KERNEL_START = 0.5  # seconds to import Numba and load the kernel


class Network:
    """A snapshot of a circuit.

    Rows have shape (rows, inputs) and results (rows, outputs). With `neurons=True`, the results
    start with a column for each name in `hidden`: the neurons that drive no output.
    """

    def __init__(self, circuit: Circuit) -> None:
        if not isinstance(circuit, Circuit):
            raise CircuitError(f"{circuit!r} is not a Circuit; thetagate.formats.load makes one")
        self.inputs, self.outputs = circuit.inputs.copy(), circuit.outputs.copy()
        self.wiring, self._number = lower(circuit)
        self.output_signals = np.array([self._number[w] for w in circuit.drivers.values()], np.intp)
        self._plans: dict[tuple[Any, ...], Any] = {}
        self._numpy_seconds = 0.0
        self._depth = int(self.wiring.levels.max(initial=0))
        self._size = len(self.wiring.sources) + 4 * len(self._number)

    @cached_property
    def hidden(self) -> list[str]:
        names = list(self._number)
        return [names[signal] for signal in self._hidden_signals]

    def forward(
        self, rows: ArrayLike, neurons: bool = False, backend: Backend | None = None
    ) -> NDArray[np.floating]:
        """Return the activations: float32 for float32 rows, otherwise float64."""
        return self._evaluate(rows, neurons, backend, sums=False)

    def z(
        self, rows: ArrayLike, neurons: bool = False, backend: Backend | None = None
    ) -> NDArray[np.floating]:
        """Return the weighted sums. An output that is an input x has the z with g(z) = x."""
        z = self._evaluate(rows, neurons, backend, sums=True)
        direct = np.flatnonzero(self._wanted(neurons) < len(self.inputs))
        x = z[..., direct]
        with np.errstate(divide="ignore", invalid="ignore"):  # past 0 and 1, keep their order
            z[..., direct] = np.select(
                [x <= 0, x >= 1], [1e3 * (x - 1), 1e3 * x], np.log(x / (1 - x))
            )
        return z

    def bits(self, rows: ArrayLike, neurons: bool = False, backend: Backend | None = None) -> Bits:
        """Read the results as bits: 1 where z ≥ 0."""
        return (self.z(rows, neurons, backend) >= 0).view(np.uint8)

    def truth_table(self) -> TruthTable:
        """Return every row's outputs, bit-packed."""
        blocks = self.table().blocks()
        packed = [np.packbits(block[-1], axis=0) for block in blocks] if self.outputs else []
        empty = np.empty((-(-(2 ** len(self.inputs)) // 8), 0), np.uint8)
        return TruthTable(self.inputs, self.outputs, np.vstack(packed or [empty]).T.copy())

    def table(
        self,
        *,
        fixed: Mapping[str, Value] | None = None,
        sample: int | None = None,
        seed: int = 0,
        neurons: bool = False,
        analog: bool = False,
        buses: bool = False,
        argmax: bool = False,
        outputs: Sequence[str] | None = None,
    ) -> Table:
        """Tabulate every row, or a `sample`, with some inputs or buses `fixed`.

        `analog` gives activations in place of bits, `buses` gives buses as integers, `argmax` names
        the strongest output, and `outputs` chooses among them.
        """
        rows = Rows(
            len(self.inputs), assign(self.inputs, fixed or {}, complete=False), sample, seed
        )
        table = tabulate(self, rows, neurons, analog, buses, argmax, outputs)
        fix = "take fewer rows with --sample N or --set NAME=VALUE, fewer columns with --outputs"
        limits.check(table.count, limits.TABLE_ROWS, "rows", fix)
        limits.check(table.count * len(table.columns), limits.TABLE_CELLS, "cells", fix)
        return table

    def run(
        self,
        rows: Mapping[str, Value] | ArrayLike,
        *,
        neurons: bool = False,
        analog: bool = False,
        buses: bool = False,
        argmax: bool = False,
        outputs: Sequence[str] | None = None,
    ) -> Table:
        """Tabulate an array of rows, or one row given by name, with the options of `table`."""
        if isinstance(rows, Mapping):
            values = assign(self.inputs, rows, complete=True)
            rows = [values[position] for position in range(len(values))]
        array = narrowed(np.atleast_2d(self._as_rows(rows)))
        array = array.copy() if array.flags.writeable else array  # the table reads it later
        return tabulate(self, array, neurons, analog, buses, argmax, outputs)

    def backend_for(self, count: int) -> Backend:
        """Say which is likely to be quicker on `count` rows, counting the kernel's start."""
        if f"{__package__}.kernel" in sys.modules:
            kernel_seconds = 20e-6 + max(count, 64) * self._size * 1e-10
        else:  # many small jobs pay for the start as well as one large one does
            kernel_seconds = _KERNEL_START - self._numpy_seconds
        return "numba" if kernel_seconds < self._numpy_estimate(count) else "numpy"

    def _numpy_estimate(self, count: int) -> float:
        work = count * self._size
        return self._depth * 20e-6 * (1 + work / reference.CHUNK) + work * 2e-9

    @cached_property
    def _hidden_signals(self) -> NDArray[np.intp]:
        return np.setdiff1d(np.arange(len(self.inputs), len(self._number)), self.output_signals)

    @cached_property
    def fits_float32(self) -> bool:
        """Does float32 hold every z to about 0.01? Weights of 20·2^i fail from a dozen bits."""
        wiring = self.wiring
        totals = wiring.per_neuron(np.abs(wiring.weights))
        return bool((totals + np.abs(wiring.biases) < 0.01 * 2**24).all())

    def _wanted(self, neurons: bool) -> NDArray[np.intp]:
        return (
            np.append(self._hidden_signals, self.output_signals) if neurons else self.output_signals
        )

    def _as_rows(self, rows: ArrayLike) -> NDArray:
        try:
            array = np.asarray(rows)
        except ValueError:
            raise self._bad_rows("differ in length") from None
        if array.shape == (0,) and self.inputs:
            array = array.reshape(0, len(self.inputs))
        if array.dtype.kind not in "biuf":
            raise self._bad_rows(f"hold {array.dtype} values")
        if array.ndim not in (1, 2) or array.shape[-1] != len(self.inputs):
            raise self._bad_rows(f"have shape {array.shape}")
        return array

    def _bad_rows(self, fault: str) -> CircuitError:
        wanted = f"{counted(len(self.inputs), 'number')} ({listing(self.inputs.ranges())})"
        return CircuitError(f"the rows {fault}; each needs {wanted}")

    def _evaluate(
        self, rows: ArrayLike, neurons: bool, backend: Backend | None, sums: bool
    ) -> NDArray:
        given = self._as_rows(rows)
        array, single = np.atleast_2d(given), given.dtype == np.float32
        if (backend := backend or self.backend_for(len(array))) == "numba":
            from .kernel import Plan
        elif backend == "numpy":
            Plan = reference.Plan
            self._numpy_seconds += self._numpy_estimate(len(array))
        else:
            raise CircuitError(f"there is no backend {backend!r}; choose numpy or numba")
        dtype = np.dtype(np.float32 if single and self.fits_float32 else np.float64)
        if (key := (backend, neurons, dtype, sums)) not in self._plans:
            self._plans[key] = Plan(self.wiring, self._wanted(neurons), dtype, sums)
        width = len(self.output_signals) + (len(self._hidden_signals) if neurons else 0)
        # A z too large or too small for float32 must keep its sign.
        out = np.empty((len(array), width), dtype if sums or not single else np.float32)
        if len(array):
            self._plans[key].run(array, out)
        return out if given.ndim == 2 else out[0]
