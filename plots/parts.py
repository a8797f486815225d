"""A circuit as the things that its diagram shows: inputs, neurons and boxes."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Literal, NamedTuple

from ..composer import Circuit, Wire
from ..composer.blocks import Block, Span


class Part(NamedTuple):
    kind: Literal["input", "neuron", "box"]
    name: str
    gate: str
    reads: dict[Wire, float | None]  # a wire into a box has no one weight
    drives: list[Wire]
    bias: float = 0
    pins: dict[Wire, str] | None = None  # a box's names for its wires


class Parts:
    """Each part comes after those that feed it. Each of `blocks` is one box."""

    def __init__(self, circuit: Circuit, blocks: Sequence[Span] = ()) -> None:
        self.circuit, self.outputs = circuit, circuit.drivers
        self.levels: list[tuple[Part, int]] = []
        self.level: dict[Wire, int] = {}
        for part in self._parts(blocks):
            deepest = max(map(self.level.__getitem__, part.reads), default=0)
            self.levels.append((part, level := 0 if part.kind == "input" else deepest + 1))
            self.level.update(dict.fromkeys(part.drives, level))
        self.depth = max((level for _, level in self.levels), default=0)

    def __iter__(self) -> Iterator[Part]:
        return (part for part, _ in self.levels)

    def _parts(self, blocks: Sequence[Span]) -> Iterator[Part]:
        yield from (Part("input", wire, "", {}, [wire]) for wire in self.circuit.inputs)
        wires, done = [wire for wire, node in self.circuit.graph.nodes.items() if node], 0
        for span, block in blocks:
            yield from map(self._neuron, wires[done : span.start])
            yield self._box(block, wires[span.start : span.stop])
            done = span.stop
        yield from map(self._neuron, wires[done:])

    def _neuron(self, wire: Wire) -> Part:
        graph = self.circuit.graph
        reads = {source: edge["weight"] for source, edge in graph.pred[wire].items()}
        return Part(
            "neuron", wire, graph.nodes[wire]["gate"], reads, [wire], graph.nodes[wire]["bias"]
        )

    def _box(self, block: Block, members: list[Wire]) -> Part:
        graph, inside = self.circuit.graph, set(members)
        outputs = block.outputs or {"": members[-1]}
        used = {*outputs.values(), *self.outputs.values()}
        drives = [wire for wire in members if wire in used or not inside.issuperset(graph[wire])]
        reads = dict.fromkeys(s for wire in members for s in graph.pred[wire] if s not in inside)
        ports = ("s", "a", "b") if block.kind == "MUX" and not block.ports else block.ports
        named = ((port, wire) for port, wire in outputs.items() if wire in inside)
        pins: dict[Wire, str] = {}
        for port, wire in chain(zip(ports, block.inputs, strict=False), named):
            pins[wire] = f"{pins[wire]}, {port}" if pins.get(wire) else port
        pins |= {wire: wire for wire in drives if wire not in pins}
        return Part("box", block.name, block.kind, reads, drives, pins=pins)
