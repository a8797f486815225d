"""The sizes past which work is refused before it starts. docs/limits.md explains each."""

from collections.abc import Sequence

from .errors import CircuitError

NEURONS = 4_000_000
WIRES = 20_000_000
PORTS = 4_000_000
ACTIVATIONS = 256  # in one circuit, counting each set of levels apart
FILE_BYTES = 2**31
UNPACKED_BYTES = 320_000_000  # of a trained model's file
PARSING_SECONDS = 30  # of the processor, in which to read an HDF5 or .mat file
PARSING_BYTES = 1_500_000_000  # of memory, likewise
FILE_CELLS = 2**30  # rows × columns of a CSV table; inputs × outputs of a PLA
RANGE_CHARACTERS = 2**28  # of the names that ranges such as a[7:0] stand for
NESTING = 100  # of "define" within "define"; subcircuits may use each other to any depth
COPIED_NEURONS = 100_000_000  # of a JSON file's subcircuits, summed over the levels of nesting
PREFIX = 200  # characters that deep subcircuits put before a name; more is cut, not refused
WEIGHT = 1e100  # with VALUE, keeps every weighted sum finite
VALUE = 1e30
TABLE_ROWS = 2**28
TABLE_CELLS = 2**34
PACKED_ROWS = 2**32  # of a truth table in memory, which may have TABLE_CELLS bits
SAMPLE_ROWS = 2**24
SAMPLE_BITS = 2**33  # rows × inputs
FILE_ROWS = 2**24  # of a table that is written as a circuit file
COVER_INPUTS = 20  # of a table that is turned into logic
EXPRESSION_CHARACTERS = 2**24
LISTED_ROWS = 2**16  # in all of an expression's lists, such as Σm(1,2)
FORMULA_CELLS = 2**26  # rows × outputs
CUBES = 1_000_000
MINIMIZED_WIRES = 1_000_000  # and ports
THETA_ENTRIES = 10_000_000
TRAINING_ROWS = 2**20
TRAINING_TICKS = 2**10  # of a sequence
TRAINING_EPOCH = 2**28  # rows × weights
TRAINING_WEIGHTS = 2**26  # runs × weights
STATE_MOVES = 2**22  # states × rows of inputs, in a state graph
TRACE_LINES = 2**16
EXPLAINED_CELLS = 2**26  # rows × neurons
MATCHED_PAIRS = 2**20  # neurons × gates of a reference
MACHINE_INPUTS = 10  # of a clocked network whose state machine is looked for
MACHINE_WIRES = 10_000  # likewise, unless it is made of gates
MACHINE_STATES = 64
DRAWN_STATES = 32
DRAWN_MOVES = 200  # lines of a drawn machine's table
DRAWN_TICKS = 128
DRAWN_TRACES = 64
FOLD_SIGNALS = 2048  # that one neuron reads
PAGE_NEURONS = 1000
PAGE_WIRES = 20_000
PAGE_TARGET_WEIGHTS = 100_000  # past this, a page judges only its sample of rows
PAGE_PORTS = 256  # inputs, and likewise outputs
BATCH_BYTES = 2**32  # of memory, while one of several circuits is checked
BATCH_SECONDS = 30  # for each of them, beyond the timeout


def check(count: int, limit: int, things: str, fix: str) -> None:
    if count > limit:
        shown = f"{count:,}" if count < 2**50 else f"2^{count.bit_length() - 1} or more"
        raise CircuitError(f"this needs {shown} {things}, and the limit is {limit:,}; {fix}")


def check_ports(count: int) -> None:
    check(count, PORTS, "ports", "use fewer")


def check_weights(weights: Sequence[float], bias: float) -> None:
    if not sum(map(abs, weights)) + abs(bias) <= WEIGHT:
        number = max((bias, *weights), key=lambda number: (number != number, abs(number)))
        raise CircuitError(
            f"{number} cannot be a weight or a bias; keep their sum within ±{WEIGHT:g}"
        )


def check_size(neurons: int, wires: int) -> None:
    if neurons > NEURONS or wires > WIRES:  # this is asked for every gate of a file
        check(neurons, NEURONS, "neurons", "use a smaller circuit")
        check(wires, WIRES, "wires", "use a smaller circuit")
