"""Whatever induction proves of a small machine, a walk through all of its states confirms."""

import random

import numpy as np
import pytest
from support import all_rows

from thetagate.checking.clocked import induction
from thetagate.checking.clocked.miter import Miter
from thetagate.checking.solver import Solver
from thetagate.simulator.ands import AndGraph

WIDTH, REGISTERS = 2, 4


def random_machine(rng):
    graph = AndGraph(WIDTH + REGISTERS)
    literals = list(graph.inputs)

    def any_literal():
        return rng.choice(literals) ^ rng.getrandbits(1)

    for _ in range(8):
        literals.append(graph.both(any_literal(), any_literal()))
    first = np.array(rng.choices([0, 1], k=REGISTERS), np.uint8)
    return Miter(WIDTH, first, list(graph.ands), [any_literal() for _ in first], 0, None)


def every_tick(machine):
    """Yield the literals' values, for each row in each state that is reached."""
    states = [tuple(machine.first.tolist())]
    for state in states:
        for row in all_rows(WIDTH):
            values = [value for bit in (0, *row, *state) for value in (bit, 1 - bit)]
            for a, b in machine.pairs:
                values += values[a] & values[b], 1 - (values[a] & values[b])
            if (after := tuple(values[literal] for literal in machine.nexts)) not in states:
                states.append(after)
            yield values


@pytest.mark.parametrize(("depth", "too_hard"), [(1, 0), (2, 0), (3, 0), (1, 0.2)])
def test_signals_that_are_proved_equal_are_equal(monkeypatch, depth, too_hard):
    """Random runs would refute every false guess here, so they get no say: the solver must."""
    monkeypatch.setattr(induction, "random_bits", lambda *size: np.zeros(size[:2], np.uint8))
    can_be = Solver.can_be

    def may_give_up(solver, *literals):
        return (
            None if random.Random(sum(literals)).random() < too_hard else can_be(solver, *literals)
        )

    monkeypatch.setattr(Solver, "can_be", may_give_up)
    proved = 0
    for seed in range(60):
        search = induction.Induction(machine := random_machine(random.Random(seed)), depth)
        list(search.run())
        for values in every_tick(machine):
            assert all(values[2 * node] == values[to] for node, to in search.leaders.items()), seed
        proved += len(search.leaders)
    assert proved > 60
