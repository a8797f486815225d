"""Find the true minimum of a small circuit, and show that it is one.

Each distinct output needs a neuron. Those that one neuron can make from the signals so far are made
at once, since a further signal never does harm. If some are left, a *helper* neuron is needed.
Every threshold function of the signals so far is tried as that helper, then every two, and so on.
"""

from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..separation import Signs, Table, separate, signs_of
from .budget import Budget
from .net import Bounds, Net, combined

MOST_ROWS = 32  # on which helpers are tried
MOST_OUTPUTS = 256


def distinct(table: Table, outputs: Signs) -> int:
    """Count outputs that differ from each other and from every input, on rows where they count."""
    ones, zeros = (np.packbits(np.r_[table[1:] == (v > 0), outputs == v], axis=1) for v in (1, -1))
    if outputs.all():
        return len(np.unique(ones, axis=0)) - len(np.unique(ones[: len(table) - 1], axis=0))
    kept = list(range(len(table) - 1))
    for k in range(len(kept), len(ones))[:MOST_OUTPUTS]:
        if (ones[kept] & zeros[k] | zeros[kept] & ones[k]).any(axis=1).all():
            kept.append(k)
    return len(kept) - (len(table) - 1)


class Exact:
    """`table` has every row of the inputs, and `outputs` the signs that each must have on them."""

    def __init__(self, table: Table, outputs: Signs, bounds: Bounds, budget: Budget) -> None:
        counts = outputs.any(axis=0) if outputs.any() else slice(1)
        self._inputs, self._outputs = table[:, counts], np.ascontiguousarray(outputs[:, counts])
        self._bounds, self._budget, self.rows = bounds, budget, self._inputs.shape[1]
        # Has nothing been passed over? An output's own free rows are filled in only one way.
        self.thorough = bool(self._outputs.all()) or len(outputs) == 1

    def search(self, more: int, until: float, helpers: tuple[Signs, ...] = ()) -> Net | None:
        """Return a network with `more` helpers besides these, if one is found before `until`."""
        net, table, usable = self._closure(helpers)
        if net or not more:
            return net
        for helper in self._threshold_functions(table, usable):
            if self._budget.spent > until:
                self.thorough = False
                break
            if net := self.search(more - 1, until, (*helpers, helper)):
                return net
        return None

    def _closure(self, helpers: tuple[Signs, ...]) -> tuple[Net | None, Table, int]:
        """Make all that can be made, a layer at a time. Also say how many signals may be read."""
        wanted, size = [*self._outputs, *helpers], len(self._inputs)
        net, made, usable = Net(size - 1), dict[int, int](), size
        table = np.zeros((size + len(wanted), self.rows), np.uint8)
        table[:size] = self._inputs
        for layer in count(1):
            for k, signs in enumerate(wanted):
                if k in made:
                    continue
                if (same := (signs_of(table[1:size]) * signs >= 0).all(axis=1)).any():
                    made[k] = int(same.argmax()) + 1
                elif (weights := self._neuron(table, signs, usable)) is not None:
                    table[size], size = weights @ table[:usable] >= 0, size + 1
                    made[k] = net.add(combined((1, dict(enumerate(map(int, weights))))))
            if done := all(k in made for k in range(len(self._outputs))):
                net.outputs = [made[k] for k in range(len(self._outputs))]
            if done or size == usable or layer == self._bounds.depth:
                break
            usable = size
        return net if net.outputs else None, table, usable

    def _neuron(self, table: Table, signs: Signs, usable: int) -> NDArray | None:
        weights, clash, work = separate(table, signs, np.arange(usable))
        self._budget.spend(40_000 + 2 * table.size + work)
        form = weights is not None and combined((1, dict(enumerate(weights.tolist()))))
        if form and not self._bounds.allow(form):
            if self.rows <= MOST_ROWS:
                self._budget.spend(10_000_000)
                return _within(self._bounds, table[:usable], signs)
            weights = None
        self.thorough &= weights is not None or bool(clash)
        return weights

    def _threshold_functions(self, table: Table, usable: int) -> Iterator[Signs]:
        """Settle one row at a time. A function's inverse serves as well, so the first row is 0."""
        lines, signs = np.arange(usable), np.zeros(self.rows, np.int8)

        def extend(row: int, known: list[int]) -> Iterator[Signs]:
            if row == self.rows:
                yield signs.copy()
                return
            signs[row] = -known[row]
            weights, clash, work = separate(table, signs, lines)
            self._budget.spend(20_000 + work)
            self.thorough &= weights is not None or bool(clash)
            if weights is not None:
                yield from extend(row + 1, signs_of(weights @ table[:usable] >= 0).tolist())
            signs[row] = known[row]
            yield from extend(row + 1, known)
            signs[row] = 0

        signs[0] = -1
        return extend(1, [-1] * self.rows)


def _within(bounds: Bounds, table: Table, signs: Signs) -> NDArray | None:
    """Find a neuron within the bounds, if there is one, by an integer program."""
    from scipy.optimize import LinearConstraint, milp

    n, eye = len(table) - 1, np.eye(len(table))[1:]
    fan_in = min(n, bounds.fan_in)
    # No threshold function needs more than Muroga's bound.
    most = min(bounds.weight, 2 * (fan_in + 1) ** ((fan_in + 1) / 2) // 2**fan_in)
    # The unknowns are the bias, the weights, and whether each weight is used.
    rows, used = (table * signs).T[signs != 0], np.r_[np.zeros(n + 1), np.ones(n)]
    gaps: Any = signs[signs != 0] < 0  # a sum of 0 fires
    constraints = [
        LinearConstraint(np.c_[rows, np.zeros((len(rows), n))], gaps),
        LinearConstraint(np.block([[eye, most * np.eye(n)], [-eye, most * np.eye(n)]]), 0),
        LinearConstraint(used, 0, fan_in),
    ]
    top = np.where(used, 1, most * n + 1)
    result = milp(used, constraints=constraints, integrality=1, bounds=(-top * (1 - used), top))
    return None if result.x is None else np.rint(result.x[: n + 1])
