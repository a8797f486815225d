"""Read Verilog, which Yosys turns into BLIF."""

import json
import os
import re
from pathlib import Path
from typing import Any

from ..composer import Circuit
from ..logic import CircuitError
from ..logic.covers import Cover
from ..logic.errors import notices
from ..logic.ports import split_bit
from .blif_parser import Latch, Model, Names, Use, parse
from .blif_reader import flattened
from .design import Place, UndrivenWire, mistake
from .files import note_use, read_text
from .names import Namer, with_suffix
from .yosys import code_of, line_of, run

_NOT, _INVERT = Cover(("0",)), str.maketrans("01", "10")
_OTHER_FILE = r'(?:`include|\$readmem[bh]\s*\()\s*"([^"\0]+)"'


def read(path: Path) -> Circuit:
    source = read_text(path, "replace")
    if re.search(r"include|readmem|``", code_of(source)):  # macros can spell any file's name
        note_use(path.parent)
    others = [path.parent / name for name in re.findall(_OTHER_FILE, source)]
    for other in (o for o in others if os.path.exists(o) and not o.is_file()):  # noqa: PTH110
        raise mistake(line_of(other.name, source), f"{other} is no regular file; name one")
    blif, _, declarations = run(source, path).rpartition("\n.end\n")
    if not blif:
        raise mistake(1, "the file holds no module with ports")
    # Yosys keeps the backslash of some escaped names, and never continues a line.
    lines = [(0, line.replace(" \\", " ") + " ") for line in blif.split("\n") if line[:1] != "#"]
    top = parse(lines, path.stem, "")[0][0]
    modules = json.loads(declarations)["modules"].values()
    declared = next(module["ports"] for module in modules if "top" in module["attributes"])
    ports = {name.removeprefix("\\"): port for name, port in declared.items()}
    if len(re.findall(r"^\s*module\b", source, re.MULTILINE)) > 1:
        notices.info(
            "Taking module %s of %s. To choose one, name the file after it.", top.name, path
        )
    _check_plain(top, ports, source)
    ascending = {name for name, port in ports.items() if port.get("upto")}
    ascending |= {name + end for name in ascending for end in ("_state", "_next", "_state_next")}
    top.inputs, top.outputs = _as_declared(top.inputs, ports), _as_declared(top.outputs, ports)
    _rename_made_up_wires(top)
    _order_latches(top, ascending)
    _fold_inverters(top)
    try:
        circuit = flattened(top, {}).build()
    except CircuitError as error:
        raise _with_line(error, source) from None
    circuit.inputs.ascending |= ascending
    circuit.outputs.ascending |= ascending
    circuit.files += others
    return circuit


def _check_plain(top: Model, ports: dict[str, Any], source: str) -> None:
    for name in (name for name, port in ports.items() if port["direction"] == "inout"):
        raise mistake(
            line_of(name, source), f"port {name!r} is inout; make it an input or an output"
        )
    for cell in (item for item in top.body if isinstance(item, Use)):
        what = "a tri-state" if "TBUF" in cell.model else f"a {cell.model} cell"
        raise mistake(
            line_of(cell.wires[-1], source), f"{what} is no plain logic; write it with gates"
        )


def _with_line(error: CircuitError, source: str) -> CircuitError:
    """Yosys's BLIF has no lines, so point at the first that mentions the wire."""
    if not isinstance(error, UndrivenWire):
        wire = re.search(r"'(\w+)|(\w+)\S* ->", re.sub(r"\$\S+", "", str(error)))
        return mistake(line_of(wire[1] or wire[2], source) if wire else 0, error)
    name = error.reader if error.wire == "$undef" else error.wire
    if name.startswith("$"):
        found = re.search(r"(?i)'s?[bodh][\da-f_]*[xz?]", code_of(source))
        line = source.count("\n", 0, found.start()) + 1 if found else 0
        return mistake(
            line, "an output can be x or z, as from an index out of range; give it a value"
        )
    cause = "is undriven, or takes an x or a z, as from an index out of range"
    return mistake(
        line_of(name.rpartition(".")[2], source), f"wire {name!r} {cause}; give it a value"
    )


def _order_latches(top: Model, ascending: set[str]) -> None:
    """Put each register's bits together, highest first."""
    first: dict[str, int] = {}

    def key(latch: Latch) -> tuple[int, int]:
        bus, index = split_bit(latch.wires[1])
        return first.setdefault(
            bus or latch.wires[1], len(first)
        ), index if bus in ascending else -index

    latches = sorted((item for item in top.body if isinstance(item, Latch)), key=key)
    top.body = [*latches, *(item for item in top.body if not isinstance(item, Latch))]


def _as_declared(bits: list[tuple[str, Place]], ports: dict[str, Any]) -> list[tuple[str, Place]]:
    """Turn each vector round: Yosys lists its lowest bit first."""
    groups: dict[str, list[tuple[str, Place]]] = {}
    for bit in bits:
        groups.setdefault(bit[0] if bit[0] in ports else bit[0].rpartition("[")[0], []).append(bit)
    return [bit for group in groups.values() for bit in reversed(group)]


def _rename_made_up_wires(top: Model) -> None:
    """Shorten Yosys's own names. The state behind a register with a reset is named after that."""
    latches = [item.wires for item in top.body if isinstance(item, Latch)]
    states = {state for _, state in latches if state[0] == "$"}
    gates = [item.wires for item in top.body if isinstance(item, Names)]
    namer = Namer(taken=top.wires())
    names = {
        state: namer.fresh(with_suffix(wires[-1], "_state"))
        for wires in gates
        for state in states.intersection(wires[:-1])
        if wires[-1][0] != "$"
    }

    def short(wire: str) -> str:
        return names.setdefault(wire, f"${len(names)}") if re.match(r"\$.*\$", wire) else wire

    for item in top.body:
        item.wires[:] = map(short, item.wires)


def _fold_inverters(top: Model) -> None:
    """Yosys makes a gate of every inversion. Fold in those that have no wire of the user's."""
    made = {i.wires[-1]: i for i in top.body if isinstance(i, Names) and i.wires[-1][0] == "$"}
    for index, item in enumerate(top.body):
        if not isinstance(item, Names):
            continue
        (*sources, output), (cubes, value) = item.wires, item.cover
        if item.cover == _NOT and (inner := made.get(sources[0])) and len(inner.wires) > 2:
            sources, cubes, value = inner.wires[:-1], inner.cover.cubes, not inner.cover.value
        for k, source in enumerate(sources):
            if (inner := made.get(source)) and inner.cover == _NOT:
                sources[k] = inner.wires[0]
                cubes = tuple(c[:k] + c[k].translate(_INVERT) + c[k + 1 :] for c in cubes)
        top.body[index] = Names([*sources, output], Cover(cubes, value), item.place)
