"""A circuit lowered to arrays, ready to run.

`Network` is built in three steps. analog.py gives it `forward` and `z`, digital.py adds `bits` and
`truth_table`, and this file adds tables to print, and ticks of a clock.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..base import limits
from ..base.errors import option
from ..base.text.table import Table
from ..composer import Circuit
from ..composer.registers import outer_inputs, outer_outputs
from ..logic import Ports
from ..logic.rows import Bits, Rows, narrowed
from ..logic.values import Value, as_rows, assign, check_levels
from .costs import Backend
from .digital import Digital
from .feedback import Feedback
from .proof import Proof
from .sequences import as_sequence
from .simulation import Simulation
from .tabulate import tabulate
from .timeline import timeline


class Network(Digital):
    """A snapshot of a circuit.

    Rows have shape (rows, inputs) and results (rows, outputs). With `neurons=True`, the results
    start with a column for each name in `hidden`: the neurons that drive no output. Rows hold the
    inputs' values, which are -1 and 1 for a circuit with those levels.
    """

    def table(
        self,
        *,
        fixed: Mapping[str, Value] | None = None,
        sample: int | None = None,
        seed: int = 0,
        neurons: bool = False,
        analog: bool = False,
        buses: bool = False,
        argmax: bool = False,
        outputs: Sequence[str] | None = None,
    ) -> Table:
        """Tabulate every row, or a `sample`, with some inputs or buses `fixed`.

        `analog` gives activations in place of bits, `buses` gives buses as integers, `argmax` names
        the strongest output, and `outputs` chooses among them.
        """
        levels = self.wiring.input_levels
        values = assign(self.inputs, fixed or {}, complete=False, levels=levels)
        check_levels(np.array([*values.values()]), levels)
        rows = Rows(len(self.inputs), values, sample, seed, levels)
        table = tabulate(self, rows, neurons, analog, buses, argmax, outputs)
        fewer = f"{option('sample', 'N')} or {option('fixed')} NAME=VALUE"
        fix = f"take fewer rows with {fewer}, or fewer columns with {option('outputs')}"
        limits.check(table.count, limits.TABLE_ROWS, "rows", fix)
        limits.check(table.count * len(table.columns), limits.TABLE_CELLS, "cells", fix)
        return table

    def run(
        self,
        rows: Mapping[str, Value] | ArrayLike,
        *,
        neurons: bool = False,
        analog: bool = False,
        buses: bool = False,
        argmax: bool = False,
        outputs: Sequence[str] | None = None,
    ) -> Table:
        """Tabulate an array of rows, or one row given by name, with the options of `table`."""
        if isinstance(rows, Mapping):
            values = assign(self.inputs, rows, complete=True, levels=self.wiring.input_levels)
            rows = [values[position] for position in range(len(values))]
        array = narrowed(np.atleast_2d(as_rows(rows, self.inputs)))
        check_levels(array, self.wiring.input_levels)
        array = array.copy() if array.flags.writeable else array  # the table reads it later
        return tabulate(self, array, neurons, analog, buses, argmax, outputs)

    # Clocked circuits

    def simulate(
        self,
        sequences: ArrayLike,
        neurons: bool = False,
        backend: Backend | None = None,
        *,
        states: bool = False,
    ) -> NDArray[np.floating]:
        """Like `forward`, from shape (batch, ticks, inputs) to (batch, ticks, outputs).

        The clock and the states are no inputs here, and the next states are no outputs. With
        `states`, the results start with a column for each register. A `Simulation` can go on later.
        """
        return Simulation(self).values(sequences, neurons, backend, states=states)

    def simulate_bits(
        self,
        sequences: ArrayLike,
        neurons: bool = False,
        backend: Backend | None = None,
        *,
        states: bool = False,
    ) -> Bits:
        """Read the results of `simulate` as 0 and 1."""
        return Simulation(self).bits(sequences, neurons, backend, states=states)

    def timeline(
        self,
        sequence: Mapping[str, ArrayLike] | ArrayLike,
        *,
        ticks: int | None = None,
        states: bool = False,
        neurons: bool = False,
        analog: bool = False,
        buses: bool = False,
        argmax: bool = False,
        outputs: Sequence[str] | None = None,
    ) -> Table:
        """Tabulate one sequence: an array, or each input's ticks by name, as in {"x": "0110"}."""
        rows = as_sequence(sequence, self, ticks)
        return timeline(self, rows, states, neurons, analog, buses, argmax, outputs)

    @cached_property
    def outer_inputs(self) -> Ports:
        """The inputs that a tick is given: all but the states and the clock."""
        return outer_inputs(cast(Circuit, self))

    @cached_property
    def outer_outputs(self) -> Ports:
        """All the outputs but the next states."""
        return outer_outputs(cast(Circuit, self))

    @cached_property
    def feedback(self) -> Feedback:
        self.clock.check("this circuit")
        return Feedback.of(self)

    @cached_property
    def proof_for_all_time(self) -> Proof:
        """Like `proof`, but its margins and its smallest scale hold on every tick."""
        return Proof(self.wiring, self.feedback) if len(self.feedback.held) else self.proof

    @cached_property
    def proved_for_all_time(self) -> bool:
        """Do bounds show that every neuron and register follows its logic, however long it runs?"""
        return bool((self.proof_for_all_time.margins > 0).all())
