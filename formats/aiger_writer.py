"""Write AIGER, ASCII and binary."""

from collections.abc import Iterator

from ..composer import Circuit
from ..logic.covers import literals
from ..simulator.extraction import true_logic
from .names import Namer, port_names


class _Graph:
    """A circuit's logic as two-input ANDs. Literal 0 is false and 1 is true."""

    def __init__(self, circuit: Circuit) -> None:
        self.circuit, logic = circuit, true_logic(circuit)
        self.ands: dict[tuple[int, int], int] = {}
        signals = [2 * number + 2 for number in range(len(circuit.inputs))]  # each one's literal
        for (cubes, value), sources in logic.nodes:
            outside = [
                1 ^ self._all([signals[s] ^ (not high) for s, high in literals(cube, sources)])
                for cube in cubes
            ]
            signals.append(self._all(outside) ^ value)
        self.outputs = [signals[signal] for signal in logic.drivers]

    def _all(self, terms: list[int]) -> int:
        if len(terms) <= 1:
            return terms[0] if terms else 1
        half = len(terms) // 2
        low, high = sorted([self._all(terms[:half]), self._all(terms[half:])])
        if low == 0 or low ^ 1 == high:
            return 0
        if low in (1, high):
            return high
        return self.ands.setdefault(
            (high, low), 2 * (len(self.circuit.inputs) + len(self.ands) + 1)
        )

    def header(self, kind: str) -> str:
        inputs, ands = len(self.circuit.inputs), len(self.ands)
        return f"{kind} {inputs + ands} {inputs} 0 {len(self.outputs)} {ands}\n"

    def symbols(self) -> Iterator[str]:
        for kind, ports in zip("io", port_names(self.circuit, Namer()), strict=True):
            yield from (f"{kind}{number} {name}\n" for number, name in enumerate(ports))


def write_ascii(circuit: Circuit) -> Iterator[str]:
    graph = _Graph(circuit)
    yield graph.header("aag")
    yield from (f"{2 * number + 2}\n" for number in range(len(circuit.inputs)))
    yield from (f"{literal}\n" for literal in graph.outputs)
    yield from (f"{left} {high} {low}\n" for (high, low), left in graph.ands.items())
    yield from graph.symbols()


def write_binary(circuit: Circuit) -> Iterator[str | bytes]:
    graph, octets = _Graph(circuit), bytearray()
    yield graph.header("aig")
    yield from (f"{literal}\n" for literal in graph.outputs)
    for (high, low), left in graph.ands.items():
        for delta in left - high, high - low:
            while delta >= 128:
                octets.append(delta & 127 | 128)
                delta >>= 7
            octets.append(delta)
    yield bytes(octets)
    yield from graph.symbols()
