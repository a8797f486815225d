"""One signal of a circuit as a function of two inputs."""

from collections.abc import Callable
from itertools import combinations, islice

import numpy as np
from numpy.typing import NDArray

from ..composer import Circuit, Wire
from ..gates import sigmoid
from ..logic import CircuitError
from ..logic.errors import counted, notices
from ..simulator.expected import expected
from .probe import Held, Names, Values, find, probe, spelled
from .text import shown

CORNERS = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])  # the table's rows, in order

_MOST_PAIRS = 500  # that are tried as axes
_MOST_CELLS = 2**22  # of rows in memory at once


class Slice:
    """The signal `name`, on `wire`, over the inputs `axes`.

    Where the axes or the signal are left open, it takes the first that make a telling picture.
    """

    def __init__(
        self, circuit: Circuit, signals: dict[str, Wire], axes: Names | None, fixed: Values | None
    ) -> None:
        self.circuit, self.held = circuit, Held(circuit.inputs, fixed)
        pairs = self._pairs(axes)
        self.axes, self.name = self._most_telling(pairs, signals)
        self.wire = signals[self.name]
        self.z = self.reader(probe(circuit, [self.wire]).z)
        chosen = ["--axes"] * (len(pairs) > 1) + ["--outputs"] * (len(signals) > 1)
        if chosen:
            over = " and ".join(self.axes)
            notices.info(f"Showing {self.name} over {over}; choose with {' and '.join(chosen)}.")
        if len(self.held.free) > 2 and np.ptp(sigmoid(self.z(CORNERS))) < 0.01:
            notices.info(f"{self.name} is the same on these four rows; try --set on other inputs.")

    def reader(self, read: Callable[[NDArray], NDArray]) -> Callable[[NDArray], NDArray]:
        """Turn a function of whole rows into one of points, which have shape (..., 2)."""

        def at(points: NDArray) -> NDArray:
            flat = points.reshape(-1, 2)
            pieces = np.array_split(flat, 1 + len(flat) * len(self.circuit.inputs) // _MOST_CELLS)
            results = np.vstack([read(self.held.rows(self.axes, piece)) for piece in pieces])
            return results.reshape(*points.shape[:-1], -1)

        return at

    @property
    def conditions(self) -> str:
        """Say what the other inputs are."""
        rest = [name for name in self.held.free if name not in self.axes]
        zeros = spelled(dict.fromkeys(rest, 0)) if len(rest) <= 3 else ["other inputs 0"]
        return shown(", ".join([*spelled(self.held.fixed), *zeros]), 56)

    def table(self, target: Circuit | None) -> tuple[list[str], NDArray[np.bool_]]:
        """Return each corner's entry (0, 1 or –) and whether the network gets it wrong.

        The entries are the network's own, unless a `target` says what they should be.
        """
        bits = self.z(CORNERS)[:, 0] >= 0
        is_output = self.circuit.drivers.get(self.name) == self.wire
        if target is not None and not is_output:
            raise CircuitError(f"--target is for outputs, and {self.name} is not one; leave it out")
        wanted, counts = bits, np.ones(len(CORNERS), bool)
        if is_output and (target or self.circuit.care):
            both = expected(
                self.circuit, target or self.circuit, self.held.rows(self.axes, CORNERS)
            )
            wanted, counts = np.array(both, bool)[..., self.circuit.outputs.position[self.name]]
        return np.where(counts, np.where(wanted, "1", "0"), "–").tolist(), counts & (bits != wanted)

    def _pairs(self, axes: Names | None) -> list[tuple[str, str]]:
        inputs, free = self.circuit.inputs, self.held.free
        if len(inputs) < 2:
            has = f"{self.circuit.name} has {counted(len(inputs), 'input')}"
            raise CircuitError(f"this picture needs two inputs, and {has}; try --kind sigmoid")
        if len(free) < 2:
            raise CircuitError("this picture needs two inputs that vary; --set fewer of them")
        if not axes:
            ports = len(inputs) + len(self.circuit.outputs)
            most = min(_MOST_PAIRS, 1 + _MOST_CELLS // len(CORNERS) // ports)
            return list(islice(combinations(free, 2), most))
        names = find(inputs, axes, "input")
        if len(names) != 2 or names[0] == names[1]:
            raise CircuitError(f"--axes takes two different inputs, as in {free[0]},{free[1]}")
        if held := [name for name in names if name not in free]:
            raise CircuitError(f"{held[0]} is in both --axes and --set; remove it from one")
        return [(names[0], names[1])]

    def _most_telling(
        self, pairs: list[tuple[str, str]], signals: dict[str, Wire]
    ) -> tuple[tuple[str, str], str]:
        """Prefer a signal that changes along more sides of the square, and with both inputs."""
        rows = np.vstack([self.held.rows(pair, CORNERS) for pair in pairs])
        bits = probe(self.circuit, list(signals.values())).bits(rows).reshape(len(pairs), 4, -1)
        across, up = bits[:, :2] != bits[:, 2:], bits[:, ::2] != bits[:, 1::2]
        score = across.sum(axis=1) + up.sum(axis=1) + (across.any(axis=1) & up.any(axis=1))
        pair, signal = np.unravel_index(score.argmax(), score.shape)
        return pairs[pair], list(signals)[signal]

    @property
    def labels(self) -> list[str]:
        return [shown(name) for name in self.axes]


def grid(low: float, high: float, steps: int) -> NDArray[np.float64]:
    """Return a square of points, of shape (steps, steps, 2), with the second axis's value first."""
    return np.stack(np.meshgrid(*[np.linspace(low, high, steps)] * 2), axis=-1)
