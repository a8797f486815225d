"""A network's real values: the forward pass, by whichever means is quickest."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..base.arrays import Indices
from ..composer import Circuit
from ..composer.circuit import check_circuit
from ..composer.registers import Clock, convert_next
from ..composer.wiring import Wiring
from ..logic import Ports
from ..logic.rows import has_row_of, to_unit
from ..logic.values import as_rows
from . import chunks
from .costs import Backend, Costs, checked, quickest
from .proof import Proof


class Analog:
    """The part of a `Network` that holds the arrays, and computes z and the activations."""

    def __init__(self, circuit: Circuit) -> None:
        check_circuit(circuit)
        convert_next(circuit)  # only now are a hand-built circuit's next wires all known
        self.inputs, self.outputs = circuit.inputs.copy(), circuit.outputs.copy()
        self.names = list(circuit.wires)  # of the signals: the inputs, then the neurons
        self.wiring, self.output_signals = circuit.wiring, circuit.output_signals
        self.care = circuit.care  # for tables and verdicts
        self.registers, self.clock = dict(circuit.registers), circuit.clock

    @classmethod
    def of_wiring(cls, wiring: Wiring, outputs: Indices, like: "Analog | None" = None) -> Self:
        """Make a network with no circuit behind it. Any names and don't-cares come from `like`."""
        new = cls.__new__(cls)
        new.wiring, new.output_signals, new.care = wiring, outputs, like and like.care
        new.inputs = like.inputs if like else Ports(map(str, range(wiring.inputs)))
        new.outputs, new.names = (like.outputs, like.names) if like else (Ports(), [])
        new.registers, new.clock = (like.registers, like.clock) if like else ({}, Clock())
        return new

    def scaled(self, factor: float) -> Self:
        """Return a copy with every weight and bias multiplied by `factor`."""
        weights, biases = factor * self.wiring.weights, factor * self.wiring.biases
        wiring = self.wiring._replace(weights=weights, biases=biases)
        return self.of_wiring(wiring, self.output_signals, like=self)

    # The columns of the results

    @cached_property
    def hidden(self) -> list[str]:
        return [self.names[signal] for signal in self.hidden_signals]

    @cached_property
    def hidden_signals(self) -> Indices:
        neurons = np.arange(self.wiring.inputs, self.wiring.signals)
        return neurons[~np.isin(neurons, self.output_signals, kind="table")]

    def signals(self, neurons: bool) -> Indices:
        """Return the signal behind each column of the results."""
        outputs = self.output_signals
        return np.append(self.hidden_signals, outputs) if neurons else outputs

    # The forward pass

    def forward(
        self, rows: ArrayLike, neurons: bool = False, backend: Backend | None = None
    ) -> NDArray[np.floating]:
        """Return the activations: float32 for float32 rows, otherwise float64."""
        return self._evaluate(rows, neurons, backend, sums=False)

    def z(
        self, rows: ArrayLike, neurons: bool = False, backend: Backend | None = None
    ) -> NDArray[np.floating]:
        """Return the weighted sums. An output that is an input x has the z with g(z) = x."""
        return self.as_z(self._evaluate(rows, neurons, backend, sums=True), self.signals(neurons))

    def as_z(self, z: NDArray, signals: Indices) -> NDArray[np.floating]:
        """Change, in place, those columns of some `signals` that are inputs' values."""
        direct = np.flatnonzero(signals < len(self.inputs))
        x = to_unit(z[..., direct], self.wiring.input_levels)
        with np.errstate(divide="ignore", invalid="ignore"):  # past 0 and 1, keep their order
            between = np.log(x / (1 - x))
            z[..., direct] = np.select([x <= 0, x >= 1], [1e3 * (x - 1), 1e3 * x], between)
        return z

    def _evaluate(
        self, rows: ArrayLike, neurons: bool, backend: Backend | None, sums: bool
    ) -> NDArray:
        given = as_rows(rows, self.inputs)
        array, single = np.atleast_2d(given), given.dtype == np.float32
        backend = checked(backend) or self.backend_for(len(array))
        if backend == "numba":
            from .kernels.floats import Plan
        else:
            Plan = chunks.Plan
            self.costs.spent += self.costs.forward(len(array))["numpy"]
        dtype = np.dtype(np.float32 if single and self._in_float32(array) else np.float64)
        if (key := (backend, neurons, dtype, sums)) not in self.plans:
            self.plans[key] = Plan(self.wiring, self.signals(neurons), dtype, sums)
        width = len(self.output_signals) + (len(self.hidden_signals) if neurons else 0)
        # A z too large or too small for float32 must keep its sign.
        out = np.empty((len(array), width), dtype if sums or not single else np.float32)
        if len(array):
            self.plans[key].run(array, out)
        return out if given.ndim == 2 else out[0]

    # How to run it

    @cached_property
    def costs(self) -> Costs:
        return Costs(self.wiring)

    @cached_property
    def plans(self) -> dict[tuple[Any, ...], Any]:
        """The ways of running it that have been prepared."""
        return {}

    def backend_for(self, count: int) -> Backend:
        """Say which is likely to be quicker on `count` rows, counting the kernel's start."""
        return quickest(self.costs.forward(count))

    @cached_property
    def proof(self) -> Proof:
        return Proof(self.wiring)

    @cached_property
    def fits_float32(self) -> bool:
        """Does float32 hold every z to about 0.01? Weights of 20·2^i fail from a dozen bits."""
        wiring = self.wiring
        if not (wiring.spans() < 0.01 * 2**24).all():
            return False
        # A step turns the least error into a wrong bit, so its numbers must need few digits.
        is_step = wiring.each("is_step") > 0
        read = is_step[wiring.readers()]
        numbers = (
            wiring.weights[read],
            wiring.biases[is_step],
            *wiring.bits()[:, wiring.sources[read]],
        )
        return not (np.concatenate(numbers) % 2**-6).any()

    def _in_float32(self, rows: NDArray) -> bool:
        """Rows of bits need a proof. Any others only need weights of a moderate size."""
        levels = self.wiring.input_levels
        return self.fits_float32 and (self.proof.holds_in_float32 or not has_row_of(rows, levels))
