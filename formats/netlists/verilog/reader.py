"""Read Verilog, which Yosys turns into BLIF."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ....base import CircuitError
from ....base.errors import notices
from ....base.names import Namer, with_suffix
from ....composer import Circuit
from ....composer.netlists.linking import UndrivenWire
from ....composer.netlists.netlist import Netlist, Place, mistake
from ....logic.ports import split_bit
from ....simulator.boolean import INVERTER
from ..blif_parser import Latch, Model, Names, Use, parse
from ..blif_reader import build
from ..clocks import Trigger
from ..words import Text
from . import yosys, yosys_cells
from .gates import with_inverters_folded, without_aliases
from .messages import Report
from .modules import files_for_yosys, gather, is_gate_level, restored
from .source import Source
from .unknowns import ALWAYS, FLAG, can_rise, resolve

_ASSIGNMENT = r"(?<![\w$\\])(?:\\(\S++)|([\w$]++))(?=\s*+(?:\[[^][]*+\]\s*+)?<=)"
_SCRIPT = [
    "hierarchy -check; dump -o out.cases p:*; proc -noopt; setundef -undef",
    "design -save whole; insbuf; check; design -load whole",  # warns of wires driven twice
    "setattr -set keep 1 t:$dff t:$adff %u %co:+[Q] a:init %i",  # even if nothing reads it
    "opt_expr -keepdc; flatten; opt_clean; memory_collect; memory_map",
    "setundef -undriven -undef w:$memory*; async2sync; dffunmap",  # words beyond an array's end
    "techmap -max_iter 1 -map arising.v t:$div t:$mod t:$pow t:$shiftx c:$memory*rdmux*",
    # Each x and z becomes the output of an $anyseq cell, which Yosys cannot simplify away.
    "setundef -anyseq; opt_expr -keepdc t:$anyseq %m; opt_clean t:$anyseq %m",
    "techmap -max_iter 1 -map spreading.v t:$anyseq %co*; setundef -anyseq",
    "techmap; opt_expr -keepdc -mux_undef -mux_bool; setundef -anyseq",
    "opt_clean",  # with -purge, a register would take the name of an output that it drives
    "write_blif -noalias out.blif",
]
# For gates alone, which have no x or register. Arrays do the rest, many times as fast as Yosys.
_SHORT_SCRIPT = ["simplemap; write_blif out.blif"]
_LONG_TEXT = 10_000  # characters; below that, there is little time to save


def read(path: Path) -> Circuit:
    sources, circuit = gather(path), None
    if len(sources[0].text) > _LONG_TEXT and is_gate_level(sources):
        with suppress(CircuitError):  # the whole script will say what is wrong, and where
            circuit = _read_gates(path, sources)
    circuit = circuit or _read_anything(path, sources)
    circuit.files += sources[0].files
    return circuit


def _read_gates(path: Path, sources: list[Source]) -> Circuit | None:
    top, ascending, _ = _elaborated(path, sources, _SHORT_SCRIPT)
    gates = without_aliases(top.names, dict(top.inputs), dict(top.outputs))
    if gates is None or top.body:
        return None
    names = [f"${k}" if "$" in name[1:] else name for k, name in enumerate(gates.names)]
    return _ordered(_folded(replace(top, names=gates._replace(names=names))), ascending)


def _read_anything(path: Path, sources: list[Source]) -> Circuit:
    top, ascending, report = _elaborated(path, sources, _SCRIPT)
    top.body = [item._replace(place=0) for item in top.items()]
    try:
        circuit = _built(top, ascending, restored(sources[0].text, sources[0]))
    except CircuitError as error:
        raise report.with_line(error) from None
    if circuit.care:
        notices.info("%s gives x or z on some rows, which are read as don't-cares.", path)
    return _ordered(circuit, ascending)


def _elaborated(
    path: Path, sources: list[Source], passes: list[str]
) -> tuple[Model, set[str], Report]:
    """Run Yosys. Return its gates, the buses that count upwards, and what it said."""
    files = files_for_yosys(sources)
    # Without -nodpi, a file could have Yosys call any function of the C library. Without -nopp,
    # it could have Yosys read any file. No text of the user's is part of the script.
    command = "read_verilog -nopp -nodpi -noblackbox"
    script = [f"{command} {'-sv' * n.endswith('.sv')} {n}" for n in files if n.endswith("v")]
    # BLIF cannot tell a vector from wires named like its bits.
    script += [*passes, "json -o out.json A:top x:* %i"]
    cells = {"arising.v": yosys_cells.ARISING, "spreading.v": yosys_cells.SPREADING}
    log, out = yosys.run("; ".join(script), files | cells)
    report = Report(sources, log)
    report.check(out.get(".cases", ""))
    # Yosys keeps the backslash of some escaped names. One that ends a line continues nothing.
    blif = out[".blif"].replace(" \\", " ").replace("\\\n", "\\\\\n\n")
    top = parse(Text(blif.encode(), b".names "), path.stem)[0][0]
    (module,) = json.loads(out[".json"])["modules"].values()
    ports = {name.removeprefix("\\"): port for name, port in module["ports"].items()}
    _check_plain(top, ports, report)
    ascending = {name for name, port in ports.items() if port.get("upto")}
    ascending |= {name + end for name in ascending for end in ("_state", "_next", "_state_next")}
    top.inputs, top.outputs = _as_declared(top.inputs, ports), _as_declared(top.outputs, ports)
    return top, ascending, report


def _ordered(circuit: Circuit, ascending: set[str]) -> Circuit:
    for made in filter(None, [circuit, circuit.care]):
        made.inputs.ascending |= ascending
        made.outputs.ascending |= ascending
    return circuit


def _check_plain(top: Model, ports: dict[str, Any], report: Report) -> None:
    for name in (name for name, port in ports.items() if port["direction"] == "inout"):
        raise mistake(report.place(name), f"port {name!r} is inout; make it an input or an output")
    for cell in (item for item in top.body if isinstance(item, Use) and item.model != "$anyseq"):
        message = f"a {cell.model} cell is no plain logic; write it with gates"
        raise mistake(report.place(cell.wires[-1]), message)


def _built(top: Model, ascending: set[str], text: str) -> Circuit:
    _rename_made_up_wires(top)
    latches = _by_register(_latches(top), ascending, text)
    top.body = [*latches, *(item for item in top.body if not isinstance(item, Latch))]
    flags = resolve(top)
    ends = [[name, name] for name, _ in top.outputs] + [latch.wires for latch in latches]
    for wire, name in ends:
        if flags.get(wire) == ALWAYS:
            raise UndrivenWire("$undef", name, 0, "")
    values = [item for item in top.body if not item.wires[-1].startswith(FLAG)]
    circuit = _folded(replace(top, body=values))
    if latches and not (circuit.clock.wire or circuit.clock.fault):
        raise UndrivenWire(latches[0].trigger.wire, latches[0].wires[1], 0, "")
    reached = list(dict.fromkeys(flags[wire] for wire, _ in ends if wire in flags))
    if reached and can_rise(top, reached):
        circuit.care = _care(top, [flags.get(wire, "$false") for wire, _ in ends], circuit)
    return circuit


def _care(top: Model, flags: list[str], circuit: Circuit) -> Circuit:
    """Each output counts where its flag is 0."""
    states = [(item.wires[1], 0) for item in top.body if isinstance(item, Latch)]
    counts = [Names([flag, f"$counts{k}"], INVERTER, 0) for k, flag in enumerate(flags)]
    model = Model("care", 0, top.inputs + states, [(gate.wires[1], 0) for gate in counts])
    model.body += [item for item in top.body if isinstance(item, Names)] + counts
    care = Circuit("care")
    wires = care.add_circuit(_folded(model), *care.add_inputs(*circuit.inputs))
    for name, wire in zip(circuit.outputs, wires.values(), strict=True):
        care.add_output(name, wire)
    return care


def _latches(top: Model) -> list[Latch]:
    """Yosys has left a level-sensitive latch with no trigger."""
    latches = (item for item in top.body if isinstance(item, Latch))
    return [one if one.trigger.kind else one._replace(trigger=Trigger("ah")) for one in latches]


def _by_register(latches: list[Latch], ascending: set[str], text: str) -> list[Latch]:
    """Put registers in the order that the text assigns them, each with its highest bit first."""
    first: dict[str, int] = {}
    for escaped, plain in re.findall(_ASSIGNMENT, text) if latches else ():
        name = split_bit(escaped)[0] or escaped or plain
        first.setdefault(f"{name}_state", first.setdefault(name, len(first)))

    def key(latch: Latch) -> tuple[int, int]:
        bus, index = split_bit(latch.wires[1])
        register = first.setdefault(bus or latch.wires[1], len(first))
        return register, index if bus in ascending else -index

    return sorted(latches, key=key)


def _as_declared(bits: list[tuple[str, Place]], ports: dict[str, Any]) -> list[tuple[str, Place]]:
    """Turn each vector round: Yosys lists its lowest bit first."""
    groups: dict[str, list[tuple[str, Place]]] = {}
    for bit in bits:
        groups.setdefault(bit[0] if bit[0] in ports else bit[0].rpartition("[")[0], []).append(bit)
    return [bit for group in groups.values() for bit in reversed(group)]


def _rename_made_up_wires(top: Model) -> None:
    """Shorten Yosys's own names. The state behind a register with a reset is named after that."""
    states = {latch.wires[1] for latch in _latches(top) if latch.wires[1][0] == "$"}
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

    top.body = top.renamed({wire: short(wire) for wire in top.wires()})


def _folded(model: Model) -> Circuit:
    gates = [item for item in model.body if isinstance(item, Names)]
    uses = [(wires[-1], cover, wires[:-1], 0) for wires, cover, _ in gates]
    names = with_inverters_folded(Netlist.of(uses) if uses else model.names)
    rest = [item for item in model.body if not isinstance(item, Names)]
    return build(replace(model, body=rest, names=names), {})
