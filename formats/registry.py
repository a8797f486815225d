"""The file formats, by suffix. A format's module is imported only when it is used."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..base import CircuitError, limits
from ..base.errors import listing, located, notices, option
from ..base.files import FilePath, readable, reading
from ..composer import Circuit
from ..gates.activations import Activation, Named, all_named

if TYPE_CHECKING:
    import torch


class FileFormat(NamedTuple):
    description: str
    folder: str
    reader: str | None  # a module of that folder that has `read`, or else module.function
    writer: str | None  # likewise for `write`
    keeps_care: bool = False


class _Unread(float):
    """A threshold that nobody chose, since the outputs are only compared with each other."""


FOR_ARGMAX = _Unread(0)


class Reading(NamedTuple):
    """What a file may leave open."""

    activation: Sequence[Activation] = ()  # one, or one for each layer
    bias: str | None = None  # which column of a matrix: "first" or "last", or "none" for neither
    threshold: float | None = None  # from which a last linear layer reads as 1

    @staticmethod
    def of(
        activation: Named | Sequence[Named] | None, bias: str | None, threshold: float | None
    ) -> "Reading":
        if bias not in (None, "first", "last", "none"):
            raise CircuitError(f"{option('bias')} is {bias!r}; choose first, last or none")
        if threshold is not None and not abs(threshold) <= limits.VALUE:
            fix = "give a number such as 0 or 0.5"
            raise CircuitError(f"{option('threshold')} is {threshold}; {fix}")
        return Reading(all_named(activation), bias, threshold)


FILE_FORMATS = {
    ".json": FileFormat("thetagate's own circuit file", "json", "reader", "writer", True),
    ".bench": FileFormat("ISCAS netlist", "netlists", "bench", "bench"),
    ".blif": FileFormat("Berkeley netlist", "netlists", "blif_reader", "blif_writer", True),
    ".aag": FileFormat("AIGER, ASCII", "netlists", "aiger_reader", "aiger_writer.write_ascii"),
    ".aig": FileFormat("AIGER, binary", "netlists", "aiger_reader", "aiger_writer.write_binary"),
    ".kiss2": FileFormat("KISS2 state table", "netlists", "blif_reader.read_kiss", None),
    ".kiss": FileFormat("KISS2 state table", "netlists", "blif_reader.read_kiss", None),
    ".pla": FileFormat("Espresso cover", "tables", "pla", "pla", True),
    ".truth": FileFormat("IWLS truth table", "tables", "iwls", "iwls"),
    ".csv": FileFormat("Truth table", "tables", "truth", "truth", True),
    ".tsv": FileFormat("Truth table", "tables", "truth", None),
    ".txt": FileFormat("Truth table, parted by spaces", "tables", "truth", None),
    ".md": FileFormat("Truth table, in Markdown", "tables", "truth", None),
    ".v": FileFormat("Verilog, read through Yosys", "netlists.verilog", "reader", "writer"),
    ".sv": FileFormat("SystemVerilog, read through Yosys", "netlists.verilog", "reader", None),
    ".circ": FileFormat("Logisim drawing", "courses.logisim", "reader", None),
    ".hdl": FileFormat("nand2tetris chip", "courses.hdl", "reader", None),
    ".cmp": FileFormat("nand2tetris compare file, for check", "courses", "compare", None),
    ".dot": FileFormat("Graphviz graph", "", None, "dot"),
    ".npz": FileFormat("NumPy matrices", "models", "npz", "npz"),
    ".onnx": FileFormat("ONNX model", "models", "onnx_reader", "onnx_model"),
    ".keras": FileFormat("Keras model", "models", "keras_files", None),
    ".h5": FileFormat("Keras model or weights, in HDF5", "models", "keras_files", None),
    ".hdf5": FileFormat("Keras model or weights, in HDF5", "models", "keras_files", None),
    ".pt": FileFormat("PyTorch state dictionary", "models", "state_dict", None),
    ".pth": FileFormat("PyTorch state dictionary", "models", "state_dict", None),
    ".safetensors": FileFormat("Weights, as safetensors", "models", "safe_tensors", None),
    ".mat": FileFormat("MATLAB or Octave matrices", "models", "matlab", None),
}
_PICKLED = "load a pickle in Python, and give it to from_sklearn, or its arrays to numpy.savez"
_ADVICE = {  # for suffixes that name no format, but say what the file is
    **dict.fromkeys([".pkl", ".pickle", ".joblib", ".sav"], _PICKLED),
    **dict.fromkeys([".ckpt", ".tar", ".bin"], "if torch.save wrote it, end its name in .pt"),
    ".npy": "save all of a network's arrays in one file, with numpy.savez",
    **dict.fromkeys([".pb", ".tflite"], "save the model as .keras, .h5 or .onnx"),
}
_EXTRAS = {"onnx", "torch", "h5py", "safetensors"}


def _function(folder: str, name: str, usual: str) -> Callable[..., Any]:
    module, _, function = name.partition(".")
    try:
        found = import_module(".".join(filter(None, [__package__, folder, module])))
    except ModuleNotFoundError as error:
        if error.name not in _EXTRAS:
            raise
        raise CircuitError(f"this needs another package; run pip install {error.name}") from None
    return getattr(found, function or usual)


def file_and_choice(source: FilePath) -> tuple[str, ...]:
    """Part `FILE.circ:NAME` in two. Anything else stays whole."""
    return tuple(re.split(r"(?<=\.circ):(?=.)", os.fspath(source), maxsplit=1, flags=re.IGNORECASE))


def format_of(path: FilePath) -> FileFormat:
    """A file that starts like JSON is taken for it, as is one with an unknown suffix, or none."""
    suffix = Path(path := file_and_choice(path)[0]).suffix.lower()
    is_known = suffix in FILE_FORMATS and not _starts_like_json(Path(path))
    return FILE_FORMATS[suffix if is_known else ".json"]


def _starts_like_json(path: Path) -> bool:
    with suppress(OSError, ValueError):
        if readable(path) and path.is_file():  # to look into a pipe would take from it
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                return re.match(r"\s*\{(?!\0)", file.read(1024)) is not None
    return False


def unknown_format(path: Path) -> CircuitError:
    usual = "save a table as CSV in UTF-8, or see `thetagate list`"
    fix = _ADVICE.get(path.suffix.lower(), usual)
    return CircuitError(f"it is not JSON, and its suffix names no other format; {fix}")


def is_json(path: FilePath) -> bool:
    return format_of(path) is FILE_FORMATS[".json"]


def is_table(path: FilePath) -> bool:
    return format_of(path).reader == FILE_FORMATS[".csv"].reader


def read(source: FilePath, options: Reading, *columns: Sequence[str]) -> Circuit:
    file, *choice = file_and_choice(source)
    if (found := format_of(path := Path(file))).reader is None:
        raise CircuitError(f"{path}: {path.suffix} files can be written, but not read")
    reader = _function(found.folder, found.reader, "read")
    if found is FILE_FORMATS[".json"]:  # it names each of its files itself
        return reader(path, options)
    with located(path), reading():
        if found.folder == "models":
            circuit = reader(path, options)
        else:
            circuit = activated(reader(path, *choice, *columns), options)
    circuit.files.append(path)
    return circuit


def activated(logic: Circuit, options: Reading) -> Circuit:
    """Build a circuit of library gates from the neurons that are asked for."""
    return logic.with_activation(options.activation) if options.activation else logic


def writer_for(path: FilePath) -> Callable[[Circuit], Iterable[str | bytes]]:
    found = FILE_FORMATS.get(Path(path).suffix.lower())
    with located(path):
        if found is None or found.writer is None:
            suffixes = [suffix for suffix, known in FILE_FORMATS.items() if known.writer]
            raise CircuitError(f"a circuit file's name must end in {listing(suffixes, 99)}")
        return _function(found.folder, found.writer, "write")


def note_losses(circuit: Circuit, path: FilePath) -> None:
    suffix = Path(path).suffix.lower()
    if circuit.care and not format_of(path).keeps_care:
        notices.info("A %s file has no don't-cares, so they are dropped.", suffix)
    folder = FILE_FORMATS[suffix].folder.split(".")[0]
    if circuit.registers and folder not in ("json", "netlists") and suffix not in (".dot", ".onnx"):
        one_tick = "one tick: each state is an input, and its next state an output"
        notices.info("A %s file has no registers, so it holds %s.", suffix, one_tick)
    sides = circuit.inputs, circuit.outputs
    ascending = sorted({bus for ports in sides for bus in ports.ascending & ports.buses.keys()})
    if ascending and suffix not in (".json", ".v"):
        notices.info("In a %s file, index 0 of %s is the lowest bit.", suffix, listing(ascending))


def to_torch(circuit: Circuit, dtype: "torch.dtype | None" = None) -> "torch.nn.Module":
    """Return a trainable module with the circuit's wires and no others.

    By default it is float32 where that is proved to give the right bits, else float64.
    """
    return _function("models", "pytorch", "CircuitModule")(circuit, dtype)


def from_torch(
    model: "torch.nn.Module | Sequence[torch.nn.Module] | dict[str, Any]",
    inputs: Sequence[str] | None = None,
    outputs: Sequence[str] | None = None,
    *,
    activation: Named | Sequence[Named] | None = None,
    bias: str | None = None,
    threshold: float | None = None,
) -> Circuit:
    """Make a circuit of a module of dense layers and activations, or of what `to_torch` made.

    A last layer that is linear reads as 1 from `threshold`: 0 for logits, or 0.5 for values.
    A state dictionary serves too, with `activation` and `bias` as for `load`.
    """
    options = Reading.of(activation, bias, threshold)
    return _function("models", "torch_reader", "from_module")(model, inputs, outputs, options)


def from_sklearn(
    model: Any,
    inputs: Sequence[str] | None = None,
    outputs: Sequence[str] | None = None,
    *,
    threshold: float | None = None,
) -> Circuit:
    """Make a circuit of a fitted MLP, perceptron or logistic regression, perhaps in a pipeline."""
    threshold = Reading.of(None, None, threshold).threshold
    return _function("models", "scikit", "from_estimator")(model, inputs, outputs, threshold)
