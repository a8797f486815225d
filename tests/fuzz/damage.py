"""Damage a file's bytes, its words or its structure."""

import copy
import io
import json
import re
import warnings
import zipfile
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from scipy.io import loadmat, savemat

NUMBERS = [0, 1, 2, 3, -1, 7, 64, 0.5, 1e-320, 1e-200, 1e29, 1e99, -1e308, 999, 2**31 - 1, 2**31]
NUMBERS += [10**18 - 1, 2**63, 2**64, 10**400, float("nan"), float("inf")]
WORDS = [*map(str, NUMBERS), *" \t\n\r\0\"'\\,;:.=#-~|*`()[]{}$²٣é\ufeff\u2028\u0305", ""]
WORDS += [
    "a[1:0]",
    "a[0]",
    "x",
    "in",
    "out",
    "..",
    "/",
    "1,5",
    "0x",
    "$undef",
    "\udcff",
    "9" * 5000,
]
VALUES = [*NUMBERS, *WORDS, None, True, [], {}, [[]], "step", "XOR:3", "adder:1", "c.json", "ONE"]
BYTES = [b"\0", b"\1", b"\x7f", b"\x80", b"\xff", bytes(8), b"\xff" * 8, b"\xff\xff\xff\x7f"]


def damaged(rng, name, content):
    suffix = Path(name).suffix
    if suffix in STRUCTURES and rng.random() < 0.6:
        opened, closed = STRUCTURES[suffix]
        for _ in range(10):  # a library may refuse to write the result
            with warnings.catch_warnings(action="ignore"), suppress(Exception):
                return closed(damaged_tree(rng, opened(content)))
    if rng.random() < (0.85 if b"\0" in content else 0.15):
        return damaged_bytes(rng, content)
    text = damaged_words(rng, content.decode(errors="surrogateescape"))
    return text.encode(errors="surrogateescape")


def _times(rng):
    return range(rng.choice([1, 1, 1, 2, 4]))


def damaged_bytes(rng, content):
    """Leave lengths as they are, and pass over padding."""
    content, places = bytearray(content), np.flatnonzero(np.frombuffer(content, np.uint8))
    for _ in _times(rng):
        at = max(0, int(rng.choice(places)) + rng.choice([0, 0, 0, -1, 1, 3]))
        new = rng.choice([rng.randbytes(1), rng.choice(BYTES)])
        content[at : at + len(new)] = new
    return bytes(content)


def damaged_words(rng, text):
    """Drop, repeat, swap or replace some words or lines. A word often gives way to its like."""
    pieces = re.findall(r"\w+|\W", text) if rng.random() < 0.75 else text.splitlines(True)
    for _ in _times(rng):
        words = [k for k, piece in enumerate(pieces) if piece[:1].isalnum()]
        if words and rng.random() < 0.5:
            is_number = pieces[at := rng.choice(words)].isdigit()
            alike = [pieces[k] for k in words if pieces[k].isdigit() == is_number]
            pieces[at] = str(rng.choice(rng.choice([alike, NUMBERS]) if is_number else alike))
            continue
        at, others = rng.randint(0, len(pieces)), rng.choices(pieces or [""], k=rng.randint(1, 2))
        repeated = pieces[at : at + rng.randint(1, 3)] * rng.choice([2, 2, 2, 40, 1500])
        new = rng.choice([[], [rng.choice(WORDS)], others, ["".join(repeated)[:20_000]]])
        pieces[at : at + rng.choice([0, 1, 1, 1, 3, 999])] = new
    return "".join(pieces)


def damaged_tree(rng, tree):
    """Change nested lists and dictionaries. Bytes in them are a file, which the key names."""

    def places(value):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key]) if isinstance(value[key], dict | list) else ()

    for _ in _times(rng):
        (owner, key), (other, name) = rng.choices(list(places(tree)), k=2)
        if rng.random() < 0.2:
            old = owner.pop(key)
            if isinstance(owner, dict) and rng.random() < 0.6:
                owner[rng.choice([str(name), damaged_words(rng, key)])] = old
        else:
            choices = [_alike(rng, key, owner[key])] * 3 + [other[name], rng.choice(VALUES)]
            owner[key] = copy.deepcopy(rng.choice(choices))
    return tree


def _alike(rng, key, old):
    if isinstance(old, bytes):
        return damaged(rng, str(key), old)
    if isinstance(old, str):
        return damaged_words(rng, old)
    if isinstance(old, list):
        return rng.choice([old * 2, old[::-1], old[1:], [old]])
    if not isinstance(old, np.ndarray):
        return rng.choice(NUMBERS)
    changes = [
        lambda: old.astype(
            rng.choice(["?", "i1", "u8", ">f2", "c8", "U3", "S2", "O", "M8[s]", "g"])
        ),
        lambda: np.full_like(old, rng.choice(NUMBERS)),
        lambda: np.where(old == rng.choice(old.ravel()), rng.choice(VALUES[:-10]), old),
        lambda: rng.choice([old.T, old[:0], old[..., 1:], old[None], old.ravel(), old.flat[0]]),
        lambda: np.empty((2**31 - 1, 0)),
    ]
    return np.asarray(rng.choice(changes)())


def _written(write):
    """Make a function that returns bytes of one that takes a file first."""

    def closed(tree):
        write(buffer := io.BytesIO(), tree)
        return buffer.getvalue()

    return closed


def _unzipped(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {name: archive.read(name) for name in archive.namelist()}


def _zip(file, members):
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)


def _from_xml(element):
    return {"tag": element.tag, **element.attrib, "within": list(map(_from_xml, element))}


def _to_xml(tree):
    said = {key: str(value) for key, value in tree.items() if key not in ("tag", "within")}
    element = ElementTree.Element(tree["tag"], said)
    element.extend(map(_to_xml, tree.get("within", ())))
    return element


def _from_hdf5(group):
    """An attribute's key starts with @. One that holds JSON is taken as a file."""
    tree = {k: _from_hdf5(v) if hasattr(v, "keys") else np.asarray(v) for k, v in group.items()}
    for key, value in group.attrs.items():
        tree |= {f"@{key}.json": value.encode()} if key.endswith("config") else {f"@{key}": value}
    return tree


def _to_hdf5(group, tree):
    for key, value in tree.items():
        if key.startswith("@"):
            group.attrs[key[1:].removesuffix(".json")] = value
        elif isinstance(value, dict):
            _to_hdf5(group.create_group(key), value)
        else:
            group[key] = value


def _hdf5(file, tree=None):
    with import_module("h5py").File(file, "r" if tree is None else "w") as root:
        return _from_hdf5(root) if tree is None else _to_hdf5(root, tree)


def _from_onnx(content):
    model = import_module("onnx").load_model_from_string(content)
    return import_module("google.protobuf.json_format").MessageToDict(model)


def _to_onnx(tree):
    model = import_module("onnx").ModelProto()
    return import_module("google.protobuf.json_format").ParseDict(tree, model).SerializeToString()


def _from_mat(content):
    found = loadmat(io.BytesIO(content), simplify_cells=True)
    return {key: value for key, value in found.items() if key[0] != "_"}


def _from_safetensors(content):
    end = 8 + int.from_bytes(content[:8], "little")
    return [json.loads(content[8:end]), content[end:]]


def _to_safetensors(tree):
    return len(header := json.dumps(tree[0]).encode()).to_bytes(8, "little") + header + tree[1]


STRUCTURES = {  # from bytes to a tree, and back
    ".json": (json.loads, lambda tree: json.dumps(tree).encode()),
    ".circ": (
        lambda content: _from_xml(ElementTree.fromstring(content)),
        lambda tree: ElementTree.tostring(_to_xml(tree)),
    ),
    **dict.fromkeys([".npz", ".keras", ".pt"], (_unzipped, _written(_zip))),
    ".npy": (
        lambda content: [np.load(io.BytesIO(content))],
        _written(lambda file, tree: np.save(file, tree[0])),
    ),
    ".h5": (lambda content: _hdf5(io.BytesIO(content)), _written(_hdf5)),
    ".onnx": (_from_onnx, _to_onnx),
    ".mat": (_from_mat, _written(savemat)),
    ".safetensors": (_from_safetensors, _to_safetensors),
}
