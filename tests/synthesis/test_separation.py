"""The threshold test, and the exact search that rests on it."""

import random
from collections import Counter
from itertools import permutations, product

import numpy as np
import pytest
from scipy.optimize import linprog
from support import force_loops

from thetagate.formats import load
from thetagate.synthesis import minimize
from thetagate.synthesis.minimizing.collapse import _merged
from thetagate.synthesis.separation import all_rows, separate, signs_of


def by_highs(table, signs):
    rows = -(table * signs).T[signs != 0]
    return linprog(np.zeros(len(table)), rows, -np.ones(len(rows)), bounds=(None, None)).success


@pytest.mark.slow
@pytest.mark.parametrize("compiled", [False, True])
def test_it_agrees_with_highs_and_its_rows_do_clash(monkeypatch, compiled):
    force_loops(monkeypatch, compiled)
    rng, verdicts = np.random.default_rng(0), set()
    for _ in range(150 if compiled else 40):
        lines, rows = rng.integers(2, 30 if compiled else 9), rng.integers(8, 400)
        table = rng.integers(2, size=(lines, rows), dtype=np.uint8)
        table[0] = 1
        values = (rng.normal(size=lines) @ table > 0) ^ (rng.random(rows) < 2 / rows)
        signs = signs_of(values, rng.random(rows) < 0.9)
        weights, clash, _ = separate(table, signs, np.arange(lines))
        assert (weights is not None) == by_highs(table, signs) == (not clash)
        if clash:
            assert not by_highs(table[:, clash], signs[clash])
        else:
            assert not (weights % 1).any()
            assert (signs_of(weights @ table >= 0) * signs >= 0).all()
        verdicts.add(bool(clash))
    assert verdicts == {False, True}


def test_1882_functions_of_four_inputs_are_threshold_functions():
    values = np.arange(2**15)[:, None] >> np.arange(16) & 1  # the rest are their inverses
    found = (separate(all_rows(4), signs, np.arange(5)).weights for signs in signs_of(values))
    assert 2 * sum(weights is not None for weights in found) == 1882


def classes(width):
    """Count the functions that differ only by swapping or inverting inputs, or by inverting all."""
    rows, functions = np.array(list(product((0, 1), repeat=width))), np.arange(2**2**width)
    bits, least = (functions[:, None] >> np.arange(2**width) & 1).astype(np.float32), functions
    for order, flips in product(permutations(range(width)), rows):
        moved = (rows[:, order] ^ flips) @ 2 ** np.arange(width)
        others = (bits @ 2 ** moved.astype(np.float32)).astype(int)
        least = np.minimum(least, np.minimum(others, functions[-1] - others))
    return Counter(least.tolist())


def fewest(width, function):
    ones = [row for row in range(2**width) if function >> row & 1]
    result = minimize(load(f"F({','.join('abcd'[:width])}) = m({str(ones)[1:-1]})"))
    assert result.optimal
    return max(1, result.after.neurons)


@pytest.mark.slow
def test_every_function_of_three_inputs_gets_its_minimum():
    assert Counter(fewest(3, function) for function in range(256)) == {1: 104, 2: 152}


@pytest.mark.slow
def test_every_kind_of_function_of_four_inputs_gets_its_minimum():
    found = Counter()
    for function, alike in classes(4).items():
        found[fewest(4, function)] += alike
    assert found == {1: 1882, 2: 50284, 3: 13370}


def test_a_merged_neuron_is_right_on_every_row():
    def fires(form, values):
        return sum(weight * values[signal] for signal, weight in form.items()) >= 0

    rng, merges = random.Random(0), 0
    for _ in range(600):
        sizes = rng.choice([[1, 2, 3], [1, 2, 3], [1, 4, 50_000, 70_000]])
        inner, outer = (
            {s: rng.choice([-1, 1]) * rng.choice(sizes) for s in [0, *rng.sample(range(1, 6), 3)]}
            for _ in range(2)
        )
        outer[6] = rng.choice([-4, -2, -1, 1, 2, 3])
        if merged := _merged(outer, 6, inner):
            merges += 1
            for row in product((0, 1), repeat=5):
                values = [1, *row, fires(inner, [1, *row])]
                assert fires(merged, values[:6]) == fires(outer, values)
    assert merges > 200
