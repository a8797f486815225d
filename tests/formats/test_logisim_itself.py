"""Logisim runs random drawings, in which parts are wired wherever we take their ports to be."""

import itertools
import random
import shutil
import subprocess
from pathlib import Path

import pytest
from drawings import out, part, pin, project, sheet, tunnel, wire

from thetagate.formats import load
from thetagate.formats.courses.logisim import boxes
from thetagate.formats.courses.logisim.drawing import FACINGS, Drawing
from thetagate.formats.courses.logisim.parts import PARTS
from thetagate.formats.courses.logisim.shapes import Use
from thetagate.simulator import Network

LOGISIM = shutil.which("logisim")
TICKS = 63
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not LOGISIM, reason="Logisim is not installed")]


class Bench:
    """The tunnel `r` has 32 random bits, from which each input gets a few."""

    def __init__(self, write, seed):
        self.write, self.rng = write, random.Random(seed)
        self.things, self.sheets, self.titles, self.y, self.feeds = [], [], [], 1000, set()

    def feed(self, x, y, width=1):
        label = "r" if width == 32 else f"r{width}_{self.rng.randrange(24 if width == 1 else 6)}"
        self.things.append(tunnel(x, y, label, width))
        if label not in {"r", *self.feeds}:
            self.feeds.add(label)
            bits, y = self.rng.sample(range(32), width), 50 * len(self.feeds)
            ends = {f"bit{k}": 0 if k in bits else "none" for k in range(32)}
            splitter = part("Splitter", 3000, y, fanout=1, incoming=32, **ends)
            self.things += splitter, tunnel(3000, y, "r", 32), tunnel(3020, y - 10, label, width)

    def show(self, x, y, width, title):
        self.things.append(out(x, y, width=width))
        self.titles.append((y, x, width, title))

    def place(self, name, lib=None, **given):
        """Put a part below the last, and return it as the reader sees it."""
        self.y += 500
        self.things.append(drawn := part(name, 500, self.y, lib, **given))
        own = [text for text in self.sheets if f'name="{name}"' in text]
        self.write(project(sheet("main", drawn), *own, files=["lib.circ"]), "one.circ")
        return Drawing(Path("one.circ"), {}).sheet("main").parts[0]

    def add(self, name, spare=(), **given):
        """Wire up one of Logisim's parts. The `spare` inputs are left open."""
        placed = self.place(name, **given)
        for end in PARTS[name].shape(placed):
            x, y = 500 + end.at[0], self.y + end.at[1]
            if end.use is Use.OUTPUT or end.name.startswith("branch"):
                if end.width:
                    self.show(x, y, end.width, f"{end.name} of {name} {given}")
            elif end.name == "clock":
                self.things.append(tunnel(x, y, "clock"))
            elif end.name in ("clear", "preset") and end.name not in spare:  # seldom high
                self.things.append(tunnel(x, y, end.name))
            elif end.name not in spare:
                self.feed(x, y, end.width)

    def add_copy(self, name, lib=None, **given):
        placed = self.place(name, lib, **given)
        for (dx, dy), inner in boxes.layout(placed, placed.inner).items():
            if inner.is_output:
                self.show(500 + dx, self.y + dy, 1, f"{name} {given}")
            else:
                self.feed(500 + dx, self.y + dy)

    def compare(self):
        numbers = [self.rng.getrandbits(32) for _ in range(TICKS)]
        ours = self._ours(numbers)
        theirs, start = self._theirs(numbers), 0
        assert len(theirs) == TICKS and len(theirs[0]) == len(self.titles)
        for k, (*_, width, title) in enumerate(sorted(self.titles)):
            assert [row[start : start + width] for row in ours] == [r[k] for r in theirs], title
            start += width

    def _save(self, name, *sources):
        main = sheet("main", *sources, tunnel(100, 100, "r", 32), *self.things)
        return self.write(project(main, *self.sheets, files=["lib.circ"]), name)

    def _ours(self, numbers):
        clock = part("Clock", 100, 200), tunnel(100, 200, "clock")
        circuit = load(self._save("ours.circ", pin(100, 100, "r", width=32), *clock))
        ticks = [[*map(int, f"{number:032b}")] for number in numbers]
        idle = [0] * (not circuit.registers)  # without them, the clock is an input like any other
        (rows,) = Network(circuit).simulate_bits([[bits + idle for bits in ticks]])
        return ["".join(map(str, row.astype(int))) for row in rows]

    def _theirs(self, numbers):
        """A counter steps through a ROM as the clock falls. A row is printed at every change."""
        contents = "addr/data: 6 32\n" + " ".join(f"{number:x}" for number in numbers)
        rom = part("ROM", 100, 100, addrWidth=6, dataWidth=32)
        rom = rom.replace("</comp>", f'<a name="contents">{contents}\n</a></comp>')
        counter = part("Counter", 100, 300, width=6, max=hex(TICKS), trigger="falling")
        sources = [rom, tunnel(-40, 100, "tick", 6), counter, tunnel(100, 300, "tick", 6)]
        sources += out(100, 310, "halt"), out(100, 300, width=6), tunnel(80, 320, "clock")
        sources += part("Clock", 100, 200), tunnel(100, 200, "clock"), out(100, 200)
        command = ["java", "-Djava.awt.headless=true", "-Djava.util.prefs.userRoot=."]
        command += ["-XX:TieredStopAtLevel=1", "-jar", LOGISIM, self._save("theirs.circ", *sources)]
        run = subprocess.run([*command, "-tty", "table"], capture_output=True, timeout=300)
        rows = [line.replace(" ", "").split("\t") for line in run.stdout.decode().splitlines()]
        assert rows, run.stderr
        return [row[2:] for row in rows if row[0] == "0"][:TICKS]


@pytest.fixture
def bench(write):
    write(project(sheet("main")), "lib.circ")
    return Bench(write, 0)


def test_gates_splitters_and_wires(bench):
    rng = bench.rng
    names = [f"{name} Gate" for name in ("AND", "OR", "NAND", "NOR", "XOR", "XNOR")]
    names, facings = [*names, "Odd Parity", "Even Parity"], itertools.cycle([*FACINGS, "east"])
    for name, size, count in itertools.product(names, (30, 50, 70), (2, 3, 4, 5, 6)):
        given = {
            "size": size,
            "inputs": count,
            "facing": next(facings),
            "width": rng.choice([1, 2]),
        }
        given |= {f"negate{k}": "true" for k in range(count) if rng.random() < 0.3}
        given |= {"xor": rng.choice(["1", "odd"])} if name[0] == "X" else {}
        spare = [f"input {k}" for k in rng.sample(range(count), rng.choice([0, 0, 1]))]
        bench.add(name, spare, **given)
    for name in [*names, "NOT Gate", "Buffer", "Constant", "Power", "Ground"]:
        bench.add(name)
    bench.add("Constant", width=32, value="0x8badf00d")
    for facing in FACINGS:
        bench.add("NOT Gate", facing=facing, size=20, width=3)
        bench.add("Buffer", facing=facing)
        for look, count in itertools.product(("left", "right", "center", "legacy"), (1, 2, 3, 4)):
            ends = {f"bit{k}": rng.choice(["none", *range(count)]) for k in rng.sample(range(7), 3)}
            bench.add("Splitter", facing=facing, appear=look, fanout=count, incoming=7, **ends)
    bench.add("Splitter")
    # A wire is crossed by one in two pieces, and by one whole. A third ends on it, as does a pin.
    bench.things += wire((1000, 900), (1100, 900)), wire((1090, 900), (1150, 900))
    bench.things += wire((1020, 880), (1020, 900), (1020, 920)), wire((1040, 880), (1040, 920))
    bench.things += wire((1060, 900), (1060, 920))
    for at in (1000, 900), (1020, 880), (1040, 880):
        bench.feed(*at)
    for at in (1020, 920), (1040, 920), (1060, 920), (1080, 900), (1150, 900):
        bench.show(*at, 1, f"the wire at {at}")
    bench.compare()


def test_plexers_arithmetic_and_subcircuits(bench):
    rng = bench.rng
    for name in "Multiplexer", "Demultiplexer", "Decoder":
        bench.add(name, ["enable"])
        for facing, side, bits in itertools.product(FACINGS, ("bl", "tr"), (1, 2, 3)):
            given = {"facing": facing, "selloc": side, "select": bits, "disabled": 0}
            bench.add(name, **given, **{} if name == "Decoder" else {"width": rng.choice([1, 2])})
    for name in "Adder", "Subtractor", "Multiplier", "Comparator", "Shifter":
        bench.add(name, ["carry in"])
        for width in 1, 3, 32:
            bench.add(name, width=width)
    bench.add("Comparator", width=3, mode="unsigned")
    for shift, width in itertools.product(("ll", "lr", "ar", "rl", "rr"), (1, 2, 5, 8)):
        bench.add("Shifter", width=width, shift=shift)
    library = []
    for number in range(48):
        (library if number % 8 > 5 else bench.sheets).append(random_sheet(rng, number))
        bench.write(project(sheet("main"), *library), "lib.circ")
        facing = {"facing": rng.choice(FACINGS)} if number % 3 else {}
        bench.add_copy(f"s{number}", 7 if number % 8 > 5 else None, **facing)
    bench.compare()


def random_sheet(rng, number):
    """Each output is one of the inputs. Every other sheet has an appearance of its own."""
    count, things, ports = rng.randint(1, 5), [], []
    grid = list(itertools.product(range(100, 500, 100), repeat=2))
    facings = rng.sample(FACINGS, rng.randint(1, 4))
    for k, ((x, y), (dx, dy)) in enumerate(zip(rng.sample(grid, 2 * count), grid, strict=False)):
        things += (pin, out)[k % 2](x, y, facing=rng.choice(facings)), tunnel(x, y, f"t{k // 2}")
        half = 4 + k % 2
        box = f'width="{2 * half}" height="{2 * half}" x="{dx // 10 - half}" y="{dy // 10 - half}"'
        ports.append(f'<circ-port pin="{x},{y}" {box}/>')
    anchor = f'<circ-anchor facing="{rng.choice(FACINGS)}" width="6" height="6" x="57" y="17"/>'
    return sheet(f"s{number}", f"<appear>{''.join(ports)}{anchor}</appear>" * (number % 2), *things)


@pytest.mark.parametrize("trigger", ["rising", "falling"])
def test_flip_flops_and_registers(bench, trigger):
    for name in "clear", "preset":
        bench.y += 100
        bench.things += part("AND Gate", 500, bench.y), tunnel(500, bench.y, name)
        for row in -20, 0, 20:
            bench.feed(450, bench.y + row)
    for name in [f"{kind} Flip-Flop" for kind in ("D", "T", "J-K", "S-R")] + ["Register"]:
        for size in range(4):
            for spare in itertools.combinations(["enable", "clear", "preset"], size):
                bench.add(name, spare, trigger=trigger)
    bench.compare()
