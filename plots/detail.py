"""How much of a network can be drawn and still be read."""

from collections import Counter

from ..composer import Circuit, Wire
from ..logic.errors import notices
from .network import NetworkDiagram
from .overview import Overview

# Past any of these a diagram is a tangle, and its layout takes Graphviz too long.
MOST_NEURONS = 400
MOST_WIRES = 1200
MOST_LEVELS = 50
MOST_IN_A_COLUMN = 128
MOST_FAN_IN = 64
MOST_LANES = 3000
MOST_INCHES = 110  # a PNG of a longer diagram has too few pixels for its names


def network_picture(circuit: Circuit) -> NetworkDiagram | Overview:
    levels = circuit.levels()
    if reason := _too_large(circuit, levels):
        picture = Overview(circuit, levels, reason)
    elif max((picture := NetworkDiagram(circuit)).inches) > MOST_INCHES:
        picture = Overview(circuit, levels, f"over {MOST_INCHES} inches across")
    if picture.note:
        notices.info(picture.note)
    return picture


def _too_large(circuit: Circuit, levels: dict[Wire, int]) -> str | None:
    """Return the first limit that a circuit passes, in words."""
    if circuit.neuron_count > MOST_NEURONS:
        return f"over {MOST_NEURONS:,} neurons"
    graph, depth = circuit.graph, max(levels.values(), default=0)
    ends = {wire: max(map(levels.__getitem__, graph[wire]), default=0) for wire in graph}
    ends.update(dict.fromkeys(circuit.drivers.values(), depth + 1))
    sizes = [
        (len(circuit.inputs), MOST_IN_A_COLUMN, "inputs"),
        (len(circuit.outputs), MOST_IN_A_COLUMN, "outputs"),
        (max(Counter(levels.values()).values(), default=0), MOST_IN_A_COLUMN, "neurons in a level"),
        (max(map(len, graph.pred.values()), default=0), MOST_FAN_IN, "wires into one neuron"),
        (circuit.wire_count, MOST_WIRES, "wires"),
        (depth, MOST_LEVELS, "levels"),
        (sum(max(0, ends[w] - levels[w] - 1) for w in graph), MOST_LANES, "skips over a level"),
    ]
    return next((f"over {most:,} {things}" for size, most, things in sizes if size > most), None)
