"""The search: take the best of several starts, and shrink it while that is worth the time."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import count

import numpy as np

from ...composer import Circuit
from ...simulator import Network
from . import starts
from .budget import Budget, OutOfTime, Pace
from .collapse import collapse, flatten, split
from .exact import MOST_OUTPUTS, MOST_ROWS, Exact, distinct
from .examples import Examples
from .net import Bounds, Net
from .passes import Pass
from .windows import is_light

# The inputs of a window, and the most wires into a new neuron. Wide neurons fill later windows.
_FIRST_WINDOWS = [(10, 5), (10, 8), (12, 8)]
_LATER_WINDOWS = [(10, 8), (12, 12), (13, 8), (12, 6)]
_WHOLE_CELLS, _WHOLE_NEURONS = 2**21, 1000  # rows × neurons of a network that is one window
_WORK_PER_NEURON, _MOST_WORK, _EXACT_WORK = 2e8, 2.5e10, 4e8
_PATIENCE = 0.25  # the share of that work which may go by with no gain
_MOST_HELPERS, _FEW_NEURONS = 4, 100


def _bulk(net: Net) -> int:
    """Guess at the size that a start will come to. Wide neurons are few, but hard to remove."""
    return sum(2 + min(len(form), 12) for form in net.forms.values())


class Search:
    """At every moment, `best` is equal to the circuit, and no network has fewer than `floor`."""

    def __init__(
        self, circuit: Circuit, examples: Examples, bounds: Bounds, effort: float, budget: Budget
    ) -> None:
        self._circuit, self._examples, self._bounds = circuit, examples, bounds
        self._effort, self._budget, self._rng = effort, budget, np.random.default_rng(0)
        self.outputs = distinct(examples.table, examples.signs)
        self.best: Net | None = None
        self.floor = self.outputs

    @property
    def optimal(self) -> bool:
        return self.best is not None and len(self.best.forms) <= self.floor

    def run(self, may_stay: bool) -> None:
        """Unless the circuit `may_stay` as it is, its own neurons are taken even after the time."""
        circuit, examples = self._circuit, self._examples
        bounds, budget = self._bounds, self._budget
        budget.planned = self._worth(circuit.neuron_count // 3) + 1e6 * circuit.neuron_count
        pace = budget.paced if may_stay else iter
        own = self._starts(starts.own_neurons(Network(circuit), bounds, pace), pace)
        rebuilt, exact = starts.from_logic(circuit, bounds, budget), None
        if own and len(circuit.inputs) > 3 and circuit.neuron_count <= _FEW_NEURONS:
            own += self._starts(rebuilt)  # it is quicker than exact search, and needs no kernel
            if self.optimal:
                return
        if examples.complete and len(examples.signs) <= MOST_OUTPUTS:
            exact = Exact(examples.table, examples.signs, bounds, budget)
            if self._deepen(exact, 0) or (exact.rows <= 16 and self._deepen(exact, 1)):
                return
        begun = self._begun(own + self._starts(rebuilt))
        if not begun and not self.optimal and bounds.depth > 1:
            begun = self._begun(self._starts(starts.two_levels(circuit, budget)))
        if begun:
            self._shrink(min(begun, key=_bulk))
        if exact and exact.rows <= MOST_ROWS:
            for helpers in range(max(1, self.floor - self.outputs), _MOST_HELPERS + 1):
                if self.optimal or self._deepen(exact, helpers) or not exact.thorough:
                    break

    def _worth(self, neurons: int) -> float:
        """Return the work to spend on a network, by how many of its neurons might yet go."""
        return self._effort * min(_MOST_WORK, _WORK_PER_NEURON * (max(0, neurons - self.floor) + 4))

    def _deepen(self, exact: Exact, helpers: int) -> bool:
        """Try so many helpers, and say whether that settles it."""
        is_promised = exact.rows <= 16 and self.outputs == 1
        work = self._effort * _EXACT_WORK * (20 if is_promised else 2)
        if net := exact.search(helpers, self._budget.spent + work):
            self._offered(net)
        elif exact.thorough:
            self.floor = max(self.floor, self.outputs + helpers + 1)
        return self.optimal

    def _offered(self, given: Net, pace: Pace = iter) -> Net:
        """Note a network if it is the best yet, and return a tidy copy to work on."""
        self.floor = max(self.floor, 0 if self._circuit.care else given.floor)
        net = given.tidied(pace)
        if self._fits(net) and (not self.best or net.size() < self.best.size()):
            self.best = net
            net = net.tidied(self._budget.paced)
        self._budget.spend(3000 * net.size()[1])
        return net

    def _starts(self, nets: Iterable[Net], pace: Pace = iter) -> list[Net]:
        """A start may be too deep, but its neurons must be within the bounds."""
        kept = []
        for given in nets:
            if self._fits(net := self._offered(given, pace), any_depth=True):
                kept.append(net)
                self._folded(net)
        return kept

    def _fits(self, net: Net, any_depth: bool = False) -> bool:
        any_depth |= self._bounds.depth == np.inf
        is_shallow = any_depth or max(net.levels().values()) <= self._bounds.depth
        return is_shallow and all(map(self._bounds.allow, net.forms.values()))

    def _begun(self, nets: list[Net]) -> list[Net]:
        """Give each start a first pass, and return those that are then shallow enough."""
        begun = []
        for net in sorted({net.size(): net for net in nets}.values(), key=_bulk):
            if self.optimal or (begun and _bulk(net) > 5 * _bulk(begun[0])):
                break
            if not self._fits(net):  # a pass may hide a chain that would have folded
                flatten(flat := net.tidied(), self._bounds, self._budget)
                begun += filter(self._fits, [self._offered(flat)])
            net = self._passed(net, *_FIRST_WINDOWS[0])
            self._folded(net)
            if not self._fits(net):
                flatten(net, self._bounds, self._budget)
            begun += filter(self._fits, [self._offered(net)])
        return begun

    def _shrink(self, net: Net) -> None:
        """When passes stop helping, split some neurons, and go on from there."""
        rng, start, least, idle = self._rng, self._budget.spent, net.tidied(), 0
        gained = start
        for turn in count(1):
            worth = self._worth(len(least.forms))
            self._budget.planned = min(start + worth, gained + _PATIENCE * worth)
            early = turn < len(_FIRST_WINDOWS)
            if self.optimal or (not early and self._budget.spent > self._budget.planned):
                break
            if idle > 1:
                net, idle = (net if len(net.forms) <= len(least.forms) + 1 else least).tidied(), 0
                split(net, rng)
                net = net.tidied()
            size = len(net.forms)
            window = _FIRST_WINDOWS[turn] if early else _LATER_WINDOWS[rng.integers(4)]
            net = self._passed(net, *window, whole=not early)
            idle = 0 if len(net.forms) < size else idle + 1
            if len(net.forms) <= len(least.forms) and self._fits(net):
                gained = self._budget.spent if len(net.forms) < len(least.forms) else gained
                least = net.tidied()
                self._folded(net)

    def _passed(self, net: Net, leaves: int, fan_in: int, whole: bool = False) -> Net:
        job, size = Pass(net, self._bounds, self._rng, self._budget), len(net.forms)
        small = size << net.inputs <= _WHOLE_CELLS and size <= _WHOLE_NEURONS
        whole &= small and self._examples.complete and all(map(is_light, net.forms.values()))
        with suppress(OutOfTime):  # it comes again, once what has been done is noted
            if whole:
                job.whole(self._examples.signs)
            else:
                job.in_parts(leaves, fan_in)
        return self._offered(net)

    def _folded(self, net: Net) -> None:
        """Offer a collapsed copy. The search goes on without it, since it has wider neurons."""
        collapse(copy := net.tidied(), self._bounds, self._budget)
        if len(copy.forms) < len(net.forms):
            self._folded(self._offered(copy))
