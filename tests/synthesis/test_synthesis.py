import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import all_rows

from thetagate.composer.netlists.flatten import flatten
from thetagate.composer.netlists.netlist import Netlist, Port
from thetagate.gates import MAJ, Neuron
from thetagate.logic.covers import Cover, irredundant, irredundant_each
from thetagate.simulator.boolean import as_logic
from thetagate.simulator.margins import margins
from thetagate.synthesis.functions import from_cover
from thetagate.synthesis.threshold import one_neuron
from thetagate.synthesis.two_level import from_outputs


def margin(neuron):
    return margins(np.array([neuron.weights]), np.array([neuron.bias])).min()


def inside(cube, row):
    return all(c in ("-", str(int(bit))) for c, bit in zip(cube, row, strict=True))


@st.composite
def partial_tables(draw):
    width = draw(st.integers(0, 6))
    cells = np.array(draw(st.lists(st.integers(0, 2), min_size=2**width, max_size=2**width)))
    return width, cells == 1, cells == 0


@pytest.mark.slow
@pytest.mark.parametrize(("width", "count"), list(enumerate([2, 4, 14, 104, 1882])))
def test_the_count_of_threshold_functions(width, count):
    """OEIS A000609."""
    rows = np.array(all_rows(width)).reshape(2**width, width)
    found = 0
    for table in np.array(all_rows(2**width), bool):
        if neuron := one_neuron(table, ~table):
            found += 1
            assert np.array_equal(neuron.z(rows) >= 0, table)
            assert np.abs(neuron.z(rows)).min() >= 10
            assert set(np.abs(neuron.weights)) <= {0, 20, 40, 60}
    assert found == count


@pytest.mark.slow
@given(st.integers(0, 10**6), st.sampled_from([5, 9, 14]), st.floats(0, 0.9))
def test_a_threshold_function_is_found_despite_dont_cares(seed, width, free):
    rng, rows = np.random.default_rng(seed), np.array(all_rows(width))
    high = rows @ rng.integers(-9, 10, width) > rng.integers(-5, 6)
    counts = rng.random(len(rows)) > free
    assert np.array_equal(
        (one_neuron(high & counts, ~high & counts).z(rows) >= 0)[counts], high[counts]
    )


def test_a_wide_table_with_large_weights_is_one_neuron():
    high = np.arange(2**18) >= 100_001
    rows = np.array([100_000, 100_001])[:, None] >> np.arange(18)[::-1] & 1
    assert (one_neuron(high, ~high).z(rows) >= 0).tolist() == [False, True]


@given(partial_tables())
def test_a_cover_has_nothing_to_spare(case):
    width, on, off = case

    def table(cubes):
        return np.array([any(inside(cube, row) for cube in cubes) for row in all_rows(width)])

    cubes = irredundant(on, off)
    assert table(cubes)[on].all()
    assert not table(cubes)[off].any()
    for cube in cubes:
        assert not table(set(cubes) - {cube})[on].all()
        for k in (k for k, c in enumerate(cube) if c != "-"):
            assert table([f"{cube[:k]}-{cube[k + 1 :]}"])[off].any()


@pytest.mark.parametrize(("width", "count"), [(0, 5), (1, 99), (3, 99), (7, 30), (13, 3)])
def test_many_covers_at_once_have_nothing_to_spare(width, count):
    cells = np.random.default_rng(width).choice(3, (count, 2**width), p=[0.4, 0.4, 0.2])
    for cubes, table in zip(irredundant_each(cells == 1, cells == 0), cells, strict=True):
        table, times = table.reshape((2,) * width), np.zeros((2,) * width, int)
        places = [tuple(slice(None) if c == "-" else int(c) for c in cube) for cube in cubes]
        for place in places:
            times[place] += 1
        assert times[table == 1].all()
        assert not times[table == 0].any()
        for place in places:
            assert np.any((times[place] == 1) & (table[place] == 1))
            for k in (k for k, c in enumerate(place) if c in (0, 1)):
                assert np.any(table[(*place[:k], 1 - place[k], *place[k + 1 :])] == 0)


@pytest.mark.parametrize("seed", range(40))
def test_planes_are_the_neurons_that_the_gates_would_make(seed):
    rng, inputs = np.random.default_rng(seed), [f"x{k}" for k in range(15)]
    dashes = rng.choice([0.2, 0.8, 0.95])
    pool = rng.choice([*"-01"], (400, 15), p=[dashes, *[(1 - dashes) / 2] * 2])
    outputs, uses = [], [(name, Port.INPUT, [], 0) for name in inputs]
    for name in "pqrs":
        reads = sorted(rng.permutation(15)[: rng.choice([0, 3, 6, 14, 15])].tolist())
        cubes = pool[rng.choice(400, rng.choice([0, 1, 5, 30, 400]))][:, reads]
        gate = from_cover(Cover(tuple(map("".join, cubes)), rng.random() < 0.5), len(reads))
        outputs.append((name, gate, reads))
        uses += (name, gate, [inputs[k] for k in reads], 0), (name, Port.OUTPUT, [name], 0)
    ours, theirs = from_outputs("c", inputs, outputs), flatten("c", Netlist.of(uses))
    assert (list(ours.wires), ours.drivers) == (list(theirs.wires), theirs.drivers)
    assert ours.body.roles == theirs.body.roles
    np.testing.assert_equal(ours.body.wiring[:7], theirs.body.wiring[:7])


def test_a_port_keeps_a_name_that_a_cube_would_have():
    xor = from_cover(Cover(("01", "10")), 2)
    circuit = from_outputs("c", ["y.and1", "b"], [("y", xor, [0, 1]), ("y.and2", xor, [0, 1])])
    assert list(circuit.wires) == ["y.and1", "b", "y.and1_2", "y.and2_2", "y", "y.and2"]


@given(st.integers(0, 10**6), st.integers(0, 12), st.sampled_from([1, 3, 50, None]))
def test_a_neurons_logic_and_margin(seed, width, largest):
    rng = np.random.default_rng(seed)
    weights = (
        rng.integers(-largest, largest + 1, width) * 2.0 if largest else rng.normal(size=width)
    )
    rows = np.array(all_rows(width)).reshape(2**width, width)
    extremes = [weights.clip(min=0).sum(), weights.clip(max=0).sum(), weights.sum() // 2]
    neuron = Neuron(weights, rng.choice([-0.5, 0.5, 99.5]) - rng.choice(extremes))
    signals = list(rows.T.astype(bool))
    for (cubes, value), sources in as_logic(neuron):
        hit = np.zeros(len(rows), bool)
        for cube in cubes:
            hit |= np.all(
                [signals[s] == int(c) for s, c in zip(sources, cube, strict=True) if c != "-"], 0
            )
        signals.append(hit == value)
    assert np.array_equal(signals[-1], neuron.z(rows) >= 0)
    assert 0 < margin(neuron) <= np.abs(neuron.z(rows)).min() + 1e-12


def test_wide_gates_give_logic_of_linear_size():
    assert margin(MAJ.neuron(1001)) == 10
    assert len(as_logic(MAJ.neuron(1001))) < 2100
