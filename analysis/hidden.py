"""What hidden neurons do when they are no gates: their values, and an encoder's code."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base.errors import counted, listing, option
from ..base.text.document import Part, grid, rest
from ..logic.rows import Bits
from ..simulator import Network
from .signals import values_of

_MOST_KEPT, _MOST_VALUES = 256, 2**20  # rows, and rows × neurons, that are listed
_MOST_ROWS, _MOST_COLUMNS, _MOST_OUTPUTS, _MOST_RECTIFIERS = 32, 8, 2, 64  # in the text


class Activity(NamedTuple):
    """Where a ReLU's z is above 0."""

    rows: int
    where: str | None  # as a function of the inputs, if that is known
    most: float  # its greatest value


class Code(NamedTuple):
    """The bits of the narrowest hidden layer, on each row of an encoder."""

    neurons: list[str]
    words: list[str]


class Hidden(NamedTuple):
    inputs: list[str]
    rows: list[list[float]]  # at the circuit's levels; empty if there are too many to list
    hot: list[str] | None  # if each row has one true input, its name
    values: dict[str, list[float]]  # on those rows; neurons that are no gates come first
    outputs: dict[str, list[float]]
    active: dict[str, Activity]
    code: Code | None

    def to_dict(self) -> dict[str, Any]:
        active = {name: activity._asdict() for name, activity in self.active.items()}
        return self._asdict() | {"active": active, "code": self.code and self.code._asdict()}

    @property
    def is_short(self) -> bool:
        """Can the text list every row?"""
        return 0 < len(self.rows) <= _MOST_ROWS

    def report(self, order: Mapping[str, Any], total: int, verbose: bool) -> list[Part]:
        """Neurons are shown in the `order` of that mapping's keys. There are `total` rows."""
        return [*self._values(order), *self._code(), *(self._activity(total) if verbose else ())]

    def _values(self, order: Mapping[str, Any]) -> list[Part]:
        if not self.rows:
            fix = f"give fewer rows with {option('rows')}"
            return [f"The hidden neurons have too many values to list; to see them, {fix}."]
        first = list(self.values)[:_MOST_COLUMNS]
        hidden = {name: self.values[name] for name in order if name in first}
        outputs = self.outputs if len(self.outputs) <= _MOST_OUTPUTS else {}
        if self.hot:
            groups = [{"true input": self.hot}]
        else:
            columns = zip(self.inputs, np.transpose(self.rows), strict=True)
            groups = [{f">{name}": [f"{x:g}" for x in column] for name, column in columns}]
        for group in hidden, outputs:
            groups.append({f">{name}": self._cells(name, group[name]) for name in group})
        groups.append({"code": self.code.words} if self.code else {})
        lines = list(zip(*(cells for group in groups for cells in group.values()), strict=True))
        return [
            "What values do the hidden neurons take?",
            grid([list(group) for group in groups if group], lines[:_MOST_ROWS]),
            rest(max(0, len(lines) - _MOST_ROWS), "row"),
            rest(len(self.values) - len(hidden), "neuron"),
        ]

    def _cells(self, name: str, values: list[float]) -> list[str]:
        """A ReLU shows 0 only where it is not active."""
        return [
            f"{v:.1g}" if name in self.active and abs(v) < 0.005 else _digits(v) for v in values
        ]

    def _code(self) -> list[Part]:
        if not self.code:
            return []
        rows, codes = len(self.code.words), len(set(self.code.words))
        text = f"A row's code is the bits of {listing(self.code.neurons)}. "
        more = "the bits alone cannot tell them apart"
        if codes == rows:
            return [f"{text}Each of the {rows} rows has a code of its own."]
        return [f"{text}The {rows} rows have only {counted(codes, 'code')}, so {more}."]

    def _activity(self, total: int) -> list[Part]:
        lines = [
            (name, f"{rows:,} of {total:,}", _where(rows, total, where), _digits(most))
            for name, (rows, where, most) in list(self.active.items())[:_MOST_RECTIFIERS]
        ]
        if not lines:
            return []
        return [
            "Where is each ReLU active? A ReLU is active when its z is above 0, and its value is "
            "then z. One that is never active is dead, and one that is always active is linear.",
            grid([["neuron"], [">rows", "active where"], [">largest value"]], lines),
            rest(len(self.active) - len(lines), "neuron"),
        ]


def _digits(value: float) -> str:
    return f"{round(value, 2) + 0.0:.2f}" if abs(value) < 1e6 else f"{value:.2e}"


def _where(rows: int, total: int, where: str | None) -> str:
    return {0: "never", total: "always"}.get(rows, where or "?")


def rectifiers(network: Network) -> NDArray[np.intp]:
    """Return the signals of the hidden ramps that bend at z = 0."""
    wiring, hidden = network.wiring, network.hidden_signals
    bends = (wiring.each("steepness") == 0) & (wiring.each("leak") != 1)
    return hidden[bends[hidden - wiring.inputs]]


def bottleneck(network: Network, rows: Bits) -> list[int]:
    """An encoder has one-hot rows, and a hidden layer narrower than both ends. Return that."""
    wiring, hidden = network.wiring, network.hidden_signals
    if not (len(hidden) and are_one_hot(rows)):
        return []
    levels = wiring.levels[hidden - wiring.inputs]
    layer = min((hidden[levels == level] for level in np.unique(levels)), key=len)
    return layer.tolist() if len(layer) < min(wiring.inputs, len(network.outputs)) else []


def are_one_hot(rows: Bits) -> bool:
    return len(rows) > 2 and bool((rows.sum(axis=1) == 1).all())


def hidden_values(
    network: Network, rows: Bits, z: NDArray, signals: list[int], where: Mapping[int, str]
) -> Hidden:
    """Describe the hidden `signals`, given `every_z`. `where` says where a ReLU is active."""
    wiring, names, layer = network.wiring, network.names, bottleneck(network, rows)
    ramps = np.intersect1d(rectifiers(network), signals)
    active = {
        names[k]: Activity(int((line > 0).sum()), where.get(k), float(line.max()))
        for k, line in zip(ramps.tolist(), values_of(wiring, z, ramps), strict=True)
    }
    if len(rows) > _MOST_KEPT or len(rows) * len(signals) > _MOST_VALUES:
        return Hidden(list(network.inputs), [], None, {}, {}, active, None)
    values = values_of(wiring, z, np.array(signals, np.intp))
    given, words = network.levelled(rows), ["".join(row) for row in np.where(z[layer].T < 0, *"01")]
    return Hidden(
        list(network.inputs),
        given.tolist(),
        [names[k] for k in rows.argmax(axis=1)] if are_one_hot(rows) else None,
        dict(zip((names[k] for k in signals), values.tolist(), strict=True)),
        dict(zip(network.outputs, network.forward(given).T.tolist(), strict=True)),
        active,
        Code([names[k] for k in layer], words) if layer else None,
    )
