"""A network's bits. Where it is proved to compute its logic, that runs in its place."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..base import limits
from ..base.arrays import spans
from ..gates.activations import BITS, NUDGE
from ..logic import TruthTable
from ..logic.rows import Bits, narrowed, to_unit
from ..logic.tiles import Tiles, pack, unpack
from ..logic.values import as_rows, check_levels
from . import bitwise, broadcast
from .analog import Analog
from .ands import Ands, as_ands
from .costs import Backend, checked, quickest

_FEWEST_PACKED = 512  # rows; fewer would leave a tile nearly empty


class Digital(Analog):
    """The part of a `Network` that reads its results as 0 and 1."""

    def bits(
        self,
        rows: ArrayLike,
        neurons: bool = False,
        backend: Backend | None = None,
        *,
        total: int = 0,
    ) -> Bits:
        """Read the results as 0 and 1. The rows may be a part of a job of `total`."""
        given, levels = as_rows(rows, self.inputs), self.wiring.input_levels
        if not total:
            check_levels(given, levels)
        if given.ndim == 2 and len(given) >= _FEWEST_PACKED:
            total, bits = max(total, len(given)), narrowed(to_unit(given, levels))
            if bits.dtype == np.uint8 and self._goes_bitwise(total):
                tiles = Tiles.of_packed(pack(bits), len(bits))
                return unpack(self._bit_plan(total, neurons, backend).packed(tiles), len(bits))
        backend = backend or (self.backend_for(total) if total else None)
        return (self.leads(given, neurons, backend) >= 0).view(np.uint8)

    def of_bits(self, bits: ArrayLike, neurons: bool = False, *, total: int = 0) -> Bits:
        """Like `bits`, for rows of 0 and 1, whatever the circuit's levels are."""
        return self.bits(self.levelled(bits), neurons, total=total)

    def levelled(self, bits: ArrayLike) -> NDArray:
        """Turn rows of 0 and 1 into the inputs' values of false and true."""
        if (levels := self.wiring.input_levels) == BITS:
            return np.asarray(bits)
        return np.where(bits, levels[1], levels[0])

    def leads(
        self, rows: ArrayLike, neurons: bool = False, backend: Backend | None = None
    ) -> NDArray[np.floating]:
        """Return how far each z is above its threshold. Any neuron reads as 1 where this is ≥ 0."""
        z, wiring = self.z(rows, neurons, backend), self.wiring
        if any(kind.threshold or not kind.tie for kind in wiring.activations):
            z -= self.cuts[self.signals(neurons)]
        return z

    @cached_property
    def cuts(self) -> NDArray[np.float64]:
        """The least z at which each signal reads as 1."""
        cuts = self.wiring.each("threshold") + NUDGE * (1 - self.wiring.each("tie"))
        return np.append(np.zeros(self.wiring.inputs), cuts)

    # Many rows at once, a bit for each

    def truth_table(self) -> TruthTable:
        """Return every row's outputs, bit-packed."""
        count, fix = 2 ** len(self.inputs), "take a sample with table(sample=N)"
        limits.check(count, limits.PACKED_ROWS, "rows", fix)
        limits.check(count * len(self.outputs), limits.TABLE_CELLS, "bits", fix)
        start = self.costs.start("bits")
        if (
            start
            and self._goes_bitwise(count)
            and (seconds := broadcast.seconds(self.ands)) < start
        ):
            self.costs.spent += seconds
            packed = broadcast.whole_table(self.ands, self.ands.signals[self.output_signals])
        else:
            packed = self.packed(Tiles.counting(len(self.inputs), 0, count))
        return TruthTable(self.inputs, self.outputs, packed)

    def packed(self, tiles: Tiles, total: int = 0) -> Bits:
        """Like `bits`, in shape (outputs, bytes). The spare bits of the last byte are 0."""
        total = max(total, tiles.size)
        if self._goes_bitwise(total):
            out = self._bit_plan(total).packed(tiles)
            out[:, -1] &= 255 << -tiles.size % 8 & 255
            return out
        pieces = spans(tiles.size, len(self.inputs) + len(self.outputs))
        return np.hstack([pack(self.of_bits(tiles.rows(*span), total=total)) for span in pieces])

    def is_proved(self, neurons: bool = False) -> bool:
        """Do bounds show that the results are the neurons' logic, on every row of bits?"""
        return bool((self.proof.margins[self.signals(neurons)] > 0).all())

    @cached_property
    def ands(self) -> Ands:
        """What the neurons would compute on clean bits."""
        return as_ands(self.wiring)

    def seconds(self, count: int) -> float:
        """Guess how long `count` rows of bits take."""
        costs = self.costs.bitwise if self._goes_bitwise(count) else self.costs.forward
        return min(costs(count).values())

    def _goes_bitwise(self, count: int) -> bool:
        """Logic stands in for the forward pass only where it is proved, and saves time."""
        setup = 0 if "ands" in vars(self) else self.costs.to_logic()
        saved = min(self.costs.forward(count).values()) - min(self.costs.bitwise(count).values())
        return count >= _FEWEST_PACKED and saved > setup and self.is_proved(neurons=True)

    def _bit_plan(self, count: int, neurons: bool = False, backend: Backend | None = None) -> Any:
        BitPlan = bitwise.plan_type(checked(backend) or quickest(self.costs.bitwise(count)))
        if (key := (BitPlan, neurons)) not in self.plans:
            self.plans[key] = BitPlan(self.ands, self.ands.signals[self.signals(neurons)])
        return self.plans[key]
