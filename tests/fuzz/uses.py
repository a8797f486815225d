"""What is done with a file. A CircuitError must come from reading it, and from nothing later."""

import zlib
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from thetagate.base import CircuitError
from thetagate.checking import check
from thetagate.formats import load, read_rows, save
from thetagate.formats.registry import FILE_FORMATS
from thetagate.formats.tables.labelled import read_lesson
from thetagate.simulator import Network

WRITTEN = [suffix for suffix, known in FILE_FORMATS.items() if known.writer]


@contextmanager
def _unrefused():
    try:
        yield
    except CircuitError as error:
        if "reaches a value past" not in str(error):  # a ramp with huge weights may
            raise AssertionError("it was read, and then refused") from error


def _table(circuit):
    return Network(circuit).table(sample=8, neurons=True, buses=True).render("csv")


@_unrefused()
def _works(circuit):
    """It runs, gets a verdict and survives saving."""
    table = _table(circuit)
    assert circuit.clock.fault or check(circuit, timeout=0).verdict != "invalid"
    save(circuit, "out.json")
    assert _table(load("out.json")) == table
    if len(circuit.inputs) < 9:
        with suppress(CircuitError):  # not every format can hold every circuit
            save(circuit, f"out{WRITTEN[zlib.crc32(table.encode()) % len(WRITTEN)]}")


def _text(name):
    return Path(name).read_bytes().decode(errors="surrogateescape")


def _finite(table):
    assert not {"nan", "inf", "-inf"} & set(table.render("csv").replace(",", " ").split())


def circuit(name, options):
    _works(load(name, **options))


def expression(name, options):
    _works(load(_text(name), **options))


def rows(name, options):
    network = Network(load("adder:2"))
    found = read_rows(name, network.inputs, network.outputs)
    with _unrefused():
        _finite(network.run(found, analog=True, buses=True))


def lesson(name, options):
    network = Network(load("adder:2"))
    found = read_lesson(Path(name), network.inputs, network.outputs, **options)
    if not isinstance(found, tuple):
        return _works(found)
    with _unrefused():
        assert network.forward(found[0]).shape == found[1].shape
        assert np.isfinite(found[1]).all()


def sequence(name, options):
    network = Network(load("clocked.json"))
    found = read_rows(name, network.outer_inputs, network.outer_outputs, clock=network.clock.wire)
    with _unrefused():
        _finite(network.timeline(found, analog=True, buses=True, states=True))


def values(name, options):
    """As `run` and `simulate` take them."""
    network = Network(load(options["of"]))
    given = dict(pair.partition("=")[::2] for pair in _text(name).split(" "))
    run = network.timeline if "clocked" in options["of"] else network.run
    _finite(run(given, analog=True, buses=True))


def comparison(name, options):
    assert str(check("Top.hdl", name))
