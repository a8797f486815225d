"""show --formula."""

import itertools
import json
import logging
import random
import re
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import all_rows, by_hand, column, near_gates

from thetagate.analysis import formulas
from thetagate.composer import Circuit
from thetagate.formats import load
from thetagate.gates import Neuron
from thetagate.logic import CircuitError
from thetagate.logic.minimal import _primes
from thetagate.training import sums_of_products


def least_cost(on, off, width):
    """Try every way to cover the first uncovered row. Return the terms and the literals."""
    cubes = []
    for cube in itertools.product((0, 1, None), repeat=width):
        fits = (all(c in (None, b) for c, b in zip(cube, r, strict=True)) for r in all_rows(width))
        if not (rows := set(itertools.compress(range(2**width), fits))) & off:
            cubes.append((rows, width - cube.count(None)))

    @cache
    def cost(left):
        ways = ((cost(left - rows), size) for rows, size in cubes if left and min(left) in rows)
        return min(((terms + 1, used + size) for (terms, used), size in ways), default=(0, 0))

    return cost(frozenset(on))


def functions():
    yield from ((3, f"{number:08b}") for number in range(256))
    rng = random.Random(1)
    for width in [4] * 100 + [5] * 10:
        yield width, "".join(rng.choices("01-", [3, 4, rng.randint(0, 2)], k=2**width))


@pytest.mark.slow
def test_no_sum_is_smaller():
    for width, cells in functions():
        on, off, free = ({k for k, c in enumerate(cells) if c == value} for value in "10-")
        lists = [",".join(map(str, rows)) for rows in (on, free)]
        found = sums_of_products("F({}) = Σm({}) + d({})".format(",".join("ABCDE"[:width]), *lists))
        text = str(found).partition(" = ")[2]
        size = 0 if text == "0" else text.count("+") + 1, len(re.findall("[A-E]", text))
        assert (size, found.minimal) == (least_cost(on, off, width), {"F": True})
        assert re.fullmatch(cells.replace("-", "."), column(str(found)))


LETTERS = [*"aonrdtvxmMFfiA"]
NAMES = [
    *LETTERS,
    "AB",
    "or",
    "iff",
    "dc",
    "sum",
    "MAJ",
    "x1",
    "x₁",
    "m1",
    "0",
    "22",
    "q'",
    "a b",
    "Σ",
]
NAMES += ['say "a"', '"', "a.b", "x.json", "a/b", "Ā", "a=b;", "{0}", "1GAT(0)", "ra", "?", " "]
NAMES += ["y[1:0]", "z[0:1]", "w[3]", "or[1:0]", "b c[1:0]", "u[0]", "u[2]"]


@pytest.mark.slow
@given(st.randoms(use_true_random=True))
def test_it_reads_back_whatever_the_names(rng):
    for _ in range(5):
        circuit = Circuit()
        wires = circuit.add_inputs(*rng.sample(rng.choice([LETTERS, NAMES]), rng.randint(0, 4)))
        for name in rng.sample([name for name in NAMES if ":" not in name], rng.randint(1, 4)):
            neuron = Neuron([rng.choice([-9, 0, 9]) for _ in wires], rng.gauss(0, 9))
            circuit.add_output(name, circuit.add(neuron, *wires))
        back = load(str(sums_of_products(circuit)))
        assert (back.inputs, back.outputs) == (circuit.inputs, circuit.outputs)
        assert back.inputs.buses == circuit.inputs.buses
        assert all(column(back, k) == column(circuit, k) for k in range(len(back.outputs)))


@pytest.mark.parametrize("text", ["F(o, r) = o r", "ab(a, b) = a b", 'F(a) = a\n"d"(a) = a\''])
def test_letters_never_run_into_another_name(text):
    assert str(sums_of_products(text)) == text


@pytest.mark.parametrize("seed", range(20))
def test_it_is_what_the_sigmoids_compute(seed):
    circuit = near_gates(seed).scaled(0.37)
    back = load(str(sums_of_products(circuit)))
    for k, wire in enumerate(circuit.drivers.values()):
        for row, bit in zip(all_rows(len(circuit.inputs)), column(back, k), strict=True):
            value = by_hand(circuit, row)[wire]
            assert abs(value - 0.5) < 1e-6 or int(bit) == (value > 0.5)


def test_the_command(cli):
    assert cli("show xnor --formula") == "h(x1, x2) = x1' x2' + x1 x2\n"
    assert cli("show xnor --formula --scale 0.1") == "h(x1, x2) = 1\n"
    facts = json.loads(cli("show xor --formula --format json"))
    assert [column(text) for text in facts["formulas"].values()] == ["0110"]
    assert list(facts["minimal"].values()) == [True]
    assert "choose one" in cli("show xor --formula --theta", status=2)


def test_a_sum_that_is_not_proved_minimal_says_so(monkeypatch, caplog):
    monkeypatch.setattr(formulas, "_SECONDS", 0)
    with caplog.at_level(logging.INFO, "thetagate"):
        found = sums_of_products("F(A,B,C) = ΠM(0,7)")
    assert (found.minimal, column(str(found))) == ({"F": False}, "01111110")
    assert "proved minimal: F" in caplog.text


@pytest.mark.parametrize(("source", "limit"), [("adder:16", 20), ("parity:17", 16)])
def test_too_many_inputs_are_refused(source, limit):
    with pytest.raises(CircuitError, match=f"the limit is {limit};"):
        sums_of_products(source)


@pytest.mark.parametrize("width", [3, 4, 5, 7])
def test_the_primes_are_the_cubes_that_cannot_grow(width):
    allowed = np.random.default_rng(width).random((2,) * width) < 0.8
    cubes = itertools.product(range(3), repeat=width)
    fits = {c for c in cubes if allowed[tuple(slice(None) if x == 2 else x for x in c)].all()}
    grown = {c: {(*c[:k], 2, *c[k + 1 :]) for k in range(width)} for c in fits}
    primes = sorted(list(c) for c in fits if grown[c] & fits <= {c})
    assert _primes(allowed.ravel()).tolist() == primes
