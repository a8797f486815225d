"""A network of threshold neurons with whole weights, in a form that is easy to change.

Signal 0 is always 1, then come the inputs, and then the neurons. A neuron is a *form*, a weight for
each signal that it reads, and it fires where their sum is 0 or more. AND is {0: -2, 1: 1, 2: 1}.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from math import gcd
from typing import NamedTuple

from .budget import Pace

Form = dict[int, int]

_ROUNDS_SAFELY = 2**45  # fan-in × Σ|weight| at which float64 still keeps z on its side


class Bounds(NamedTuple):
    depth: float
    fan_in: float
    weight: float

    def allow(self, form: Form) -> bool:
        sizes = [abs(weight) for signal, weight in form.items() if signal]
        is_exact = len(sizes) * sum(sizes) < _ROUNDS_SAFELY
        return is_exact and len(sizes) <= self.fan_in and max(sizes, default=0) <= self.weight


def combined(*terms: tuple[int, Form]) -> Form:
    """Add up multiples of forms."""
    total = {0: 0}
    for factor, form in terms:
        for signal, weight in form.items():
            total[signal] = total.get(signal, 0) + factor * weight
    return {signal: weight for signal, weight in total.items() if weight or not signal}


def negated(form: Form) -> Form:
    return combined((-1, form), (-1, {0: 1}))


def value_of(literal: int) -> Form:
    """Return the sum that equals a literal, as simulator/ands.py numbers them."""
    if literal < 2:
        return {0: literal}
    return {0: 1, literal >> 1: -1} if literal & 1 else {literal >> 1: 1}


def all_of(literals: Sequence[int]) -> Form:
    return combined(*((1, value_of(x)) for x in literals), (-len(literals), {0: 1}))


def extremes(form: Form) -> tuple[int, int]:
    weights = [weight for signal, weight in form.items() if signal]
    return form[0] + sum(w for w in weights if w < 0), form[0] + sum(w for w in weights if w > 0)


class Net:
    def __init__(self, inputs: int) -> None:
        self.inputs, self.outputs = inputs, list[int]()
        self.forms: dict[int, Form] = {}
        self.floor = 0  # the fewest neurons that its outputs are known to need
        self._last = inputs

    @cached_property
    def readers(self) -> defaultdict[int, set[int]]:
        """Most copies are never asked for these. Once they are, `put` keeps them up."""
        readers = defaultdict(set)
        for neuron, form in self.forms.items():
            for source in form:
                readers[source].add(neuron)
        return readers

    def add(self, form: Form) -> int:
        self._last += 1
        (self.put if "readers" in vars(self) else self.forms.__setitem__)(self._last, form)
        return self._last

    def put(self, neuron: int, form: Form) -> None:
        for source in self.forms.get(neuron, ()):
            self.readers[source].discard(neuron)
        for source in form:
            self.readers[source].add(neuron)
        self.forms[neuron] = form

    def drop(self, neuron: int) -> None:
        self.put(neuron, {})
        del self.forms[neuron]

    def cone(self, signals: Iterable[int]) -> list[int]:
        """Return the neurons that these depend on, each after those that it reads."""
        done, seen = list[int](), set[int]()
        pending = [(signal, False) for signal in signals][::-1]
        while pending:
            signal, ready = pending.pop()
            if ready:
                done.append(signal)
            elif signal > self.inputs and signal not in seen:
                seen.add(signal)
                pending += (signal, True), *((source, False) for source in self.forms[signal])
        return done

    def has_loop(self) -> bool:
        places = {neuron: k for k, neuron in enumerate(self.cone(self.outputs))}
        return any(places.get(s, -1) >= k for n, k in places.items() for s in self.forms[n])

    def levels(self) -> dict[int, int]:
        levels = dict.fromkeys(range(self.inputs + 1), 0)
        for neuron in self.cone(self.outputs):
            levels[neuron] = 1 + max(map(levels.__getitem__, self.forms[neuron]))
        return levels

    def size(self) -> tuple[int, int, int]:
        """Return what is to be made least, in order: neurons, wires, and the sum of the weights."""
        sizes = [abs(w) for form in self.forms.values() for signal, w in form.items() if signal]
        return len(self.forms), len(sizes), sum(sizes)

    def tidied(self, pace: Pace = iter) -> "Net":
        """Return a copy in order, without unread neurons, twins, or needless NOTs and constants."""
        kept, known = Net(self.inputs), dict[frozenset[tuple[int, int]], int]()
        values = {signal: {signal: 1} for signal in range(self.inputs + 1)}

        def neuron(form: Form) -> int:
            if (key := frozenset(form.items())) not in known:
                known[key] = kept.add(form)
            return known[key]

        wanted = set(self.outputs)
        for output in self.outputs:  # a neuron that an output inverts may as well be that output
            if output > self.inputs and len(form := self.forms[output]) == 2 and form[0] >= 0:
                wanted.add(-max(form))
        for old in pace(self.cone(self.outputs)):
            form = combined(*((weight, values[s]) for s, weight in self.forms[old].items()))
            low, high = extremes(form)
            if low >= 0 or high < 0:
                values[old] = {0: int(low >= 0)}
            elif len(form) == 2:
                values[old] = value_of(2 * max(form) + (form[0] >= 0))
            else:
                divisor = gcd(*(weight for signal, weight in form.items() if signal))
                form = {signal: weight // divisor for signal, weight in form.items()}
                flip = -old in wanted and old not in wanted
                values[old] = value_of(2 * neuron(negated(form) if flip else form) + flip)
        for output in self.outputs:
            plain = len(value := values[output]) == 1 and 0 not in value
            kept.outputs.append(max(value) if plain else neuron(combined((1, value), (-1, {0: 1}))))
        return kept if len(kept.cone(kept.outputs)) == len(kept.forms) else kept.tidied(pace)
