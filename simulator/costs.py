"""Rough timings, in seconds, by which to choose how to run a job."""

import sys
from functools import cached_property
from typing import Literal

import numpy as np

from ..base.errors import CircuitError
from ..composer.wiring import Wiring
from .chunks import CHUNK

Backend = Literal["numpy", "numba"]

_LLVM_START, _COMPILING = 0.05, 0.07


class Costs:
    def __init__(self, wiring: Wiring) -> None:
        self._wiring, self._depth = wiring, int(wiring.levels.max(initial=0))
        self._size = len(wiring.sources) + 4 * wiring.signals
        self.spent = 0.0  # without a kernel: many small jobs pay for its start, as a large one does

    def forward(self, rows: int) -> dict[Backend, float]:
        work = max(rows, 1) * self._size
        return {
            "numpy": self._depth * 20e-6 * (1 + work / CHUNK) + work * 2e-9,
            "numba": self.start("floats") + 20e-6 + max(rows, 64) * self._size * 1e-10,
        }

    def bitwise(self, rows: int) -> dict[Backend, float]:
        size = self._size + 60 * self._wide[0]  # wide neurons are added up in binary
        return {
            "numpy": size * (3e-8 + rows * (3e-11 + size * 5e-17)),  # large ones go in short pieces
            "numba": self.start("bits") + 1e-4 + size * max(rows, 8192) * 5e-13,
        }

    def ticks(self, batch: int, ticks: int, bitwise: bool) -> dict[Backend, float]:
        """Without a kernel, each tick pays for Python."""
        slow = (self.bitwise if bitwise else self.forward)(batch)["numpy"] + 1e-5
        fast = self._size * (max(batch, 512) * 5e-13 if bitwise else max(batch, 64) * 1e-10)
        start = self.start("bit_ticks" if bitwise else "float_ticks") + 2e-4
        return {"numpy": ticks * slow, "numba": start + ticks * fast}

    def to_logic(self) -> float:
        """Proving a network and turning it into ANDs."""
        return 2e-3 + self._size * 4e-7 + self._wide[1] * 3e-5

    @cached_property
    def _wide(self) -> tuple[float, int]:
        """Guess the binary digits that wide neurons add up: in all, and counting each kind once."""
        wiring, fan_ins = self._wiring, np.diff(self._wiring.starts)
        sizes = np.frexp(np.abs(wiring.weights))[0]  # doubling a weight only moves its digits
        uneven = wiring.per_neuron(sizes != sizes[wiring.starts[wiring.readers()]]) > 0
        digits = (fan_ins * np.where(uneven, 10, 1))[fan_ins > 3]
        kinds = set((digits + 1j * wiring.biases[fan_ins > 3]).tolist())
        return float(digits.sum()) / 4, int(sum(kinds).real)

    def start(self, module: str) -> float:
        """What it would take to have a kernel ready, less what has been spent without one."""
        if f"{__package__}.kernels.{module}" in sys.modules:
            return 0
        return _COMPILING + _LLVM_START * ("llvmlite.binding" not in sys.modules) - self.spent


def quickest(seconds: dict[Backend, float]) -> Backend:
    return min(seconds, key=seconds.__getitem__)


def checked(backend: Backend | None) -> Backend | None:
    if backend not in (None, "numpy", "numba"):
        raise CircuitError(f"there is no backend {backend!r}; choose numpy or numba")
    return backend
