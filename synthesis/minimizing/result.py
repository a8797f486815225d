"""What `minimize` returns."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from ...base.errors import counted
from ...composer import Circuit


class Size(NamedTuple):
    neurons: int
    depth: int
    wires: int

    @staticmethod
    def of(circuit: Circuit) -> "Size":
        return Size(circuit.neuron_count, circuit.depth, circuit.wire_count)

    def __str__(self) -> str:
        return (
            f"{counted(self.neurons, 'neuron')}, depth {self.depth}, {counted(self.wires, 'wire')}"
        )


@dataclass(frozen=True, repr=False)
class Minimized:
    circuit: Circuit
    before: Size
    after: Size
    at_least: int  # neurons, in any network of gates within the limits
    stopped: bool  # by the timeout, or by Ctrl-C
    helpers: int = 0  # of the neurons, those that only ReLUs or registers need
    limits: str = ""  # the options that limited the network, in words

    @property
    def optimal(self) -> bool:
        """Is it shown that no network within the limits has fewer neurons?"""
        return self.after.neurons == self.at_least and not self.helpers

    def to_dict(self) -> dict[str, Any]:
        sizes = {"before": self.before._asdict(), "after": self.after._asdict()}
        facts = "optimal", "at_least", "stopped", "helpers"
        return sizes | {fact: getattr(self, fact) for fact in facts}

    def __repr__(self) -> str:
        lines = [f"Before: {self.before}", f"After:  {self.after}"]
        gates = self.after.neurons - self.helpers
        if self.helpers:
            has_ramps = self.circuit.wiring.has_ramps
            held = "ReLUs' values at 0 and 1" if has_ramps else "registers at the circuit's levels"
            more = f"{self.helpers:,} more to keep the {held}"
            lines.append(f"That is {counted(gates, 'neuron')} for the logic, and {more}.")
        lines.append("The new network is proved to give the same outputs.")
        if self.at_least:
            fewer = "neurons" if self.optimal else f"than {counted(self.at_least, 'neuron')}"
            start = f"With {self.limits}, no" if self.limits else "No"
            lines.append(f"{start} network of gates can do that with fewer {fewer}.")
        if self.circuit.registers and self.at_least:
            lines.append("One that keeps something else in its registers might.")
        if gates > self.at_least:
            lines.append(f"A network with fewer than {gates:,} may exist, but none was found.")
        return "\n".join([*lines, "The search was cut short."] if self.stopped else lines)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during `minimize`. `result` has the best network so far."""

    def __init__(self, result: Minimized) -> None:
        super().__init__()
        self.result = result
